from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from analysis.planted import FILLERS, OPENERS, QUICK, TOPICS, Counts, draw_rows, split_corpus
from sentscope.analysis.audit import audit_encoder
from sentscope.errors import SentscopeError
from sentscope.results import read_measures

SETTINGS = replace(QUICK, audit_training_texts=800, audit_test_texts=400, audit_labels=20)


def audit(encoder, tokens, out):
    measures = audit_encoder(encoder, tokens, out, SETTINGS)
    assert read_measures(out) == measures
    return {measure.metric: measure.value for measure in measures}


def word_at(place, words):
    return SimpleNamespace(encode=lambda texts: Counts(words).encode([text.split()[place] for text in texts]))


def test_a_first_word_encoder_is_told_from_a_bag_of_words(tmp_path):
    # Without openers every word can stand anywhere, so only order tells which came first.
    rows = list({text.split(" ", 1)[1]: label for text, label in draw_rows(1800)}.items())
    tokens, words = split_corpus(tmp_path, rows, TOPICS, held_out=400), FILLERS + TOPICS
    first, bag = audit(word_at(0, words), tokens, tmp_path), audit(Counts(words), tokens, tmp_path)
    assert first["first_word"] == 100
    assert bag["first_word"] < 35
    assert bag["global_information"] > 95
    assert first["global_information"] < 25
    assert first["length"] == pytest.approx(first["length_chance"], abs=10)
    assert bag["length"] > 90


def test_the_last_word_is_the_one_before_the_full_stop(planted_tokens, tmp_path):
    values = audit(word_at(-2, FILLERS + TOPICS), planted_tokens, tmp_path)
    assert values["last_word"] == 100
    assert values["last_word_chance"] < 15


def test_a_constant_vector_scores_as_chance_and_the_first_three_words_score_what_they_hold(planted_tokens, tmp_path):
    values = audit(Counts(["absent"]), planted_tokens, tmp_path)
    assert values["local_information"] == pytest.approx(0, abs=4)
    assert values["few_label_chance"] == pytest.approx(100 / 12)
    assert values["first_word_chance"] == pytest.approx(100 / len(OPENERS), abs=5)
    assert values["first_word_three_words"] == 100
    # The topic's word is second or third in 2 of the 4 to 7 places that it can take; otherwise one guess in 12 hits.
    visible = np.mean([2 / places for places in range(4, 8)])
    assert values["label_three_words"] == pytest.approx(100 * (visible + (1 - visible) / 12), abs=7)


@pytest.mark.parametrize(
    ("encode", "complaint"),
    [(lambda texts: np.ones((3, 2)), "3 rows"), (lambda texts: np.full((len(texts), 2), np.nan), "NaN")],
)
def test_a_broken_encoder_is_refused(planted_tokens, tmp_path, encode, complaint):
    with pytest.raises(SentscopeError, match=complaint):
        audit(SimpleNamespace(encode=encode), planted_tokens, tmp_path)
