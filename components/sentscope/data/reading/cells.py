"""What the first cells of a column say about it."""

import math
import re
import unicodedata
from collections.abc import Iterable
from statistics import fmean

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han have no spaces; about two of their characters make a word.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W\d_][^\s{_UNSPACED}]*")
_NO_VALUE = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "null", "none"))


def number(cell: str) -> float | None:
    """The cell's value, written with a decimal point or a decimal comma."""
    plain = unicodedata.normalize("NFKC", cell).strip().replace(",", ".").replace("−", "-")
    return float(plain) if len(plain) < 40 and _NUMBER.fullmatch(plain) else None


def lacks_number(cell: str) -> bool:
    """Whether the cell is one of the ways to say that a number is missing."""
    return cell.strip().lower() in _NO_VALUE


def count_words(cell: str) -> int:
    return len(_WORD.findall(cell[:500]))


def fold(label: str) -> str:
    """What the spellings of one label share, whatever their case, spacing, final period or number format."""
    plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    value = None if plain.isdigit() else number(plain)
    return str(int(value)) if value is not None and value.is_integer() else plain.removesuffix(".") or plain


def label_order(label: str) -> tuple[float, str]:
    """Sorts numbered labels by value, and then named ones by name."""
    value = number(label)
    return math.inf if value is None else value, fold(label)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


class Profile:
    def __init__(self, cells: Iterable[str]) -> None:
        filled = [cell for cell in cells if cell.strip()]
        numbers = [number(cell) for cell in filled if not lacks_number(cell)]
        self.values = {fold(cell[:100]) for cell in filled}
        self.words = fmean(map(count_words, filled)) if filled else 0.0
        self.numeric = sum(value is not None for value in numbers) > 0.8 * len(numbers)
        self.fractional = self.numeric and any(value % 1 for value in numbers if value)
        self.coded = self.numeric or (self.words < 3 and bool(filled) and all(map(_has_digit, filled)))  # ids, dates
        # In a handful of rows, one repeat is all the evidence there can be. Long cells need more, as premises repeat.
        most_values = max(len(filled) / 2, min(len(filled) - 1, 10)) if self.words < 3 else len(filled) / 5
        self.categorical = self.words <= 6 and 0 < len(self.values) <= most_values
        self.prose = self.words >= 3 and not self.categorical

    def resembles(self, cell: str) -> bool:
        """Whether the cell is surely one more of these, and not the column's name."""
        if self.numeric and (number(cell) is not None or lacks_number(cell)):
            return True
        return fold(cell) in self.values if self.categorical else self.coded and not self.numeric and _has_digit(cell)
