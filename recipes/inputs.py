"""Digests of all that a step's result depends on. If they are as they were, the step need not run again."""

import ast
import hashlib
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

import verlan
from recipes.sources import PROJECT
from verlan.training.workspace import fingerprint

_PACKAGES = {"recipes": Path(__file__).parent, "verlan": Path(verlan.__file__).parent}


def digest(paths: Iterable[Path]) -> str:
    """Of the content of some files, and of all the files in some folders. Dates and places do not count."""
    files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return fingerprint(map(_sha256, filter(Path.is_file, files)))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_digest(module: str) -> str:
    """Of a module, of all that it imports from this project however indirectly, and of tables beside them."""
    files, waiting = set(), [_file_of(module)]
    while waiting:
        if (file := waiting.pop()) and file not in files:
            files.add(file)
            waiting += _imported_files(file)
    # What the table of sources changes is seen in the step's data, so that a new source redoes nothing.
    tables = {file.with_suffix(".toml") for file in files} - {_PACKAGES["recipes"] / "sources.toml"}
    return digest(sorted(files | tables))


def _file_of(module: str) -> Path | None:
    package, *inner = module.split(".")
    if package not in _PACKAGES:
        return None
    path = _PACKAGES[package].joinpath(*inner)
    return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)


@cache
def _imported_files(file: Path) -> list[Path | None]:
    return list(map(_file_of, _imported_names(ast.parse(file.read_bytes()))))


def _imported_names(node: ast.AST) -> Iterator[str]:
    """Imports inside functions count too: the library's heavy modules are imported that way."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported_names(child)


def commit() -> str:
    """The commit of the code that is running, with ``-dirty`` after it if a tracked file has changed."""
    command = ["git", "-C", str(PROJECT), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return f"unknown (Verlan {version('verlan')}, outside a git repository)"
