"""The input's own columns in an output."""

import math
from collections.abc import Collection
from typing import Any

from verlan.corpus.readers.table import STRING
from verlan.corpus.reading import Columns
from verlan.corpus.rows import Row
from verlan.formats.jsonl import json_line

_OTHER_FIELDS = "other_fields"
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
        """The cells before the results. If `typed`, a value of the wrong type goes to ``other_fields``."""
        fields = row.fields
        cells: list[Any] = [row.number, str(row.id)] if self._with_id else [row.number]
        others = {}
        for name, kind in self._types.items():
            value = fields.get(name)
            if not typed and type(value) in (int, float):
                value = json_value(value)
            elif not typed or (isinstance(kind, str) and kind == STRING):
                value = as_text(value)
            elif value is not None and isinstance(kind, str) and not _fits(value, kind):
                others[name], value = value, None
            cells.append(value)
        if self._columns.open_ended:
            others |= {name: value for name, value in fields.items() if name not in self._columns.types}
            cells.append(as_text(others) if others else None)
        if self._with_text:
            cells.append(row.text)
        return cells


def free_names(names: Collection[str], ours: Collection[str], *, any_case: bool = True) -> dict[str, str]:
    """What each of the input's columns is called beside ours.

    With `any_case`, ``Tags`` clashes with ``tags``, as it does in DuckDB, Spark and other SQL engines.
    """
    key = str.casefold if any_case else str
    our_keys, their_keys = set(map(key, ours)), set(map(key, names))
    renamed = {}
    for name in names:
        free = name
        while key(free) in our_keys or (free != name and key(free) in their_keys):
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


def as_text(value: Any) -> str | None:
    value = json_value(value)
    return value if value is None or isinstance(value, str) else json_line(value)


def _fits(value: Any, kind: str) -> bool:
    if type(value) is int:
        return abs(value) <= _LARGEST_EXACT.get(kind, -1)
    return type(value) is {"double": float, "bool": bool}.get(kind)
