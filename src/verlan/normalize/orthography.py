"""How a language spells and sounds, from its ``normalize.toml``, and the keys under which spellings meet."""

from __future__ import annotations

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from typing import Annotated

from msgspec import Meta

from verlan.languages import Language
from verlan.languages.spelling import canonical
from verlan.languages.tables import Table

STRETCHED = re.compile(r"(.)\1\1")
"""A character typed three times in a row."""

_NEVER = "(?!)"
_MARKS = re.compile(r"[\u0300-\u036f'\-_ ]")
_GAPS = re.compile(r"[ _'\-]")
_REPEATS = re.compile(r"(.)(?=\1)")
_MOST_PRONUNCIATIONS = 8
_RECENT_KEYS = 1 << 12
"""The speller, the ranker and the shortlists each ask for the keys of the same few readings."""
_SPELLING_KEYS = (
    *("vowels", "ends_word", "starts_word", "slurs", "accents", "prefixes"),
    *("variants", "habits", "endings", "keyboard", "homophones", "sounds"),
)
_Text = Annotated[str, Meta(min_length=1)]


def lookup_key(text: str) -> str:
    """A token as the tables know it: lower case, plain typography, ``_`` for inner spaces."""
    return canonical(text).lower()


@lru_cache(_RECENT_KEYS)
def bare(key: str) -> str:
    """Without accents, apostrophes, hyphens and spaces: what a hurried writer leaves out."""
    return key if key.isascii() and key.isalnum() else _MARKS.sub("", unicodedata.normalize("NFD", key))


@lru_cache(_RECENT_KEYS)
def squeezed(key: str) -> str:
    """With each run of one letter written once."""
    return _REPEATS.sub("", key)


class _Table(Table):
    """A ``normalize.toml`` as written. Every key is optional; the docs describe them."""

    vowels: str = "aeiouy"
    ends_word: str = _NEVER
    starts_word: str = _NEVER
    slurs: tuple[_Text, ...] = ()
    accents: dict[str, _Text] = {}
    prefixes: dict[str, list[_Text]] = {}
    determiners: frozenset[str] = frozenset()
    variants: tuple[tuple[str, str], ...] = ()
    habits: tuple[tuple[str, str], ...] = ()
    endings: tuple[_Text, ...] = ()
    keyboard: tuple[str, ...] = ()
    homophones: bool = False
    sounds: tuple[tuple[str, str], ...] = ()
    protected: tuple[_Text, ...] = ()
    numbers: tuple[tuple[str, _Text], ...] = ()
    foreign: dict[_Text, str] = {}
    usual_foreign: _Text = "und"
    foreign_caution: Annotated[float, Meta(ge=0, le=100)] = 0
    loans: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        try:
            for pattern in (self.ends_word, self.starts_word, *map("|".join, (self.slurs, self.protected))):
                re.compile(pattern)
            for old, new in (*self.variants, *self.habits, *self.numbers):
                re.sub(old, new, "")
            groups = _graphemes(self.sounds).groups
        except (re.error, IndexError) as error:
            raise ValueError(f"a pattern is wrong: {error}") from None
        if groups > len(self.sounds):
            raise ValueError("a group in `sounds` must be written (?:...)")


def _graphemes(sounds: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    return re.compile("".join(f"(?:{pattern})()|" for pattern, _ in sounds) + ".")


@dataclass(frozen=True)
class Orthography:
    """A language's ``normalize.toml``, ready for use."""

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
    """All the patterns of `sounds` in one. Each is followed by an empty group, whose number tells which
    pattern matched; a group around each pattern would be twice as slow."""
    sounds: tuple[tuple[str, ...], ...]
    protected: re.Pattern[str]
    numbers: tuple[tuple[re.Pattern[str], str], ...]
    foreign: dict[str, frozenset[str]]
    usual_foreign: str
    foreign_caution: float
    loans: frozenset[str]
    spelling_keys: str
    """The keys of the table on which the candidates of a spelling depend, as text to compare."""

    @classmethod
    def of(cls, language: Language) -> Orthography:
        table = language.read("normalize", _Table)
        return cls(
            vowels=table.vowels,
            ends_word=re.compile(table.ends_word),
            starts_word=re.compile(table.starts_word),
            slurs=re.compile("|".join(table.slurs) or _NEVER),
            accents=table.accents,
            prefixes=table.prefixes,
            determiners=table.determiners,
            variants=tuple((re.compile(old), new) for old, new in table.variants),
            habits=tuple((re.compile(old), new) for old, new in table.habits),
            endings=table.endings,
            keyboard=" ".join(table.keyboard),
            homophones=table.homophones,
            graphemes=_graphemes(table.sounds),
            sounds=tuple(tuple(sound.split("|")) for _, sound in table.sounds),
            protected=re.compile("|".join(table.protected) or _NEVER),
            numbers=tuple((re.compile(pattern), word) for pattern, word in table.numbers),
            foreign={code: frozenset(words.split()) for code, words in table.foreign.items()},
            usual_foreign=table.usual_foreign,
            foreign_caution=table.foreign_caution,
            loans=table.loans,
            spelling_keys=json.dumps([getattr(table, key) for key in _SPELLING_KEYS]),
        )

    def split(self, text: str) -> list[str]:
        """A text cut at spaces and at clitics, into the words that the n-gram models count."""
        if text.isalnum():
            return [text]
        spaced = self.ends_word.sub(_then_space, text.replace("_", " "))
        return self.starts_word.sub(_after_space, spaced).split() or [text]

    def gap(self, before: str, after: str) -> str:
        """What standard spelling puts between two words: nothing next to a clitic, else a space."""
        joined = self.ends_word.fullmatch(lookup_key(before).rpartition("_")[2])
        return "" if joined or self.starts_word.fullmatch(lookup_key(after)) else " "

    def written(self, text: str) -> str:
        """The text of a candidate in ordinary spelling."""
        return self.join(text.replace("_", " ").split())

    def join(self, words: list[str]) -> str:
        """The inverse of `split`."""
        return words[0] + "".join(self.gap(*words[n : n + 2]) + word for n, word in enumerate(words[1:]))

    def pronunciations(self, key: str) -> list[str]:
        """The ways a typed word may sound, in the coarse alphabet of the table."""
        if not self.sounds:
            return []
        choices = [
            self.sounds[match.lastindex - 1] if match.lastindex else (match[0],)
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
        if text.isalpha():
            return self.slurs.fullmatch(bare(text.lower())) is not None
        return any(map(self.slurs.fullmatch, map(bare, _GAPS.split(text.lower()))))


def _then_space(match: re.Match[str]) -> str:
    return f"{match[0]} "


def _after_space(match: re.Match[str]) -> str:
    return f" {match[0]}"
