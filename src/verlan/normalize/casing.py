"""Capitals: shouting is lowered, names and ``I`` get theirs back, and a correction keeps its own."""

from __future__ import annotations

import re

from verlan.normalize.confidence import Clues
from verlan.normalize.lattice import Candidate, Site
from verlan.normalize.orthography import Orthography, lookup_key
from verlan.normalize.situation import (
    ABROAD,
    ACRONYM,
    CAPITALISED,
    CASUAL,
    FIRST_CAPITAL,
    FLAWLESS,
    INNER_CAPITAL,
    LACKS_CAPITAL,
    NOISE,
    SHOUTED,
    UNKNOWN,
    UPPER,
)
from verlan.normalize.vocabulary import NAME, STANDARD, Vocabulary

_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LOUD_LENGTH, _LOUD_FREQUENCY = 4, 4.0
"""A lone word in capitals is emphasis if it is this long and this common; else it may be an acronym."""
_JOINERS = frozenset("-/&+.")


class Casing:
    """Proposes the usual capitals of a word, with the clues by which to judge the change in context."""

    def __init__(self, vocabulary: Vocabulary, orthography: Orthography) -> None:
        self._vocabulary, self._determiners = vocabulary, orthography.determiners

    def of_change(self, site: Site, candidate: Candidate, *, recase: bool) -> str:
        """A candidate with the capital of the token that it replaces and, if `recase`, those of its names."""
        text, situation = candidate.text, site.situation
        if candidate.kind == "spaced" and recase:
            return text
        if not recase and (situation[SHOUTED] or situation[ACRONYM]):
            return text.upper()
        if recase and text.islower():
            text = self._with_names(text)
        if situation[FIRST_CAPITAL] or (situation[INNER_CAPITAL] and len(site.position.key) > 2):
            return text[0].upper() + text[1:]
        return text

    def of_kept(self, typed: str, site: Site) -> tuple[str, Clues] | None:
        """A rightly spelt token with its usual capitals, if it may lack them."""
        if typed.islower():
            norm = self._with_names(typed)
            return (
                None if norm == typed or self._is_plain_word(site) else (norm, self._name_clues(norm, site))
            )
        if not self._may_be_lowered(lookup_key(typed), site):
            return None
        norm = self._with_names(typed.lower())
        return None if norm == typed else (norm, self._shouting_clues(norm, site))

    def _is_plain_word(self, site: Site) -> bool:
        """A name that is also a word (``les paris``) is that word after a determiner, or in a formal post."""
        key = site.position.key
        is_word = len(key) > 1 and self._vocabulary.facts(key).status & STANDARD
        return bool(is_word) and (site.neighbour(-1).key in self._determiners or not site.situation[CASUAL])

    def _may_be_lowered(self, key: str, site: Site) -> bool:
        facts, situation = self._vocabulary.facts(key), site.situation
        if any(map(str.isdigit, key)) or self._is_in_acronym(site):
            return False
        if situation[SHOUTED]:
            is_word = facts.status or any(one.kind == "accent" for one in site.position.candidates)
            return bool(is_word) or not key.isalpha() or (facts.foreign_frequency >= 4 and len(key) > 2)
        is_common = (
            len(key) >= _LOUD_LENGTH and facts.status & STANDARD and facts.frequency >= _LOUD_FREQUENCY
        )
        return bool(situation[ACRONYM] and is_common and situation[CASUAL] == 1)

    def _is_in_acronym(self, site: Site) -> bool:
        """Whether capitals that are no word are typed against the token, or inside it: ``ABS-CBN``."""
        keys = [site.neighbour(2 * side).key for side in (-1, 1) if self._is_joined(site, side)]
        own = site.position.key
        if not keys and ("-" not in own[1:] or self._vocabulary.facts(own).status):
            return False
        parts = [part for key in (own, *keys) for part in key.split("-") if part.isalpha()]
        return not all(self._vocabulary.facts(part).status & STANDARD for part in parts)

    def _is_joined(self, site: Site, side: int) -> bool:
        """Whether a hyphen or the like, with no spaces, joins the token to the next one on this side."""
        return site.neighbour(side).key in _JOINERS and site.touches(side) and site.touches(2 * side)

    def _name_clues(self, norm: str, site: Site) -> Clues:
        key, situation = site.position.key, site.situation
        if len(norm.partition("'")[0]) == 1:
            return {"pronoun": 1, "pronoun joined": self._is_joined(site, -1) or self._is_joined(site, 1)}
        facts = self._vocabulary.facts(key)
        before, after = site.neighbour(-1), site.neighbour(1)
        return {
            "name": 1,
            "name is a word": bool(facts.status & STANDARD),
            "name after a determiner": before.key in self._determiners,
            "name beside a name": bool((before.flags | after.flags) & (LACKS_CAPITAL | CAPITALISED)),
            "name beside an unknown word": bool((before.flags | after.flags) & UNKNOWN),
            "name joined": self._is_joined(site, -1) or self._is_joined(site, 1),
            "name in capitals": norm.isupper(),
            "name short": len(key) < 4,
            "name length": min(len(key), 8) / 4,
            "name frequency": facts.frequency / 4,
            "name foreign frequency": max(facts.foreign_frequency - facts.frequency, 0),
            "name noise": situation[NOISE],
            "name flawless": situation[FLAWLESS],
            "name abroad": situation[ABROAD],
            f"name after {before.key}": 1,
            f"name before {after.key}": 1,
            f"pair {key}>{norm}": 1,
        }

    def _shouting_clues(self, norm: str, site: Site) -> Clues:
        key = site.position.key
        facts = self._vocabulary.facts(key)
        neighbours = [site.neighbour(offset).flags for offset in (-2, -1, 1, 2)]
        return {
            "shouting": 1,
            "shouting alone": not site.situation[SHOUTED],
            "shouting neighbours": sum(bool(flags & UPPER) for flags in neighbours) / 2,
            "shouting beside an unknown word": bool((neighbours[1] | neighbours[2]) & UNKNOWN),
            "shouting a name": not norm.islower(),
            "shouting a word that is also a name": norm.islower() and bool(facts.status & NAME),
            "shouting no word": norm.islower() and not facts.status & STANDARD and key.isalpha(),
            "shouting short": len(key) < 4,
            "shouting frequency": facts.frequency / 4,
        }

    def _with_names(self, text: str) -> str:
        return _LETTERS.sub(lambda word: self._vocabulary.cased(word[0]), text)
