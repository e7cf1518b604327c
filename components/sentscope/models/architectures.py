"""The catalogue of encoder architectures. It imports no torch, so settings can be checked against it at once."""

from dataclasses import dataclass
from typing import Literal

from sentscope.errors import SentscopeError, suggest

ATTENTION_VIEWS = 4
CONVOLUTION_LAYERS = 4


@dataclass(frozen=True)
class Architecture:
    layer: Literal["lstm", "gru", "convolutions", "none"]
    pooling: Literal["last", "mean", "max", "attention"]
    directions: int = 1

    @property
    def parts(self) -> int:
        """How many equal blocks of hidden units the sentence vector joins."""
        views = ATTENTION_VIEWS if self.pooling == "attention" else 1
        return views * (CONVOLUTION_LAYERS if self.layer == "convolutions" else self.directions)


NLI_ARCHITECTURES = {
    "lstm": Architecture("lstm", "last"),
    "gru": Architecture("gru", "last"),
    "bigru-last": Architecture("gru", "last", directions=2),
    "bilstm-mean": Architecture("lstm", "mean", directions=2),
    "bilstm-max": Architecture("lstm", "max", directions=2),
    "attention": Architecture("lstm", "attention", directions=2),
    "hconvnet": Architecture("convolutions", "max"),
}
VAE_ARCHITECTURES = {
    "lstm-last": Architecture("lstm", "last"),
    "lstm-max": Architecture("lstm", "max"),
    "lstm-mean": Architecture("lstm", "mean"),
    "bow-max": Architecture("none", "max"),
}
ARCHITECTURES = NLI_ARCHITECTURES | VAE_ARCHITECTURES


def check_architecture(name: str, dim: int) -> Architecture:
    if name not in ARCHITECTURES:
        raise SentscopeError(f"Unknown architecture '{name}'. {suggest(name, ARCHITECTURES)}")
    architecture = ARCHITECTURES[name]
    if dim < 1 or dim % architecture.parts:
        raise SentscopeError(f"The dim of {name} must be a positive multiple of {architecture.parts}, not {dim}.")
    return architecture
