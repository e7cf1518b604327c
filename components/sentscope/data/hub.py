"""The `datasets` library, imported only when it is needed, with its telemetry off."""

import os
from typing import Any

from sentscope.data.reading.options import HUB_PREFIX
from sentscope.errors import SentscopeError


def load_dataset(path: str, **options: Any) -> Any:
    """`datasets.load_dataset`, for a file format's name or for "hf:OWNER/NAME[@REVISION]"."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_UPDATE_CHECK", "1")
    import datasets

    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    name, _, revision = path.removeprefix(HUB_PREFIX).partition("@")
    try:
        return datasets.load_dataset(name, revision=revision or None, **options)
    except Exception as fault:  # Its faults have no common base: they come from four libraries.
        raise SentscopeError(f"`datasets` could not load it: {fault.__cause__ or fault}") from fault
