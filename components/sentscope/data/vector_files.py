"""Word vectors in GloVe's or fastText's text format: plain, gzipped, or alone in a zip."""

import gzip
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import numpy as np

from sentscope.errors import SentscopeError
from sentscope.progress import progress

_LINES_AT_ONCE = 20_000


def read_vectors(path: Path, keep: Callable[[int, str], bool] | None = None) -> tuple[list[str], np.ndarray]:
    """The words for which `keep(rank, word)` holds, and their vectors. Of a repeated word the first is taken."""
    with _naming(path):
        entries = _entries(path)
        wanted = (entry for rank, entry in enumerate(entries) if keep is None or keep(rank, entry[0]))
        words, blocks = [], []
        while block := list(islice(wanted, _LINES_AT_ONCE)):
            words += [word for word, _ in block]
            blocks.append(np.loadtxt([numbers for _, numbers in block], np.float32, comments=None, ndmin=2))
        table = np.concatenate(blocks)
    if not np.isfinite(table).all():
        raise SentscopeError(f"{path}: the vector of '{words[np.isfinite(table).all(1).argmin()]}' is not finite.")
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word, row)
    return list(rows), table if len(rows) == len(words) else table[list(rows.values())]


def is_lowercase(path: Path) -> bool:
    """Whether the vectors were trained on lower-cased text, going by the first thousand words."""
    with _naming(path):
        return all(word == word.lower() or word.startswith(("<", "[")) for word, _ in islice(_entries(path), 1000))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise SentscopeError(f"Cannot read word vectors from {path}: {error}") from error


def _entries(path: Path) -> Iterator[tuple[str, str]]:
    """Each line's word and its unparsed numbers."""
    with _open(path) as file:
        lines = filter(None, (line.rstrip(" \r\n") for line in progress(file, path.name, unit=" words")))
        head = list(islice(lines, 100))
        if len(head) > 1 and _is_header(head[0], head[1]):
            del head[0]
        dim = min((line.count(" ") for line in head), default=0)
        if dim == 0:
            raise ValueError("each line must hold a word and then its numbers, with spaces between")
        for line in chain(head, lines):
            # Some of GloVe 840B's words hold spaces, so the numbers are counted from the right.
            *word, numbers = line.split(" ", max(0, line.count(" ") - dim + 1))
            if not word or (len(word) > 1 and _is_decimal(word[-1])):
                raise ValueError(f"the lines do not all hold {dim} numbers; see the one that starts '{line[:30]}'")
            yield " ".join(word), numbers


def _is_header(line: str, following: str) -> bool:
    fields = line.split(" ")
    return len(fields) == 2 and all(map(str.isdecimal, fields)) and following.count(" ") >= int(fields[1]) > 1


def _is_decimal(field: str) -> bool:
    whole, point, fraction = field.lstrip("-").partition(".")
    return bool(point) and len(whole) < 3 and whole.isdecimal() and fraction.isdecimal()


def _open(path: Path) -> io.TextIOWrapper:
    if path.suffix == ".zip":
        archive = zipfile.ZipFile(path)
        if len(names := archive.namelist()) != 1:
            raise ValueError(f"the zip holds {len(names)} files; unpack the one that you want")
        raw = archive.open(names[0])
    else:
        raw = gzip.open(path) if path.suffix == ".gz" else path.open("rb")  # type: ignore[assignment]  # noqa: SIM115
    return io.TextIOWrapper(raw, encoding="utf-8-sig", newline="\n")
