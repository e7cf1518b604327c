"""Encoders made elsewhere: Hugging Face models and plain functions."""

import importlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sentscope.errors import SentscopeError
from sentscope.models.texts import as_texts


class HubEncoder:
    """A sentence-transformers model with its own pooling, or the mean of any other model's last states."""

    def __init__(self, name: str) -> None:
        from sentscope.models.device import choose_device

        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise SentscopeError('"hf:" encoders need the hf extra: pip install ".[hf]" in a clone.') from error
        repository, _, revision = name.partition("@")
        try:
            self.model = SentenceTransformer(repository, revision=revision or None, device=str(choose_device()))
        except (OSError, ValueError) as error:
            raise SentscopeError(f"Cannot load the Hugging Face model '{name}': {error}") from error
        if self.model.tokenizer.pad_token is None:  # GPT-style models; the padding is masked, so any token does
            self.model.tokenizer.pad_token = self.model.tokenizer.eos_token

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        texts = as_texts(texts)
        vectors = self.model.encode(texts or [""], batch_size=64, show_progress_bar=sys.stderr.isatty())
        return np.asarray(vectors, np.float32)[: len(texts)]


class FunctionEncoder:
    """`module:function`, imported from the working folder or the environment."""

    def __init__(self, name: str) -> None:
        module, _, function = name.partition(":")
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        try:
            self.function: Callable[[list[str]], Any] = getattr(importlib.import_module(module), function)
        except (ImportError, AttributeError, ValueError) as error:
            raise SentscopeError(f"Cannot import 'py:{name}', which must be py:module:function: {error}") from error

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return self.function(as_texts(texts))
