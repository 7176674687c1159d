"""A row for each match: its nodes alone, or a concordance with the columns of its post."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from verlan.corpus.carried import free_names
from verlan.corpus.readers.columns import TEXT_NAMES, name_key
from verlan.errors import InputError
from verlan.search.hits import LAYERS, Hits
from verlan.search.query import Query, Searched

SHOWN = ("brackets", "text", "typed", *LAYERS)
CONTEXT = 8
"""Tokens on each side of a match: a concordance then fits the width of a terminal."""
_WIDEST_CONTEXT = 1000


class Report(NamedTuple):
    """The names of some columns, and rows that are found as they are read."""

    header: list[str]
    rows: Iterator[Sequence[Any]]


class Shown:
    """What stands for a match: some layers of the matching node, or of each of the named `nodes`."""

    def __init__(self, query: Query, nodes: Sequence[str], show: Sequence[str], subtree: bool) -> None:
        pattern = query.compiled
        for name in nodes:
            if name not in pattern.names:
                example = "{}" if pattern.is_over_words else "NP"
                raise InputError(f"the pattern names no node {name}; write it as in {example}={name}")
        self.nodes: Sequence[str | None] = nodes or [None]
        self.layers, self.subtree = show or ["typed" if pattern.is_over_words else "brackets"], subtree
        choices = SHOWN[pattern.is_over_words :]
        for layer in self.layers:
            if layer not in choices:
                raise InputError(f"{layer}: not something to show of these matches ({', '.join(choices)})")
        self.parts = [(node, layer) for node in self.nodes for layer in self.layers]

    @property
    def header(self) -> list[str]:
        several = len(self.layers) > 1
        return [f"{node}_{layer}" if node and several else node or layer for node, layer in self.parts]

    def columns(self, hits: Hits) -> list[list[str]]:
        return [hits.shown(node, layer, subtree=self.subtree) for node, layer in self.parts]


class Places:
    """``file:sentence number`` for each match. It counts sentences, so call it on every batch in turn."""

    def __init__(self) -> None:
        self._before = 0

    def __call__(self, searched: Searched) -> list[str]:
        posts, candidates, hits = searched
        if posts.is_first:
            self._before = 0
        firsts = posts.first_sentences(hits.searched) + self._before
        self._before = int(firsts[-1])
        numbers = hits.sentences + 1 + (firsts.take(candidates) - hits.first_sentences[:-1]).take(hits.rows)
        return [f"{posts.source}:{number}" for number in numbers.tolist()]


def listing(
    query: Query,
    *,
    nodes: Sequence[str] = (),
    show: Sequence[str] = (),
    subtree: bool = False,
    where: bool = False,
) -> Report:
    """Each match. With `subtree`, a word comes with all that depends on it; with `where`, after its place."""
    shown, places = Shown(query, nodes, show, subtree), Places()

    def rows() -> Iterator[Sequence[str]]:
        for searched in query.run(shown.layers):
            first = [places(searched)] if where else []
            if len(searched.hits):
                yield from zip(*first, *shown.columns(searched.hits), strict=True)

    return Report(["where"] * where + shown.header, rows())


def concordance(
    query: Query,
    *,
    nodes: Sequence[str] = (),
    show: Sequence[str] = (),
    subtree: bool = False,
    context: int = CONTEXT,
    columns: Sequence[str] | None = None,
) -> Report:
    """Each match, or its first named node, between up to `context` tokens of its post on either side.

    Before it come `columns`: by default the post's row and all that came with it, but its text.
    """
    if not 0 <= context <= _WIDEST_CONTEXT:
        raise InputError(f"the context is from 0 to {_WIDEST_CONTEXT:,} tokens, not {context}")
    shown = Shown(query, nodes, ["text", *show], subtree)
    pivot, _ = shown.parts.pop(0)
    every = query.run(shown.layers, columns)
    first = next(every, None)
    if columns is None:
        carried = first.posts.carried.schema.names if first else ["row"]
        columns = [name for name in carried if name_key(name) not in (*TEXT_NAMES, "language")]
        columns = ["file"] * (len(query.files) > 1 and "file" not in columns) + columns
    ours = ["left", "match", "right", *shown.header]

    def rows() -> Iterator[Sequence[str | None]]:
        for _, _, hits in chain([first] if first else [], every):
            if len(hits):
                carried = [hits.posts.texts(name, hits.rows) for name in columns]
                around = hits.in_context(pivot, context, subtree=subtree)
                yield from zip(*carried, *around, *shown.columns(hits), strict=True)

    names = free_names(columns, ours)
    return Report([*map(names.__getitem__, columns), *ours], rows())
