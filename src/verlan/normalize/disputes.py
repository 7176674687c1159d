"""Gathers, for each doubtful place in a sentence, the readings of the lattice and those of the encoder."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.document import Change, Sentence, Token, Word
from verlan.engine import Correction
from verlan.engine.edits import UNDO, edited
from verlan.normalize.edited import Edited, Editor, typed_for
from verlan.normalize.judge import Judge
from verlan.normalize.lattice import Site
from verlan.normalize.rewrite import as_typed
from verlan.normalize.rules import Rules
from verlan.normalize.score import Decision
from verlan.normalize.situation import FOREIGN_RUN, LACKS_CAPITAL, LOCKED, PROTECTED, SETTLED, UNKNOWN, UPPER
from verlan.normalize.speller import Speller

Proofreader = Callable[[Sequence[Sentence]], Sequence[Sequence[Correction]]]
"""Gives the corrections to the words of each sentence."""
Corrections = Mapping[int, Sequence[Correction]]
"""By the `id` of their sentence, whose words are still those that the encoder read."""

_PLAUSIBLE = 0.005
"""A change in which the lattice has less confidence is no reading."""
_ENCODER_DOUBT, _SEARCH_DOUBT, _SURE = 0.1, 0.03, 0.95
"""The arbiter hardly ever overrules a choice with less doubt than these, so it is not asked: the sum of the
encoder's corrections, the search's probability of changing an unknown word, and a change's confidence."""


@dataclass(slots=True)
class Reading:
    """One way to write the tokens of a dispute, and what each model thinks of it."""

    text: str
    """Written like `Candidate.text`."""
    kind: str
    spelling: str
    """The same for all readings that differ only in their capitals; empty for the letters as typed."""
    searched: float = 0
    """The probability that the search gave it."""
    by_lattice: float = 0
    """The calibrated confidence that came of that."""
    by_encoder: float = 0
    is_drafted: bool = False
    """Whether the encoder read the sentence with this reading."""


Readings = dict[tuple[str, bool], Reading]
"""By their text without spaces, and whether they change more than capitals."""
_AS_TYPED = "", False


class Dispute(NamedTuple):
    """The tokens of one choice of the lattice. Their first reading leaves them as typed."""

    site: Site
    span: int
    tokens: range
    readings: list[Reading]
    other_changes: float
    """The share of the sentence's tokens that the lattice respelt elsewhere."""
    other_corrections: float
    """The share of them that the encoder expects to need a correction elsewhere."""


class Disputes:
    """Finds the disputes of a batch. Protected tokens have none, nor have those that users' rules settle."""

    def __init__(self, judge: Judge, speller: Speller, user_rules: Rules) -> None:
        self._judge, self._edit = judge, Editor(speller)
        self._rules, self._user_rules = speller.rules, user_rules

    def __call__(self, decision: Decision, corrections: Corrections) -> Iterator[Dispute]:
        by_choice = _by_choice(decision, corrections)
        decision, doubtful = _doubtful(decision, by_choice)
        for _, sites in groupby(decision.lattice.sites(doubtful), key=lambda site: site.placed.start):
            totals = None
            for site in sites:
                sentence, own = site.placed.sentence, by_choice.get(site.number, ())
                chosen = site.position.candidates[decision.choices.item(site.number)]
                tokens = site.tokens(chosen.span)
                change = next(filter(None, [sentence.tokens[place].change for place in tokens]), None)
                is_sure = change and change.confidence >= _SURE and not own
                if is_sure or chosen.kind == "rule" or self._is_settled(site):
                    continue
                readings = self._of_lattice(site, tokens, decision)
                self._add_encoders(readings, site, tokens, change, own)
                if len(readings) > 1:
                    totals = totals or (_respelt(sentence.tokens), _doubt(corrections[id(sentence)]))
                    here = _respelt(sentence.tokens[tokens.start : tokens.stop]), _doubt(own)
                    size = len(sentence.tokens) + 2
                    elsewhere = (
                        max(total - part, 0) / size for total, part in zip(totals, here, strict=True)
                    )
                    yield Dispute(site, chosen.span, tokens, [*readings.values()], *elsewhere)

    def _is_settled(self, site: Site) -> bool:
        phrase = (site.position.key,)
        is_protected = bool(site.flags & (LOCKED | PROTECTED | FOREIGN_RUN | SETTLED))
        return is_protected or phrase in self._user_rules.readings or phrase in self._rules.keep

    def _of_lattice(self, site: Site, tokens: range, decision: Decision) -> Readings:
        typed = " ".join([as_typed(site.placed.sentence.tokens[place]) for place in tokens])
        searched = decision.probabilities.item(decision.lattice.first.item(site.number))
        readings = {_AS_TYPED: Reading(typed, "", "", searched)}
        for change in self._judge.spellings(site, decision, recase=True):
            if change.tokens == tokens and change.confidence >= _PLAUSIBLE:
                reading = _reading(readings, change.text, change.kind)
                reading.searched, reading.by_lattice = change.searched, change.confidence
        if site.flags & LACKS_CAPITAL and len(tokens) == 1 and (recased := self._judge.case(site)):
            _reading(readings, recased.text, "case").by_lattice = recased.confidence
        return readings

    def _add_encoders(
        self,
        readings: Readings,
        site: Site,
        tokens: range,
        change: Change | None,
        corrections: Sequence[Correction],
    ) -> None:
        """Add the encoder's readings. `change` is the one that the lattice made, and the encoder saw."""
        sentence, drafted = site.placed.sentence, readings[_AS_TYPED]
        # Labelled posts leave shouting as it is, so lowering it counts as leaving the word alone.
        if change and not (site.flags & UPPER and change.kind == "case"):
            drafted.by_encoder = _undone(sentence, tokens, corrections)
            drafted = _reading(readings, _drafted(sentence, tokens), change.kind)
        for correction in corrections:
            if edit := self._edit(site, correction):
                text = _drafted(sentence, tokens, edit)
                _reading(readings, text, edit.kind).by_encoder += correction.confidence
        drafted.is_drafted, drafted.by_encoder = True, max(0, 1 - _doubt(corrections))


