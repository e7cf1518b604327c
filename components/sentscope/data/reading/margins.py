"""Rows that a spreadsheet has around its records: units under the header, and totals at the foot."""

import re
from collections import Counter
from collections.abc import Iterator

from sentscope.data.reading.cells import Profile, fold, number
from sentscope.data.reading.table import Row, peek

_TOTALS = frozenset(("total", "totals", "grand total", "sum"))
_UNIT = re.compile(r"[-–%]|\(.*\)|\[.*\]")


def without_margins(rows: Iterator[Row], skipped: Counter[str]) -> Iterator[Row]:
    head, rows = peek(rows)
    others = [cells for _, cells in head[1:-1]]
    if others and _is_units(head[0][1], others):
        skipped["row of units"] += 1
        next(rows)
    last = next(rows, None)
    for row in rows:
        if last:
            yield last
        last = row
    if last and others and _is_totals(last[1], others):
        skipped["row of totals"] += 1
    elif last:
        yield last


def _is_units(cells: list[str], others: list[list[str]]) -> bool:
    """No text, and units above numbers. A bare word could be a label, so it does not count."""
    return all(_UNIT.fullmatch(cell) and _holds_numbers(others, index) for index, cell in _filled(cells))


def _is_totals(cells: list[str], others: list[list[str]]) -> bool:
    """The word for it could be a text, so it must stand among numbers, or beside one far above its column's."""
    (place, word), *rest = _filled(cells)
    sums = {index: number(cell) for index, cell in rest}
    if fold(word[:100]).rstrip(": ") not in _TOTALS or None in sums.values():
        return False
    return _holds_numbers(others, place) or any(
        _holds_numbers(others, index) and (total or 0) > 2 * max(number(row[index]) or 0 for row in others)
        for index, total in sums.items()
    )


def _holds_numbers(rows: list[list[str]], index: int) -> bool:
    return Profile(cells[index] for cells in rows).numeric


def _filled(cells: list[str]) -> list[tuple[int, str]]:
    return [(index, cell.strip()) for index, cell in enumerate(cells) if cell.strip()]
