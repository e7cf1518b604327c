"""Settings and recipes of NLI training."""

from dataclasses import dataclass

from sentscope.models.architectures import check_architecture
from sentscope.setting import at_least, share
from sentscope.training.recipe import Recipe, TrainingSettings

NLI_RECIPES = {
    "default": Recipe(
        "adamw", "linear", epochs=6, batch_size=128, learning_rate=1.5e-3, dropout=0.2, weight_decay=0.05,
        label_smoothing=0.05, vector_dropout=0.15,
    ),
    "paper": Recipe("sgd", "infersent", epochs=20, batch_size=64, learning_rate=0.1, dropout=0.0),
}  # fmt: skip


@dataclass(frozen=True)
class NLITrainingSettings(TrainingSettings):
    vector_dropout: float | None = share(default=None)


@dataclass(frozen=True)
class EncoderSettings:
    architecture: str = "bilstm-max"
    dim: int = at_least(1, default=512)
    seed: int = at_least(0, default=1234)
    training: NLITrainingSettings | None = None  # in place of the one that the encoders share

    def __post_init__(self) -> None:
        check_architecture(self.architecture, self.dim)
