"""Files, folders and pipes of any kind as one stream of rows."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verlan.corpus.archives import zip_members
from verlan.corpus.opening import Input, OpenInput, open_input
from verlan.corpus.paths import INPUT_FORMATS, SUFFIXES, files_at
from verlan.corpus.readers.columns import value_at
from verlan.corpus.readers.table import STRING, FieldPath, ReadingSettings, Record, Remarks
from verlan.corpus.rows import Row, post_in
from verlan.document.cleaning import clean
from verlan.errors import InputError
from verlan.formats.files import AUTO_ENCODING, Lines, Source
from verlan.formats.output import regular_file

_EXACT_FLOATS = 2**53
_TEXT_SUFFIXES = [suffix for suffix, format in SUFFIXES.items() if format not in ("parquet", "xlsx")]


@dataclass(frozen=True)
class Columns:
    """What the rows of a corpus carry beside their text."""

    types: dict[str, Any]
    """Each column's Arrow type, or the name of that type."""
    texts: tuple[str, ...] = ()
    """The names of the columns that hold the posts."""
    text_apart: bool = True
    """Whether some posts are in no column of their own: plain text, or a nested field."""
    open_ended: bool = False
    """Whether later rows may have other fields or types, as in JSON."""


class Corpus:
    """The posts of several inputs. Every header is checked at once, and rows are then read as needed.

    `say` is told of each guess about a file, and by `sum_up` of what was empty or skipped.
    """

    def __init__(
        self,
        paths: Iterable[Source],
        settings: ReadingSettings | None = None,
        *,
        say: Callable[[str], None] = lambda note: None,
    ) -> None:
        self.settings, self._say = settings or ReadingSettings(), say
        if self.settings.format not in (None, *INPUT_FORMATS):
            raise InputError(f"{self.settings.format}: not an input format ({', '.join(INPUT_FORMATS)})")
        paths = list(paths)
        self._opened = {Path(path): path for path in paths if isinstance(path, Lines)}
        self.paths = [file for path in paths for file in files_at(Path(path), self.settings.format, say)]
        self._sizes = {
            path: status and status.st_size for path in self.paths for status in [regular_file(path)]
        }
        self.is_stream = None in self._sizes.values()
        """Whether an input is a terminal or a pipe, whose size and pace are unknown."""
        self._inputs = [source for path in self.paths for source in self._inputs_in(path)]
        self._has_tables = any(SUFFIXES.get(source.suffix, "text") != "text" for source in self._inputs)
        self._kept_open: dict[int, OpenInput] = {}
        self._current: tuple[Path, OpenInput] | None = None
        self._bytes_done, self._total_bytes = 0, sum(self._sizes[path] or 0 for path in self.paths)
        self._remarks = Remarks()
        self.columns = self._survey()

    def share_read(self) -> float | None:
        """From 0 to 1; ``None`` for a stream."""
        if self.is_stream or self._current is None:
            return None
        path, file = self._current
        done = self._bytes_done + (self._sizes[path] or 0) * file.table.share_read()
        return min(1.0, done / (self._total_bytes or 1))

    def __iter__(self) -> Iterator[Row]:
        number, self._remarks = 0, Remarks()
        for index, source in enumerate(self._inputs):
            file = self._kept_open.pop(index, None) or self._open(source)
            if self._current and self._current[0] != source.path:
                self._bytes_done += self._sizes[self._current[0]] or 0
            self._current = source.path, file
            for rank, record in enumerate(file.table.records, 1):
                number += 1
                yield self._row(file, record, number, rank)
            self._remarks.update(file.table.remarks)

    def sum_up(self) -> None:
        """After the last row, say how many were empty, and what was skipped."""
        for line in self._remarks.lines():
            self._say(line)

    def sound_rows(self) -> Iterator[Row]:
        """The rows, for a caller that stops at a malformed one. It sums up after the last."""
        for row in self:
            if row.error:
                raise InputError(row.error)
            yield row
        self.sum_up()

    def _inputs_in(self, path: Path) -> list[Input]:
        if path.suffix.lower() != ".zip":
            return [Input(path, lines=self._opened.get(path))]
        return [Input(path, member) for member in zip_members(path, _TEXT_SUFFIXES, self._say)]

    def _open(self, source: Input) -> OpenInput:
        return open_input(source, self.settings, beside_tables=self._has_tables)

    def _row(self, file: OpenInput, record: Record, number: int, rank: int) -> Row:
        cell = value_at(record.fields, file.text)
        text, fault = post_in(cell)
        place = record.line if file.is_plain else rank
        id = _id_in(value_at(record.fields, file.id)) if file.id else None
        fields = {} if file.is_plain else record.fields
        if isinstance(cell, bytes) and text is not None and len(file.text) == 1:
            fields = {**fields, file.text[0]: text}  # Other bytes are written in hexadecimal.
        if len(self._inputs) > 1:
            fields = {self._file_column: file.name, **fields}
        if id is None or id == "":
            id = f"{file.name}:{place}" if len(self._inputs) > 1 else place
        if error := record.error or fault:
            return Row(number, str(id), None, fields, f"{file.name}:{record.line}: {error}")
        if not text or text.isspace():
            what = f"rows that have no {'.'.join(file.text)!r}" if text is None else "empty posts"
            self._remarks.add(what, f"{file.name}:{record.line}")
        return Row(number, id, text, fields)

    def _survey(self) -> Columns:
        """Open each input to learn its columns. The first stays open, as do pipes, which open only once."""
        types: dict[str, Any] = {}
        texts: set[FieldPath] = set()
        said: set[str] = set()
        apart = open_ended = False
        for index, source in enumerate(self._inputs):
            file = self._open(source)
            if index == 0 or self._sizes[source.path] is None:
                self._kept_open[index] = file
            for guess in self._guesses(file):
                if guess not in said:
                    said.add(guess)
                    self._say(f"{file.name}: {guess}")
            for name, kind in file.table.columns.items():
                types[name] = kind if types.get(name, kind) == kind else STRING
            texts |= {file.text} if file.table.columns else set()
            apart |= file.is_plain or len(file.text) > 1
            open_ended |= file.table.open_ended
        self._file_column = "source_file" if "file" in map(str.casefold, types) else "file"
        if len(self._inputs) > 1:
            types = {self._file_column: STRING, **types}
        return Columns(types, tuple(sorted(path[0] for path in texts if len(path) == 1)), apart, open_ended)

    def _guesses(self, file: OpenInput) -> Iterator[str]:
        is_guessed = self.settings.encoding == AUTO_ENCODING
        if is_guessed and file.encoding and not codecs.lookup(file.encoding).name.startswith("utf-8"):
            yield f"reading as {file.encoding}; see --encoding"
        if file.table.note:
            yield file.table.note
        if len(file.table.columns) > 1 and not self.settings.column:
            column = ".".join(file.text)
            doubt = ", or --no-header if that is a post" if len(column.split()) > 2 else ""
            yield f"reading the column {column!r}; see --column{doubt}"


def read_texts(
    paths: Iterable[Source],
    *,
    column: str | None = None,
    encoding: str = AUTO_ENCODING,
    say: Callable[[str], None] = lambda note: None,
    **settings: Any,
) -> Iterator[str]:
    """The posts of plain text, tables, exports, folders or ``-``; ``""`` for an empty row.

    A malformed row is an error. `say` is told what was guessed, empty or skipped. `settings` are the other
    fields of `ReadingSettings`.
    """
    corpus = Corpus(paths, ReadingSettings(column=column, encoding=encoding, **settings), say=say)
    return (row.text or "" for row in corpus.sound_rows())


def read_clean_texts(paths: Iterable[Source], **settings: Any) -> Iterator[str]:
    """`read_texts` without HTML tags or mojibake, for callers that count words and give no offsets."""
    return (clean(text).text for text in read_texts(paths, **settings))


def _id_in(cell: Any) -> str | int | None:
    """An id as it was meant: pandas turns a column of whole numbers into floats if one is missing."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_FLOATS:
        return int(cell)
    text, fault = post_in(cell)
    return cell if isinstance(cell, int) else str(cell) if fault else text
