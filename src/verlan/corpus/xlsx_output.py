"""Excel workbooks. Each chunk is kept as JSON, and the workbook is written from those at the end."""

import json
import zlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from verlan.corpus.readers.table import SHEET_ROWS
from verlan.errors import InputError

_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
"""Excel's limit, in units of UTF-16: an emoji counts for two."""
_LARGEST_EXACT = 10**15
"""Excel keeps 15 digits of a number, so a tweet's id is written as text."""
_CREATED = datetime(2000, 1, 1)
"""A fixed date, so that the same run gives the same bytes."""


def chunk_bytes(rows: Sequence[Sequence[Any]], types: dict[str, Any]) -> bytes:
    """Rows whose last cell is their error. A cell is cut to fit only in a row that is marked with one."""
    fitted = []
    for row in rows:
        fitted.append([_cut(cell) if isinstance(cell, str) else cell for cell in row])
        if not row[-1] and any(
            isinstance(old, str) and old != new for old, new in zip(row, fitted[-1], strict=True)
        ):
            raise InputError(f"a cell is over Excel's {_LONGEST_CELL:,} characters; write Parquet or JSONL")
    return zlib.compress(json.dumps(fitted).encode(), level=1)


def assemble(chunks: Iterable[bytes], types: dict[str, Any], stream: IO[bytes]) -> None:
    """Write one workbook, holding a row at a time, on as many sheets as it takes. Text is never a formula."""
    if len(types) > _MOST_COLUMNS:
        raise InputError(f"the table has {len(types):,} columns, and Excel's limit is {_MOST_COLUMNS:,}")
    with TemporaryDirectory() as folder:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": _CREATED})
        sheet, at = _new_sheet(book, types), 1
        for content in chunks:
            for row in json.loads(zlib.decompress(content)):
                if at == SHEET_ROWS:
                    sheet, at = _new_sheet(book, types), 1
                _write_row(sheet, at, row)
                at += 1
        try:
            book.close()
        except FileCreateError as error:  # It wraps the OSError of a full disk.
            raise error.args[0] from None


def _new_sheet(book: Workbook, names: Iterable[str]) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    _write_row(sheet, 0, names)
    return sheet


def _write_row(sheet: Any, at: int, cells: Iterable[Any]) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, bool):
            sheet.write_boolean(at, column, cell)
        elif isinstance(cell, int | float) and abs(cell) < _LARGEST_EXACT:
            sheet.write_number(at, column, cell)
        elif cell is not None and cell != "":
            sheet.write_string(at, column, str(cell))


def _cut(cell: str) -> str:
    if 2 * len(cell) <= _LONGEST_CELL:
        return cell
    return cell.encode("utf-16-le", "replace")[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore")
