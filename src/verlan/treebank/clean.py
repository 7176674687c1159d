"""Take out of a treebank's trees what is not in the text: traces, their indices, and emptied phrases."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, compress

from verlan.tree import Tree, join_label, shared_bracket, split_label

TRACE = "-NONE-"


def clean(tree: Tree, *, functions: bool = True) -> Tree | None:
    """The tree without traces, indices or empty phrases; ``None`` if nothing is left."""
    kept = without_traces(tree)
    return without_indices(kept, functions=functions) if kept.leaves else None


def without_indices(tree: Tree, *, functions: bool = True) -> Tree:
    """The tree over the same leaves, with ``NP-SBJ`` for ``NP-SBJ-1``, or ``NP`` without `functions`."""
    return _relabel(tree, _without_indices if functions else category)


def without_traces(tree: Tree) -> Tree:
    """The tree over its other leaves, with its labels as they are."""
    return keep_leaves(tree, [tag != TRACE for tag in tree.tags]) if TRACE in tree.tags else tree


def strip_functions(tree: Tree) -> Tree:
    """The tree with bare categories and tags."""
    return _relabel(tree, category)


@lru_cache(maxsize=4096)
def category(label: str) -> str:
    """A label or tag less its function. Each part of a compound tag may have one: ``CLS-SUJ+V``."""
    if "+" not in label:
        return split_label(label)[0]
    return "+".join(split_label(part)[0] for part in label.split("+"))


def keep_leaves(tree: Tree, keep: Sequence[bool]) -> Tree:
    """The tree over the leaves marked in `keep`, less the phrases that this empties."""
    position = [0, *accumulate(keep)]
    brackets = tuple(
        shared_bracket(label, position[start], position[end])
        for label, start, end in tree.brackets
        if position[start] < position[end]
    )
    return replace(
        tree,
        leaves=tuple(compress(tree.leaves, keep)),
        tags=tuple(compress(tree.tags, keep)),
        brackets=brackets,
        offsets=tree.offsets and tuple(compress(tree.offsets, keep)),
    )


def _relabel(tree: Tree, rename: Callable[[str], str]) -> Tree:
    brackets = tuple([shared_bracket(rename(label), start, end) for label, start, end in tree.brackets])
    return replace(tree, tags=tuple(map(rename, tree.tags)), brackets=brackets)


@lru_cache(maxsize=4096)
def _without_indices(label: str) -> str:
    return join_label(*split_label(label))
