"""The one writer of results. It refuses to write over an input, and its files appear whole."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from verlan.errors import InputError
from verlan.formats.files import COMPRESSED, STANDARD_STREAM, Source, is_compressed, source_name
from verlan.runtime.atomic import atomic_file
from verlan.runtime.terminal import escaping

_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


def is_standard_output(target: Source | None) -> bool:
    """Whether this is one of the ways to ask for standard output."""
    return target is None or os.fspath(target) in (STANDARD_STREAM, "/dev/stdout")


def regular_file(source: Path | IO[Any]) -> os.stat_result | None:
    """What the system knows of a path, ``-`` or an open stream; ``None`` if that is a pipe or a device."""
    source = sys.stdin if str(source) == STANDARD_STREAM else source
    try:
        status = source.stat() if isinstance(source, Path) else os.fstat(source.fileno())
    except io.UnsupportedOperation:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def refuse_overwriting(inputs: Iterable[Source], target: Source | None) -> None:
    """Refuse a target that is one of the input files, or a folder that holds one.

    Files are compared and not their names, which covers links, other spellings of a path, and redirections:
    ``>> posts.txt`` would feed a run its own output for ever.
    """
    path = None if target is None or is_standard_output(target) else Path(target)
    if path and not path.exists():
        return
    written = regular_file(path or sys.stdout)
    for source in map(Path, inputs):
        if path and path.is_dir() and str(source) != STANDARD_STREAM and _holds(path, source):
            raise InputError.at(path, f"the output would replace the folder of the input {source}")
        if written and (read := regular_file(source)) and os.path.samestat(written, read):
            cause = f"the output would overwrite an input, {source_name(source)}"
            raise InputError.at(path or "<stdout>", cause)


def _holds(folder: Path, file: Path) -> bool:
    return any(parent.exists() and folder.samefile(parent) for parent in file.resolve().parents)


@contextmanager
def open_output(target: Source | None, *, inputs: Iterable[Source]) -> Iterator[TextIO]:
    """Write UTF-8 to a file, compressed as its suffix says, or to standard output for ``-`` or ``None``.

    `inputs` are all the files that the caller reads. Half a surrogate pair, which JSON can hold and UTF-8
    cannot, is written as its escape.
    """
    refuse_overwriting(inputs, target)
    if target is None or is_standard_output(target):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(**_TEXT)
        yield sys.stdout
        return
    path = Path(target)
    if not path.parent.is_dir():
        raise InputError.at(path, f"cannot be written: there is no folder {path.parent}")
    is_device = path.exists() and not path.is_file()  # A pipe or a device is written to, never replaced.
    with path.open("wb") if is_device else atomic_file(path.resolve()) as file:
        opener = COMPRESSED[path.suffix.lower()] if is_compressed(path) else None
        with io.TextIOWrapper(opener(file, "wb") if opener else escaping(file), **_TEXT) as text:
            yield text
