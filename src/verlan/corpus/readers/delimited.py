"""CSV and TSV as spreadsheets, platforms and scripts write them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from verlan.corpus.readers.columns import TEXT_NAMES, name_key
from verlan.corpus.readers.header import VALUE, Header, checked, column_names, find_header
from verlan.corpus.readers.quoting import Cells, Dialect, quoting_faults, requoted, split_rows
from verlan.corpus.readers.table import STRING, ReadingSettings, Record, Remarks, Table
from verlan.formats.files import Lines

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
"""For a file of one column, whose commas need no quotes."""
_FIT_OF_ONE_COLUMN = 1.2
"""A separator must fit the rows better than this, on a scale of 0 to 2, or the file has one column."""


class _Layout(NamedTuple):
    dialect: Dialect
    names: list[str]
    header_line: int
    padding: int
    """How many empty cells every row has past the last column: some programs end rows with a separator."""


def read_delimited(lines: Lines, settings: ReadingSettings, *, usual_separator: str) -> Table:
    """The rows under the header. One that is malformed comes with its error, and spoils no other."""
    rest = iter(lines)
    head = list(islice(rest, settings.sample_rows))
    if not any(map(str.strip, head)):
        return Table(iter(()), lines.share_read)
    dialect, header = _find_dialect(head, usual_separator, settings)
    header, note = checked(header, lines.name, settings)
    if quoting_faults(map(requoted, head), dialect) < quoting_faults(head, dialect):
        head, rest = list(map(requoted, head)), map(requoted, rest)
    padding = min((len(cells) - len(header.cells) for cells in header.body), default=0)
    layout, remarks = _Layout(dialect, column_names(header), header.line, max(padding, 0)), Remarks()
    sample = [record.fields for record in _records(head, layout, lines.name, Remarks()) if not record.error]
    records = _records(chain(head, rest), layout, lines.name, remarks)
    columns = dict.fromkeys(layout.names, STRING)
    return Table(records, lines.share_read, columns, sample, note=note, remarks=remarks)


def looks_like_header(line: str, column: str | None = None) -> bool:
    """Whether a line has this column, or by default several of which one is a usual name for the text."""
    cells = list(map(name_key, re.split(f"[{_SEPARATORS}]", line.replace('"', ""))))
    return name_key(column) in cells if column else len(cells) > 1 and not TEXT_NAMES.isdisjoint(cells)


def _records(lines: Iterable[str], layout: _Layout, source: str, remarks: Remarks) -> Iterator[Record]:
    names, width = layout.names, len(layout.names)
    for line, cells, remark in split_rows(lines, layout.dialect, width):
        if line <= layout.header_line or (width > 1 and len(cells) < 2 and not "".join(cells).strip()):
            continue
        error = None if len(cells) == width else _fault(cells, layout)
        if remark and not error:
            remarks.add(remark, f"{source}:{line}")
        yield Record(line, dict(zip(names, chain(cells, [""] * width), strict=False)), error)


def _fault(cells: list[str], layout: _Layout) -> str | None:
    """Why a row with too many or too few cells cannot be trusted; ``None`` if it can."""
    width = len(layout.names)
    if len(cells) > width and (any(cells[width:]) or _may_be_shifted(cells, layout)):
        return f"{len(cells)} cells under {width} columns; is a quote missing?"
    if len(cells) < width and any(cell.startswith('"') for cell in cells):
        return f"{len(cells)} cells under {width} columns; is a quote left open?"
    if len(cells) == 1 and width > 2:
        return f"one cell under {width} columns; is it the end of a post that lacks its quotes?"
    return None


def _may_be_shifted(cells: list[str], layout: _Layout) -> bool:
    """Whether a row's extra cells are empty only because an unquoted comma pushed its empty ones out."""
    width = len(layout.names)
    text = next((at for at, name in enumerate(layout.names) if name_key(name) in TEXT_NAMES), 0)
    after_text = cells[text + 1 : width]
    if not any(after_text):
        return False
    return len(cells) > width + layout.padding or any(cell.startswith(" ") for cell in after_text)


def _find_dialect(head: list[str], usual: str, settings: ReadingSettings) -> tuple[Dialect, Header]:
    """Of the separators, the one under which a header names the text column and most rows are as wide."""
    found = []
    for separator in dict.fromkeys([usual, *_SEPARATORS]):
        dialect = Dialect(separator)
        rows = list(split_rows(head, dialect))
        header = (separator == "\t" and _header_of_r(rows, settings)) or find_header(rows, settings)
        if len(header.cells) == 1:
            continue
        if header.line and all(cell.startswith(" ") for cell in header.cells[1:]):
            if _is_prose(header):
                continue
            dialect = Dialect(separator, spaced=True)
            header = find_header(split_rows(head, dialect), settings)
        found.append(((header.names_text, _fit(header)), dialect, header))
    header = find_header(split_rows(head, Dialect(_NO_SEPARATOR)), settings)
    found.append(((header.names_text, _FIT_OF_ONE_COLUMN), Dialect(_NO_SEPARATOR), header))
    return max(found, key=lambda candidate: candidate[0])[1:]


def _is_prose(header: Header) -> bool:
    """Whether a row with a space after each comma is a post in the only column, and not a typed header."""
    if header.names_text:
        return False
    has_values = any(VALUE.fullmatch(cell) for cells in header.body for cell in cells)
    return bool(header.titles) or not has_values


def _header_of_r(rows: list[Cells], settings: ReadingSettings) -> Header | None:
    """R writes each row's number before it, and no cell for those numbers in the header."""
    first, *body = rows
    width = len(first.cells) + 1
    if any(len(row.cells) != width or not row.cells[0].isdecimal() for row in body):
        return None
    header = find_header([Cells(first.line, ["", *first.cells]), *body], settings)
    return header if header.names_text and any(row.cells[-1] for row in body) else None


def _fit(header: Header) -> float:
    """A row scores 2 if it is as wide as the header, 1 if it is cut short, and 0 if it overflows."""
    width = len(header.cells)
    rows = [header.cells, *header.body]
    return sum((len(row) == width) + (len(row) > 1 and not any(row[width:])) for row in rows) / len(rows)
