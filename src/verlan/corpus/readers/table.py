"""What every reader takes and gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

STRING = "string"
DEEPEST_FIELD = 100
"""Levels of nesting in a record. Platforms' exports have under ten."""


@dataclass(frozen=True, kw_only=True)
class ReadingSettings:
    """How to find the posts in files."""

    column: str | None = None
    """The text column, or a dotted path to a nested field. By default, the only plausible one."""
    id_column: str | None = None
    format: str | None = None
    """By default, by the suffix."""
    encoding: str = "utf-8-sig"
    header: bool = True
    """Without a header, the columns of CSV and TSV are named 1, 2, 3..."""
    paragraphs: bool = False
    """In plain text, a post runs up to a blank line."""
    sample_rows: int = 1000
    """The first rows, from which the separator, the columns and their types are learned."""
    promptly: bool = False
    """The sample of JSON Lines ends at the first object that has `column`, so a slow stream flows."""


class Record(NamedTuple):
    """A row as read. Plain text has one field, ``text``."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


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
