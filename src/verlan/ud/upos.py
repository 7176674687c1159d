"""Universal part-of-speech tags, from a language's own tags by the rules of its ``upos.toml``."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from verlan.document import Sentence
from verlan.tree import Tree, shared_bracket, split_label
from verlan.ud.nodes import folded
from verlan.ud.tables import TagRule, word_table

_FURTHEST_NEXT = 6
"""How many words a rule looks ahead. It covers a negation, an inverted subject and a few adverbs."""


def universal_tags(
    sentence: Sentence,
    language: str | None,
    tree: Tree | None = None,
    start: int = 0,
    positions: Iterable[int] | None = None,
) -> list[str | None]:
    """The universal tag of each word, or of those at `positions`; ``None`` for a word with no tag.

    `tree` replaces the sentence's own, and covers the words from `start` on.
    """
    table, tags = word_table(language), list[str | None]()
    context = _Context(sentence, tree, start)
    for position in range(len(sentence.words)) if positions is None else positions:
        word = sentence.words[position]
        for rule in table.rules.get(word.tag or "", ()):
            if (
                (not rule.words or folded(word.text) in rule.words)
                and (not rule.lemmas or (word.lemma or folded(word.text)) in rule.lemmas)
                and context.fits(rule, position)
            ):
                tags.append(rule.upos)
                break
        else:
            tags.append(word.tag and table.tag(word.tag))
    return tags


class _Context:
    """What the rules may ask about the words of one sentence."""

    def __init__(self, sentence: Sentence, tree: Tree | None, start: int) -> None:
        self.sentence, self._given_tree, self._start = sentence, tree, start
        self.words = sentence.words

    def fits(self, rule: TagRule, position: int) -> bool:
        return not (
            (rule.kinds and self._kind(position) not in rule.kinds)
            or (rule.previous and (position == 0 or self.words[position - 1].tag not in rule.previous))
            or (rule.next and self._next_tag(position, rule.skip) not in rule.next)
            or (rule.parents and self._parent(position) not in rule.parents)
            or (rule.before_phrases and not self._precedes(position, rule.before_phrases))
        )

    def _kind(self, position: int) -> str:
        word = self.words[position]
        return "number" if word.text.isdigit() else self.sentence.tokens[word.tokens[0]].kind

    def _next_tag(self, position: int, skip: frozenset[str]) -> str | None:
        following = self.words[position + 1 : position + 1 + _FURTHEST_NEXT]
        return next((word.tag for word in following if word.tag not in skip), None)

    def _parent(self, position: int) -> str:
        parent = self._parents[1][position]
        return split_label(self._tree.brackets[parent].label)[0] if parent >= 0 else ""

    def _precedes(self, position: int, phrases: frozenset[str]) -> bool:
        parent = self._parents[1][position]
        return any(self._last_starts.get((parent, phrase), 0) > position for phrase in phrases)

    @cached_property
    def _tree(self) -> Tree:
        tree, blanks, shift = self._given_tree, ("",) * len(self.words), self._start
        if tree and len(tree) < len(blanks):
            moved = (shared_bracket(label, start + shift, end + shift) for label, start, end in tree.brackets)
            return Tree(blanks, blanks, tuple(moved))
        tree = tree or self.sentence.normalized_tree
        return tree if tree and len(tree) == len(blanks) else Tree(blanks, blanks)

    @cached_property
    def _parents(self) -> tuple[list[int], list[int]]:
        return self._tree.parents()

    @cached_property
    def _last_starts(self) -> dict[tuple[int, str], int]:
        """Where the last phrase of each category starts, under each parent."""
        children = zip(self._parents[0], self._tree.brackets, strict=True)
        return {(parent, split_label(label)[0]): start for parent, (label, start, _) in children}
