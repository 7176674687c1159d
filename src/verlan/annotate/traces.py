"""The traces and indices of an imported tree, put back into the tree that editing has made of it.

The editor shows neither. A trace stays where it was for as long as the phrase that held it survives, even
relabelled or over other words, and an index stays on its phrase likewise. Places are counted in characters.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from verlan.annotate.project import Project
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.formats.layout import lay_out
from verlan.tree import Bracket, Tree
from verlan.treebank.clean import TRACE, category, without_traces

KEY = "tree_with_traces"
"""The key of a sentence in JSONL that keeps them, since its ``tree`` has one leaf for each token."""

_INDEX = re.compile(r"(?<=.)[-=]\d+(?=[-=]|$)")
_ROOT = -1


class Restored(NamedTuple):
    trees: list[Tree]
    lost: list[str]
    """The traces and indices that found no place, as they were written."""


class _Node(NamedTuple):
    """A phrase or a tag."""

    label: str
    start: int
    end: int
    is_tag: bool


class _Empty(NamedTuple):
    """A largest subtree that holds nothing but traces."""

    tree: Tree
    at: int
    """The character of the next word, or else the end of the sentence."""
    parent: int


@dataclass
class Traced:
    """What the sentences of a post had when they were imported."""

    nodes: list[_Node] = field(default_factory=list)
    empties: list[_Empty] = field(default_factory=list)

    def add(self, tree: Tree, offsets: Sequence[tuple[int, int]]) -> None:
        """`offsets` are those of the leaves that are not traces."""
        words = list(accumulate((tag != TRACE for tag in tree.tags), initial=0))
        if words[-1] != len(offsets):
            raise InputError(f'"{KEY}" has {words[-1]} words where {len(offsets)} are expected')
        starts = [*(start for start, _ in offsets), offsets[-1][1]]
        numbers, found = {_ROOT: _ROOT}, []
        of_brackets, of_leaves = tree.parents()
        for at, (label, start, end) in enumerate(tree.brackets):
            if words[start] < words[end]:
                numbers[at] = len(self.nodes)
                self.nodes.append(_Node(label, starts[words[start]], offsets[words[end] - 1][1], False))
            elif of_brackets[at] in numbers:
                inner = (one for one in tree.brackets[at:] if one.end <= end)
                found.append((start, end, tuple(inner), of_brackets[at]))
        for at, (tag, parent) in enumerate(zip(tree.tags, of_leaves, strict=True)):
            if tag != TRACE:
                self.nodes.append(_Node(tag, *offsets[words[at]], True))
            elif parent in numbers:
                found.append((at, at + 1, (), parent))
        for start, end, brackets, parent in sorted(found):
            shifted = tuple(Bracket(label, i - start, j - start) for label, i, j in brackets)
            empty = Tree(tree.leaves[start:end], tree.tags[start:end], shifted)
            self.empties.append(_Empty(empty, starts[words[start]], numbers[parent]))

    def restore(self, trees: Iterable[Tree]) -> Restored:
        """`trees` are the post's sentences as they are now, with offsets."""
        trees = list(trees)
        places = [
            (number, at) for number, tree in enumerate(trees) for at in range(len(tree.brackets) + len(tree))
        ]
        heirs = _heirs(self.nodes, [node for tree in trees for node in _nodes(tree)])
        indices: list[dict[int, str]] = [{} for _ in trees]
        empties: list[list[_Empty]] = [[] for _ in trees]
        lost = []
        for old, node in enumerate(self.nodes):
            if (index := "".join(_INDEX.findall(node.label))) and old in heirs:
                number, at = places[heirs[old]]
                indices[number][at] = index
            elif index:
                lost.append(f"the index of {node.label}")
        for empty in self.empties:
            if empty.parent == _ROOT:
                ends = [_nodes(tree)[-1].end for tree in trees[:-1]]
                empties[bisect_left(ends, empty.at)].append(empty)
            elif empty.parent in heirs:
                number, at = places[heirs[empty.parent]]
                empties[number].append(empty._replace(parent=at))
            else:
                lost.append(str(empty.tree).partition(" ")[2][:-1])
        labels = [node.label for node in self.nodes]
        defined = _defined([*labels, *(one.label for empty in self.empties for one in empty.tree.brackets)])
        restored = map(_with_empties, map(_with_indices, trees, indices), empties)
        return Restored([_without_dangling(tree, defined, lost) for tree in restored], lost)


def of_record(format: str | None, record: str | None) -> Traced | None:
    """From the record that a post came from; ``None`` if it has neither traces nor indices."""
    traced = Traced()
    if record and format == "brackets":
        tree = parse_tree(record)
        _, tokens = lay_out((leaf, True) for leaf in without_traces(tree).leaves)
        traced.add(tree, [(token.start, token.end) for token in tokens])
    elif record and format == "jsonl" and KEY in record:
        for sentence in json.loads(record)["sentences"]:
            if KEY in sentence:
                tree = parse_tree(str(sentence[KEY]), source=f'"{KEY}"')
                traced.add(tree, [(token["start"], token["end"]) for token in sentence["tokens"]])
    return traced if traced.empties or any(_INDEX.search(node.label) for node in traced.nodes) else None


def of_post(project: Project, post: int) -> Traced | None:
    rows = project.rows("SELECT format, record FROM sources WHERE post = ?", post)
    return of_record(*rows[0]) if rows else None


def _nodes(tree: Tree) -> list[_Node]:
    """The phrases, then the tags."""
    assert tree.offsets
    offsets = tree.offsets
    phrases = [
        _Node(label, offsets[start][0], offsets[end - 1][1], False) for label, start, end in tree.brackets
    ]
    return phrases + [_Node(tag, *span, True) for tag, span in zip(tree.tags, offsets, strict=True)]


