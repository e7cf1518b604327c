"""Sorting a vocabulary into classes and frequency bands."""

import numpy as np

from sentscope.analysis.corpus import Corpus
from sentscope.data.tokenizer import RESERVED

CLASSES = ("function", "content", "predicts_label", "punctuation", "unknown")
BANDS = ("1 to 10", "11 to 100", "101 to 1,000", "over 1,000", "unknown")
_LAST_RANKS = (10, 100, 1000)

# A word predicts a label if, with 95% confidence, it is this many times as frequent under it as under the others.
_TELLING_RATIO = 2.0

_FUNCTION_WORDS = """
    a an the this that these those each every either neither some any no all both such another other
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves there here
    who whom whose which what when where why how
    about above across after against along among around as at before behind below beside between beyond by despite
    down during except for from in inside into near of off on onto out outside over per since than through to
    toward towards under until up upon via with within without
    and or but nor so yet if because although though unless while whereas whether not n't
    am is are was were be been being have has had having do does did
    can ca could may might must shall should will wo would 's 're 've 'll 'd 'm
"""


def is_punctuation(vocabulary: list[str]) -> np.ndarray:
    return np.array([not any(map(str.isalnum, word)) for word in vocabulary])


def word_classes(corpus: Corpus) -> np.ndarray:
    """Each id's index in CLASSES. A word that fits several takes the last."""
    function_words = set(_FUNCTION_WORDS.split())
    classes = np.array([CLASSES.index("function" if w in function_words else "content") for w in corpus.vocabulary])
    classes[_predicts_label(corpus)] = CLASSES.index("predicts_label")
    classes[is_punctuation(corpus.vocabulary)] = CLASSES.index("punctuation")
    classes[: len(RESERVED)] = CLASSES.index("unknown")
    return classes


def frequency_bands(vocabulary_size: int) -> np.ndarray:
    """Each id's index in BANDS. After the reserved ones, ids are in order of frequency in the training texts."""
    ranks = np.arange(vocabulary_size) - len(RESERVED) + 1
    return np.where(ranks > 0, np.searchsorted(_LAST_RANKS, ranks), BANDS.index("unknown"))


def _predicts_label(corpus: Corpus) -> np.ndarray:
    train, width = corpus.train.labelled(), len(corpus.vocabulary)
    present, labels = np.unique(train.labels, return_inverse=True)
    if len(present) < 2:
        return np.zeros(width, bool)
    token_labels = np.repeat(labels, train.tokens.lengths)
    cells = token_labels * width + train.tokens.ids[: len(token_labels)]
    counts = np.bincount(cells, minlength=len(present) * width).reshape(-1, width)
    inside, outside = counts + 0.5, counts.sum(0) - counts + 0.5  # the half keeps a count of zero finite
    totals = counts.sum(1, keepdims=True)
    log_ratio = np.log(inside / totals) - np.log(outside / (totals.sum() - totals))
    return (log_ratio - 1.96 * np.sqrt(1 / inside + 1 / outside) > np.log(_TELLING_RATIO)).any(0)
