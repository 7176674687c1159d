"""Cuts one run of letters, apostrophes and hyphens into the treebank's words."""

import re
from collections.abc import Iterable

from verlan.tokenize.characters import lookup_form, read_plainly
from verlan.tokenize.tables import Tables

_MOST_AFFIXES = 4
"""Elisions, or clitics, taken off one word: ``j'l'y`` and ``-le-moi`` have two. It keeps time linear."""

_NUMBER_AND_REST = re.compile(r"(\d+)(.+)")


class WordCutter:
    """The word-internal rules of a language, applied to plain readings."""

    def __init__(self, tables: Tables) -> None:
        self._splits = _split_table(tables.splits)
        self._whole = _forms(tables.words)
        self._elisions = _forms(tables.elisions)
        self._clitics = tuple(sorted(_forms(tables.clitics), key=lambda clitic: (-len(clitic), clitic)))
        self._units = _forms(tables.units)
        self._split_prefixes = _forms(tables.split_prefixes)
        self._joined_prefixes = _forms(tables.joined_prefixes)
        self._split_hyphens = tables.split_hyphens
        self._abbreviations = {
            read_plainly(entry)[0].removesuffix(".") for entry in tables.abbreviations | tables.titles
        }
        self.split_words = frozenset(self._splits)
        """In lower case, the only words that are cut although they hold nothing but letters."""

    def keeps_period(self, word: str) -> bool:
        """Whether a period after `word` is part of it: an abbreviation, or an initial."""
        if len(word) == 1 and word.isupper():
            return word != "I"
        listed = self._abbreviations
        return word in listed or word.lower() in listed or (word.isupper() and word.title() in listed)

    def is_elision(self, word: str) -> bool:
        return word.lower() in self._elisions

    def clitic_at(self, text: str, start: int) -> str:
        """The clitic that stands at `start` and ends a word; empty if there is none."""
        for clitic in self._clitics:
            end = start + len(clitic)
            if text[start:end].lower() == clitic and not text[end : end + 1].isalnum():
                return text[start:end]
        return ""

    def cut(self, word: str) -> list[str]:
        """Words that, joined, spell `word`."""
        key = word.lower().replace("`", "'")
        if key.isalpha() and key not in self._splits:
            return [word]
        if len(key) != len(word):  # A dotted capital I is two characters in lower case.
            key = "".join(character.lower()[0] for character in word)
        parts, start = [], 0
        for part in filter(None, self._cut_key(key)):
            parts.append(word[start : start + len(part)])
            start += len(part)
        return parts

    def _cut_key(self, key: str) -> list[str]:
        before: list[str] = []
        after: list[str] = []
        while not self._is_listed(key) and len(before) < _MOST_AFFIXES:
            elision = key[: key.find("'") + 1]
            if elision not in self._elisions:
                break
            before.append(elision)
            key = key[len(elision) :]
        while key.endswith(self._clitics) and not self._is_listed(key) and len(after) < _MOST_AFFIXES:
            clitic = next(clitic for clitic in self._clitics if key.endswith(clitic))
            if clitic == key:
                break
            after[:0] = self._splits.get(clitic, [clitic])
            key = key[: -len(clitic)]
        return [*before, *self._cut_stem(key), *after]

    def _is_listed(self, key: str) -> bool:
        return key in self._whole or key in self._splits

    def _cut_stem(self, key: str) -> list[str]:
        if "-" not in key or self._is_listed(key):
            return self._cut_part(key)
        first, *rest = key.split("-")
        if f"{first}-" in self._split_prefixes:
            return [f"{first}-", "-".join(rest)]
        if not self._split_hyphens:
            return [key]
        if f"{first}-" in self._joined_prefixes:
            first += "-" + rest.pop(0)
        parts = list(self._cut_part(first))
        for part in rest:
            parts += ["-", *self._cut_part(part)]
        return parts

    def _cut_part(self, key: str) -> list[str]:
        if key in self._whole:
            return [key]
        if (measure := _NUMBER_AND_REST.fullmatch(key)) and measure[2] in self._units:
            return [measure[1], measure[2]]
        return self._splits.get(key, [key])


def _forms(entries: Iterable[str]) -> frozenset[str]:
    """Less those that read as nothing, such as a zero-width space, which would be found everywhere."""
    return frozenset(form for form in map(lookup_form, entries) if form.strip())


def _split_table(entries: Iterable[str]) -> dict[str, list[str]]:
    return {"".join(parts): parts for parts in (entry.split() for entry in sorted(_forms(entries)))}
