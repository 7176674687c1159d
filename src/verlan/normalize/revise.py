"""Weighs the corrections of a model that has read the normalised sentence against the lattice's choices."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from verlan.document import Change, Sentence
from verlan.engine import Correction
from verlan.engine.edits import UNDO, edited
from verlan.normalize.kinds import change_kind
from verlan.normalize.lattice import Placed, Site
from verlan.normalize.orthography import lookup_key
from verlan.normalize.rewrite import Rewrite, as_typed
from verlan.normalize.rules import Rules
from verlan.normalize.score import Decision
from verlan.normalize.settings import ChangeOptions
from verlan.normalize.situation import ACRONYM, FOREIGN_RUN, INNER_CAPITAL, LOCKED, PROTECTED
from verlan.normalize.speller import Source, Speller

_CACHED_CORRECTIONS = 1 << 13

Proofreader = Callable[[Sequence[Sentence]], Sequence[Sequence[Correction]]]
"""Gives the corrections to the words of each sentence."""


class Revision(NamedTuple):
    """What the corrections say of the tokens of one choice of the lattice."""

    site: Site
    tokens: range
    readings: list[Rewrite]
    """The other spellings of some of these tokens, the likeliest first."""
    undone: float
    """The probability that the lattice changed tokens that were right as typed."""

    @property
    def standing(self) -> float:
        """The probability that no correction is right."""
        return max(0, 1 - self.undone - sum(one.change.confidence for one in self.readings if one.change))


class Reviser:
    """Turns corrections into readings, if they make known words of tokens that may be changed."""

    def __init__(self, speller: Speller, user_rules: Rules, cut: Callable[[str], list[str]]) -> None:
        self._vocabulary, self._orthography, self._cut = speller.vocabulary, speller.orthography, cut
        self._kept, self._user_rules = speller.rules.keep, user_rules
        self._may_become = lru_cache(_CACHED_CORRECTIONS)(self._is_standard)

    def __call__(
        self, decision: Decision, placed: Placed, corrections: Iterable[Correction], *, recase: bool
    ) -> Iterator[Revision]:
        """The revisions of a sentence whose words are still those that were corrected."""
        sentence, by_choice = placed.sentence, defaultdict(list)
        for correction in corrections:
            number = placed.start + bisect_right(placed.bounds, sentence.words[correction.word].tokens[0]) - 1
            while decision.choices[number] < 0:
                number -= 1
            by_choice[number].append(correction)
        for number, own in by_choice.items():
            site = decision.lattice.site(number, placed)
            chosen = site.position.candidates[decision.choices.item(number)]
            if chosen.kind == "rule" or self._is_settled(site):
                continue
            tokens = site.tokens(chosen.span)
            found = (self._reading(site, one, recase=recase) for one in own if one.edit != UNDO)
            readings = sorted(filter(None, found), key=lambda one: -_confidence(one))
            undone = self._undone(sentence, tokens, own)
            if readings or undone:
                yield Revision(site, tokens, readings, undone)

    def _is_settled(self, site: Site) -> bool:
        """Whether the token is protected, or has readings that the user has listed."""
        phrase = (site.position.key,)
        is_listed = phrase in self._user_rules.readings or phrase in self._kept
        return is_listed or bool(site.flags & (LOCKED | PROTECTED | FOREIGN_RUN))

    def _undone(self, sentence: Sentence, tokens: range, corrections: Sequence[Correction]) -> float:
        """Each word of a change is asked whether to undo it, and their answers are averaged.

        An edit that happens to give back what was typed says the same.
        """
        total = 0.0
        for word, edit, confidence in corrections:
            text, run = sentence.words[word].text, sentence.words[word].tokens
            if sentence.tokens[run.start].change and (
                edit == UNDO or edited(text, edit) == _typed(sentence, run)
            ):
                total += confidence
        if not total:
            return 0
        start = bisect_right(sentence.words, tokens.start - 1, key=lambda word: word.tokens.start)
        end = bisect_right(sentence.words, tokens.stop - 1, key=lambda word: word.tokens.start)
        changed = sum(1 for word in sentence.words[start:end] if sentence.tokens[word.tokens.start].change)
        return min(1, total / changed)

    def _reading(self, site: Site, correction: Correction, *, recase: bool) -> Rewrite | None:
        """The rewrite that a correction asks for; ``None`` if it is not allowed, or gives what was typed."""
        sentence = site.placed.sentence
        word = sentence.words[correction.word]
        token, typed = sentence.tokens[word.tokens.start], _typed(sentence, word.tokens)
        new = edited(word.text.replace("’", "'"), correction.edit)
        if not new or new in (word.text, typed) or not self._is_allowed(site, word.text, new):
            return None
        before, after = _linked_words(sentence, correction.word)
        words = [*before, *(self._cut(new) if "_" not in new else [new]), *after]
        norm = self._orthography.join([*before, new, *after])
        if not recase and (typed.islower() or (typed.isupper() and len(typed) > 1)):
            as_cased = str.lower if typed.islower() else str.upper
            norm, words = as_cased(norm), list(map(as_cased, words))
        if token.change and new.lower() == word.text.lower():
            kind = token.change.kind
        elif norm.lower() == typed.lower():
            kind = "case"
        else:
            key = lookup_key(typed).replace("_", " ")
            kind = change_kind(key, norm, 1 << Source.SOUND, self._vocabulary.facts(key))
        change = Change(kind, round(correction.confidence, 3))
        return None if norm == typed else Rewrite(word.tokens, norm, words, change)

    def _is_allowed(self, site: Site, old: str, new: str) -> bool:
        typed = site.position.key
        is_name = len(typed) > 1 and (site.situation[INNER_CAPITAL] or site.situation[ACRONYM])
        return not is_name and self._may_become(typed, old, new)

    def _is_standard(self, typed: str, old: str, new: str) -> bool:
        """Whether `new` may replace the word `old`, which was read from the spelling `typed`."""
        orthography, key = self._orthography, lookup_key(new)
        if orthography.has_slur(typed) or orthography.has_slur(key):
            return False
        if key == lookup_key(old):
            return True
        return not orthography.is_variant(typed, key) and all(map(self._is_known, orthography.split(key)))

    def _is_known(self, key: str) -> bool:
        return key in self._vocabulary.numbers or bool(self._vocabulary.facts(key).status)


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
        own = [_scaled(by_token.pop(at), revision.standing) for at in revision.tokens if at in by_token]
        best = next(iter(revision.readings), None)
        if best and _confidence(best) >= max([revision.undone, *map(_confidence, own)]):
            own = [*(one for one in own if one.tokens.start not in best.tokens), best]
        wanted = [one for one in own if one.change and options.wants(one.change)]
        by_token |= {one.tokens.start: one for one in wanted or unchanged(revision.site)}
    return [by_token[place] for place in sorted(by_token)]


def _scaled(rewrite: Rewrite, share: float) -> Rewrite:
    change = rewrite.change
    return rewrite._replace(change=change and Change(change.kind, round(change.confidence * share, 3)))


def _confidence(rewrite: Rewrite) -> float:
    return rewrite.change.confidence if rewrite.change else 0


def _typed(sentence: Sentence, run: range) -> str:
    return " ".join([as_typed(sentence.tokens[place]) for place in run])


def _linked_words(sentence: Sentence, word: int) -> tuple[list[str], list[str]]:
    """The other words that are read from the same tokens as this one: those before it, and those after."""
    words, start, end = sentence.words, word, word + 1
    while start and words[start - 1].tokens == words[word].tokens:
        start -= 1
    while end < len(words) and words[end].tokens == words[word].tokens:
        end += 1
    return [one.text for one in words[start:word]], [one.text for one in words[word + 1 : end]]