def _heirs(old: Sequence[_Node], new: Sequence[_Node]) -> dict[int, int]:
    """What each node has become: itself, else the node over the same words, else one that it overlaps."""
    heirs: dict[int, int] = {}
    for same_category in (True, False):
        waiting: dict[object, list[int]] = defaultdict(list)
        taken = set(heirs.values())
        for at, node in enumerate(new):
            if at not in taken:
                waiting[same_category and category(node.label), node[1:]].append(at)
        for at, node in enumerate(old):
            if at not in heirs and (twins := waiting[same_category and category(node.label), node[1:]]):
                heirs[at] = twins.pop(0)
    free = set(range(len(new))) - set(heirs.values())
    for _, at, heir in sorted(_overlaps(old, set(range(len(old))) - heirs.keys(), new, free)):
        if at not in heirs and heir in free:
            heirs[at] = heir
            free.remove(heir)
    return heirs


def _overlaps(
    old: Sequence[_Node], orphans: set[int], new: Sequence[_Node], free: set[int]
) -> Iterator[tuple[int, int, int]]:
    """Pairs of nodes of one category that overlap, each after the distance between their edges."""
    for at in orphans:
        for heir in free:
            one, other = old[at], new[heir]
            alike = (category(one.label), one.is_tag) == (category(other.label), other.is_tag)
            if alike and one.start < other.end and other.start < one.end:
                yield abs(one.start - other.start) + abs(one.end - other.end), at, heir


def _with_indices(tree: Tree, indices: dict[int, str]) -> Tree:
    brackets = (one._replace(label=one.label + indices.get(at, "")) for at, one in enumerate(tree.brackets))
    tags = (tag + indices.get(at, "") for at, tag in enumerate(tree.tags, len(tree.brackets)))
    return replace(tree, tags=tuple(tags), brackets=tuple(brackets))


def _with_empties(tree: Tree, empties: Sequence[_Empty]) -> Tree:
    """Each goes at its old place in its parent, or at the nearer edge of a parent that has shrunk."""
    assert tree.offsets
    starts = [start for start, _ in tree.offsets]
    gaps: dict[int, list[_Empty]] = defaultdict(list)
    for empty in empties:
        _, start, end = Bracket("", 0, len(tree)) if empty.parent == _ROOT else tree.brackets[empty.parent]
        gaps[min(max(bisect_left(starts, empty.at), start), end)].append(empty)
    written = _Writer()
    opening = 0
    for gap in range(len(tree) + 1):
        # In a gap, phrases close from the lowest up and then open from the highest down. An empty subtree
        # goes in while its parent is the lowest open phrase, or under the lowest phrase that spans the gap.
        waiting = gaps[gap]
        while written.open and tree.brackets[written.lowest].end == gap:
            waiting = written.add_children(waiting, {written.lowest})
            written.close()
        waiting = written.add_children(waiting, {_ROOT, *(at for at, _ in written.open)})
        while opening < len(tree.brackets) and tree.brackets[opening].start == gap:
            written.begin(opening, tree.brackets[opening].label)
            waiting = written.add_children(waiting, {opening})
            opening += 1
        if gap < len(tree):
            written.leaves.append((tree.leaves[gap], tree.tags[gap], tree.offsets[gap]))
    leaves, tags, offsets = zip(*written.leaves, strict=True)
    return replace(tree, leaves=leaves, tags=tags, brackets=tuple(written.brackets), offsets=offsets)


class _Writer:
    """A tree being written from left to right."""

    def __init__(self) -> None:
        self.leaves: list[tuple[str, str, tuple[int, int]]] = []
        self.brackets: list[Bracket] = []
        self.open: list[tuple[int, int]] = []
        """For each unclosed phrase, its index in the tree without traces and its index here."""

    @property
    def lowest(self) -> int:
        return self.open[-1][0]

    def begin(self, index: int, label: str) -> None:
        self.open.append((index, len(self.brackets)))
        self.brackets.append(Bracket(label, len(self.leaves), 0))

    def close(self) -> None:
        _, at = self.open.pop()
        self.brackets[at] = self.brackets[at]._replace(end=len(self.leaves))

    def add_children(self, empties: list[_Empty], parents: set[int]) -> list[_Empty]:
        """Write those that have one of these parents, and return the others."""
        for tree, at, parent in empties:
            if parent in parents:
                first = len(self.leaves)
                self.brackets += [Bracket(label, first + i, first + j) for label, i, j in tree.brackets]
                self.leaves += [(leaf, TRACE, (at, at)) for leaf in tree.leaves]
        return [empty for empty in empties if empty.parent not in parents]


def _defined(labels: Iterable[str]) -> set[str]:
    """The numbers that traces and gapped phrases can refer to."""
    return {index[1:] for label in labels for index in _INDEX.findall(label) if index[0] == "-"}


def _without_dangling(tree: Tree, defined: set[str], lost: list[str]) -> Tree:
    """An index must not refer to a phrase that was deleted, or that is now in another sentence."""
    gone = defined - _defined([*tree.tags, *(bracket.label for bracket in tree.brackets)])

    def cleaned(text: str) -> str:
        kept = _INDEX.sub(lambda index: "" if index[0][1:] in gone else index[0], text)
        lost.extend([f"the index of {text}"] * (kept != text))
        return kept

    leaves = (
        cleaned(leaf) if tag == TRACE else leaf for leaf, tag in zip(tree.leaves, tree.tags, strict=True)
    )
    brackets = (bracket._replace(label=cleaned(bracket.label)) for bracket in tree.brackets)
    return replace(tree, leaves=tuple(leaves), brackets=tuple(brackets))
