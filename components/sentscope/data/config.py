"""Settings of tokenization."""

from dataclasses import dataclass

from sentscope.setting import at_least

LEARNED = "learned"


@dataclass(frozen=True)
class VectorSettings:
    source: str = LEARNED  # or "hf:NAME", the name of published word vectors, or a file
    dim: int | None = at_least(1, default=None)  # wider vectors are reduced by PCA; learned ones default to 300
    top_words: int = at_least(1, default=100_000)  # kept from a file, besides the training texts' own words


@dataclass(frozen=True)
class VocabularySettings:
    max_words: int = at_least(1, default=20_000)
    min_count: int = at_least(1, default=2)
    max_length: int = at_least(1, default=64)  # longer texts are cut after this many words
