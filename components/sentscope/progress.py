"""Progress of long work: a bar on a terminal, and otherwise a line now and then."""

import logging
import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 30.0

log = logging.getLogger(__name__)


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """It stays hidden for quick work."""
    # Stages that run side by side have no input, and their bars would overwrite each other.
    if os.isatty(0) and sys.stderr.isatty():
        return tqdm(items, description, delay=2, mininterval=0.3, leave=False, **options)
    seldom = dict.fromkeys(("delay", "mininterval", "maxinterval"), SECONDS_BETWEEN_LINES)
    kind = _Lines if log.isEnabledFor(logging.INFO) else tqdm
    return kind(items, description, leave=False, ncols=0, **seldom, **options)


class _Lines(tqdm):
    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:  # an empty one would clear the bar
            log.info("%s", self)
