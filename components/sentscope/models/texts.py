"""What every encoder promises, and the checks of its input that they share."""

import logging
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from sentscope.errors import SentscopeError

_UNKNOWN_SHARE_WORTH_A_WARNING = 0.2

log = logging.getLogger(__name__)


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> np.ndarray: ...


def as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise SentscopeError("Pass a list of texts, not one text: encode([text]).")
    listed = list(texts)
    for row, text in enumerate(listed):
        if not isinstance(text, str):
            raise SentscopeError(f"Text {row} is {text!r}, which is not a string.")
    return listed


def warn_of_unknown_words(unknown: int, words: int) -> None:
    if unknown > _UNKNOWN_SHARE_WORTH_A_WARNING * words:
        log.warning("%.0f%% of these texts' words are unknown to the encoder.", 100 * unknown / words)
