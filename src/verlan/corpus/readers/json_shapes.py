"""Where the posts are in a JSON value: it may be one post, wrap a list of them, or be a frame of pandas."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from verlan.corpus.readers.columns import TEXT_NAMES, leaves, name_key, value_at
from verlan.corpus.readers.table import FieldPath

_WRAPPERS = frozenset(
    {"data", "items", "ordereditems", "results", "records", "rows", "children", "feed"}
    | {"posts", "tweets", "statuses", "messages", "comments"}
)
"""The keys under which platforms and scripts usually put a list of posts."""
_STATUS_NAMES = ("message", "comment")
"""Beside a list of posts, such a field is about the export: ``"message": "success"``."""
_ITEMS_EXAMINED = 200


def path_to_posts(value: Any, column: str | None, *, alone: bool) -> FieldPath | None:
    """The keys that lead to the posts, through any arrays on the way. ``None`` if `value` is itself a post.

    If `value` is not `alone` in its file, it is most likely a post, and only a usual key makes it a wrapper.
    """
    if isinstance(value, dict) and column and _has_column(value, column):
        return None
    lists: dict[FieldPath, list[Any]] = defaultdict(list)
    for path, items in _lists(value, ()):
        lists[path] += items
    if column:
        for path, items in lists.items():
            prefix = ".".join(path) + "."
            if column.startswith(prefix) and any(_has_column(one, column[len(prefix) :]) for one in items):
                return path
    # A post has lists too, of hashtags or photos. A list under an unusual key is taken only if it has more
    # words than the fields of the file's one object.
    own_words = _count_words([value]) if alone and isinstance(value, dict) else math.inf
    allowed = [
        path
        for path, items in lists.items()
        if not path or name_key(path[-1]) in _WRAPPERS or _count_words(items) > own_words
    ]
    with_text = [path for path in allowed if any(holds_text(item, column) for item in lists[path])]
    if not with_text and isinstance(value, list):
        return ()
    ranked = sorted(
        with_text or (allowed if alone else []),
        key=lambda path: (len(path), bool(path) and name_key(path[-1]) not in _WRAPPERS, -len(lists[path])),
    )
    if not ranked or _is_post(value, len(ranked[0]) if with_text else None):
        return None
    path, items = ranked[0], lists[ranked[0]]
    if items and all(isinstance(item, dict) and list(item) == ["tweet"] for item in items):
        return (*path, "tweet") if isinstance(items[0]["tweet"], dict) else path  # An archive of X.
    return path


def holds_text(item: Any, column: str | None = None) -> bool:
    """Whether an item of a list is an object that has `column`, or a text under a usual name."""
    return isinstance(item, dict) and (any(_texts(item)) or bool(column and _has_column(item, column)))


def frame_records(value: Any) -> list[Any] | None:
    """The rows of a table that was saved by columns or by index, as pandas does; ``None`` if it is none."""
    if not isinstance(value, dict) or not value:
        return None
    if isinstance(names := value.get("columns"), list) and isinstance(rows := value.get("data"), list):
        are_whole = [isinstance(row, list) and len(row) == len(names) for row in rows]
        if rows and not any(are_whole):
            return None
        # A row of another width stays as it is, and so is marked as no object.
        return [
            dict(zip(map(str, names), row, strict=True)) if is_whole else row
            for row, is_whole in zip(rows, are_whole, strict=True)
        ]
    columns = list(value.values())
    has_text = not TEXT_NAMES.isdisjoint(map(name_key, value))
    if all(isinstance(column, dict) and column for column in columns):
        if all(any(map(str.isdigit, key)) for key in value) and any(map(holds_text, columns)):
            return [{"index": key, **fields} for key, fields in value.items()]
        index = columns[0].keys()
        is_index = all(map(str.isdecimal, index)) or (has_text and len(columns) > 1)
        if is_index and all(column.keys() == index for column in columns):
            return [{"index": key, **{name: column[key] for name, column in value.items()}} for key in index]
    if has_text and all(isinstance(one, list) and len(one) == len(columns[0]) for one in columns):
        rows = [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]
        return rows if any(len(path) == 1 for row in rows for path in _texts(row)) else None
    return None


def _lists(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, list[Any]]]:
    """Each list that has posts, or only objects and strings, with its first items; none inside a post."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists(inner, (*path, key))
    elif isinstance(value, list):
        items = value[:_ITEMS_EXAMINED]
        has_posts = any(map(holds_text, items))
        if not path or all(isinstance(item, dict | str | None) for item in items) or has_posts:
            yield path, items
        if not path or not has_posts:
            for item in items:
                yield from _lists(item, path)


def _count_words(items: list[Any]) -> int:
    """In strings, and in the fields of objects outside their lists."""
    values = (value for item in items for _, value in leaves({"item": item}))
    return sum(len(value.split()) for value in values if isinstance(value, str))


def _is_post(value: Any, list_depth: int | None) -> bool:
    """Whether an object has a text of its own that is no deeper than its list of posts."""
    return isinstance(value, dict) and any(
        list_depth is None or len(path) + (name_key(path[-1]) in _STATUS_NAMES) <= list_depth
        for path in _texts(value)
    )


def _texts(fields: dict[str, Any]) -> Iterator[FieldPath]:
    for path, value in leaves(fields):
        if name_key(path[-1]) in TEXT_NAMES and (isinstance(value, str) or is_styled_text(value)):
            yield path


def is_styled_text(value: Any) -> bool:
    """Telegram writes a message with links or bold as ``["see ", {"type": "bold", "text": "this"}]``."""
    if not isinstance(value, list):
        return False
    styled = [run for run in value if not isinstance(run, str)]
    return bool(styled) and all(
        isinstance(run, dict) and "type" in run and isinstance(run.get("text"), str) for run in styled
    )


def _has_column(fields: Any, column: str) -> bool:
    if not isinstance(fields, dict):
        return False
    return value_at(fields, tuple(column.split("."))) is not None or any(
        name_key(".".join(path)) == name_key(column) for path, _ in leaves(fields)
    )
