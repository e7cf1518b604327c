"""The sizes of transfer evaluation. The defaults are the published protocol."""

from dataclasses import dataclass, fields

from sentscope.errors import SentscopeError
from sentscope.setting import at_least

BASELINES = ("majority", "tf-idf", "hypothesis-only")


@dataclass(frozen=True)
class TransferSettings:
    folds: int = at_least(2, default=10)
    max_rows: int | None = at_least(20, default=None)  # a seeded cap on each split; for retrieval, on its captions
    resamples: int = at_least(20, default=1000)  # of the bootstrap
    relatedness_epochs: int = at_least(1, default=1000)
    retrieval_epochs: int = at_least(1, default=21)
    retrieval_dim: int = at_least(1, default=1000)
    texts_per_call: int = at_least(1, default=4096)  # the longest list that an encoder is given
    seed: int = at_least(0, default=1111)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, least = getattr(self, setting.name), setting.metadata["ge"]
            if value is not None and value < least:
                raise SentscopeError(f"{setting.name} must be at least {least}, not {value}.")
