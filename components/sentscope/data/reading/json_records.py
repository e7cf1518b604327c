"""JSON Lines, and the usual shapes of one JSON document."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from sentscope.data.reading import limits, names
from sentscope.data.reading.header import from_grid
from sentscope.data.reading.options import ReadOptions
from sentscope.data.reading.table import HEAD_ROWS, Row, Table, check_width, take
from sentscope.data.reading.text_file import TextFile
from sentscope.errors import SentscopeError, suggest

# Numbers stay as they were written, like every other cell.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_TOO_DEEP = f"it is nested more than {limits.NESTING} levels deep, which is the limit."


def first_line(file: TextFile) -> tuple[Any, bool]:
    """The first line's value, if it is JSON by itself, and whether more lines follow."""
    line, _, rest = file.start(limits.LINE_CHARACTERS).lstrip().partition("\n")
    try:
        return _parse(line), bool(rest.strip())
    except SentscopeError:
        return None, False


def read_json(file: TextFile, options: ReadOptions) -> Table:
    """Either form, since each is often saved under the other's extension."""
    value, more = first_line(file)
    one_record = isinstance(value, dict) and any(isinstance(v, str) and names.is_known(k) for k, v in value.items())
    wraps_records = isinstance(value, dict) and bool(_record_lists(value))
    if more or (one_record and not wraps_records):
        lines = ((number, line) for number, line in enumerate(file.lines(), 1) if line.strip())
        table = _tabulate(((number, _parse(line, number)) for number, line in lines), options)
    else:
        document = file.start(limits.JSON_CHARACTERS + 1)
        if len(document) > limits.JSON_CHARACTERS:
            raise SentscopeError(
                f"it is over the limit of {limits.JSON_CHARACTERS:,} characters for one JSON document. "
                "JSON Lines has no such limit."
            )
        table = _tabulate(enumerate(_find_records(_parse(document), options.part), 1), options)
    table.details["format"] = "jsonl" if more else "json"
    return table


def _parse(text: str, line: int = 1) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as fault:
        where = f"line {line + fault.lineno - 1}, column {fault.colno}"
        near = text[max(0, fault.pos - 20) : fault.pos + 20].strip()
        raise SentscopeError(
            f"it is not valid JSON at {where}, near {near!r}: {fault.msg.removesuffix(' at')}."
        ) from None
    except RecursionError:
        raise SentscopeError(_TOO_DEEP) from None


def _find_records(document: Any, part: str | None) -> Iterable[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if part:
        if part not in document:
            raise SentscopeError(f"it has no key '{part}'. {suggest(part, islice(document, 50))}")
        return _find_records(document[part], None)
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    if lists := _record_lists(document):
        if len(lists) > 1:
            raise SentscopeError(f"it holds several lists of records: {', '.join(lists[:20])}. Choose one with --part.")
        return document[lists[0]]
    # The rest are pandas' shapes: a list or an object per column, or an object per record.
    if columns := {name: cells for name, cells in document.items() if isinstance(cells, list)}:
        if len({len(cells) for cells in columns.values()}) > 1:
            raise SentscopeError(
                f"its lists differ in length: {', '.join(islice(columns, 20))}. Choose one with --part."
            )
        return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    if document and all(isinstance(value, dict) for value in document.values()):
        ids = dict.fromkeys(chain.from_iterable(document.values()))
        if all(key.isdigit() for key in ids) or any(map(names.is_known, document)):
            return ({name: cells.get(key) for name, cells in document.items()} for key in ids)
        return document.values()
    return [document] if any(map(names.is_known, document)) else document.values()


def _record_lists(document: dict[str, Any]) -> list[str]:
    return [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]


def _tabulate(records: Iterator[tuple[int, Any]], options: ReadOptions) -> Table:
    first = list(islice(records, 1))
    records = chain(first, records)
    if first and isinstance(first[0][1], list):
        grid = ((number, row if isinstance(row, list) else [row]) for number, row in records)
        return from_grid(((number, [_cell(value) for value in row]) for number, row in grid), options)

    columns: dict[str, int] = {}
    spellings: list[str] = []

    def row(number: int, record: Any, add_columns: bool) -> Row:
        cells = [""] * len(columns)
        for name, cell in _flatten(record if isinstance(record, dict) else {"text": record}):
            if (index := columns.get(names.key(name))) is not None:
                cells[index] = cells[index] or cell
            elif add_columns:
                columns[names.key(name)] = len(cells)
                spellings.append(name.strip())
                cells.append(cell)
                check_width(len(cells))
        return number, cells

    head = take((row(*record, add_columns=True) for record in records), HEAD_ROWS)
    padded = ((number, cells + [""] * (len(columns) - len(cells))) for number, cells in head)
    return Table(spellings, chain(padded, (row(*record, add_columns=False) for record in records)))


def _flatten(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth < limits.NESTING:
            yield from _flatten(value, f"{prefix}{name}.", depth + 1)
        else:
            yield _cell(prefix + name), _cell(value, depth)


def _cell(value: Any, depth: int = 1) -> str:
    if isinstance(value, str):
        # Half of an emoji, left by cutting a text, is valid in JSON and nowhere else.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if not isinstance(value, list | dict):
        return "" if value is None else json.dumps(value)
    if depth >= limits.NESTING:
        raise SentscopeError(_TOO_DEEP)
    return " ".join(_cell(part, depth + 1) for part in (value.values() if isinstance(value, dict) else value))
