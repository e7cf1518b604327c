"""A model on disk: config.json, model.safetensors and tokenizer.json. Never a pickle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer

from sentscope.errors import SentscopeError
from sentscope.storage import read_json, write_json

FORMAT_VERSION = 1
_DIGESTS = "training_digests"


@dataclass(frozen=True)
class SavedModel:
    kind: str
    config: dict[str, Any]
    weights: dict[str, torch.Tensor]
    tokenizer: Tokenizer
    training_digests: np.ndarray | None  # of the training texts, so that a task's overlap with them can be counted

    def write(self, folder: Path) -> None:
        from safetensors.torch import save

        write_json(folder / "config.json", {"format_version": FORMAT_VERSION, "kind": self.kind, **self.config})
        self.tokenizer.save(str(folder / "tokenizer.json"))
        tensors = {name: weight.detach().cpu().contiguous() for name, weight in self.weights.items()}
        if self.training_digests is not None:
            tensors[_DIGESTS] = torch.from_numpy(np.unique(self.training_digests).view(np.int64))
        (folder / "model.safetensors").write_bytes(save(tensors))

    @classmethod
    def read(cls, folder: Path) -> Self:
        from safetensors.torch import load_file

        try:
            config = read_json(folder / "config.json")
            if (version := config.pop("format_version", None)) != FORMAT_VERSION:
                raise ValueError(f"its format version is {version}, and this release reads {FORMAT_VERSION}")
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            weights = load_file(folder / "model.safetensors")
        except Exception as error:  # tokenizers raises a bare Exception
            raise SentscopeError(f"Cannot open {folder} as a sentscope model: {error}") from error
        digests = weights.pop(_DIGESTS).numpy().view(np.uint64) if _DIGESTS in weights else None
        return cls(config.pop("kind"), config, weights, tokenizer, digests)
