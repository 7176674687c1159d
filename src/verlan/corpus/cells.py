"""A cell of a table as a post, whichever library read the table."""

from typing import Any

from verlan.errors import InputError

_MISSING = ("None", "nan", "<NA>", "NaT")
"""How Python, NumPy and pandas print a missing value. A string that reads so is a post like any other."""


def cell_text(cell: Any) -> str | None:
    """``None`` for a missing value. Readers make a number of the post ``2024``, and bytes of raw text."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            raise InputError("the cell holds bytes that are not UTF-8 text") from None
    if hasattr(cell, "__len__"):
        raise InputError(f"the cell holds {type(cell).__name__}, not text")
    return None if str(cell) in _MISSING else str(cell)
