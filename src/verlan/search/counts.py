"""Matches counted: by what they are, and by the columns of their posts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import pyarrow.compute as pc

from verlan.corpus.carried import free_names
from verlan.errors import InputError
from verlan.search.listing import Places, Report, Shown
from verlan.search.posts import Posts
from verlan.search.query import Finder, Query
from verlan.search.reading import Needs
from verlan.treebank.forest import Array

PERIODS = {"year": 4, "month": 7, "day": 10}
"""Each period, and how many characters of an ISO date name it."""
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")


def period_of(name: str) -> tuple[str, str | None]:
    """The column and the period in ``date:month``."""
    column, _, period = name.rpartition(":")
    return (column, period) if column and period in PERIODS else (name, None)


def tally(
    query: Query,
    *,
    nodes: Sequence[str] = (),
    show: Sequence[str] = (),
    subtree: bool = False,
    where: bool = False,
    by: Sequence[str] = (),
) -> Report:
    """Each distinct result after its count, the most frequent first, within each group of `by`."""
    shown, places = Shown(query, nodes, show, subtree), Places()
    counts: Counter[tuple[str, ...]] = Counter()
    for searched in query.run(shown.layers, _columns(by)):
        hits, first = searched.hits, [places(searched)] if where else []
        if len(hits):
            groups = [_groups(hits.posts, name, hits.rows) for name in by]
            counts.update(zip(*groups, *first, *shown.columns(hits), strict=True))
    size, ordered = len(by), counts.most_common()
    if by:
        ordered.sort(key=lambda item: _in_order(item[0][:size]))
    rows = ([*key[:size], times, *key[size:]] for key, times in ordered)
    return Report(_header(by, ["count", *["where"] * where, *shown.header]), rows)


def rates(query: Query, *, by: Sequence[str] = (), out_of: str | None = None) -> Report:
    """For each group, the matches for 1,000 tokens, or for 100 matches of the pattern `out_of`."""
    queries = [query] if out_of is None else [query, replace(query, pattern=out_of)]
    # Both counts are taken over the same posts: those that have every layer that either pattern reads.
    columns = tuple(dict.fromkeys(name for one in queries for name in one.columns()))
    finders = [Finder(one, columns) for one in queries]
    sums: dict[tuple[str, ...], Array] = defaultdict(lambda: np.zeros(3, np.int64))
    if not by:
        sums[()] += 0  # The one row is there even if the input is empty.
    for posts in query.read(Needs(columns, ("tokens",) if out_of is None else (), _columns(by))):
        numbers: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        posts = posts.take(np.flatnonzero(np.all(list(map(posts.filled, columns)), axis=0)))
        keys = zip(*(_groups(posts, name) for name in by), strict=True) if by else [()] * len(posts)
        groups = np.fromiter(map(numbers.__getitem__, keys), np.int64)
        figures = [np.bincount(groups)]
        for _, candidates, hits in (finder.search(posts) for finder in finders):
            figures.append(np.bincount(groups[candidates[hits.rows]], minlength=len(numbers)))
        if out_of is None:
            figures.append(np.bincount(groups, _tokens(posts, query.searched)).astype(np.int64))
        for key, own in zip(numbers, np.transpose(figures), strict=True):
            sums[key] += own
    finders[-1].explain()
    if out_of is not None and any(own[2] for own in sums.values()):
        finders[0].explain()
    scale, last = (1000, ["tokens", "per_1000_tokens"]) if out_of is None else (100, ["out_of", "percent"])
    rows = (
        [*key, size, matches, whole, round(scale * matches / whole, 2) if whole else None]
        for key in sorted(sums, key=_in_order)
        for size, matches, whole in [sums[key].tolist()]
    )
    return Report(_header(by, ["posts", "matches", *last]), rows)


def _tokens(posts: Posts, searched: str) -> Array:
    """The number of tokens in each post. A treebank has no tokens, so its leaves are counted."""
    if not posts.has("tokens"):
        leaf = r"[^\s()]+" if searched == "heads" else r"[^\s()] ?\)"
        return np.array(pc.count_substring_regex(posts.analysis[searched], leaf))
    gaps = (np.array(pc.count_substring(posts.analysis["tokens"], gap).fill_null(0)) for gap in " \n")
    return sum(gaps, start=np.ones(len(posts), np.int64))


def _columns(by: Sequence[str]) -> list[str]:
    return [period_of(name)[0] for name in by]


def _header(by: Sequence[str], ours: list[str]) -> list[str]:
    return [*map(free_names(by, ours).__getitem__, by), *ours]


def _groups(posts: Posts, name: str, rows: Array | None = None) -> list[str]:
    column, period = period_of(name)
    cells = [cell or "" for cell in posts.texts(column, rows)]
    if period is None:
        return cells
    if odd := next((cell for cell in cells if cell and not _is_date(cell[:10])), None):
        raise InputError.at(posts.source, f"{name} needs dates that start like 2031-12-25, not {odd[:40]!r}")
    return [cell[: PERIODS[period]] for cell in cells]


@lru_cache(maxsize=1 << 14)
def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _in_order(key: Sequence[str]) -> list[tuple[Any, ...]]:
    """Numbers by their size, then texts."""
    return [(0, float(cell), cell) if _NUMBER.fullmatch(cell) else (1, 0, cell) for cell in key]
