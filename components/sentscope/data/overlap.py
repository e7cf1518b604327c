"""Telling whether two collections share a text, without keeping the texts."""

import re
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


def digests(texts: Iterable[str]) -> np.ndarray:
    """One uint64 per text, blind to case, spacing and punctuation, so raw and tokenized copies agree."""
    # A text of symbols alone, such as an emoji, keeps them.
    keys = (_NOT_A_LETTER_OR_DIGIT.sub("", text.casefold()) or "".join(text.split()) for text in texts)
    return np.frombuffer(b"".join(blake2b(key.encode(), digest_size=8).digest() for key in keys), dtype="<u8")
