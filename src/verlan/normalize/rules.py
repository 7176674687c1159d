"""Rewrite rules and their files, with the n-to-m meaning of Seddah et al. (2012, section 5.1)."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from verlan.errors import InputError
from verlan.formats.files import read_lines
from verlan.languages import Language
from verlan.normalize.orthography import lookup_key

LONGEST_SIDE = 8
"""Words on one side of a rule. Real rules have up to four."""
LONGEST_SPELLING, MOST_SPELLINGS, MOST_CONTEXTS = 1000, 100, 1000
"""Characters in a standard spelling, spellings of one run, and rules that name one word's neighbours. Every
use of the word pays for them all. Real rules need a few dozen characters, and a handful of the others."""

AS_TYPED = "="

_ARROW = re.compile("[-=]>|→")
_COMMENT = re.compile(r"(?:^|\s)#+(?:\s|$).*")
_QUOTED = re.compile(r'^"([^"]+)"$')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b]")
_KEEP = "keep:"
_IN_CONTEXT = re.compile(r"(?:\[([^\[\]]+)\] +)?([^\s\[\]]+)(?: +\[([^\[\]]+)\])?")

Phrase = tuple[str, ...]


class Context(NamedTuple):
    """A token's reading between certain neighbours. An empty set allows any; ``""`` is a sentence's edge."""

    before: frozenset[str]
    after: frozenset[str]
    text: str

    def fits(self, before: str, after: str) -> bool:
        return (not self.before or before in self.before) and (not self.after or after in self.after)


@dataclass
class Rules:
    """What runs of tokens may stand for, and the words never to touch. Keys are `lookup_key`s."""

    readings: dict[Phrase, tuple[str, ...]] = field(default_factory=dict)
    """The standard spellings of a run, likeliest first."""
    optional: set[Phrase] = field(default_factory=set)
    """The runs that may also be right as typed."""
    keep: set[Phrase] = field(default_factory=set)
    contexts: dict[str, list[Context]] = field(default_factory=dict)

    @classmethod
    def read(cls, paths: Iterable[Path], *, keep: Iterable[str] = ()) -> Rules:
        """Read rule files in order. Lines about the same run add up."""
        rules = cls(keep={_phrase(words) for words in keep if words.strip()})
        for path in paths:
            for number, line in enumerate(read_lines(path), 1):
                try:
                    rules.add(line)
                except ValueError as error:
                    raise InputError.at(path, str(error), number) from None
        return rules

    def add(self, line: str) -> None:
        """Add one line of a rule file."""
        line = (_COMMENT.sub("", line) if "#" in line else line).strip()
        if not line.strip(",;"):
            return
        if control := _CONTROL.search(line):
            raise ValueError(f"this line holds the control character U+{ord(control[0]):04X}")
        if line.lower().startswith(_KEEP):
            self.keep.update(map(_phrase, _items(line[len(_KEEP) :], ",")))
            return
        sides = _ARROW.split(line) if _ARROW.search(line) else re.split("\t+", line)
        if len(sides) != 2:
            raise ValueError("expected `typed -> standard`, with one arrow or tab, or `keep: word, word`")
        # Spreadsheets may put each cell in quotes.
        sides = [_QUOTED.sub(r"\1", " ".join(side.split())) for side in sides]
        spellings = _spellings(sides[1])
        if (match := _IN_CONTEXT.fullmatch(sides[0])) and (match[1] or match[3]):
            if len(spellings) > 1:
                raise ValueError("a rule with neighbours in brackets takes one standard spelling")
            contexts = self.contexts.setdefault(lookup_key(match[2]), [])
            contexts.append(Context(_neighbours(match[1]), _neighbours(match[3]), spellings[0]))
            if len(contexts) > MOST_CONTEXTS:
                raise ValueError(f"more than {MOST_CONTEXTS:,} rules name the neighbours of this word")
            return
        for typed in _items(sides[0], ","):
            phrase = _phrase(typed)
            changes = [spelling for spelling in spellings if spelling not in (typed, AS_TYPED)]
            if len(changes) < len(spellings):
                self.optional.add(phrase)
            if changes:
                self.readings[phrase] = tuple(dict.fromkeys((*self.readings.get(phrase, ()), *changes)))
                if len(self.readings[phrase]) > MOST_SPELLINGS:
                    raise ValueError(f"the rules give these words more than {MOST_SPELLINGS} spellings")
            else:
                self.keep.add(phrase)

    def is_sure(self, phrase: Phrase) -> bool:
        """Whether a rule says that this run is never right as typed."""
        return phrase in self.readings and phrase not in self.optional

    def in_context(self, before: str, key: str, after: str) -> str | None:
        """The reading that a token's neighbours call for, if any."""
        for context in self.contexts.get(key, ()):
            if context.fits(before, after):
                return context.text
        return None


def built_in_rules(language: Language) -> Rules:
    """The rules that come with a language: every ``rules*.txt`` in its folder."""
    return Rules.read(sorted(language.folder.glob("rules*.txt")))


def _neighbours(words: str | None) -> frozenset[str]:
    return frozenset("" if word in ("^", "$") else word for word in _phrase(words or ""))


def _spellings(side: str) -> list[str]:
    spellings = _items(side, "|")
    if max(map(len, spellings)) > LONGEST_SPELLING:
        raise ValueError(f"a standard spelling has more than {LONGEST_SPELLING:,} characters")
    if not all(item.strip("_") for spelling in spellings for item in spelling.split()):
        raise ValueError("`_` joins two words, and cannot stand alone in a standard spelling")
    return spellings


def _items(side: str, separator: str) -> list[str]:
    items = [" ".join(item.split()) for item in side.split(separator)]
    items = [item for item in items if item.strip("_ ")]
    if not items:
        raise ValueError("one side of this rule is empty")
    if any(item.count(" ") + item.count("_") >= LONGEST_SIDE for item in items):
        raise ValueError(f"one side of this rule has more than {LONGEST_SIDE} words")
    return items


def _phrase(typed: str) -> Phrase:
    return tuple(map(lookup_key, typed.split()))
