"""Progress bars for long work."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """A bar that stays hidden for quick work, and redraws seldom when it goes to a log file."""
    interval = 0.3 if sys.stderr.isatty() else 30
    return tqdm(items, description, delay=max(2, interval), mininterval=interval, leave=False, **options)
