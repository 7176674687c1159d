"""What a path stands for: a table, a pipe or a folder of files, and whether it may be written over."""

import io
import os
import stat
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import IO, Any

from verlan.errors import InputError
from verlan.formats.files import STANDARD_STREAM, Source, content_suffix, source_name

INPUT_FORMATS = ("text", "csv", "tsv", "jsonl", "parquet")

SUFFIXES = {f".{name}": name for name in INPUT_FORMATS} | {
    ".txt": "text",
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".pq": "parquet",
}


def is_table(path: Source) -> bool:
    """Whether a file's name says that it has columns."""
    return SUFFIXES.get(content_suffix(path), "text") != "text"


def regular_file(source: Path | IO[Any]) -> os.stat_result | None:
    """What the system knows of a path, ``-`` or an open stream; ``None`` if that is a pipe or a device."""
    source = sys.stdin if str(source) == STANDARD_STREAM else source
    try:
        status = source.stat() if isinstance(source, Path) else os.fstat(source.fileno())
    except io.UnsupportedOperation:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def files_at(
    path: Path,
    format: str | None = None,
    say: Callable[[str], None] = lambda note: None,
    *,
    suffixes: Collection[str] = tuple(SUFFIXES),
) -> list[Path]:
    """The files in a folder that have one of `suffixes`, in order; anything else stands for itself."""
    if str(path) == STANDARD_STREAM or not path.is_dir():
        return [path]
    visible = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
    ]
    files = [file for file in visible if format or content_suffix(file) in suffixes]
    if not files:
        raise InputError.at(
            path, f"no file here ends in {', '.join(suffixes)}; name the files, or their format"
        )
    if others := sorted(set(visible) - set(files)):
        say(f"{path}: passing over {len(others):,} files of other kinds, such as {others[0].name}")
    return files


def refuse_overwriting(inputs: Iterable[Path], target: Path | None) -> None:
    """Links and redirections included: ``>> posts.txt`` would feed a run its own output for ever."""
    if target is not None and not target.exists():
        return
    written = regular_file(target or sys.stdout)
    for path in (file for given in inputs for file in files_at(given)):
        if target and target.is_dir() and path.resolve().is_relative_to(target.resolve()):
            raise InputError.at(target, f"the output would replace the folder of the input {path}")
        if written and (read := regular_file(path)) and os.path.samestat(written, read):
            cause = f"the output would overwrite an input, {source_name(path)}"
            raise InputError.at(target or "<stdout>", cause)
