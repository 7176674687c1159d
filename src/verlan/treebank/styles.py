"""Two ways to bracket a clause with its preposition or conjunction, and the rewriting of one as the other.

A language whose treebanks disagree lists such clauses in ``styles.toml``. Engines learn the nested one.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from verlan.languages import Language, shapes
from verlan.tree import Bracket, Tree, join_label, preorder, split_label


class _Child(NamedTuple):
    start: int
    category: str
    bracket: int | None


class Styles:
    """Rewrites trees by a language's table. Each way leaves a tree that is already so unchanged."""

    def __init__(self, language: Language) -> None:
        self._table = language.read("styles", shapes.Styles)

    def nested(self, tree: Tree) -> Tree:
        """``(VPinf (P de) (VN …))`` becomes ``(PP (P de) (VPinf (VN …)))``."""
        brackets, inner = list(tree.brackets), []
        children = _children(tree)
        for index, clause, rest in self._opened(tree, children, "flat"):
            if any(child.category == self._table.verb for child in rest):
                brackets[index] = _relabelled(brackets[index], clause.outer)
                end = brackets[index].end
                # A conjunct that repeats the opener is coordinated with the whole, not with the inner clause.
                for child in reversed(rest):
                    conjuncts = children[child.bracket] if child.bracket is not None else []
                    repeats = any(self._starts_with(tree, one, clause.opener) for one in conjuncts)
                    outside = child.category == self._table.coordination and repeats
                    if not outside and (
                        child.category != self._table.punctuation or end == brackets[index].end
                    ):
                        break
                    end = child.start
                inner.append(Bracket(clause.inner, rest[0].start, end))
        return replace(tree, brackets=preorder([*inner, *brackets]))

    def flat(self, tree: Tree) -> Tree:
        """The inverse of `nested`."""
        brackets, spliced = list(tree.brackets), set()
        for index, clause, rest in self._opened(tree, _children(tree), "outer"):
            if rest[0].category == clause.inner and rest[0].bracket is not None:
                brackets[index] = _relabelled(brackets[index], clause.flat)
                spliced.add(rest[0].bracket)
        return replace(
            tree, brackets=tuple(one for index, one in enumerate(brackets) if index not in spliced)
        )

    def _opened(
        self, tree: Tree, children: list[list[_Child]], label: str
    ) -> Iterator[tuple[int, shapes.Clause, list[_Child]]]:
        """The phrases with a clause's `label` and its opener, each with the children after that."""
        for index, bracket in enumerate(tree.brackets):
            category = split_label(bracket.label)[0]
            for clause in self._table.clauses:
                if getattr(clause, label) == category:
                    categories = [child.category for child in children[index][:-1]]
                    if clause.opener in categories:
                        at = categories.index(clause.opener)
                        if self._table.verb not in categories[:at]:
                            yield index, clause, children[index][at + 1 :]

    @staticmethod
    def _starts_with(tree: Tree, child: _Child, tag: str) -> bool:
        return child.bracket is not None and split_label(tree.tags[child.start])[0] == tag


def _children(tree: Tree) -> list[list[_Child]]:
    children: list[list[_Child]] = [[] for _ in range(len(tree.brackets) + 1)]
    of_brackets, of_leaves = tree.parents()
    for index, (parent, bracket) in enumerate(zip(of_brackets, tree.brackets, strict=True)):
        children[parent].append(_Child(bracket.start, split_label(bracket.label)[0], index))
    for position, (parent, tag) in enumerate(zip(of_leaves, tree.tags, strict=True)):
        children[parent].append(_Child(position, split_label(tag)[0], None))
    return [sorted(siblings) for siblings in children]


def _relabelled(bracket: Bracket, category: str) -> Bracket:
    return bracket._replace(label=join_label(category, split_label(bracket.label)[1]))
