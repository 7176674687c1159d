"""Streams the posts that lie at a known path in JSON documents, and counts those that lie elsewhere."""

from collections.abc import Iterator
from typing import Any

from verlan.corpus.readers.json_scanner import Scanner
from verlan.corpus.readers.json_shapes import holds_text, is_styled_text
from verlan.corpus.readers.table import FieldPath, Record, Remarks

DEEPEST_LIST = 10
"""Lists of posts are looked for down to this level."""
_PARENT_KEYS = ("id", "name", "title")
"""Where a file has several chats or threads, these fields of each are copied to its posts."""


def record_of(line: int, value: Any) -> Record:
    """A decoded value as a record, which has an error unless the value is an object."""
    if not isinstance(value, dict):
        return Record(line, {}, f"not a JSON object (found {type(value).__name__})")
    if is_styled_text(value.get("text")):
        value["text"] = "".join(run if isinstance(run, str) else run["text"] for run in value["text"])
    return Record(line, value)


class Walk:
    """One pass over the text of a scanner."""

    def __init__(self, scanner: Scanner, remarks: Remarks) -> None:
        self._scanner, self._remarks = scanner, remarks

    def posts(self, path: FieldPath) -> Iterator[Record]:
        """The records at `path` in each value of the text."""
        while mark := self._scanner.peek():
            if mark in ",;":
                self._scanner.take(mark)
            else:
                yield from self._in_value(path, {})

    def _in_value(self, path: FieldPath, parent: dict[str, Any]) -> Iterator[Record]:
        """An array stands for each of its items."""
        is_array = self._scanner.peek() == "["
        for _ in self._scanner.entries() if is_array else [None]:
            if path:
                yield from self._in_object(path, parent, is_item=is_array)
                continue
            self._scanner.peek()
            line, value = self._scanner.line, self._scanner.value()
            record = record_of(line, {"text": value} if isinstance(value, str | None) else value)
            yield record._replace(fields=parent | record.fields) if parent else record

    def _in_object(self, path: FieldPath, parent: dict[str, Any], *, is_item: bool) -> Iterator[Record]:
        is_object, found = self._scanner.peek() == "{", False
        place = self._place()
        if not is_object:
            self._scanner.value()
        for key in map(str, self._scanner.entries() if is_object else ()):
            if key == path[0]:
                found = True
                yield from self._in_value(path[1:], parent)
            elif is_item and key in _PARENT_KEYS:
                parent = parent | {f"parent_{key}": self._scanner.value()}
            else:
                self._skip(key)
        if not found:
            self._remarks.add(f"skipped objects that have no {path[0]!r}", place)

    def _skip(self, name: str, depth: int = 0) -> None:
        """Pass the value of the key `name`, whatever its size."""
        if self._scanner.peek() not in ("{", "[") or depth > DEEPEST_LIST:
            self._scanner.value()
            return
        for key in self._scanner.entries():
            if key is not None:
                self._skip(name, depth + 1)
            elif count := _count_posts(self._scanner.value()):
                self._remarks.add(f"skipped texts under {name!r}", self._place(), count)

    def _place(self) -> str:
        return f"{self._scanner.name}:{self._scanner.line}"


def _count_posts(item: Any) -> int:
    """An item is a post, or has lists of them."""
    if holds_text(item):
        return 1
    inner = item.values() if isinstance(item, dict) else ()
    return sum(sum(map(holds_text, items)) for items in inner if isinstance(items, list))
