"""What every reader takes and gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verlan.formats.files import AUTO_ENCODING

FieldPath = tuple[str, ...]
"""The names that lead to a nested field."""

STRING = "string"
DEEPEST_FIELD = 100
"""Levels of nesting in a record. Platforms' exports have under ten."""
SHEET_ROWS = 1_048_576
"""Excel's limit, with the header."""


@dataclass(frozen=True, kw_only=True)
class ReadingSettings:
    """How to find the posts in files."""

    column: str | None = None
    """The text column, or a dotted path to a nested field. By default, the only plausible one."""
    id_column: str | None = None
    format: str | None = None
    """By default, the file's suffix decides."""
    encoding: str = AUTO_ENCODING
    """By default, whichever of UTF-8, UTF-16 and Windows-1252 each file is in."""
    header: bool = True
    """Without a header, the columns of a table are named 1, 2, 3..."""
    paragraphs: bool = False
    """In plain text, a post runs up to a blank line."""
    sample_rows: int = 1000
    """The first rows, from which the separator, the columns and their types are learned."""
    promptly: bool = False
    """Sample JSON Lines only up to the first object that has `column`, to answer a slow pipe at once."""


class Record(NamedTuple):
    """A row as read. Plain text has one field, ``text``."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


class Remarks:
    """Counts of what was empty, skipped or doubtful in a run's inputs, each with its first place."""

    def __init__(self) -> None:
        self._counts: dict[str, tuple[int, str]] = {}

    def add(self, what: str, place: str, count: int = 1) -> None:
        before, first = self._counts.get(what, (0, place))
        self._counts[what] = before + count, first

    def update(self, other: "Remarks") -> None:
        for what, (count, place) in other._counts.items():
            self.add(what, place, count)

    def lines(self) -> list[str]:
        return [f"{what}: {count:,}, from {place}" for what, (count, place) in self._counts.items()]


@dataclass
class Table:
    """An open file."""

    records: Iterator[Record]
    share_read: Callable[[], float]
    columns: dict[str, Any] = field(default_factory=dict)
    """Each column's Arrow type, or the name of that type."""
    sample: list[dict[str, Any]] = field(default_factory=list)
    open_ended: bool = False
    """Whether later records may have other fields or types than the sample."""
    note: str | None = None
    """A guess that the user should hear of."""
    remarks: Remarks = field(default_factory=Remarks)
    """Filled as the records are read."""
    prefix: FieldPath = ()
    """Where the records lie in a JSON document. The name of a column may start with it."""
