"""Which format a file is in: by its suffix, or else by its first lines."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from verlan.errors import InputError
from verlan.formats.files import Source, StartedFile, content_suffix, read_lines, source_name
from verlan.formats.iob import is_iob
from verlan.formats.tagged import is_tagged

READABLE = ("brackets", "tagged", "conllu", "jsonl", "multilexnorm", "posts", "iob2")

SUFFIXES = dict.fromkeys([".mrg", ".ptb", ".penn", ".tree", ".trees", ".brackets"], "brackets") | {
    ".tagged": "tagged",
    ".conllu": "conllu",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".norm": "multilexnorm",
    ".posts": "posts",
    ".iob2": "iob2",
    ".iob": "iob2",
    ".bio": "iob2",
}
OUTPUT_SUFFIXES = (".mrg", ".tagged", ".conllu", ".jsonl", ".norm", ".vrt", ".txt")
"""The usual suffix of each format that documents can be written in."""

_LOOK_AHEAD = 1000
"""In lines: past any header of comments."""
_COMMENT = re.compile(r"#( |$)|%%|\*x\*")
_TREE = re.compile(r"([^\t]*\t)?\s*\((?!/|\t)")


def format_of_suffix(path: Source) -> str | None:
    """The format that a file's name stands for, compressed or not. ``.txt`` and ``.vrt`` are for outputs."""
    return (SUFFIXES | {".txt": "text", ".vrt": "vertical", ".vert": "vertical"}).get(content_suffix(path))


def unknown_suffix(output: Source, known: Iterable[str]) -> InputError:
    """The error for an output whose name does not tell its format."""
    cause = f"the suffix names no format; end the name in one of {', '.join(known)}, or give --format"
    return InputError.at(output, cause)


def detect(path: Source, *, format: str | None = None, encoding: str = "utf-8-sig") -> tuple[str, Source]:
    """A file's format, unless it is given, and what to read in the place of `path`."""
    if format is not None and format not in READABLE:
        raise InputError(f"{format}: not an input format ({', '.join(READABLE)})")
    lines = read_lines(path, encoding=encoding)
    if format := format or SUFFIXES.get(content_suffix(path)):
        return format, StartedFile(path, lines)
    head = list(islice(lines, _LOOK_AHEAD))
    content = [
        (number, line) for number, line in enumerate(head, 1) if line.strip() and not _COMMENT.match(line)
    ]
    format = _format_of_lines([line for _, line in content]) if content else "brackets"
    if format is None:
        cause = f"{content[0][1][:40]!r} starts none of the known formats ({', '.join(READABLE)})"
        raise InputError.at(source_name(path), cause, content[0][0])
    return format, StartedFile(path, chain(head, lines))


def _format_of_lines(lines: list[str]) -> str | None:
    first = lines[0]
    if re.match(r'\s*\{\s*"', first):
        return "jsonl"
    if re.match(r"1(-[0-9]+)?(\t[^\t]*){5}", first):
        return "conllu"
    if is_iob(lines):
        return "iob2"
    if _TREE.match(first) and not is_tagged(first):
        return "brackets"
    if all(is_tagged(line) for line in lines[:2]):
        return "tagged"
    if first.count("\t") == 1:
        return "multilexnorm"
    if len(lines) > 1 and _TREE.match(lines[1]):
        return "posts"
    return "tagged" if is_tagged(first) else None
