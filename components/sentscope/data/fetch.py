"""Downloads, kept in the user's cache once they have passed their checks."""

import hashlib
import logging
import os
import shutil
import socket
import ssl
import tarfile
import time
import zipfile
from collections.abc import Callable, Sequence
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from filelock import FileLock

from sentscope.data.origins import vectors_origin
from sentscope.data.sources import HUB, VECTOR_SOURCES
from sentscope.errors import SentscopeError
from sentscope.progress import progress
from sentscope.storage import user_cache, whole

TIMEOUT_SECONDS = 30
SECONDS_BEFORE_RETRIES = (1, 4, 16)
BLOCK_BYTES = 1 << 20

Check = Callable[[Path], None]

log = logging.getLogger(__name__)


def fetch(urls: Sequence[str], sha256: str | None = None, check: Check | None = None) -> Path:
    """The local copy of a file that each of `urls` serves. `check` raises if a fresh download is not that file."""
    name = PurePosixPath(urlsplit(urls[0]).path).name or "file"
    key = hashlib.sha256(f"{urls[0]} {sha256}".encode()).hexdigest()[:16]
    cached = user_cache() / "downloads" / f"{key}-{name}"
    cached.parent.mkdir(parents=True, exist_ok=True)
    # Stages that run side by side often want the same file.
    with FileLock(user_cache() / "locks" / key):
        if not cached.is_file():
            _download(list(map(_at_endpoint, urls)), name, cached, sha256, check)
    return cached


def _download(urls: list[str], name: str, cached: Path, sha256: str | None, check: Check | None) -> None:
    """Every address is tried before any is tried again."""
    faults = {}
    for pause in (*SECONDS_BEFORE_RETRIES, None):
        for url in list(urls):
            try:
                with whole(cached) as draft:
                    _save(url, draft)
                    _verify(draft, sha256)
                    if check:
                        check(draft)
                return
            except (OSError, EOFError, ValueError, HTTPException, tarfile.TarError, zipfile.BadZipFile) as fault:
                faults[url] = f"  {url}: {fault}"
                if not _may_pass(fault):
                    urls.remove(url)
        if not urls or pause is None:
            break
        log.warning("Could not download %s, and will try again in %g s.\n%s", name, pause, faults[urls[0]])
        time.sleep(pause)
    raise SentscopeError("\n".join([f"Could not download {name}.", *faults.values()]))


def _may_pass(fault: object) -> bool:
    """A busy server or a broken connection may. A wrong address, a wrong file or a full disk will not."""
    match fault:
        case HTTPError(code=code):
            return code in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or code >= 500
        case URLError(reason=reason):
            return _may_pass(reason)
        case socket.gaierror(errno=number):
            return number == socket.EAI_AGAIN
    return isinstance(fault, ConnectionError | TimeoutError | IncompleteRead | ssl.SSLEOFError)


def vectors_file(name: str) -> Path:
    """A local file of word vectors: plain text, gzip, or a zip archive of one file."""
    _, local = vectors_origin(name)
    if local:
        return local[0]
    source = VECTOR_SOURCES[name]

    def members(archive: Path) -> list[str]:
        with zipfile.ZipFile(archive) as zipped:
            return zipped.namelist()

    def check(archive: Path) -> None:
        if source.member not in members(archive):
            raise SentscopeError(f"the archive does not hold {source.member}")

    archive = fetch(source.addresses, check=check)
    if members(archive) == [source.member]:
        return archive
    unpacked = archive.with_name(f"{archive.stem}-{source.member}")
    return unpacked if unpacked.is_file() else unpack(archive, source.member, unpacked)


def unpack(archive: Path, member: str, destination: Path) -> Path:
    """Copy one file out of a zip or tar archive."""
    with whole(destination) as draft, draft.open("wb") as file:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                shutil.copyfileobj(zipped.open(member), file)
        else:
            with tarfile.open(archive) as tar:
                found = next((entry for entry in tar if PurePosixPath(entry.name) == PurePosixPath(member)), None)
                if not (content := found and tar.extractfile(found)):
                    raise SentscopeError(f"the archive does not hold {member}")
                shutil.copyfileobj(content, file)
    return destination


def _at_endpoint(url: str) -> str:
    endpoint = os.environ.get("HF_ENDPOINT")
    return endpoint.rstrip("/") + url.removeprefix(HUB) if endpoint and url.startswith(f"{HUB}/") else url


def _save(url: str, path: Path) -> None:
    request = Request(url, headers={"User-Agent": "sentscope"})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
        promised = int(response.headers.get("Content-Length") or 0)
        with progress(None, path.name.partition("-")[2], total=promised or None, unit="B", unit_scale=True) as bar:
            while block := response.read(BLOCK_BYTES):
                bar.update(file.write(block))
        if file.tell() < promised:
            raise ConnectionError(f"it was cut short, at {file.tell():,} of {promised:,} bytes")


def _verify(path: Path, sha256: str | None) -> None:
    with path.open("rb") as file:
        start = file.read(1024).lstrip().lower()
        if not file.tell():
            raise SentscopeError("it is empty")
        if start.startswith((b"<!doctype html", b"<html")):
            raise SentscopeError("it is a web page, not the file")
        file.seek(0)
        if sha256 and (found := hashlib.file_digest(file, "sha256").hexdigest()) != sha256:
            raise SentscopeError(f"its SHA-256 is {found}, not {sha256}")
