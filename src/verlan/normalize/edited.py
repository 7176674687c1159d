"""The spelling that an engine's correction asks for, where it is allowed."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from verlan.document import Sentence
from verlan.engine import Correction
from verlan.engine.edits import edited
from verlan.normalize.kinds import change_kind
from verlan.normalize.lattice import Site
from verlan.normalize.orthography import lookup_key
from verlan.normalize.rewrite import as_typed
from verlan.normalize.situation import ACRONYM, INNER_CAPITAL
from verlan.normalize.speller import Source, Speller

_CACHED_CORRECTIONS = 1 << 13


def typed_for(sentence: Sentence, word: int) -> str:
    """What was typed for a word, and for any other that is read from the same tokens."""
    return " ".join([as_typed(sentence.tokens[place]) for place in sentence.words[word].tokens])


class Edited(NamedTuple):
    """The new norm of a token, and the kind of change that it is from what was typed."""

    token: int
    norm: str
    kind: str


class Editor:
    """An edit must give known words or only change case, and it leaves names, variants and slurs alone."""

    def __init__(self, speller: Speller) -> None:
        self._vocabulary, self._orthography = speller.vocabulary, speller.orthography
        self._may_become = lru_cache(_CACHED_CORRECTIONS)(self._is_standard)

    def __call__(self, site: Site, correction: Correction) -> Edited | None:
        """``None`` if the edit is not allowed, or gives what was typed."""
        sentence = site.placed.sentence
        word, typed = sentence.words[correction.word], typed_for(sentence, correction.word)
        new = edited(word.text.replace("’", "'"), correction.edit)
        if not new or new in (word.text, typed) or not self._is_allowed(site, word.text, new):
            return None
        before, after = _linked_words(sentence, correction.word)
        norm = self._orthography.join([*before, new, *after])
        if norm == typed:
            return None
        earlier = sentence.tokens[word.tokens.start].change
        kind = earlier.kind if earlier and new.lower() == word.text.lower() else self._kind(typed, norm)
        return Edited(word.tokens.start, norm, kind)

    def _kind(self, typed: str, norm: str) -> str:
        if norm.lower() == typed.lower():
            return "case"
        key = lookup_key(typed).replace("_", " ")
        return change_kind(key, norm, 1 << Source.SOUND, self._vocabulary.facts(key))

    def _is_allowed(self, site: Site, old: str, new: str) -> bool:
        typed = site.position.key
        is_name = len(typed) > 1 and (site.situation[INNER_CAPITAL] or site.situation[ACRONYM])
        return not is_name and self._may_become(typed, old, new)

    def _is_standard(self, typed: str, old: str, new: str) -> bool:
        """Whether `new` may replace the word `old`, which was read from the spelling `typed`."""
        orthography, key = self._orthography, lookup_key(new)
        if old.endswith("'") and new.startswith(old):  # An elided word takes no ending.
            return False
        if key != lookup_key(old) and (
            not all(map(self._is_known, orthography.split(key))) or orthography.is_variant(typed, key)
        ):
            return False
        return not orthography.has_slur(typed) and not orthography.has_slur(key)

    def _is_known(self, key: str) -> bool:
        return key in self._vocabulary.numbers or bool(self._vocabulary.facts(key).status)


def _linked_words(sentence: Sentence, word: int) -> tuple[list[str], list[str]]:
    """The other words that are read from the same tokens as this one: those before it, and those after."""
    words, start, end = sentence.words, word, word + 1
    while start and words[start - 1].tokens == words[word].tokens:
        start -= 1
    while end < len(words) and words[end].tokens == words[word].tokens:
        end += 1
    return [one.text for one in words[start:word]], [one.text for one in words[word + 1 : end]]
