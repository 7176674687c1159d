"""CSV and TSV as spreadsheets, platforms and scripts write them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from verlan.corpus.readers.columns import TEXT_NAMES, name_key
from verlan.corpus.readers.plain import Lines
from verlan.corpus.readers.table import STRING, ReadingSettings, Record, Table
from verlan.errors import InputError
from verlan.formats.files import MAX_LINE_LENGTH

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
"""For a file of one column, whose commas need no quotes."""
_FIT_OF_ONE_COLUMN = 1.2
"""Of 2, which a separator scores when every row is as wide as the header."""
_MOST_TITLE_ROWS = 20
_VALUE = re.compile(r"\s*(-?\d+([.,]\d+)?|\d+[-/]\d+[-/]\d+[\d T:.+Z-]*|https?://\S+)\s*")
"""A number, a date or a link: no name for a column."""
_ESCAPE = re.compile(r'\\[\\"]')


class _Layout(NamedTuple):
    separator: str
    spaced: bool
    """Whether a space follows each separator, as in a file typed by hand."""
    names: list[str]
    header_line: int
    looks_like_data: bool


def read_delimited(lines: Lines, settings: ReadingSettings, *, usual_separator: str) -> Table:
    """The rows under the header. One that is malformed comes with its error, and spoils no other."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    rest = iter(lines)
    head = list(islice(rest, settings.sample_rows))
    if not any(map(str.strip, head)):
        return Table(iter(()), lines.share_read)
    layout = _find_layout(head, usual_separator, settings)
    if _quoting_faults(map(_requoted, head), layout) < _quoting_faults(head, layout):
        head, rest = list(map(_requoted, head)), map(_requoted, rest)
    if settings.header and not settings.column and layout.looks_like_data:
        cause = "this row looks like data, not a header; give --no-header, or --column if it is one"
        raise InputError.at(lines.name, cause, layout.header_line)
    sample = [record.fields for record in _records(head, layout) if not record.error]
    columns = dict.fromkeys(layout.names, STRING)
    titled = any(map(str.strip, head[: max(0, layout.header_line - 1)]))
    note = f"taking line {layout.header_line} as the header, and what is above as a title" if titled else None
    return Table(_records(chain(head, rest), layout), lines.share_read, columns, sample, note=note)


def looks_like_header(line: str, column: str | None = None) -> bool:
    """Whether a line has this column, or by default several of which one is a usual name for the text."""
    cells = list(map(name_key, re.split(f"[{_SEPARATORS}]", line.replace('"', ""))))
    return name_key(column) in cells if column else len(cells) > 1 and not TEXT_NAMES.isdisjoint(cells)


def _requoted(line: str) -> str:
    """Spark and MySQL put a backslash before a quote, where the others double it."""
    return _ESCAPE.sub(lambda escape: escape[0].replace('\\"', '""'), line)


def _quoting_faults(lines: Iterable[str], layout: _Layout) -> int:
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.spaced, strict=True)
    faults = 0
    while True:
        try:
            deque(reader, maxlen=0)
        except csv.Error:
            faults += 1
        else:
            return faults


def _records(lines: Iterable[str], layout: _Layout) -> Iterator[Record]:
    names, width = layout.names, len(layout.names)
    for line, cells in _split(lines, layout.separator, width, spaced=layout.spaced):
        if line <= layout.header_line or (width > 1 and len(cells) < 2 and not "".join(cells).strip()):
            continue
        error = None
        if any(cells[width:]):
            error = f"{len(cells)} cells under {width} columns; is a quote missing?"
        elif len(cells) < width and any(cell.startswith('"') for cell in cells):
            error = f"{len(cells)} cells under {width} columns; is a quote left open?"
        elif len(cells) == 1 and width > 2:
            error = f"one cell under {width} columns; is it the end of a post that lacks its quotes?"
        yield Record(line, dict(zip(names, chain(cells, [""] * width), strict=False)), error)


