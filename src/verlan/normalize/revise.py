"""Weighs the corrections of a model that has read the normalised sentence against the lattice's choices.

The two err in different ways, so each one's opinion of a reading moves the other's log odds.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import exp, log
from typing import NamedTuple

from verlan.document import Change, Sentence, Word
from verlan.engine import Correction
from verlan.engine.edits import UNDO, edited
from verlan.normalize.edited import Editor, typed_for
from verlan.normalize.judge import Judge
from verlan.normalize.lattice import Site
from verlan.normalize.rewrite import Rewrite
from verlan.normalize.rules import Rules
from verlan.normalize.score import Decision
from verlan.normalize.settings import ChangeOptions, ProofreadingSettings
from verlan.normalize.situation import FOREIGN_RUN, LOCKED, PROTECTED, looks_edited
from verlan.normalize.speller import Speller

Proofreader = Callable[[Sequence[Sentence]], Sequence[Sequence[Correction]]]
"""Gives the corrections to the words of each sentence."""

_UNLIKELY = 0.005
"""A lower probability is no evidence, and a probability as near to 1 is the strongest."""


class Revision(NamedTuple):
    """What the corrections say of the tokens of one choice of the lattice."""

    site: Site
    tokens: range
    readings: list[Rewrite]
    """The other spellings of some of these tokens, the likeliest first."""
    doubt: float
    """Log odds against the lattice's own changes to them."""


class Reviser:
    """Turns corrections into revisions, except of protected tokens and of those that users' rules settle."""

    def __init__(
        self,
        judge: Judge,
        editor: Editor,
        speller: Speller,
        user_rules: Rules,
        settings: ProofreadingSettings,
    ) -> None:
        self._judge, self._edit, self.settings = judge, editor, settings
        self._rules, self._user_rules = speller.rules, user_rules

    def __call__(
        self, decision: Decision, corrections: Mapping[int, Sequence[Correction]], *, recase: bool
    ) -> Iterator[Revision]:
        """`corrections` are by the `id` of their sentence, whose words are still those that were read."""
        found = [one for one in _by_choice(decision, corrections) if not self._is_settled(one[0], decision)]
        decision = decision.weighed_at([site.number for site, _ in found])
        for site, own in found:
            tokens = site.tokens(site.position.candidates[decision.choices.item(site.number)].span)
            edits = (self._edit(site, one, recase=recase) for one in own if one.edit != UNDO)
            readings = list(filter(None, edits))
            undone = _undone(site.placed.sentence, tokens, own)
            if readings or undone:
                rivals = sum(map(_confidence, readings))
                doubt = self.settings.undo * _evidence(undone) + self.settings.rival * _evidence(rivals)
                readings = [self._judged(one, site, decision) for one in readings]
                yield Revision(site, tokens, sorted(readings, key=_confidence, reverse=True), doubt)

    def _is_settled(self, site: Site, decision: Decision) -> bool:
        phrase = (site.position.key,)
        return (
            bool(site.flags & (LOCKED | PROTECTED | FOREIGN_RUN))
            or phrase in self._user_rules.readings
            or phrase in self._rules.keep
            or site.position.candidates[decision.choices.item(site.number)].kind == "rule"
        )

    def _judged(self, reading: Rewrite, site: Site, decision: Decision) -> Rewrite:
        """An edit's reading, with the confidence that both models together give it."""
        settings = self.settings
        is_respelt = decision.choices.item(site.number) > 0
        odds = settings.misspelt if is_respelt else -settings.edited_caution * looks_edited(site.situation)
        if reading.change and reading.change.kind == "case":
            return _shifted(reading, odds + settings.case_bias)
        agreed = self._judge.confidence_in(reading.norm, site, decision)
        return _shifted(reading, odds + settings.edit_bias + settings.agreement * _evidence(agreed))


def _by_choice(
    decision: Decision, corrections: Mapping[int, Sequence[Correction]]
) -> Iterator[tuple[Site, list[Correction]]]:
    """The corrections, grouped under the position where the lattice's choice for their word starts."""
    for placed in decision.lattice.placed:
        grouped, words = defaultdict(list), placed.sentence.words
        for correction in corrections[id(placed.sentence)]:
            number = placed.start + bisect_right(placed.bounds, words[correction.word].tokens.start) - 1
            while decision.choices.item(number) < 0:
                number -= 1
            grouped[number].append(correction)
        yield from ((decision.lattice.site(number, placed), own) for number, own in grouped.items())


def _undone(sentence: Sentence, tokens: range, corrections: Sequence[Correction]) -> float:
    """The probability that changed tokens were right as typed: the mean of what each of their words says.

    An edit that happens to give back what was typed says the same as `UNDO`.
    """
    words = sentence.words

    def is_changed(word: Word) -> bool:
        return sentence.tokens[word.tokens.start].change is not None

    total = sum(
        confidence
        for at, edit, confidence in corrections
        if is_changed(words[at]) and (edit == UNDO or edited(words[at].text, edit) == typed_for(sentence, at))
    )
    if not total:
        return 0
    start, end = (
        bisect_left(words, at, key=lambda word: word.tokens.start) for at in (tokens[0], tokens.stop)
    )
    return total / sum(map(is_changed, words[start:end]))


def revised(
    rewrites: Sequence[Rewrite],
    revisions: Iterable[Revision],
    options: ChangeOptions,
    unchanged: Callable[[Site], list[Rewrite]],
) -> list[Rewrite]:
    """The lattice's `rewrites` of a sentence, once each has given way to a likelier reading or been kept.

    `unchanged` cuts into words a token that is left with no change.
    """
    by_token = {rewrite.tokens.start: rewrite for rewrite in rewrites}
    for revision in revisions:
        own = [_shifted(by_token.pop(at), -revision.doubt) for at in revision.tokens if at in by_token]
        best = next(iter(revision.readings), None)
        if best and _confidence(best) >= max(map(_confidence, own), default=0):
            own = [*(one for one in own if one.tokens.start not in best.tokens), best]
        wanted = [one for one in own if one.change and options.wants(one.change)]
        by_token |= {one.tokens.start: one for one in wanted or unchanged(revision.site)}
    return [by_token[place] for place in sorted(by_token)]


def with_odds(probability: float, odds: float) -> float:
    """A probability with some log odds added, to three decimals."""
    return round(1 / (1 + exp(-_log_odds(probability) - odds)), 3) if odds else round(probability, 3)


def _log_odds(probability: float) -> float:
    inside = min(max(probability, _UNLIKELY), 1 - _UNLIKELY)
    return log(inside / (1 - inside))


def _evidence(probability: float) -> float:
    """How far the log odds are above those of an unlikely reading."""
    return _log_odds(probability) - _log_odds(0)


def _shifted(rewrite: Rewrite, odds: float) -> Rewrite:
    change = rewrite.change
    return rewrite._replace(change=change and Change(change.kind, with_odds(change.confidence, odds)))


def _confidence(rewrite: Rewrite) -> float:
    return rewrite.change.confidence if rewrite.change else 0
