"""Which column of a table holds the posts, and which their ids."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from verlan.corpus.readers.table import FieldPath, Table
from verlan.errors import InputError

TEXT_NAMES = frozenset(
    {"text", "fulltext", "tweet", "tweettext", "body", "selftext", "content", "rawcontent", "message", "post"}
    | {"posttext", "comment", "caption", "review", "sentence"}
    | {"texte", "contenu", "commentaire", "avis", "phrase"}
)
_SURE_NAMES = ("text", "texte", "fulltext", "tweettext", "posttext")
"""Such a column holds the posts however short they are."""
_ID_NAMES = ("id", "idstr", "postid", "tweetid", "statusid", "commentid", "messageid", "identifiant")
_WORD = re.compile(r"(?<!\S)[^\W\d_][^\s\d_/@=]*(?!\S)")
_TAG = re.compile(r"<[^<>]*>?")
_NOT_IN_KEY = re.compile(r"[\s_-]+")
_LEAST_WORDS = 2.5
"""A column holds prose if its cells have this many words on average. Names and places have up to two."""
_LEAST_WORDS_IF_NAMED = 0.5
"""A column with a usual name needs fewer, but some: one named "post" may hold ids or links."""
_DATE = re.compile(r"\w{3},? (\w{3} \d\d?|\d\d? \w{3} \d{4}) \d\d:\d\d")
_MOST_LISTED = 30


def name_key(name: str) -> str:
    """What ``Full Text`` and ``full_text`` have in common."""
    return _NOT_IN_KEY.sub("", name.casefold())


def value_at(fields: Any, path: FieldPath) -> Any:
    """A nested value; ``None`` where the path leads nowhere."""
    for step in path:
        if isinstance(fields, dict):
            fields = fields.get(step)
        elif isinstance(fields, list) and step.isdecimal() and int(step) < len(fields):
            fields = fields[int(step)]
        else:
            return None
    return fields


def named_column(table: Table, name: str, source: str) -> FieldPath:
    """The column of this name or dotted path; failing that, the only one that differs by case or spacing."""
    paths = list(_values(table))
    name = name.removeprefix(".".join(table.prefix) + ".") if table.prefix else name
    exact = [path for path in paths if ".".join(path) == name]
    loose = exact[:1] or [path for path in paths if name_key(".".join(path)) == name_key(name)]
    if len(loose) == 1:
        return loose[0]
    steps = tuple(name.split("."))
    if any(value_at(fields, steps) is not None for fields in table.sample):
        return steps
    raise InputError.at(source, f"no column is named {name!r}; there are {_listed(loose or paths)}")


def text_column(table: Table, source: str) -> FieldPath:
    """The only plausible column: by its name if that tells, or else by holding prose."""
    values = _values(table)
    if len(values) == 1:
        return next(iter(values))
    words = {path: _mean_words(cells) for path, cells in values.items()}
    prose = [path for path in values if words[path] >= _LEAST_WORDS]
    wordy = [path for path in values if words[path] >= _LEAST_WORDS_IF_NAMED]
    sure = [path for path in values if name_key(path[-1]) in _SURE_NAMES]
    named = [path for path in values if name_key(path[-1]) in TEXT_NAMES]
    filled = [path for path in named if values[path] and (path in wordy or path in sure)]
    named = filled or [path for path in named if not values[path]]
    # A quoted or shared post has the same field, further down.
    named = [path for path in named if len(path) == min(map(len, named))]
    candidates = (
        [path for path in named if path in prose]
        or [path for path in named if path in sure]
        or [path for path in named if filled and all(len(other) > len(path) for other in prose)]
        or prose + named
        or wordy
    )
    if len(candidates) == 1:
        return candidates[0]
    cause = f"name the text with --column; it may be {_listed(candidates or list(values))}"
    raise InputError.at(source, cause)


def id_column(table: Table, text: FieldPath) -> FieldPath | None:
    """A column that is named as ids usually are; failing that, such a field beside a nested text."""
    beside = [path for path in _values(table) if path[:-1] == text[:-1]] if len(text) > 1 else []
    for paths in ([(name,) for name in table.columns], beside):
        by_key = {name_key(path[-1]): path for path in reversed(paths)}
        if found := next((by_key[key] for key in _ID_NAMES if key in by_key), None):
            return found
    return None


def _values(table: Table) -> dict[FieldPath, list[Any]]:
    """The filled cells of the sample, for each column or nested field."""
    values: dict[FieldPath, list[Any]] = defaultdict(list)
    for fields in table.sample or [dict.fromkeys(table.columns)]:
        for path, value in leaves(fields):
            values[path] += [] if value is None or value == "" else [value]
    return values


def leaves(fields: dict[str, Any], above: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Each field that is not an object, at any depth, with its path."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


def _mean_words(cells: list[Any]) -> float:
    strings = [cell for cell in cells if isinstance(cell, str) and not _DATE.match(cell)]
    texts = [_TAG.sub(" ", cell[:2000])[:200] for cell in strings]
    return sum(len(_WORD.findall(text)) for text in texts) / (len(cells) or 1)


def _listed(paths: list[FieldPath]) -> str:
    names = [repr(".".join(path)[:60]) for path in paths]
    return ", ".join(names[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
