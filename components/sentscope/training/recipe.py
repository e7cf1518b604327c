"""How to train: a named recipe, and the few numbers of it that params.yaml may change."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

from sentscope.setting import at_least, positive, share


@dataclass(frozen=True)
class Recipe:
    optimizer: Literal["adamw", "sgd"]
    schedule: Literal["linear", "infersent", "plateau"]
    epochs: int
    batch_size: int
    learning_rate: float
    dropout: float
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    vector_dropout: float = 0.0  # on the token vectors that an NLI encoder reads
    max_gradient_norm: float = 5.0
    grace_epochs: int = 0  # before which the plateau schedule never cuts


@dataclass(frozen=True)
class TrainingSettings:
    recipe: Literal["default", "paper"] = "default"
    epochs: int | None = at_least(1, default=None)
    batch_size: int | None = at_least(1, default=None)
    learning_rate: float | None = positive(default=None)
    dropout: float | None = share(default=None)

    def resolve(self, recipes: dict[str, Recipe]) -> Recipe:
        changes = {key: value for key, value in asdict(self).items() if value is not None}
        return replace(recipes[changes.pop("recipe")], **changes)
