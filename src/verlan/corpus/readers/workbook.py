"""Excel workbooks, a row at a time."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from verlan.corpus.readers.header import Header, checked, column_names, find_header
from verlan.corpus.readers.quoting import Cells
from verlan.corpus.readers.table import SHEET_ROWS, STRING, ReadingSettings, Record, Remarks, Table
from verlan.errors import InputError
from verlan.formats.files import one_line, source_name


class _Sheet(NamedTuple):
    title: str
    header: Header
    rows: Iterator[Cells]
    height: int
    """As the file states it, which is only good for showing progress."""


def read_workbook(path: Path, settings: ReadingSettings) -> Table:
    """The first sheet that names a text column, or else the longest; then those with the same columns."""
    if not path.is_file():
        raise InputError.at(source_name(path), "a workbook cannot come through a pipe")
    with _explaining_faults(path):
        book = _open(path, formulas=True)
    sheets = [_sheet(path, sheet, settings) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets = [sheet for sheet in sheets if any(sheet.header.cells) or sheet.header.body]
    if not sheets:
        return Table(iter(()), lambda: 1.0)
    longest = max(sheets, key=lambda sheet: len(sheet.header.body))
    main = next((sheet for sheet in sheets if sheet.header.names_text), longest)
    chosen = [sheet for sheet in sheets if _filled(sheet.header.cells) == _filled(main.header.cells)]
    header, note = checked(main.header, f"{path}/{main.title}", settings)
    names = column_names(header)
    sheet_column = ["input_sheet" if "sheet" in names else "sheet"] if len(chosen) > 1 else []
    remarks, done = Remarks(), 0
    for sheet in sheets:
        if sheet not in chosen:
            remarks.add("skipped sheets that have other columns", f"{path}/{sheet.title}")
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            remarks.add("skipped hidden sheets", f"{path}/{sheet.title}")

    def read() -> Iterator[Record]:
        nonlocal done
        with closing(book):
            for sheet in chosen:
                own_names = column_names(sheet.header) if header.line else names
                for line, cells, _ in _body(sheet.rows, sheet.header.line if header.line else 0):
                    done += 1
                    if len(cells) > len(own_names):
                        what = "rows whose cells right of the last column are skipped"
                        remarks.add(what, f"{path}/{sheet.title}:{line}")
                    fields = dict(zip(own_names, chain(cells, repeat("")), strict=False))
                    yield Record(line, dict.fromkeys(sheet_column, sheet.title) | fields)

    total = sum(sheet.height for sheet in chosen) or 1
    sample = [dict(zip(names, cells, strict=False)) for cells in header.body]
    columns = dict.fromkeys([*sheet_column, *names], STRING)
    return Table(read(), lambda: min(1.0, done / total), columns, sample, note=note, remarks=remarks)


def _body(rows: Iterator[Cells], header_line: int) -> Iterator[Cells]:
    """The rows under the header, down to the last filled one: formatting leaves empty ones after it."""
    last = header_line
    for row in rows:
        if row.line > header_line and row.cells:
            yield from (Cells(line, []) for line in range(last + 1, row.line))
            yield row
            last = row.line


def _open(path: Path, *, formulas: bool) -> Any:
    # Its warnings are about styles and extensions that it would lose if the workbook were saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    return load_workbook(path, read_only=True, data_only=not formulas, keep_links=False)


def _sheet(path: Path, sheet: Any, settings: ReadingSettings) -> _Sheet:
    height, rows = sheet.max_row or 0, _rows(path, sheet)
    head = list(islice(rows, settings.sample_rows))
    width = max((len(row.cells) for row in head), default=0)
    padded = [Cells(row.line, row.cells + [""] * (width - len(row.cells))) for row in head]
    return _Sheet(sheet.title, find_header(padded, settings), chain(head, rows), height)


def _rows(path: Path, sheet: Any) -> Iterator[Cells]:
    """A formula gives its result. One with none is a post such as ``=D trop bien``, and gives its text."""
    results = _results(path, sheet.title)
    with _explaining_faults(path):
        sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
        for line, values in enumerate(sheet.values, 1):
            if line > SHEET_ROWS:  # openpyxl would make up every empty row down to any stated number.
                raise ValueError(f"a row is past Excel's limit of {SHEET_ROWS:,}")
            cells = list(map(_text, values))
            if any(cell.startswith("=") for cell in cells):
                found = next(row for number, row in results if number == line)
                for at, result in enumerate(found):
                    if cells[at].startswith("=") and result.value is not None and result.data_type != "e":
                        cells[at] = _text(result.value)
            while cells and not cells[-1]:
                cells.pop()
            yield Cells(line, cells)


def _results(path: Path, title: str) -> Iterator[tuple[int, Any]]:
    """The same rows with the results of formulas. The file is opened again only if it has any."""
    with closing(_open(path, formulas=False)) as book:
        book[title].reset_dimensions()
        yield from enumerate(book[title].rows, 1)


def _text(value: Any) -> str:
    """Every cell is text, as in CSV."""
    if isinstance(value, str):
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if hasattr(value, "ref"):  # A formula over an array or a data table.
        return "="
    return "" if value is None else str(value)


def _filled(cells: list[str]) -> set[str]:
    return {cell.strip() for cell in cells} - {""}


@contextmanager
def _explaining_faults(path: Path) -> Iterator[None]:
    """On a damaged file, openpyxl passes on whatever its ZIP and XML readers raise."""
    try:
        yield
    except Exception as error:
        if getattr(error, "errno", None):
            raise
        cause = f"not a readable workbook ({one_line(str(error))}); if it has a password, save it without"
        raise InputError.at(path, cause) from None
