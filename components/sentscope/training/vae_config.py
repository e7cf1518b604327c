"""Settings and recipes of VAE training, and one cell of a sweep."""

from dataclasses import dataclass, replace
from typing import Literal

from sentscope.setting import at_least
from sentscope.training.recipe import Recipe

VAE_RECIPES = {
    "default": Recipe("adamw", "linear", epochs=4, batch_size=64, learning_rate=5e-3, dropout=0.1, weight_decay=0.01),
    "paper": Recipe("sgd", "plateau", epochs=200, batch_size=64, learning_rate=0.5, dropout=0.5, grace_epochs=15),
}
LM_RECIPES = VAE_RECIPES | {"paper": replace(VAE_RECIPES["paper"], grace_epochs=0)}


@dataclass(frozen=True)
class Kind:
    label: str  # in a model's name
    decoder: Literal["lstm", "unigram"] = "lstm"
    constrained: bool = True  # by a KL term, and so swept over λ
    parent: str | None = None  # the kind whose weights it starts from
    inherited: tuple[tuple[str, str], ...] = ()  # each of its parts, with the parent's part that fills it
    frozen: tuple[str, ...] = ()  # the parts that do not learn


_WHOLE_ENCODER = (("encoder", "encoder"), ("latent_map", "latent_map"))
_READER = (("encoder.embedding", "decoder.embedding"), ("encoder.layer.ahead", "decoder.lstm"))

VAE_KINDS = {
    "plain": Kind(""),
    "unigram": Kind("Uni", decoder="unigram"),
    "autoencoder": Kind("AE", constrained=False),
    "pre_ae": Kind("PreAE", parent="autoencoder", inherited=_WHOLE_ENCODER),
    "pre_lm": Kind("PreLM", parent="lm", inherited=_READER, frozen=("encoder",)),
    "pre_uni": Kind("PreUni", parent="unigram", inherited=_WHOLE_ENCODER, frozen=("encoder", "latent_map")),
    "frozen": Kind("frozen"),
}
KINDS = {"lm": Kind("LM", constrained=False), **VAE_KINDS}

Constraint = Literal["free_bits", "per_dimension", "annealed", "delta"]
_CONSTRAINT_LABELS = {None: "", "free_bits": "", "per_dimension": "per-dim", "annealed": "annealed", "delta": "δ-VAE"}


@dataclass(frozen=True)
class VAEModelSettings:
    embedding_dim: int = at_least(1, default=96)
    hidden: int = at_least(4, default=128)
    adaptive_softmax: bool = True


@dataclass(frozen=True)
class Cell:
    """The language model has no encoder or latent, and the autoencoder no constraint or λ."""

    corpus: str
    kind: str  # a key of KINDS
    encoder: str | None = None  # an architecture, or for a frozen cell the name of a trained or outside encoder
    constraint: Constraint | None = None  # how λ bounds the KL
    free_bits: float | None = None
    latent_size: int | None = None
    seed: int = 1

    @property
    def variant(self) -> str:
        return " ".join(filter(None, [self.encoder, KINDS[self.kind].label, _CONSTRAINT_LABELS[self.constraint]]))

    @property
    def name(self) -> str:
        numbers = {"λ": self.free_bits, "d": self.latent_size, "seed": self.seed}
        given = [f"{symbol}={value:.12g}" for symbol, value in numbers.items() if value is not None]
        return " ".join([self.variant, *given, self.corpus])

    @property
    def key(self) -> str:
        """As DVC names the cell of a matrix."""
        return "-".join(str(value) for value in vars(self).values() if value is not None)

    @property
    def language_model(self) -> "Cell":
        return Cell(self.corpus, "lm", seed=self.seed)

    @property
    def parent(self) -> "Cell | None":
        if (kind := KINDS[self.kind].parent) is None:
            return None
        if kind == "lm":
            return self.language_model
        parent = replace(self, kind=kind)
        return parent if KINDS[kind].constrained else replace(parent, constraint=None, free_bits=None)
