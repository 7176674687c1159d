"""Immutable phrase-structure trees, stored flat so that no operation recurses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

ROOT = "ROOT"

_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}


class Bracket(NamedTuple):
    """A phrase over the leaves ``start <= i < end``. The label keeps its function: ``NP-SUJ``."""

    label: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class FlatTree:
    """Leaves, one tag for each, and the phrases above them.

    Brackets are in pre-order (a parent before its children, left to right) and never cross. The outer
    ``ROOT`` is implied. They point at leaves by index, so ``dataclasses.replace(tree, leaves=...)`` swaps
    words, clusters or tokens under the same structure. Leaves are unescaped: ``(``, not ``-LRB-``.
    """

    leaves: tuple[str, ...]
    tags: tuple[str, ...]
    brackets: tuple[Bracket, ...] = ()
    offsets: tuple[tuple[int, int], ...] | None = field(default=None, compare=False, repr=False)
    """The characters of the original text under each leaf, for a tree that the pipeline made."""
    language: str | None = field(default=None, compare=False, repr=False)
    """What ``load_language`` takes, for a tree that the pipeline made."""

    def __len__(self) -> int:
        return len(self.leaves)

    def __str__(self) -> str:
        tags, leaves = _escaped(self.tags), _escaped(self.leaves)
        closings = [1] * len(leaves)
        nodes, done = [f"({ROOT}"], 0
        for label, start, end in self.brackets:
            while done < start:
                nodes.append(f"{tags[done]} {leaves[done]}{')' * closings[done]}")
                done += 1
            nodes.append(label)
            closings[end - 1] += 1
        nodes += [f"{tags[at]} {leaves[at]}{')' * closings[at]}" for at in range(done, len(leaves))]
        # NLTK reads a backslash before a closing bracket as an escape.
        return f"{' ('.join(nodes)})".replace("\\)", "\\ )") if leaves else f"({ROOT} )"

    def parents(self) -> tuple[list[int], list[int]]:
        """The index in ``brackets`` of the parent of each bracket, and of each leaf; -1 is the root."""
        of_brackets: list[int] = []
        of_leaves: list[int] = []
        ancestors = [-1]
        for position in range(len(self.leaves)):
            while len(of_brackets) < len(self.brackets) and self.brackets[len(of_brackets)].start == position:
                of_brackets.append(ancestors[-1])
                ancestors.append(len(of_brackets) - 1)
            of_leaves.append(ancestors[-1])
            while len(ancestors) > 1 and self.brackets[ancestors[-1]].end == position + 1:
                ancestors.pop()
        return of_brackets, of_leaves


shared_bracket = lru_cache(maxsize=1 << 15)(Bracket)
"""`Bracket`, but faster and in less memory: a treebank has the same few thousand over and over."""


def preorder(brackets: Iterable[Bracket]) -> tuple[Bracket, ...]:
    """Sort brackets as a tree stores them. Of two over the same leaves, the earlier one is the parent."""
    return tuple(sorted(brackets, key=lambda bracket: (bracket.start, -bracket.end)))


@lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, str]:
    """A label's category and function, without Penn indices: ``NP-SBJ-1`` gives ``("NP", "SBJ")``."""
    if label.startswith("-"):  # -LRB-, -NONE-
        return label, ""
    category, *rest = label.replace("=", "-").split("-")
    return category or label, "-".join(part for part in rest if part and not part.isdigit())


def join_label(category: str, function: str) -> str:
    """The inverse of `split_label`."""
    return f"{category}-{function}" if function else category


def escape_leaf(leaf: str) -> str:
    """A leaf as bracketed text writes it: round brackets by name, and ``_`` for white space."""
    if leaf.isalnum():
        return leaf
    return "_".join(leaf.replace("(", "-LRB-").replace(")", "-RRB-").split())


def _escaped(texts: Sequence[str]) -> Sequence[str]:
    """Leaves or tags, fit to stand in brackets. Most sentences need no change, which one look tells."""
    joined = "".join(texts)
    if joined.isprintable() and " " not in joined and "(" not in joined and ")" not in joined and all(texts):
        return texts
    return [escape_leaf(text) or "_" for text in texts]


def unescape_leaf(leaf: str) -> str:
    """Read ``-LRB-`` and its kin as brackets. An underscore stays: it may have been typed."""
    if "B-" in leaf:
        for bracket, name in _ESCAPES.items():
            leaf = leaf.replace(name, bracket)
    return leaf
