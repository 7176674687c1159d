"""How a language spells and sounds, from its ``normalize.toml``, and the keys under which spellings meet."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from itertools import islice, product

from verlan.languages import Language
from verlan.spelling import canonical

_NEVER = "(?!)"
_MARKS = re.compile(r"[\u0300-\u036f'\-_ ]")
_REPEATS = re.compile(r"(.)(?=\1)")
_MOST_PRONUNCIATIONS = 8


def lookup_key(text: str) -> str:
    """A token as the tables know it: lower case, plain typography, ``_`` for inner spaces."""
    return canonical(text).lower()


def bare(key: str) -> str:
    """Without accents, apostrophes, hyphens and spaces: what a hurried writer leaves out."""
    return key if key.isascii() and key.isalnum() else _MARKS.sub("", unicodedata.normalize("NFD", key))


def squeezed(key: str) -> str:
    """With each run of one letter written once."""
    return _REPEATS.sub("", key)


@dataclass(frozen=True)
class Orthography:
    """A language's ``normalize.toml``. Every key is optional; the docs describe them."""

    vowels: str
    ends_word: re.Pattern[str]
    starts_word: re.Pattern[str]
    slurs: re.Pattern[str]
    accents: dict[str, str]
    prefixes: dict[str, list[str]]
    determiners: frozenset[str]
    variants: tuple[tuple[re.Pattern[str], str], ...]
    habits: tuple[tuple[re.Pattern[str], str], ...]
    endings: tuple[str, ...]
    keyboard: str
    homophones: bool
    graphemes: re.Pattern[str]
    sounds: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, language: Language) -> Orthography:
        table = language.table("normalize")
        sounds = table.get("sounds", [])
        return cls(
            vowels=table.get("vowels", "aeiouy"),
            ends_word=re.compile(table.get("ends_word", _NEVER)),
            starts_word=re.compile(table.get("starts_word", _NEVER)),
            slurs=re.compile("|".join(table.get("slurs", [_NEVER]))),
            accents=table.get("accents", {}),
            prefixes=table.get("prefixes", {}),
            determiners=frozenset(table.get("determiners", [])),
            variants=tuple((re.compile(old), new) for old, new in table.get("variants", [])),
            habits=tuple((re.compile(old), new) for old, new in table.get("habits", [])),
            endings=tuple(table.get("endings", [])),
            keyboard=" ".join(table.get("keyboard", [])),
            homophones=table.get("homophones", False),
            graphemes=re.compile("|".join(f"({pattern})" for pattern, _ in sounds) + "|(.)" * bool(sounds)),
            sounds=tuple(tuple(sound.split("|")) for _, sound in sounds),
        )

    def pieces(self, text: str) -> list[str]:
        """The words of the language model in a text: cut at spaces and at clitics, whatever the tokens."""
        if text.isalnum():
            return [text]
        spaced = self.ends_word.sub(_then_space, text.replace("_", " "))
        return self.starts_word.sub(_after_space, spaced).split() or [text]

    def gap(self, before: str, after: str) -> str:
        """What standard spelling puts between two words: nothing next to a clitic, else a space."""
        joined = self.ends_word.fullmatch(lookup_key(before).rpartition("_")[2])
        return "" if joined or self.starts_word.fullmatch(lookup_key(after)) else " "

    def join(self, words: list[str]) -> str:
        """The inverse of `pieces`."""
        return words[0] + "".join(self.gap(*words[n : n + 2]) + word for n, word in enumerate(words[1:]))

    def pronunciations(self, key: str) -> list[str]:
        """The ways a typed word may sound, in the coarse alphabet of the table."""
        if not self.sounds:
            return []
        count = len(self.sounds)
        choices = [
            self.sounds[match.lastindex - 1] if (match.lastindex or 0) <= count else (match[0],)  # type: ignore[operator]
            for match in self.graphemes.finditer(key)
        ]
        return [squeezed("".join(sounds)) for sounds in islice(product(*choices), _MOST_PRONUNCIATIONS)]

    def consonants(self, letters: str) -> str:
        """The first letter and the consonants after it, which is what abbreviations keep."""
        return letters[:1] + "".join([letter for letter in letters[1:] if letter not in self.vowels])

    def are_neighbours(self, letter: str, other: str) -> bool:
        """Whether two letters are side by side on the keyboard."""
        return bool(other) and (letter + other in self.keyboard or other + letter in self.keyboard)

    def is_variant(self, key: str, text: str) -> bool:
        """Whether `key` is another standard spelling of `text`: ``gout`` of ``goût``."""
        variant = usual = text.lower().replace("_", " ")
        for old, new in self.variants:
            variant = old.sub(new, variant)
        return variant != usual and variant == key.replace("_", " ")

    def has_slur(self, text: str) -> bool:
        """Whether any word of a text is on the language's list of slurs."""
        return any(self.slurs.fullmatch(bare(word)) for word in re.split(r"[ _'\-]", text.lower()))


def _then_space(match: re.Match[str]) -> str:
    return f"{match[0]} "


def _after_space(match: re.Match[str]) -> str:
    return f" {match[0]}"
