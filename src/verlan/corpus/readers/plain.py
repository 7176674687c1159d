"""Plain text as posts."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from verlan.corpus.readers.table import ReadingSettings, Record, Table
from verlan.formats.files import MAX_LINE_LENGTH, Lines


def read_plain(lines: Lines, settings: ReadingSettings) -> Table:
    """One post a line, or one a paragraph."""
    records = (Record(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, 1))
    return Table(_paragraphs(records) if settings.paragraphs else records, lines.share_read)


def _paragraphs(records: Iterable[Record]) -> Iterator[Record]:
    """The lines of a paragraph are joined by spaces, because a line break would end a sentence."""
    for filled, group in groupby(records, key=lambda record: bool(record.fields["text"].strip())):
        if filled:
            first = next(group)
            lines, size = [first.fields["text"]], 0
            for record in group:
                size += len(record.fields["text"])
                if size < MAX_LINE_LENGTH:  # A longer post is marked as too long, so the rest is not needed.
                    lines.append(record.fields["text"])
            yield Record(first.line, {"text": " ".join(lines)})
