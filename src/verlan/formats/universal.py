"""Universal part-of-speech tags, from a language's own tags by the rules of its ``upos.toml``."""

from __future__ import annotations

from functools import cached_property, lru_cache

from verlan.document import Sentence
from verlan.languages import load_language
from verlan.languages.shapes import Universal, UniversalRule
from verlan.languages.spelling import canonical
from verlan.tree import Tree
from verlan.treebank.clean import category

UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905

_FURTHEST_NEXT = 6
"""How many words a rule looks ahead. It covers a negation, an inverted subject and a few adverbs."""


class UniversalTable(Universal, dict=True):
    """How a language's words appear in Universal Dependencies."""

    @cached_property
    def rules(self) -> dict[str, list[UniversalRule]]:
        """By tag."""
        tags = {tag for rule in self.rule for tag in rule.tags}
        return {tag: [rule for rule in self.rule if tag in rule.tags] for tag in tags}

    def tag(self, tag: str) -> str:
        """The universal tag for a tag alone. A compound tag gives that of its last part."""
        known = self.tags.get(tag) or self.tags.get(tag.rpartition("+")[2])
        return known or (tag if tag in UPOS else "X")


@lru_cache(maxsize=16)
def universal_table(language: str | None) -> UniversalTable:
    """With no language or no table, tags that are already universal stay, and the others give ``X``."""
    return load_language(language).read("upos", UniversalTable) if language else UniversalTable()


def universal_tags(sentence: Sentence, language: str | None) -> list[str | None]:
    """The universal tag of each word; ``None`` for a word with no tag."""
    table = universal_table(language)
    context = _Context(sentence)
    result = [word.tag and table.tag(word.tag) for word in sentence.words]
    for position, word in enumerate(sentence.words):
        if word.tag in table.rules:
            spelling = canonical(word.text).lower()
            for rule in table.rules[word.tag]:
                if (not rule.words or spelling in rule.words) and context.fits(rule, position, spelling):
                    result[position] = rule.upos
                    break
    return result


class _Context:
    """What the rules may ask about the words of one sentence."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.words = sentence.words

    def fits(self, rule: UniversalRule, position: int, spelling: str) -> bool:
        return not (
            (rule.lemmas and (self.words[position].lemma or spelling) not in rule.lemmas)
            or (rule.kinds and self._kind(position) not in rule.kinds)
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
        return category(self._tree.brackets[parent].label) if parent >= 0 else ""

    def _precedes(self, position: int, phrases: frozenset[str]) -> bool:
        parent = self._parents[1][position]
        return any(self._last_starts.get((parent, phrase), 0) > position for phrase in phrases)

    @cached_property
    def _tree(self) -> Tree:
        tree, blanks = self.sentence.normalized_tree, ("",) * len(self.words)
        return tree if tree and len(tree) == len(blanks) else Tree(blanks, blanks)

    @cached_property
    def _parents(self) -> tuple[list[int], list[int]]:
        return self._tree.parents()

    @cached_property
    def _last_starts(self) -> dict[tuple[int, str], int]:
        """Where the last phrase of each category starts, under each parent."""
        children = zip(self._parents[0], self._tree.brackets, strict=True)
        return {(parent, category(label)): start for parent, (label, start, _) in children}
