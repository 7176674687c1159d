"""JSON: one object a line, or documents that hold arrays of posts, as platforms export them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from verlan.corpus.readers.columns import value_at
from verlan.corpus.readers.json_scanner import BLOCK, TOO_DEEP, Scanner, is_too_deep, mended
from verlan.corpus.readers.json_shapes import frame_records, holds_text, path_to_posts
from verlan.corpus.readers.json_walk import DEEPEST_LIST, Walk, record_of
from verlan.corpus.readers.table import STRING, FieldPath, ReadingSettings, Record, Remarks, Table
from verlan.errors import InputError
from verlan.formats.files import Lines

_ASSIGNMENT = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")
"""An archive of X is JavaScript, which assigns an array to a name."""
_START = re.compile(rf'{_ASSIGNMENT.pattern}|\s*(\[\s*)?\{{\s*"[^"]*"\s*:')
_FIRST_LINES = re.compile(r"\s*([^\r\n]*)\s*([^\r\n]*)")
_HEAD_SIZES = (1 << 20, 1 << 24)
"""The posts of a document are looked for in this many characters: in the first amount, then in the second."""
_TYPES = {
    frozenset({bool}): "bool",
    frozenset({int}): "int64",
    frozenset({float}): "double",
    frozenset({int, float}): "double",
}


def looks_like_json(start: str) -> bool:
    """Whether a text starts with an object, an array of objects, or an archive of X."""
    return bool(_START.match(start))


def read_json(lines: Lines, settings: ReadingSettings) -> Table:
    """The records of a file. In JSON Lines, a line that cannot be read spoils no other."""
    remarks = Remarks()
    read = _read_lines if _is_json_lines(lines.start) else _read_documents
    path, records = read(lines, settings.column, remarks)
    head: list[Record] = []
    column = tuple((settings.column or "").split("."))
    for record in islice(records, settings.sample_rows):
        head.append(record)
        if settings.promptly and value_at(record.fields, column) is not None:
            break
    sample = [record.fields for record in head if not record.error]
    if head and head[0].error and 2 * len(sample) <= len(head):
        raise InputError.at(lines.name, head[0].error, head[0].line)
    table = Table(chain(head, records), lines.share_read, _columns(sample), sample, open_ended=True)
    table.remarks, table.prefix = remarks, path or ()
    table.note = f"reading the posts under {'.'.join(path)!r}" if path else None
    return table


def _is_json_lines(start: str) -> bool:
    """Whether the first line is a whole object; or the second, if the first is damaged and opens no array."""
    first, second = next(_FIRST_LINES.finditer(start)).groups()
    if first.startswith("[") or first.rstrip().endswith("[") or _ASSIGNMENT.match(start):
        return False
    return not (_record(1, first).error and _record(2, second).error)


def _read_lines(
    lines: Lines, column: str | None, remarks: Remarks
) -> tuple[FieldPath | None, Iterator[Record]]:
    """Each line is a post, or else each is a page of results from a platform's API."""
    first, _, rest = lines.start.strip().replace("\r", "\n").partition("\n")
    value = _record(1, first).fields
    if not rest and frame_records(value):
        return _read_documents(lines, column, remarks)
    path = path_to_posts(value, column, alone=not rest)
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    if path is None:
        return None, (_record(number, line) for number, line in numbered)

    def pages() -> Iterator[Record]:
        for number, line in numbered:
            try:
                yield from Walk(Scanner([line], lines.name, number), remarks).posts(path)
            except InputError:
                yield Record(number, {}, "the rest of the line is not readable as JSON")

    return path, pages()


def _record(number: int, line: str) -> Record:
    try:
        value = json.loads(line.removeprefix("\ufeff"), strict=False)  # `cat` keeps each file's mark.
    except RecursionError:
        return Record(number, {}, TOO_DEEP)
    except ValueError as error:
        return Record(number, {}, f"not a JSON object ({getattr(error, 'msg', error)})")
    if is_too_deep(value, line):
        return Record(number, {}, TOO_DEEP)
    return record_of(number, mended(value, line))


def _read_documents(
    lines: Lines, column: str | None, remarks: Remarks
) -> tuple[FieldPath | None, Iterator[Record]]:
    """Find the posts in the start of the file, then read it all for those at the same path."""
    segments, head = lines.segments(BLOCK), ""
    for size in _HEAD_SIZES:
        head += _take(segments, size - len(head))
        if assignment := _ASSIGNMENT.match(head):
            head = head[assignment.end() :]
        scanner = Scanner([head], lines.name)
        value = _outline(scanner)
        alone = not scanner.peek()
        path = path_to_posts(value, column, alone=alone)
        posts = value_at(value, path) if path else None
        if not alone or isinstance(value, list) or (isinstance(posts, list) and any(map(holds_text, posts))):
            break
    scanner = Scanner(chain([head], segments), lines.name)
    if alone and isinstance(value, dict) and (path is None or frame_records(value)):
        return None, _frames(scanner)
    return path, Walk(scanner, remarks).posts(path or ())


def _take(segments: Iterable[str], size: int) -> str:
    taken = []
    for segment in segments:
        taken.append(segment)
        if (size := size - len(segment)) <= 0:
            break
    return "".join(taken)


def _outline(scanner: Scanner, depth: int = 0) -> Any:
    """The next value; if the text ends inside it, as much of it as there is."""
    with suppress(InputError):
        return scanner.value()
    opening = scanner.peek()
    entries: list[tuple[str | None, Any]] = []
    if opening in ("{", "[") and depth < DEEPEST_LIST:
        with suppress(InputError):
            entries.extend((key, _outline(scanner, depth + 1)) for key in scanner.entries())
    scanner.abandon()
    if opening == "{":
        return {key: value for key, value in entries if value is not None} or None
    return [value for _, value in entries if value is not None] if opening == "[" else None


def _frames(scanner: Scanner) -> Iterator[Record]:
    """A table saved by columns can only be read whole. Any other object is one post."""
    while scanner.peek():
        line, value = scanner.line, scanner.value()
        yield from (record_of(line, fields) for fields in frame_records(value) or [value])


def _columns(sample: list[dict[str, Any]]) -> dict[str, str]:
    """Objects, lists and mixed values go into a table as JSON text."""
    types = defaultdict(set)
    for fields in sample:
        for name, value in fields.items():
            types[name].add(type(value))
    return {name: _TYPES.get(frozenset(seen - {type(None)}), STRING) for name, seen in types.items()}
