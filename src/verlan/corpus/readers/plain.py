"""The lines of a file, and plain text as posts."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path

from verlan.corpus.readers.table import ReadingSettings, Record, Table
from verlan.errors import InputError
from verlan.formats.files import MAX_LINE_LENGTH, open_text, source_name

_UNDECODED = re.compile("[\udc80-\udcff]")


class Lines:
    """Lines with their ends, since a quoted cell keeps those it holds, and how far into the file they are."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.name = source_name(path)
        self._opened: list[int] = []
        self._ahead: list[str] = []
        self._rest = _read(path, encoding, self._opened)

    @cached_property
    def first(self) -> str:
        """The first line, which is still to be read: a pipe cannot be opened twice."""
        self._ahead = list(islice(self._rest, 1))
        return "".join(self._ahead)

    def __iter__(self) -> Iterator[str]:
        yield from self._ahead
        yield from self._rest

    def share_read(self) -> float:
        """By the bytes on disk, so compressed files count too."""
        for descriptor in self._opened:
            return os.lseek(descriptor, 0, os.SEEK_CUR) / (os.fstat(descriptor).st_size or 1)
        return 1.0


def _read(path: Path, encoding: str, opened: list[int]) -> Iterator[str]:
    """No method of `Lines`: that cycle would keep the file of a dropped one open until a collection."""
    name = source_name(path)
    with open_text(path, encoding=encoding, errors="surrogateescape", newline="") as text:
        with suppress(io.UnsupportedOperation):
            opened.append(text.fileno())
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    cause = f"the line reaches the limit of {MAX_LINE_LENGTH:,} characters"
                    raise InputError.at(name, cause, number)
                if number == 1 and (cause := _not_lines(line)):
                    raise InputError.at(name, cause, number)
                if not line.isascii() and (bad := _UNDECODED.search(line)):
                    cause = (
                        f"the byte 0x{ord(bad[0]) & 0xFF:02x} is not {encoding.upper()} text; name "
                        "the file's encoding, as in --encoding cp1252 or --encoding utf-16"
                    )
                    raise InputError.at(name, cause.replace("-SIG", ""), number, bad.start() + 1)
                yield line.removeprefix("\ufeff") if number == 1 else line
        finally:
            opened.clear()


def _not_lines(first: str) -> str:
    """Why a file that starts so is not text, where "name its encoding" would mislead or never be said."""
    if first.startswith("\x1f\udc8b"):
        return "this is gzip data; pipe it through `gzip -dc`, or end its name in .gz"
    if len(first) > 3 and 3 * first.count("\0") >= len(first) and not _UNDECODED.match(first):
        return "the line is full of NUL bytes; for UTF-16, give --encoding utf-16-le or utf-16-be"
    return ""


def read_plain(lines: Lines, settings: ReadingSettings) -> Table:
    """One post a line, or one a paragraph."""
    records = (Record(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, 1))
    return Table(_paragraphs(records) if settings.paragraphs else records, lines.share_read)


def _paragraphs(records: Iterable[Record]) -> Iterator[Record]:
    """A line break ends a sentence, so those that only wrap become spaces."""
    for filled, group in groupby(records, key=lambda record: bool(record.fields["text"].strip())):
        if filled:
            first = next(group)
            pieces, size = [first.fields["text"]], 0
            for record in group:
                size += len(record.fields["text"])
                if size < MAX_LINE_LENGTH:  # Already far too long a post, which is refused in its place.
                    pieces.append(record.fields["text"])
            yield Record(first.line, {"text": " ".join(pieces)})
