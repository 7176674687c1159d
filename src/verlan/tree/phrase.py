"""Views of a tree's phrases, with their heads, relatives and characters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import itemgetter

from verlan.tree.flat import ROOT, Bracket, FlatTree, shared_bracket, split_label
from verlan.tree.head_rules import HeadRules, fitting_head_rules, head_rules


class Nodes:
    """The root, phrases and tags of a tree, numbered in pre-order from the root, which is 0."""

    def __init__(self, tree: FlatTree) -> None:
        self.tree = tree
        tags = map(shared_bracket, tree.tags, count(), count(1))
        nodes = sorted([Bracket(ROOT, 0, len(tree)), *tree.brackets, *tags], key=itemgetter(1))
        parents = [-1]
        children: list[list[int]] = [[] for _ in nodes]
        for node in range(1, len(nodes)):
            parent, start = node - 1, nodes[node].start
            while nodes[parent].end <= start:
                parent = parents[parent]
            parents.append(parent)
            children[parent].append(node)
        self.brackets, self.parents, self.children = nodes, parents, children
        self._heads: dict[int, int] = {}

    def head_child(self, node: int) -> int:
        """The child that heads a node; a tag is its own head."""
        children = self.children[node]
        if len(children) < 2:
            return children[0] if children else node
        if node not in self._heads:
            rules, categories = self._head_rules
            self._heads[node] = children[
                rules.choose(categories[node], [categories[one] for one in children])
            ]
        return self._heads[node]

    @cached_property
    def _head_rules(self) -> tuple[HeadRules, list[str]]:
        """The rules, and each node's category as they see it."""
        categories = [split_label(bracket.label)[0] for bracket in self.brackets]
        rules = head_rules(self.tree.language) if self.tree.language else fitting_head_rules(categories)
        return rules, list(map(rules.seen_as, categories))

    @cached_property
    def head_tags(self) -> list[int]:
        """The tag at the end of each node's chain of heads."""
        heads = list(map(self.head_child, range(len(self.brackets))))
        for node in reversed(range(len(heads))):
            heads[node] = heads[heads[node]]
        return heads


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Phrase:
    """A phrase of a tree, or one word under its tag. ``str()`` gives its brackets."""

    nodes: Nodes
    index: int

    @property
    def label(self) -> str:
        """The category or tag, without its function: ``NP``."""
        return split_label(self.nodes.brackets[self.index].label)[0]

    @property
    def function(self) -> str:
        """``SUJ`` for ``NP-SUJ``; empty if there is none."""
        return split_label(self.nodes.brackets[self.index].label)[1]

    @property
    def start(self) -> int:
        """The index of the first leaf."""
        return self.nodes.brackets[self.index].start

    @property
    def end(self) -> int:
        """The index after the last leaf."""
        return self.nodes.brackets[self.index].end

    @property
    def leaves(self) -> tuple[str, ...]:
        return self.nodes.tree.leaves[self.start : self.end]

    @property
    def span(self) -> tuple[int, int] | None:
        """Where the phrase starts and ends in the original text; ``None`` for a tree without offsets."""
        offsets = self.nodes.tree.offsets
        return (offsets[self.start][0], offsets[self.end - 1][1]) if offsets else None

    @property
    def text(self) -> str:
        """The leaves, with a space wherever the original text has a gap, or everywhere without offsets."""
        tree = self.nodes.tree
        return "".join(
            " " * (position > self.start and _follows_space(tree, position)) + tree.leaves[position]
            for position in range(self.start, self.end)
        )

    @property
    def head(self) -> Phrase:
        """The head word, under its tag."""
        return Phrase(self.nodes, self.nodes.head_tags[self.index])

    @property
    def parent(self) -> Phrase | None:
        """The phrase just above; ``None`` at the top of the tree."""
        parent = self.nodes.parents[self.index]
        return Phrase(self.nodes, parent) if parent > 0 else None

    @property
    def children(self) -> tuple[Phrase, ...]:
        """The phrases and words just below; none for a word."""
        return tuple(Phrase(self.nodes, child) for child in self.nodes.children[self.index])

    def __str__(self) -> str:
        tree, nodes = self.nodes.tree, self.nodes
        first, last = self.start, self.index
        while nodes.children[last]:
            last = nodes.children[last][-1]
        brackets = tuple(
            shared_bracket(label, start - first, end - first)
            for node, (label, start, end) in enumerate(nodes.brackets[self.index : last], self.index)
            if node and nodes.children[node]
        )
        whole = str(FlatTree(self.leaves, tree.tags[self.start : self.end], brackets))
        return whole.removeprefix(f"({ROOT} ")[:-1] if self.index else whole

    def __repr__(self) -> str:
        return f"<Phrase {self.nodes.brackets[self.index].label} {self.text!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and self.index == other.index and self.nodes.tree is other.nodes.tree

    def __hash__(self) -> int:
        return hash((id(self.nodes.tree), self.index))


def phrases(tree: FlatTree, label: str | None = None, function: str | None = None) -> list[Phrase]:
    """See `Tree.phrases`."""
    nodes = Nodes(tree)
    every = (Phrase(nodes, index) for index in range(1, len(nodes.brackets)))
    if label is None and function is None:
        return [phrase for phrase in every if nodes.children[phrase.index]]
    category, attached = split_label(label or "")
    wanted = set(f"{attached}-{function or ''}".split("-")) - {""}
    return [
        phrase
        for phrase in every
        if category in ("", phrase.label)
        and wanted.issubset(phrase.function.split("-"))
        and not (function == "" and phrase.function)
    ]


def _follows_space(tree: FlatTree, position: int) -> bool:
    if not tree.offsets:
        return True
    gap = tree.offsets[position][0] - tree.offsets[position - 1][1]
    if gap >= 0:
        return gap > 0
    # Two standard words read from the same token: "a lot" from "alot", "qu'il" from "qil".
    before, leaf = tree.leaves[position - 1 : position + 1]
    return not (before.endswith("'") or leaf.startswith(("'", "-")) or leaf == "n't")
