"""What a typed word may stand for, before any context is seen."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from verlan.normalize.orthography import STRETCHED, Orthography, bare, squeezed
from verlan.normalize.rules import Phrase, Rules
from verlan.normalize.vocabulary import CONSONANT_KEY, SOUND_KEY, SPELLING_KEY, STANDARD, Facts, Vocabulary

_LONG_RUN = re.compile(r"(.)\1\1+")
_WORD = re.compile(r"[^\W_]+(?:['\-][^\W_]+)*")


class Source(IntEnum):
    """The ways a reading is found, as bit numbers."""

    RULE = 0
    SEEN = 1
    ACCENT = 2
    REPEAT = 3
    SOUND = 4
    CONSONANTS = 5
    EDIT = 6
    PREFIX = 7
    SPLIT = 8
    JOIN = 9
    HABIT = 10
    DERIVED = 11
    """The usual reading of a related spelling: ``plzzz`` by ``plz``, ``msgs`` by ``msg``."""


Readings = dict[str, int]
"""Standard spellings, each with the bits of its `Source`s."""


@dataclass(frozen=True)
class SpellerSettings:
    longest_word: int = 24
    """Letters, once repeats are squeezed. Longer strings are keyboard noise or run-on phrases."""
    common: float = 3.6
    """From this Zipf frequency a dictionary word is only mistaken for its homophones."""
    most_by_sound: int = 8
    """A French verb has about this many forms that sound alike."""
    most_by_edit: int = 4
    unheard_of: float = 2.0
    """A rarer spelling that is near no common word is compared with the rare ones, which takes time."""
    most_by_comparison: int = 3
    most_after_prefix: int = 5
    split_rank: int = 6000
    """Words run together are frequent ones; rarer halves mostly cut names in two."""
    long_run_on: int = 12
    """From this many letters, two words of the commoner half of the vocabulary seldom meet by chance."""


class Speller:
    """Finds readings from rules, pairs seen in training, spelling, sound, edits and splits."""

    def __init__(
        self,
        orthography: Orthography,
        rules: Rules,
        vocabulary: Vocabulary,
        seen: Mapping[str, Mapping[str, int]],
        settings: SpellerSettings = SpellerSettings(),
    ) -> None:
        self.orthography, self.rules, self.vocabulary = orthography, rules, vocabulary
        self.seen, self.settings = seen, settings

    def __call__(self, phrase: Phrase) -> Readings:
        """The readings of one token or of a run, other than itself. None of them holds a slur."""
        typed = " ".join(phrase)
        if phrase in self.rules.keep or self.orthography.has_slur(squeezed(typed)):
            return {}
        found: Readings = {}
        _add(found, list(self.rules.readings.get(phrase, ())), Source.RULE)
        _add(found, list(self.seen.get(typed, ())), Source.SEEN)
        if len(phrase) > 1:
            if "".join(phrase) in self.vocabulary.numbers:
                _add(found, ["".join(phrase)], Source.JOIN)
        elif not self.rules.is_sure(phrase) and _WORD.fullmatch(typed):
            listed, facts = set(found), self.vocabulary.facts(typed)
            self._guess(typed, facts, found)
            if not facts.status:
                # A spelling in wider use than its correction is a loan or a name: "epic" is not "épic".
                for text in [text for text in found if text not in listed and text.isalpha()]:
                    if self.vocabulary.facts(text).frequency < facts.frequency:
                        del found[text]
        for as_typed in (typed, self.orthography.join([*phrase])):
            found.pop(as_typed, None)
        return {text: sources for text, sources in found.items() if not self.orthography.has_slur(text)}

    def _guess(self, typed: str, facts: Facts, found: Readings) -> None:
        """Add the readings that no rule lists. The better known the typed form, the fewer are tried."""
        letters = bare(typed)
        loose = squeezed(letters)
        digits = sum(map(str.isdigit, typed))
        if len(letters) < max(2, 2 * digits + 1) or len(loose) > self.settings.longest_word:
            return
        common = facts.status and facts.frequency >= self.settings.common
        near = self._words([SPELLING_KEY + loose])
        for word in near:
            if bare(word) == letters:
                _add(found, [word], Source.ACCENT)
            elif not common and squeezed(bare(word)) == loose:
                _add(found, [word], Source.REPEAT)
        unstretched = squeezed(typed) if STRETCHED.search(typed) else typed
        if unstretched != typed:
            _add(found, list(self.rules.readings.get((unstretched,), ())), Source.REPEAT)
            if len(loose) > 3 and not digits and not _has_source(found, Source.REPEAT):
                _add(found, [_LONG_RUN.sub(r"\1", typed)], Source.REPEAT)
        if self.orthography.homophones or not common:
            _add(found, self.by_sound(unstretched)[: self.settings.most_by_sound], Source.SOUND)
        if not common or not facts.status & STANDARD:
            self._by_habit(typed, facts, found)
        if common or digits:
            return
        _add(found, self._with_prefix(unstretched), Source.PREFIX)
        if facts.status or len(self.orthography.split(typed)) > 1:
            return
        if not _has_source(found, Source.ACCENT):
            _add(found, self._with_accents(typed), Source.ACCENT)
        # To drop one part of a compound (``t-shirt``) is no correction.
        _add(found, [word for word in self._by_edit(loose) if word not in typed.split("-")], Source.EDIT)
        is_far = all(OSA.distance(letters, bare(text)) > 1 for text in found)
        if is_far and facts.frequency < self.settings.unheard_of and typed.isalpha():
            _add(found, self._by_comparison(typed), Source.EDIT)
        if typed.isalpha():
            _add(found, self._splits(typed), Source.SPLIT)
        consonants = self.orthography.consonants(loose)
        if len(consonants) >= max(2, len(loose) - 1):
            _add(found, self._words([CONSONANT_KEY + consonants])[:3], Source.CONSONANTS)

    def _by_habit(self, typed: str, facts: Facts, found: Readings) -> None:
        """Undo one informal habit (``-in`` for ``-ing``) or remove an ending, and look up what is left."""
        for plain in dict.fromkeys(old.sub(new, typed) for old, new in self.orthography.habits):
            if plain and plain != typed:
                known = self.vocabulary.facts(plain)
                fuller = not known.status and known.frequency > facts.frequency and len(plain) > len(typed)
                if known.status & STANDARD or fuller:
                    _add(found, [plain], Source.HABIT)
                _add(found, self._usual_reading(plain), Source.DERIVED)
        if not facts.status and typed.endswith(self.orthography.endings):
            stem = typed.removesuffix(next(filter(typed.endswith, self.orthography.endings)))
            for text in self._usual_reading(stem):
                forms = (text + ending for ending in self.orthography.endings)
                words = [form for form in forms if self.vocabulary.knows(form)]
                _add(found, words[:1], Source.DERIVED)

    def _usual_reading(self, typed: str) -> list[str]:
        readings = self.rules.readings[typed,] if self.rules.is_sure((typed,)) else self.seen.get(typed, ())
        return [text for text in islice(readings, 1) if text != typed]

    def _words(self, keys: list[str]) -> list[str]:
        """The words indexed under any of the keys, most frequent first."""
        index, words = self.vocabulary.index, self.vocabulary.words
        return [words[number] for number in sorted({number for key in keys for number in index[key]})]

    def by_sound(self, typed: str) -> list[str]:
        """The words that may sound like a spelling, most frequent first."""
        return self._words([SOUND_KEY + sounds for sounds in self.orthography.pronunciations(typed)])

    def _by_edit(self, loose: str) -> list[str]:
        """Words one edit away, or two from a long word.

        The index also lists words with each letter deleted, so deleting one from `loose` finds the rest.
        """
        if len(loose) < 3:
            return []
        reach = 1 if len(loose) < 7 else 2
        words = self._words([SPELLING_KEY + key for key in (loose, *deletions(loose))])
        distances = {word: OSA.distance(loose, squeezed(bare(word))) for word in words[:16]}
        close = sorted((word for word in distances if distances[word] <= reach), key=distances.__getitem__)
        return close[: self.settings.most_by_edit]

    def _by_comparison(self, typed: str) -> list[str]:
        """The near words that the index misses: rare ones, and those with two letters replaced or lacking."""
        if len(typed) < 6:
            return []
        reach, shapes = 1 if len(typed) < 7 else 2, self.vocabulary.by_shape
        lengths = range(len(typed) - reach, len(typed) + reach + 1)
        near = [
            (distance, self.vocabulary.numbers[word], word)
            for length in lengths
            for word, distance, _ in process.extract(
                typed, shapes.get((typed[0], length), ()), scorer=OSA.distance, score_cutoff=reach, limit=None
            )
        ]
        return [word for *_, word in sorted(near)[: self.settings.most_by_comparison]]

    def _with_accents(self, typed: str) -> list[str]:
        """Dictionary words too rare for the index, found by adding one accent or the commonest one twice."""
        accents = self.orthography.accents
        places = [place for place, letter in enumerate(typed) if letter in accents]
        spellings = [typed[:at] + letter + typed[at + 1 :] for at in places for letter in accents[typed[at]]]
        for letter, accented in list(accents.items())[:1]:
            spellings.append(typed.replace(letter, accented[0], 2))
        return [word for word in spellings if self.vocabulary.facts(word).status & STANDARD][:2]

    def _with_prefix(self, typed: str) -> list[str]:
        """A clitic run into the next word, which may itself be misspelt: ``lamour``, ``jvé``."""
        readings = []
        for length in (1, 2):
            forms, rest = self.orthography.prefixes.get(typed[:length]), typed[length:].lstrip("'")
            if not forms or len(rest) < 2:
                continue
            words = [rest] if rest in self.vocabulary.numbers and not self.rules.is_sure((rest,)) else []
            words += self.rules.readings.get((rest,), ())
            words += self.by_sound(rest)
            for word in list(dict.fromkeys(words))[: self.settings.most_after_prefix]:
                elides = bare(word)[:1] in self.orthography.vowels + "h"
                readings.append(self.orthography.join([forms[0] if elides else forms[-1], word]))
        return readings

    def _splits(self, typed: str) -> list[str]:
        numbers, limit = self.vocabulary.numbers, self.settings.split_rank
        if len(typed) >= self.settings.long_run_on:
            limit = len(numbers) // 2
        ranked = [
            (numbers[typed[:cut]] + numbers[typed[cut:]], f"{typed[:cut]} {typed[cut:]}")
            for cut in range(1, len(typed) - 1)
            if numbers.get(typed[:cut], limit) < limit and numbers.get(typed[cut:], limit) < limit
        ]
        return [min(ranked)[1]] if ranked else []


def deletions(letters: str) -> list[str]:
    """The strings that lack one of the letters."""
    return [letters[:place] + letters[place + 1 :] for place in range(len(letters))]


def _has_source(found: Readings, source: Source) -> bool:
    return any(sources >> source & 1 for sources in found.values())


def _add(found: Readings, texts: list[str], source: Source) -> None:
    for text in texts:
        found[text] = found.get(text, 0) | 1 << source
