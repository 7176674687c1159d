"""Lemmas and features, from a model's lexicon and its language's tables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from verlan.ud.nodes import Node, folded, without_subtype
from verlan.ud.rules import apply
from verlan.ud.tables import RuleBook, word_table

if TYPE_CHECKING:
    from verlan.languages.lexicon import Lexicon

_CACHED_WORDS = 1 << 15
_TAG_OF_RELATION = {
    "advmod": "ADV",
    "case": "ADP",
    "mark": "SCONJ",
    "cc": "CCONJ",
    "det": "DET",
    "amod": "ADJ",
}
_ABOUT_SPELLING = ("Typo=", "Abbr=", "Style=")
"""These describe what was typed, so only CoNLL-U has them."""


class Dictionary:
    """What a lexicon says of a word, with the lemmas that the language's table imposes."""

    def __init__(self, language: str | None, lexicon: Lexicon) -> None:
        self._table, self._lexicon = word_table(language), lexicon
        self._lemmas = {
            (word, tag): lemma
            for entry in self._table.lemmas
            for lemma, words in entry.of.items()
            for word in words.split()
            for tag in entry.tags
        }
        self.lemma = lru_cache(_CACHED_WORDS)(self._lemma)
        self.inflection = lru_cache(_CACHED_WORDS)(self._inflection)
        self.listed = lru_cache(_CACHED_WORDS)(self._listed)
        self.tag_for = lru_cache(_CACHED_WORDS)(self._tag_for)

    def tags(self, word: str) -> Sequence[str]:
        return self._lexicon.tags(word)

    def _lemma(self, word: str, tag: str) -> str:
        imposed = self._lemmas.get((folded(word), tag))
        return imposed or self._lexicon.lemma(word, tag)

    def _inflection(self, word: str, tag: str) -> str:
        return " ".join(self._lexicon.inflections(word, tag))

    def _listed(self, word: str) -> str:
        """The main tag of a word as an ordinary word, in lower case: ``JJ`` for ``National``."""
        return next(iter(self.tags(word.lower())), "")

    def _tag_for(self, word: str, tag: str, upos: str) -> str:
        """The word's tag if it can stand for `upos`, else one that can: the lexicon's first, or any."""

        def fits(candidate: str) -> bool:
            rules = self._table.rules.get(candidate, ())
            return upos == self._table.tag(candidate) or any(upos == rule.upos for rule in rules)

        usual = [candidate for candidate, universal in self._table.tags.items() if universal == upos]
        return next(filter(fits, (tag, *self.tags(word), *usual)), tag or upos)


class Inflector:
    """Gives the words of a finished tree their lemmas in context and their features."""

    def __init__(self, rules: RuleBook, dictionary: Dictionary) -> None:
        self._rules, self._dictionary = rules, dictionary
        self._written = lru_cache(4096)(self._write)

    def set_lemmas(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if rule := self._rules.lemmas.first(node):
                apply(rule, node)

    def set_features(self, nodes: Sequence[Node]) -> None:
        """Those that an engine gave are kept, if UD accepts them with the word's tag."""
        for node in nodes:
            if node.feats is None:
                node.inflection = self._dictionary.inflection(node.text, node.tag)
        for node in nodes:
            if node.feats is not None:
                features = tuple(node.feats.split("|")) if node.feats else ()
            elif node.upos == "PUNCT":
                features = ()
            else:
                features = tuple([one for rule in self._rules.features.every(node) for one in rule.features])
            node.feats = self._written(node.upos, features)
        for node in nodes:
            if node.rel == "fixed" and (head := node.head):
                tag = _TAG_OF_RELATION.get(without_subtype(head.rel))
                given = tuple(head.feats.split("|")) if head.feats else ()
                ordered = (f"ExtPos={tag}", *given) if tag else (*given, "ExtPos=ADV")
                head.feats = self._written(head.upos, ordered)

    def _write(self, upos: str, features: tuple[str, ...]) -> str:
        """The first value of each feature counts, and ``_`` is the value of a feature that must be absent."""
        chosen = {feature.partition("=")[0]: feature for feature in reversed(features)}
        kept = [
            feature
            for feature in chosen.values()
            if not (feature.endswith("=_") or feature.startswith(_ABOUT_SPELLING))
            and self._rules.allows(upos, feature)
        ]
        return "|".join(sorted(kept, key=str.lower))
