"""The header of a spreadsheet, under any title rows, whether it comes as CSV or as a workbook."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from verlan.corpus.readers.columns import TEXT_NAMES, name_key
from verlan.corpus.readers.quoting import Cells
from verlan.corpus.readers.table import ReadingSettings
from verlan.errors import InputError

MOST_TITLE_ROWS = 20
VALUE = re.compile(r"\s*(-?\d+([.,]\d+)?|\d+[-/]\d+[-/]\d+[\d T:.+Z-]*|https?://\S+)\s*")
"""A number, a date or a link, which no column is named."""

_HEADINGS = TEXT_NAMES | {"title", "titre", "answer", "response", "réponse", "verbatim", "feedback"}
_HEADINGS |= {"description", "question", "0"}  # pandas names an unnamed column 0.
_IDENTIFIER = re.compile(r"[A-Za-z]+(_[A-Za-z0-9]+)+")


class Header(NamedTuple):
    line: int
    """0 if the table has none."""
    cells: list[str]
    body: list[list[str]]
    """The filled rows under it."""
    names_text: bool = False
    """Whether it has the column that was asked for, or else a usual name for the text."""
    titles: int = 0
    """How many filled rows are above it."""


def find_header(rows: Iterable[Cells], settings: ReadingSettings) -> Header:
    """The header among the first rows of a table."""
    filled_rows = [row for row in rows if any(map(str.strip, row.cells))] or [Cells(1, [""])]
    table = [row.cells for row in filled_rows]
    if not settings.header:
        return Header(0, [""] * len(table[0]), table)
    wanted = {name_key(settings.column)} if settings.column else TEXT_NAMES
    at, names_text = _header_index(filled_rows, wanted)
    return Header(filled_rows[at].line, table[at], table[at + 1 :], names_text, at)


def checked(header: Header, source: str, settings: ReadingSettings) -> tuple[Header, str | None]:
    """The header to read by, and a note on it for the user. A row of values is no header."""
    if header.titles > MOST_TITLE_ROWS:
        cause = f"the header is under {header.titles} title rows, and the limit is {MOST_TITLE_ROWS}"
        raise InputError.at(source, cause, header.line)
    if header.line and not settings.column and not header.names_text:
        if len(header.cells) == 1 and not _is_heading(header.cells[0]):
            note = f"line {header.line} is read as a post; if it is a header, name it with --column"
            return Header(0, ["text"], [header.cells, *header.body]), note
        if len(header.cells) > 1 and any(map(VALUE.fullmatch, header.cells)):
            cause = "this row looks like data, not a header; give --no-header, or --column if it is one"
            raise InputError.at(source, cause, header.line)
        if len(header.cells) == 1:
            return header, f"taking {header.cells[0]!r} as the header; give --no-header if it is a post"
    titled = f"taking line {header.line} as the header, and what is above as a title"
    return header, titled if header.titles else None


def column_names(header: Header) -> list[str]:
    """A column without a name goes by its rank, and a second ``text`` is ``text_2``."""
    names: dict[str, None] = {}
    for rank, cell in enumerate(header.cells, 1):
        name = cell.strip() or str(rank)
        while name in names:
            name = f"{name}_{rank}"
        names[name] = None
    return list(names)


def _is_heading(cell: str) -> bool:
    """Whether the first cell of the only column names it. In doubt it is a post, so that none is lost."""
    words = [word.removesuffix("s") for word in cell.casefold().split()]
    is_usual = len(words) <= 2 and any(word in _HEADINGS or f"{word}s" in _HEADINGS for word in words)
    return is_usual or bool(_IDENTIFIER.fullmatch(cell.strip()))


def _header_index(rows: list[Cells], wanted: Collection[str]) -> tuple[int, bool]:
    """Which row is the header, and whether it has a wanted name."""
    filled = [sum(1 for cell in row.cells if cell.strip()) for row in rows]
    widths = Counter(filled[1:] or filled)
    usual = max(widths, key=lambda count: (widths[count], count))
    with_name = [at for at, row in enumerate(rows) if any(name_key(cell) in wanted for cell in row.cells)]
    after_gap = [at for at in range(1, len(rows))[:MOST_TITLE_ROWS] if _follows_gap(rows[at - 1], rows[at])]

    def width(at: int) -> int:
        """pandas leaves the columns of its index unnamed."""
        return filled[at] + next((rank for rank, cell in enumerate(rows[at].cells) if cell.strip()), 0)

    def is_header(at: int) -> bool:
        """A cell that reads "post" or "message" may also be a title, or a value under the header."""
        if width(at) < min(usual, 2) or (at > MOST_TITLE_ROWS and filled[at] < 2):
            return False
        if at == 0 or max(filled[:at]) < max(filled[at], 2):
            return True
        # Titles made of labels and values may be as wide as the table. One empty row then sets them apart.
        return after_gap == with_name == [at] and filled[at] > 1 and at + 1 < len(rows)

    if named := list(filter(is_header, with_name)):
        return next((at for at in named if len(rows[at].cells) >= usual), named[0]), True
    # A centred title also starts with empty cells, so here only one is allowed for.
    widths_if_header = [min(width(at), filled[at] + 1) for at in range(len(rows))[: MOST_TITLE_ROWS + 1]]
    return next((at for at, count in enumerate(widths_if_header) if count >= usual), 0), False


def _follows_gap(before: Cells, row: Cells) -> bool:
    return row.line > before.line + 1 + sum(cell.count("\n") for cell in before.cells)
