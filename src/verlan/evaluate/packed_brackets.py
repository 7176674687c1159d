"""Bracketed text, read straight into arrays when it has nothing unusual."""

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from verlan.evaluate.packed import Integers, PackedTrees, numbered, running_total
from verlan.evaluate.stretches import numbered_stretches
from verlan.formats.brackets import MAX_NODES, WRAPPERS, parse_entries
from verlan.tree import unescape_leaf

# One stretch: `(LABEL` or `(TAG leaf)`, unless it starts a line, and then any closing brackets.
_STRETCH = re.compile(
    r"^(\(?+)[ \t]*+([^\s()]*+)[ \t]*+((?<=[ \t])[^ \t\n()]++(?= *\))|)([ \t)]*+)$", re.MULTILINE
)


def read_packed(lines: Sequence[str], source: str, *, wrappers: bool) -> tuple[PackedTrees, list[int]]:
    """The trees that `parse_entries` finds, and the line of each. It alone reads comments and faults."""
    if plain := _read_plain(lines, wrappers=wrappers):
        return plain
    entries = list(parse_entries(lines, source, wrappers=wrappers))
    return PackedTrees.of(entry.tree for entry in entries), [entry.line for entry in entries]


def _read_plain(lines: Sequence[str], *, wrappers: bool) -> tuple[PackedTrees, list[int]] | None:
    """What can be told of a stretch alone is worked out once for each kind, as distinct stretches are few."""
    distinct, kinds = numbered_stretches(lines)
    parts = _STRETCH.split(distinct)
    if not lines or len(parts) // 5 != distinct.count("\n") + 1:
        return None
    openings, labels, leaves, closings = (parts[group::5] for group in range(1, 5))
    names, named = numbered(labels)
    opens, is_leaf = (np.fromiter(map(bool, column), np.bool_) for column in (openings, leaves))
    closes = np.fromiter(map(str.count, closings, repeat(")")), np.int64) - is_leaf
    is_phrase, is_wrapper = opens & ~is_leaf, opens & np.array([name in WRAPPERS for name in names])[named]
    is_bare = ~opens & np.array(list(map(bool, names)))[named]
    if (is_bare | is_phrase & (closes > 0) | is_wrapper & is_leaf).any():
        return None

    depths = running_total((is_phrase - closes)[kinds])
    roots = np.flatnonzero(depths[:-1] == 0)
    roots = roots[opens[kinds[roots]]]
    if depths.min() < 0 or depths[-1] > 0 or np.diff(roots, append=len(kinds)).max(initial=0) > MAX_NODES:
        return None
    phrases, at_leaf = np.flatnonzero(is_phrase[kinds]), is_leaf[kinds]
    phrase_kinds, leaf_kinds, leaves_before = kinds[phrases], kinds[at_leaf], running_total(at_leaf)
    wraps, phrase_depths = is_wrapper[phrase_kinds], depths[phrases]
    starts, ends = leaves_before[phrases], leaves_before[_closers(phrase_depths, depths, closes[kinds]) + 1]
    if not wrappers:
        phrase_kinds, starts, ends = phrase_kinds[~wraps], starts[~wraps], ends[~wraps]
    if phrase_depths[wraps].any() or (starts == ends).any():
        return None
    words = np.fromiter(map(unescape_leaf, leaves), object)[leaf_kinds]
    cuts = np.append(leaves_before[roots], len(words))
    trees = PackedTrees(names, words, named[leaf_kinds], named[phrase_kinds], starts, ends, cuts)
    return trees, np.searchsorted(np.flatnonzero((~opens)[kinds]), roots).tolist()


def _closers(phrase_depths: Integers, depths: Integers, closes: Integers) -> Integers:
    """The stretch that closes each phrase. At any one depth, phrases close in the order that they opened.

    `depths` are those before each stretch, and `closes` how many phrases it closes.
    """
    closing = np.flatnonzero(closes)
    counts = closes[closing]
    closed_depths = np.repeat(depths[closing + 1] + np.cumsum(counts), counts)
    closed_depths -= np.arange(1, len(closed_depths) + 1)
    narrow = np.min_scalar_type(depths.max())  # Small integers sort in linear time.
    opening_order, closing_order = (
        np.argsort(own.astype(narrow), kind="stable") for own in (phrase_depths, closed_depths)
    )
    found = np.empty_like(opening_order)
    found[opening_order] = np.repeat(closing, counts)[closing_order]
    return found
