import pytest

from analysis.planted import TOPICS, draw_rows, split_corpus


@pytest.fixture(scope="session")
def planted_tokens(tmp_path_factory):
    return split_corpus(tmp_path_factory.mktemp("planted"), draw_rows(4800), TOPICS, held_out=400)
