"""The input's own columns in an output, and cells that stay text in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from verlan.corpus.readers.table import STRING
from verlan.corpus.reading import Columns
from verlan.corpus.rows import Row
from verlan.formats.jsonl import json_line

_OTHER_FIELDS = "other_fields"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]\d+([.,]\d+)?([eE][-+]?\d+)?")
_LARGEST_EXACT = {"int64": 2**63 - 1, "double": 2**53}


class Carrier:
    """The columns of a table: the row's number, the input's columns, then `results`.

    A column of the input that has the name of one of ours is kept as ``input_<name>``.
    """

    def __init__(self, columns: Columns, results: dict[str, str], *, with_text: bool, with_id: bool) -> None:
        self._columns = columns
        self._types = {
            name: kind for name, kind in columns.types.items() if with_text or name not in columns.texts
        }
        self._with_id = with_id
        self._with_text = with_text and columns.text_apart
        first = {"row": "int64"} | ({"id": STRING} if with_id else {})
        last = {_OTHER_FIELDS: STRING} if columns.open_ended else {}
        last |= ({"text": STRING} if self._with_text else {}) | results
        names = free_names(self._types, first | last)
        self.schema: dict[str, Any] = first | {names[name]: kind for name, kind in self._types.items()} | last

    def cells(self, row: Row, *, typed: bool) -> list[Any]:
        """The cells before the results. If `typed`, a value that its column cannot hold is set aside."""
        fields = row.fields
        cells: list[Any] = [row.number, str(row.id)] if self._with_id else [row.number]
        others = {}
        for name, kind in self._types.items():
            value = fields.get(name)
            if not typed or (isinstance(kind, str) and kind == STRING):
                value = _as_text(value)
            elif value is not None and isinstance(kind, str) and not _fits(value, kind):
                others[name], value = value, None
            cells.append(value)
        if self._columns.open_ended:
            others |= {name: value for name, value in fields.items() if name not in self._columns.types}
            cells.append(_as_text(others) if others else None)
        if self._with_text:
            cells.append(row.text)
        return cells


def free_names(names: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """What each of the input's columns is called beside ours."""
    renamed = {}
    for name in names:
        free = name
        while free in ours or (free != name and free in names):
            free = f"input_{free}"
        renamed[name] = free
    return renamed


def json_value(value: Any) -> Any:
    """A value that strict JSON can hold: decimals and times as text, bytes in hexadecimal, NaN as null."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(name): json_value(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(inner) for inner in value]
    return value.hex() if isinstance(value, bytes) else str(value)


def csv_text(rows: Iterable[Sequence[Any]], format: str) -> str:
    """Rows as RFC 4180 has them. A cell that a spreadsheet would run as a formula starts with ``'``."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if format == "tsv" else ",").writerows(
        [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _as_text(value: Any) -> str | None:
    value = json_value(value)
    return value if value is None or isinstance(value, str) else json_line(value)


def _fits(value: Any, kind: str) -> bool:
    if type(value) is int:
        return abs(value) <= _LARGEST_EXACT.get(kind, -1)
    return type(value) is {"double": float, "bool": bool}.get(kind)
