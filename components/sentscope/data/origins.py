"""Where a data set or a file of word vectors comes from on this machine.

Every run asks, so this module and those under it import the standard library alone.
"""

import os
from pathlib import Path

from sentscope.data.config import DataSettings
from sentscope.data.reading.options import CLASSES_FILE, HUB_PREFIX
from sentscope.data.sources import SOURCES, VECTOR_SOURCES
from sentscope.errors import SentscopeError, suggest


def mirror() -> Path | None:
    """The folder of local copies that SENTSCOPE_DATA names."""
    value = os.environ.get("SENTSCOPE_DATA")
    if not value:
        return None
    folder = Path(value).expanduser().resolve()
    if not folder.is_dir():
        raise SentscopeError(f"SENTSCOPE_DATA names {folder}, which is not a folder. Correct it or unset it.")
    return folder


def source_origin(name: str, settings: DataSettings) -> tuple[str, list[Path]]:
    """Where a data set comes from, in words that are the same on every machine, and its local files."""
    if own := settings.own_files().values():
        on_the_hub = [file for file in own if file.startswith(HUB_PREFIX)]
        files = [_existing(file, name) for file in own if file not in on_the_hub]
        files += filter(Path.is_file, dict.fromkeys(file.with_name(CLASSES_FILE) for file in files))
        return ", ".join(dict.fromkeys(on_the_hub)) or "file", files
    if name not in SOURCES:
        raise SentscopeError(f"There is no data set '{name}', and it has no 'file'. {suggest(name, SOURCES)}")
    if SOURCES[name].synthetic:
        return "synthetic", []
    if (folder := mirror()) and (folder / name / "train.parquet").is_file():
        splits = (folder / name / f"{split}.parquet" for split in ("train", "validation", "test"))
        return "mirror", [file for file in splits if file.is_file()]
    return SOURCES[name].copies[0].address, []


def vectors_origin(name: str) -> tuple[str, list[Path]]:
    """Likewise for word vectors, given by their name in the catalogue or by the path of a file."""
    if name not in VECTOR_SOURCES:
        if (file := Path(name).expanduser()).is_file():
            return "file", [file]
        raise SentscopeError(f"'{name}' is neither a file nor known word vectors. {suggest(name, VECTOR_SOURCES)}")
    source = VECTOR_SOURCES[name]
    if folder := mirror():
        for file_name in (source.member, f"{source.member}.gz", f"{name}.zip"):
            if (file := folder / "vectors" / file_name).is_file():
                return "mirror", [file]
    return source.addresses[0], []


def _existing(file: str, name: str) -> Path:
    path = Path(file).expanduser()
    if not path.is_file():
        raise SentscopeError(f"The data set '{name}' names {file}, which is not a file.")
    return path
