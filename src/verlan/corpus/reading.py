"""Files, folders and pipes of any kind as one stream of rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verlan.corpus.paths import INPUT_FORMATS, SUFFIXES, files_at, is_table
from verlan.corpus.readers.columns import FieldPath, id_column, named_column, text_column, value_at
from verlan.corpus.readers.delimited import looks_like_header, read_delimited
from verlan.corpus.readers.json_lines import read_json_lines
from verlan.corpus.readers.plain import Lines, read_plain
from verlan.corpus.readers.table import STRING, ReadingSettings, Record, Table
from verlan.corpus.rows import Row, post_in
from verlan.errors import InputError
from verlan.formats.files import Source, content_suffix, source_name
from verlan.formats.output import regular_file

_UNREADABLE = dict.fromkeys(
    (".xlsx", ".xls", ".ods", ".numbers"), "save this spreadsheet as CSV in UTF-8"
) | {
    ".zip": "unpack this archive, or pipe it in with `unzip -p`",
    ".zst": "pipe this file in with `zstd -dc --long=31`",
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "unpack this archive and give its folder"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".pdf"), "save this document as plain text"),
}
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_EXACT_FLOATS = 2**53


@dataclass(frozen=True)
class Columns:
    """What the rows of a corpus carry beside their text."""

    types: dict[str, Any]
    """Each column's Arrow type, or the name of that type."""
    texts: tuple[str, ...] = ()
    """Those that hold the posts."""
    text_apart: bool = True
    """Whether some posts are in no column of their own: plain text, or a nested field."""
    open_ended: bool = False


@dataclass
class _File:
    path: Path
    table: Table
    plain: bool
    text: FieldPath
    id: FieldPath | None