def _split(
    lines: Iterable[str], separator: str, width: int | None = None, *, spaced: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and cells.

    Many scripts write no quotes, and then a post that starts with one would swallow the rows after it. So
    where the quoting is malformed, the row is one line and its quotes are text.
    """
    source = iter(lines)
    returned: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(source, ""):
            taken.append(line)
            yield line

    number = 1
    new_reader = partial(csv.reader, delimiter=separator, skipinitialspace=spaced, strict=True)
    reader = new_reader(feed())
    while True:
        try:
            cells = next(reader)
            malformed = len(taken) > 1 and width is not None and _are_rows(taken, separator, width)
        except StopIteration:
            return
        except csv.Error:
            malformed = True
        if malformed:
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _split_alone(taken[0], separator, width)
            reader = new_reader(feed())
        yield number, cells
        number += len(taken)
        taken.clear()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines that a stray pair of quotes joins are each a whole row. Prose has commas, but no tabs."""
    return separator == "\t" and all(line.count(separator) == width - 1 for line in lines)


def _split_alone(line: str, separator: str, width: int | None) -> list[str]:
    cells = line.rstrip("\r\n").split(separator)
    if len(cells) == width:
        return cells
    lenient = next(csv.reader([line.rstrip("\r\n")], delimiter=separator))
    return lenient if len(lenient) == width and line.count('"') % 2 == 0 else cells


def _find_layout(head: list[str], usual: str, settings: ReadingSettings) -> _Layout:
    """Of the separators, the one under which a header names the text column and most rows are as wide."""
    wanted = {name_key(settings.column)} if settings.column else TEXT_NAMES
    best: tuple[tuple[bool, float], _Layout] | None = None
    for separator in dict.fromkeys([usual, *_SEPARATORS, _NO_SEPARATOR]):
        rows = [row for row in _split(head, separator) if any(map(str.strip, row[1]))] or [(1, [""])]
        at, named = _find_header(rows, wanted, head) if settings.header else (0, False)
        line, header = rows[at]
        if len(header) == 1 and separator != _NO_SEPARATOR:
            continue
        spaced = settings.header and len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        if spaced and at and not named:  # Prose with commas, under the name of the only column.
            continue
        if spaced:
            rows = [row for row in _split(head, separator, spaced=True) if any(map(str.strip, row[1]))]
            header = rows[at][1]
        # A row cut short is less of a misfit than one that overflows.
        fits = [
            (len(cells) == len(header)) + (len(cells) > 1 and not any(cells[len(header) :]))
            for _, cells in rows[at:]
        ]
        fit = sum(fits) / len(fits) if len(header) > 1 else _FIT_OF_ONE_COLUMN
        names = _distinct(header if settings.header else [""] * len(header))
        if best is None or (named, fit) > best[0]:
            data = any(map(_VALUE.fullmatch, header)) or (len(header) == 1 and len(header[0].split()) > 2)
            best = (named, fit), _Layout(separator, spaced, names, line * settings.header, data and not named)
    assert best is not None
    return best[1]


def _find_header(
    rows: list[tuple[int, list[str]]], wanted: Iterable[str], lines: list[str]
) -> tuple[int, bool]:
    """The index of the header under any titles, and whether it names a wanted column."""
    filled = [sum(1 for cell in cells if cell.strip()) for _, cells in rows]
    widths = Counter(count for count in filled[1:] or filled)
    usual = max(widths, key=lambda count: (widths[count], count))
    # Lines of labels and values may be as wide as the table. Then the one empty row sets them apart.
    parted = [
        at
        for at, (line, _) in enumerate(rows[:_MOST_TITLE_ROWS])
        if at and not lines[line - 2].strip(f"{_SEPARATORS} \r\n")
    ]
    # "post" or "message" may also be a title, or a value under the header.
    named = [
        at
        for at, (_, cells) in enumerate(rows[:_MOST_TITLE_ROWS])
        if not set(map(name_key, cells)).isdisjoint(wanted)
        and (
            at == 0
            or max(filled[:at]) < max(filled[at], 2)
            or (parted == [at] and filled[at] > 1 and _is_unique(rows, at, wanted))
        )
        and filled[at] >= min(usual, 2)
    ]
    if named:
        return next((at for at in named if len(rows[at][1]) >= usual), named[0]), True
    # pandas leaves the name of its index empty.
    full = (at for at, count in enumerate(filled[:_MOST_TITLE_ROWS]) if count + (not rows[at][1][0]) >= usual)
    return next(full, 0), False


def _is_unique(rows: list[tuple[int, list[str]]], at: int, wanted: Iterable[str]) -> bool:
    """Whether no other row has a wanted name, as the values of a column of kinds would."""
    others = (cells for index, (_, cells) in enumerate(rows) if index != at)
    return at + 1 < len(rows) and all(set(map(name_key, cells)).isdisjoint(wanted) for cells in others)


def _distinct(header: list[str]) -> list[str]:
    """A column without a name goes by its rank, and a second ``text`` is ``text_2``."""
    names: dict[str, None] = {}
    for rank, cell in enumerate(header, 1):
        name = cell.strip() or str(rank)
        while name in names:
            name = f"{name}_{rank}"
        names[name] = None
    return list(names)
