"""A file of text, in any usual encoding, gzipped or not."""

import codecs
import gzip
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

import chardet

from sentscope.data.reading import limits
from sentscope.errors import SentscopeError

GZIP_SIGNATURE = b"\x1f\x8b"
BLOCK_BYTES = 1 << 16

# Unicode, and what Excel saves on Windows around the world.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        with path.open("rb") as file:
            self.gzipped = file.read(2) == GZIP_SIGNATURE
        if self.gzipped:
            self._check_unpacked_size()
        try:
            self.encoding = codecs.lookup(encoding or self._detect_encoding()).name
            self.open().close()
        except LookupError:
            raise SentscopeError(f"--encoding {encoding} is not a text encoding.") from None

    def open(self) -> IO[str]:
        return io.TextIOWrapper(self._open_bytes(), self.encoding)

    def start(self, characters: int) -> str:
        with self.open() as file:
            return file.read(characters).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """Each line, ending in "\\n" whichever line ends the file has."""
        with self.open() as file:
            for number, line in enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS + 1), ""), 1):
                if len(line) > limits.LINE_CHARACTERS:
                    raise SentscopeError(f"line {number} is over the limit of {limits.LINE_CHARACTERS:,} characters.")
                yield line.removeprefix("\ufeff")  # files that were joined have a mark further down too

    def _open_bytes(self) -> io.BufferedReader | gzip.GzipFile:
        return gzip.open(self.path) if self.gzipped else self.path.open("rb")

    def _detect_encoding(self) -> str:
        with self._open_bytes() as file:
            # Plain ASCII says nothing about the encoding, and the first accent may lie far down.
            blocks = iter(partial(file.read, BLOCK_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"") + next(blocks, b"")
        encoding = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"]
        if not encoding:
            raise SentscopeError("it is not text, Parquet or xlsx. If it is text after all, give its --encoding.")
        return encoding

    def _check_unpacked_size(self) -> None:
        with self.path.open("rb") as packed, gzip.open(packed) as file:
            while file.read(16 * BLOCK_BYTES):
                if file.tell() > max(limits.GZIP_BYTES, limits.GZIP_RATIO * packed.tell()):
                    raise SentscopeError(
                        f"it unpacks to over {limits.GZIP_BYTES:,} bytes and {limits.GZIP_RATIO} times its size, "
                        "which is the limit. If that is as it should be, unpack it first."
                    )