class Corpus:
    """The posts of several inputs. Every header is checked at once, and rows are then read as needed."""

    def __init__(
        self,
        paths: Iterable[Source],
        settings: ReadingSettings | None = None,
        *,
        say: Callable[[str], None] = lambda note: None,
    ) -> None:
        self.settings = settings or ReadingSettings()
        if self.settings.format not in (None, *INPUT_FORMATS):
            raise InputError(f"{self.settings.format}: not an input format ({', '.join(INPUT_FORMATS)})")
        self.paths = [file for path in paths for file in files_at(Path(path), self.settings.format, say)]
        self._sizes = [status and status.st_size for status in map(regular_file, self.paths)]
        self.is_stream = None in self._sizes
        """Whether an input is a terminal or a pipe, whose size and pace are unknown."""
        self._has_tables = any(map(is_table, self.paths))
        self._open: dict[int, _File] = {}
        self._current: tuple[int, Table] | None = None
        self._bytes_done, self._total_bytes = 0, sum(size or 0 for size in self._sizes)
        self.columns = self._survey(say)

    def share_read(self) -> float | None:
        """From 0 to 1; ``None`` for a stream."""
        if self.is_stream or self._current is None:
            return None
        size, table = self._current
        return min(1.0, (self._bytes_done + size * table.share_read()) / (self._total_bytes or 1))

    def __iter__(self) -> Iterator[Row]:
        number = 0
        for index, path in enumerate(self.paths):
            file = self._open.pop(index, None) or self._open_file(path)
            self._bytes_done += self._current[0] if self._current else 0
            self._current = self._sizes[index] or 0, file.table
            for rank, record in enumerate(file.table.records, 1):
                number += 1
                yield self._row(file, record, number, rank)

    def sound_rows(self) -> Iterator[Row]:
        """The rows, for a caller that stops at a malformed one."""
        for row in self:
            if row.error:
                raise InputError(row.error)
            yield row

    def _row(self, file: _File, record: Record, number: int, rank: int) -> Row:
        cell = value_at(record.fields, file.text)
        text, fault = post_in(cell)
        name = source_name(file.path)
        place = record.line if file.plain else rank
        id = _id_in(value_at(record.fields, file.id)) if file.id else None
        fields = {} if file.plain else record.fields
        if isinstance(cell, bytes) and text is not None and len(file.text) == 1:
            fields = {**fields, file.text[0]: text}  # Other bytes are written in hexadecimal.
        if len(self.paths) > 1:
            fields = {self._file_column: name, **fields}
        if id is None or id == "":
            id = f"{name}:{place}" if len(self.paths) > 1 else place
        if error := record.error or fault:
            return Row(number, str(id), None, fields, f"{name}:{record.line}: {error}")
        return Row(number, id, text, fields)

    def _survey(self, say: Callable[[str], None]) -> Columns:
        types: dict[str, Any] = {}
        texts: set[FieldPath] = set()
        notes: set[str] = set()
        apart = open_ended = False
        for index, path in enumerate(self.paths):
            file = self._open_file(path)
            if index == 0 or self._sizes[index] is None:
                self._open[index] = file
            if file.table.note and file.table.note not in notes:
                notes.add(file.table.note)
                say(f"{source_name(path)}: {file.table.note}")
            for name, kind in file.table.columns.items():
                types[name] = kind if types.get(name, kind) == kind else STRING
            if len(file.table.columns) > 1 and not self.settings.column and file.text not in texts:
                column = ".".join(file.text)
                doubt = ", or --no-header if that is a post" * (len(column.split()) > 2)
                say(f"{source_name(path)}: reading the column {column!r}; see --column{doubt}")
            texts |= {file.text} if file.table.columns else set()
            apart |= file.plain or len(file.text) > 1
            open_ended |= file.table.open_ended
        self._file_column = "source_file" if "file" in types else "file"
        if len(self.paths) > 1:
            types = {self._file_column: STRING, **types}
        return Columns(types, tuple(sorted(path[0] for path in texts if len(path) == 1)), apart, open_ended)

    def _open_file(self, path: Path) -> _File:
        settings, name = self.settings, source_name(path)
        lines = Lines(path, settings.encoding)
        format = _format_of(path, lines, settings, beside_tables=self._has_tables)
        if format == "text":
            table = read_plain(lines, settings)
            if not settings.format and looks_like_header(lines.first):
                table.note = "reading one post a line; if this is a table, name its text with --column"
            elif settings.column:
                table.note = f"its first line names no column {settings.column!r}; reading one post a line"
            return _File(path, table, True, ("text",), None)
        if settings.paragraphs:
            raise InputError.at(name, "--paragraphs is for plain text; in a table, each cell is one post")
        if format == "parquet":
            from verlan.corpus.readers.parquet import read_parquet

            table = read_parquet(path, settings)
        elif format == "jsonl":
            table = read_json_lines(lines, settings)
        else:
            table = read_delimited(lines, settings, usual_separator="\t" if format == "tsv" else ",")
        if not table.columns:
            return _File(path, table, False, ("text",), None)
        text = named_column(table, settings.column, name) if settings.column else text_column(table, name)
        id = named_column(table, settings.id_column, name) if settings.id_column else id_column(table, text)
        return _File(path, table, False, text, id)


def read_texts(
    paths: Iterable[Source], *, column: str | None = None, encoding: str = "utf-8-sig", **settings: Any
) -> Iterator[str]:
    """The posts of plain text, tables, folders or ``-``; ``""`` for an empty row.

    A malformed row is an error. `settings` are the other fields of `ReadingSettings`.
    """
    corpus = Corpus(paths, ReadingSettings(column=column, encoding=encoding, **settings))
    return (row.text or "" for row in corpus.sound_rows())


def _format_of(path: Path, lines: Lines, settings: ReadingSettings, *, beside_tables: bool) -> str:
    """Where neither an option nor the suffix tells, as with a pipe, the first line does."""
    suffix, named = content_suffix(path), settings.column or settings.id_column
    if suffix in _UNREADABLE:
        raise InputError.at(path, _UNREADABLE[suffix])
    if settings.format == "text" and named:
        raise InputError.at(source_name(path), "plain text has no columns")
    if settings.format or is_table(path):
        return settings.format or SUFFIXES[suffix]
    if (named or suffix not in SUFFIXES) and not settings.paragraphs and _JSON_OBJECT.match(lines.first):
        return "jsonl"
    # Beside tables, --column is meant for those, and a text file is one too only if it has that column.
    if not named or (beside_tables and not looks_like_header(lines.first, named)):
        return "text"
    return "csv"


def _id_in(cell: Any) -> str | int | None:
    """pandas makes floats of whole numbers when one is missing."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_FLOATS:
        return int(cell)
    text, fault = post_in(cell)
    return cell if isinstance(cell, int) else str(cell) if fault else text
