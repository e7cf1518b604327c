"""Content hashes: of values, of files, and of the code that a stage uses."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import sentscope

_ROOTS = {"sentscope": Path(sentscope.__file__).parent, "sentscope_flows": Path(__file__).parent}


def hash_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def hash_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def hash_of_folder(folder: Path) -> str:
    return hash_of({file.name: hash_of_file(file) for file in folder.iterdir()})


def code_files(module: str) -> list[str]:
    """The files of `module` and of all that it imports from our two packages, however indirectly or lazily."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _imports(name)
    sources = {name.replace(".", "/") + ".py" for name in found}
    return sorted(sources | {resource for source in sources for resource in _resources(source)})


def hash_of_code(files: Iterable[str]) -> dict[str, str]:
    """Read as text, so that git's line endings on another system change nothing."""
    return {file: hash_of(_installed(file).read_text(encoding="utf-8")) for file in files}


def _installed(file: str) -> Path:
    package, _, rest = file.partition("/")
    return _ROOTS[package] / rest


@cache
def _source(file: str) -> str:
    return _installed(file).read_text(encoding="utf-8")


@cache
def _imports(module: str) -> list[str]:
    names = _imported_names(ast.parse(_source(module.replace(".", "/") + ".py")).body)
    ours = (name for name in names if name.partition(".")[0] in _ROOTS and "." in name)
    return [name for name in ours if _installed(name.replace(".", "/") + ".py").is_file()]


def _imported_names(statements: list[ast.stmt]) -> Iterator[str]:
    for statement in statements:
        match statement:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(str(module), names):
                yield from [module, *(f"{module}.{alias.name}" for alias in names)]
            case ast.If(ast.Name("TYPE_CHECKING")):
                pass
            case _:
                for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                    yield from _imported_names(getattr(statement, block, []))


@cache
def _resources(source: str) -> list[str]:
    """The files beside a module that it reads, such as a template."""
    names = re.findall(r'joinpath\("([\w.-]+)"\)', _source(source))
    return [f"{source.rpartition('/')[0]}/{name}" for name in names]
