"""What a path stands for: a table, a pipe or a folder of files."""

from collections.abc import Callable, Collection
from pathlib import Path

from verlan.corpus.archives import exported_posts, is_export
from verlan.errors import InputError
from verlan.formats.files import STANDARD_STREAM, Source, content_suffix

INPUT_FORMATS = ("text", "csv", "tsv", "xlsx", "json", "jsonl", "parquet", "whatsapp")

SUFFIXES = {f".{name}": name for name in INPUT_FORMATS if name != "whatsapp"} | {
    ".txt": "text",
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".xlsm": "xlsx",
    ".pq": "parquet",
}


def is_table(path: Source) -> bool:
    """Whether a file's name says that it has columns."""
    return SUFFIXES.get(content_suffix(path), "text") != "text"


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
        if file.is_file() and not any(map(_is_hidden, file.relative_to(path).parts))
    ]
    files = list(map(Path, exported_posts([file.as_posix() for file in visible]))) or [
        file for file in visible if format or content_suffix(file) in suffixes or is_export(file.name)
    ]
    if not files:
        raise InputError.at(
            path, f"no file here ends in {', '.join(suffixes)}; name the files, or their format"
        )
    if others := sorted(set(visible) - set(files)):
        say(f"{path}: passing over {len(others):,} files of other kinds, such as {others[0].name}")
    return files


def _is_hidden(name: str) -> bool:
    """Spark's marks start with ``_``, and the locks of Excel with ``~$``."""
    return name.startswith((".", "_", "~$")) and not is_export(name)
