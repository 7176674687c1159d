"""Cuts the lines of a CSV file into rows and cells, even where a script wrote its quotes carelessly."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from verlan.formats.files import MAX_LINE_LENGTH

_ESCAPE = re.compile(r'\\[\\"]')
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile(r"\D*(\d\D*){6}")
"""With six digits, a cell is a long id or a date, and not the start of a price such as ``2,50``."""
_NUMBERED = re.compile(r"(\D{0,20})(\d{1,18})")

STRAY_QUOTES = "rows whose quotes do not pair up and are read as text"
JOINED_ROWS = "quoted cells whose lines look like rows; if they are, a quote is unpaired"


class Dialect(NamedTuple):
    separator: str
    spaced: bool = False
    """Whether a space follows each separator, as in a file typed by hand."""

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True)


class Cells(NamedTuple):
    """A row, and the line that it starts on."""

    line: int
    cells: list[str]
    remark: str | None = None


def requoted(line: str) -> str:
    """Spark and MySQL put a backslash before a quote, where the others double it."""
    return _ESCAPE.sub(lambda escape: escape[0].replace('\\"', '""'), line)


def quoting_faults(lines: Iterable[str], dialect: Dialect) -> int:
    """How many rows break the rules of CSV."""
    reader, faults = dialect.reader(lines), 0
    while True:
        try:
            deque(reader, maxlen=0)
        except csv.Error:
            faults += 1
        else:
            return faults


class _Feed:
    """Lines for a CSV reader. It remembers those of the current row, so that they can be read again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._source, self._returned = iter(lines), deque[str]()
        self.taken: list[str] = []
        self.one_line = False
        """Whether to refuse the current row a second line."""

    def __iter__(self) -> Iterator[str]:
        size = 0
        while line := self._returned.popleft() if self._returned else next(self._source, ""):
            self.taken.append(line)
            size = len(line) + (size if len(self.taken) > 1 else 0)
            yield line
            if self.taken and (self.one_line or size > MAX_LINE_LENGTH):
                return

    def following(self) -> str:
        """The line after the current row; empty at the end."""
        if not self._returned:
            self._returned.append(next(self._source, ""))
        return self._returned[0]

    def keep_first(self) -> None:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def split_rows(lines: Iterable[str], dialect: Dialect, width: int | None = None) -> Iterator[Cells]:
    """The rows of a table that has `width` columns.

    Many scripts write no quotes, and then a post that starts with one would swallow the rows after it. So
    where the quoting is malformed, the row is one line and its quotes are text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    feed, number, failed_at = _Feed(lines), 1, 0
    reader = dialect.reader(feed)
    while True:
        # A quote that opens before the place where an earlier one failed would fail there too. Not trying
        # again keeps the time linear.
        feed.one_line = number < failed_at
        try:
            cells, remark = next(reader), None
            if len(feed.taken) > 1 and width:
                remark = _remark_on(feed.taken, feed.following(), dialect.separator, width)
        except StopIteration:
            return
        except csv.Error:
            remark = STRAY_QUOTES
        if remark == STRAY_QUOTES:
            failed_at = max(failed_at, number + len(feed.taken) - 1)
            feed.keep_first()
            cells = _split_alone(feed.taken[0], dialect.separator, width)
            reader = dialect.reader(feed)
        yield Cells(number, cells, remark)
        number += len(feed.taken)
        feed.taken.clear()


def _remark_on(lines: list[str], following: str, separator: str, width: int) -> str | None:
    """Tells a cell of several lines from whole rows that two stray quotes happen to enclose."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    if width == 1 or len(rows) < 2 or any(len(cells) < width for cells in rows):
        return None
    is_exact = all(len(cells) == width for cells in rows)
    if is_exact and separator == "\t":  # Prose has commas, but no tabs.
        return STRAY_QUOTES
    after = following.rstrip("\r\n").split(separator)
    quoted = next((at for at, cell in enumerate(rows[0]) if cell.lstrip().startswith('"')), 0)
    # Separators inside the post shift the cells after it, so those are counted from the right.
    for at in [*range(quoted), *range(quoted + 1 - width, 0)]:
        column = [cells[at] for cells in rows]
        if _are_ids(column, [after[at]] if len(after) >= width else []):
            return STRAY_QUOTES
    # A writer puts a space after a comma, and a program does not.
    edge = 1 if quoted else -1
    return JOINED_ROWS if not any(cells[edge].startswith(" ") for cells in rows[1:]) else None


def _are_ids(column: list[str], following: list[str]) -> bool:
    """Whether cells are long ids or dates of one shape, or count up by one as far as the following row."""
    if len({_DIGIT.sub("0", cell) for cell in column}) == 1 and _IDENTIFIER.match(column[0]):
        return True
    parts = [_NUMBERED.fullmatch(cell) for cell in column + following]
    counts = [(part[1], int(part[2])) for part in parts if part]
    return all(parts) and all(second == (name, count + 1) for (name, count), second in pairwise(counts))


def _split_alone(line: str, separator: str, width: int | None) -> list[str]:
    cells = line.rstrip("\r\n").split(separator)
    if len(cells) == width:
        return cells
    lenient = next(csv.reader([line.rstrip("\r\n")], delimiter=separator))
    return lenient if len(lenient) == width and line.count('"') % 2 == 0 else cells
