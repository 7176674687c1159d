"""JSON Lines: one object a line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from verlan.corpus.readers.columns import value_at
from verlan.corpus.readers.plain import Lines
from verlan.corpus.readers.table import DEEPEST_FIELD, STRING, ReadingSettings, Record, Table
from verlan.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TYPES = {
    frozenset({bool}): "bool",
    frozenset({int}): "int64",
    frozenset({float}): "double",
    frozenset({int, float}): "double",
}


def read_json_lines(lines: Lines, settings: ReadingSettings) -> Table:
    """The objects of a file. A line that holds none comes as an error, and blank lines are passed over."""
    records = _records(lines)
    head: list[Record] = []
    for record in islice(records, settings.sample_rows):
        head.append(record)
        if (
            settings.promptly
            and value_at(record.fields, tuple((settings.column or "").split("."))) is not None
        ):
            break
    sample = [record.fields for record in head if not record.error]
    if head and head[0].error and 2 * len(sample) <= len(head):
        cause = f"{head[0].error}; each line must hold one, as `jq -c '.[]'` makes of one JSON array"
        raise InputError.at(lines.name, cause, head[0].line)
    return Table(chain(head, records), lines.share_read, _columns(sample), sample, open_ended=True)


def _records(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield Record(number, _object(line))
            except RecursionError:
                yield Record(number, {}, f"the JSON is nested more than {DEEPEST_FIELD} deep")
            except ValueError as error:
                yield Record(number, {}, f"not a JSON object ({getattr(error, 'msg', error)})")


def _object(line: str) -> dict[str, Any]:
    fields = json.loads(line.removeprefix("\ufeff"), strict=False)  # `cat` leaves the mark of each file
    if not isinstance(fields, dict):
        raise ValueError(f"found {type(fields).__name__}")
    if line.count("{") + line.count("[") > DEEPEST_FIELD and _depth(fields) > DEEPEST_FIELD:
        raise RecursionError
    if _ESCAPED_SURROGATE.search(line):
        # Platforms cut posts in the middle of an emoji, and UTF-8 cannot write the half that is left.
        mended, halves = _SURROGATE.subn("\ufffd", json.dumps(fields, ensure_ascii=False))
        return json.loads(mended) if halves else fields
    return fields


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [one for one in level if isinstance(one, dict | list)]:
        level = [inner for one in level for inner in (one.values() if isinstance(one, dict) else one)]
        depth += 1
    return depth


def _columns(sample: list[dict[str, Any]]) -> dict[str, str]:
    """Objects, lists and mixed values go into a table as JSON text."""
    types = defaultdict(set)
    for fields in sample:
        for name, value in fields.items():
            types[name].add(type(value))
    return {name: _TYPES.get(frozenset(seen - {type(None)}), STRING) for name, seen in types.items()}
