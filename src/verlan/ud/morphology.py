"""Lemmas and features, from a model's lexicon and its language's tables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from verlan.ud.nodes import Node, folded, without_subtype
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
        self.stands_for = lru_cache(_CACHED_WORDS)(self._stands_for)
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

    def _stands_for(self, tag: str, upos: str) -> bool:
        return upos == self._table.tag(tag) or any(upos == one.upos for one in self._table.rules.get(tag, ()))

    def _tag_for(self, word: str, tag: str, upos: str) -> str:
        """The word's tag if it can stand for `upos`, else one that can: the lexicon's first, or any."""
        usual = [candidate for candidate, universal in self._table.tags.items() if universal == upos]
        fitting = (one for one in (tag, *self.tags(word), *usual) if self.stands_for(one, upos))
        return next(fitting, tag or upos)


class Inflector:
    """Gives the words of a finished tree their features."""

    def __init__(self, rules: RuleBook, dictionary: Dictionary) -> None:
        self._rules, self._dictionary = rules, dictionary
        self._written = lru_cache(4096)(self._write)
        self._corrected = lru_cache(_CACHED_WORDS)(self._correct)
        self._whatever_the_word = lru_cache(4096)(self._correct_any)

    def set_features(self, nodes: Sequence[Node]) -> None:
        """An engine's features are kept, except where the word's form settles one or UD refuses it."""
        whatever_the_word, written, unknown = self._whatever_the_word, self._written, []
        for node in nodes:
            if node.feats is None:
                node.inflection = self._dictionary.inflection(node.text, node.tag)
                unknown.append(node)
            elif (features := whatever_the_word(node.tag, node.upos, node.feats)) is not None:
                node.feats = features
            else:
                node.feats = self._corrected(node.text, node.tag, node.upos, node.lemma, node.feats)
        for node in unknown:
            node.feats = "" if node.upos == "PUNCT" else written(node.upos, "|".join(self._by_rule(node)))
        for node in nodes:
            if node.rel == "fixed" and (head := node.head):
                tag = _TAG_OF_RELATION.get(without_subtype(head.rel))
                ordered = f"ExtPos={tag}|{head.feats}" if tag else f"{head.feats}|ExtPos=ADV"
                head.feats = written(head.upos, ordered)

    def _by_rule(self, node: Node) -> list[str]:
        return [feature for rule in self._rules.features.every(node) for feature in rule.features]

    def _correct_any(self, tag: str, upos: str, given: str) -> str | None:
        """What `_correct` gives for every word with these tags; ``None`` if it depends on the word."""
        may_be_settled = self._rules.settled.may_fit(Node(0, "", tag, upos, "", "word"))
        return None if may_be_settled else self._written(upos, given)

    def _correct(self, text: str, tag: str, upos: str, lemma: str, given: str) -> str:
        """A small network forgets the gender of a rare noun, or the tense of an ending. Tables do not."""
        alone = Node(0, text, tag, upos, lemma, "word")
        alone.inflection, alone.feats = self._dictionary.inflection(text, tag), given
        names = {name for rule in self._rules.settled.every(alone) for name in (rule.value or "").split("|")}
        ruled = [one for one in self._by_rule(alone) if one.partition("=")[0] in names] if names else []
        kept = [one for one in given.split("|") if one.partition("=")[0] not in names]
        return self._written(upos, "|".join(ruled + kept))

    def _write(self, upos: str, features: str) -> str:
        """The first value of each feature counts, and ``_`` is the value of a feature that must be absent."""
        chosen = {feature.partition("=")[0]: feature for feature in features.split("|")[::-1] if feature}
        kept = [
            feature
            for feature in chosen.values()
            if not (feature.endswith("=_") or feature.startswith(_ABOUT_SPELLING))
            and self._rules.allows(upos, feature)
        ]
        return "|".join(sorted(kept, key=str.lower))
