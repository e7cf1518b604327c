"""Word vectors in GloVe's or fastText's text format: plain, gzipped, or alone in a zip."""

import gzip
import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path

import numpy as np

from sentscope.errors import SentscopeError
from sentscope.progress import progress
from sentscope.storage import user_cache, whole

CACHED_FROM_BYTES = 5_000_000
_LINES_AT_ONCE = 20_000


def read_vectors(path: Path) -> tuple[list[str], np.ndarray]:
    """The words and their vectors; of a repeated word, the first. A large file is parsed once, then memory-mapped."""
    with _naming(path):
        status = path.stat()
        if status.st_size < CACHED_FROM_BYTES:
            words, blocks = zip(*_blocks(path), strict=True)
            return list(chain.from_iterable(words)), np.concatenate(blocks)
        state = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        parsed = user_cache() / "vectors" / sha256(os.fsencode(state)).hexdigest()[:32]
        if not parsed.exists():
            _parse_into(parsed, path)
        listed = (parsed / "words").read_bytes().decode().split("\n")[:-1]
        return listed, np.asarray(np.memmap(parsed / "table", np.float32, "r")).reshape(len(listed), -1)


def _parse_into(parsed: Path, path: Path) -> None:
    with whole(parsed) as folder:
        folder.mkdir()
        with (folder / "words").open("wb") as words_file, (folder / "table").open("wb") as table_file:
            for words, block in _blocks(path):
                words_file.write("".join(f"{word}\n" for word in words).encode())
                block.tofile(table_file)


def _blocks(path: Path) -> Iterator[tuple[list[str], np.ndarray]]:
    entries, seen = _entries(path), set[str]()
    while chunk := list(islice(entries, _LINES_AT_ONCE)):
        fresh: dict[str, str] = {}
        for word, numbers in chunk:
            if word not in seen:
                seen.add(word)
                fresh[word] = numbers
        if fresh:
            words, block = list(fresh), np.loadtxt(list(fresh.values()), np.float32, comments=None, ndmin=2)
            if not (finite := np.isfinite(block).all(1)).all():
                raise ValueError(f"the vector of '{words[finite.argmin()]}' is not finite")
            yield words, block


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
