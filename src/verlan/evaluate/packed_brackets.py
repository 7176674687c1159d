"""Bracketed text, read straight into arrays when it has nothing unusual."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from verlan.evaluate.packed import Integers, Mask, PackedTrees, numbered, running_total
from verlan.formats.brackets import MAX_NODES, WRAPPERS, parse_entries, stretches
from verlan.tree import unescape_leaf

# One stretch: `(LABEL` or `(TAG leaf)`, unless it starts a line, and then any closing brackets.
_STRETCH = re.compile(
    r"^(?:(\()[ \t]*+([^\s()]*+)(?:[ \t]++([^ \t\n()]++)(?= *\)))?)?([ \t)]*+)$", re.MULTILINE
)


def read_packed(lines: Sequence[str], source: str, *, wrappers: bool) -> tuple[PackedTrees, list[int]]:
    """The trees that `parse_entries` finds, and the line of each. It alone reads comments and faults."""
    if plain := _read_plain(lines, wrappers=wrappers):
        return plain
    entries = list(parse_entries(lines, source, wrappers=wrappers))
    return PackedTrees.of(entry.tree for entry in entries), [entry.line for entry in entries]


def _read_plain(lines: Sequence[str], *, wrappers: bool) -> tuple[PackedTrees, list[int]] | None:
    distinct, kinds = numbered(chain.from_iterable(map(stretches, lines)))
    parts = _STRETCH.findall("\n".join(distinct))
    if not parts or len(parts) != len(distinct):
        return None
    openings, labels, leaves, closings = zip(*parts, strict=True)
    names, named = numbered(labels)
    opens, is_leaf = (np.fromiter(map(bool, column), np.bool_)[kinds] for column in (openings, leaves))
    closes = np.array([own.count(")") for own in closings])[kinds]
    is_wrapper = opens & np.array([name in WRAPPERS for name in names])[named][kinds]

    depths = running_total(opens - closes)
    leaves_before = running_total(is_leaf)
    roots = np.flatnonzero(opens & (depths[:-1] == 0))
    phrases = np.flatnonzero(opens & ~is_leaf if wrappers else opens & ~is_leaf & ~is_wrapper)
    is_unusual = (
        depths.min() < 0
        or depths[-1] > 0
        or (opens & ~is_leaf & (closes > 0)).any()
        or (is_wrapper & (is_leaf | (depths[:-1] > 0))).any()
        or np.diff(roots, append=len(kinds)).max(initial=0) > MAX_NODES
    )
    if is_unusual:
        return None
    starts, ends = leaves_before[phrases], leaves_before[_closers(depths, opens, closes)[phrases] + 1]
    if (starts == ends).any():
        return None
    words = np.fromiter(map(unescape_leaf, leaves), object)[kinds[is_leaf]]
    cuts = np.append(leaves_before[roots], len(words))
    trees = PackedTrees(names, words, named[kinds[is_leaf]], named[kinds[phrases]], starts, ends, cuts)
    return trees, np.cumsum(~opens)[roots].tolist()


def _closers(depths: Integers, opens: Mask, closes: Integers) -> Integers:
    """For each stretch that opens a node, the one that closes it. At any depth, they come in turn."""
    openers, closers = np.flatnonzero(opens), np.repeat(np.arange(len(closes)), closes)
    closed_depths = np.cumsum(opens)[closers] - np.arange(1, len(closers) + 1)
    narrow = np.min_scalar_type(depths.max())  # Small integers sort in linear time.
    opening_order, closing_order = (
        np.argsort(own.astype(narrow), kind="stable") for own in (depths[openers], closed_depths)
    )
    found = np.zeros(len(opens), np.int64)
    found[openers[opening_order]] = closers[closing_order]
    return found