def _doubtful(
    decision: Decision, corrections: Mapping[int, Sequence[Correction]]
) -> tuple[Decision, NDArray[np.int64]]:
    """The decision with more positions weighed, and the numbers of those that may be disputed."""
    lattice, choices = decision.lattice, decision.choices
    first, corrected = lattice.first, np.zeros(len(choices), np.bool_)
    corrected[[number for number, own in corrections.items() if _doubt(own) >= _ENCODER_DOUBT]] = True
    kept = (choices == 0) & (first[1:] - first[:-1] > 1)
    weighed = kept & (corrected | (lattice.flags & UNKNOWN != 0))
    decision = decision.weighed_at(weighed.nonzero()[0])
    unsure = weighed & (decision.probabilities[first[:-1]] < 1 - _SEARCH_DOUBT)
    return decision, (corrected | unsure | (choices > 0)).nonzero()[0]


def _doubt(corrections: Sequence[Correction]) -> float:
    return sum([one.confidence for one in corrections])


def _respelt(tokens: Sequence[Token]) -> int:
    return sum([token.change.kind != "case" for token in tokens if token.change])


def _reading(readings: Readings, text: str, kind: str) -> Reading:
    """The reading with this text, which is added if it is new. Where its spaces fall does not count."""
    letters, is_respelt = text.replace(" ", "").replace("_", ""), kind != "case"
    if (letters, is_respelt) not in readings:
        readings[letters, is_respelt] = Reading(text, kind, letters.lower() if is_respelt else "")
    return readings[letters, is_respelt]


def _drafted(sentence: Sentence, tokens: range, edit: Edited | None = None) -> str:
    """The norms of some tokens, written like `Candidate.text`."""
    norms = [edit.norm if edit and edit.token == place else sentence.tokens[place].norm for place in tokens]
    return " ".join([norm.replace(" ", "_") for norm in norms if norm])


def _by_choice(decision: Decision, corrections: Corrections) -> dict[int, list[Correction]]:
    """The corrections, under the number of the position where the lattice's choice for their word starts."""
    grouped = defaultdict(list)
    for placed in decision.lattice.placed:
        words = placed.sentence.words
        for correction in corrections[id(placed.sentence)]:
            number = placed.start + bisect_right(placed.bounds, words[correction.word].tokens.start) - 1
            while decision.choices.item(number) < 0:
                number -= 1
            grouped[number].append(correction)
    return grouped


def _first_token(word: Word) -> int:
    return word.tokens.start


def _undone(sentence: Sentence, tokens: range, corrections: Sequence[Correction]) -> float:
    """The probability that changed tokens were right as typed: the mean of what each of their words says.

    An edit that happens to give back what was typed says the same as `UNDO`.
    """
    words = sentence.words
    start, end = (bisect_left(words, at, key=_first_token) for at in (tokens.start, tokens.stop))
    changed = [at for at in range(start, end) if sentence.tokens[words[at].tokens.start].change]
    return sum(
        confidence / len(changed)
        for at, edit, confidence in corrections
        if at in changed and (edit == UNDO or edited(words[at].text, edit) == typed_for(sentence, at))
    )
