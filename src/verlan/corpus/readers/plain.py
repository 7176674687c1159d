"""The lines of a file, and plain text as posts."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from verlan.corpus.readers.table import ReadingSettings, Record, Table
from verlan.errors import InputError
from verlan.formats.files import MAX_LINE_LENGTH, open_text, source_name

_UNDECODED = re.compile("[\udc80-\udcff]")


class Lines:
    """Lines with their ends, since a quoted cell keeps those it holds, and how far into the file they are."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.name = source_name(path)
        self._path, self._encoding = path, encoding
        self._descriptor: int | None = None

    def __iter__(self) -> Iterator[str]:
        with open_text(self._path, encoding=self._encoding, errors="surrogateescape", newline="") as text:
            with suppress(io.UnsupportedOperation):
                self._descriptor = text.fileno()
            try:
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
                    if len(line) == MAX_LINE_LENGTH:
                        cause = f"the line reaches the limit of {MAX_LINE_LENGTH:,} characters"
                        raise InputError.at(self.name, cause, number)
                    if not line.isascii() and (bad := _UNDECODED.search(line)):
                        cause = (
                            f"the byte 0x{ord(bad[0]) & 0xFF:02x} is not {self._encoding.upper()} text; name "
                            "the file's encoding, as in --encoding cp1252 or --encoding utf-16"
                        )
                        raise InputError.at(self.name, cause.replace("-SIG", ""), number, bad.start() + 1)
                    yield line.removeprefix("\ufeff") if number == 1 else line
            finally:
                self._descriptor = None

    def share_read(self) -> float:
        """By the bytes on disk, so compressed files count too."""
        if self._descriptor is None:
            return 1.0
        return os.lseek(self._descriptor, 0, os.SEEK_CUR) / (os.fstat(self._descriptor).st_size or 1)


def read_plain(path: Path, settings: ReadingSettings) -> Table:
    """One post a line, or one a paragraph."""
    lines = Lines(path, settings.encoding)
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
