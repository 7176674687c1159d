"""The second step: weighs the candidates of a lattice in context, and chooses a path through them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.kinds import change_kind
from verlan.normalize.lattice import Candidate, Lattice, Position
from verlan.normalize.orthography import lookup_key
from verlan.normalize.search import STEPS, NGrams, best_path, prior_scores, probabilities_in_context
from verlan.normalize.settings import NormalizerSettings
from verlan.normalize.shortlists import constant_weights
from verlan.normalize.situation import ALWAYS, FOREIGN_RUN, LOCKED, PROTECTED, looks_edited
from verlan.normalize.speller import Source, Speller
from verlan.store import Arrays

_PROTECTION = 300
"""Log odds for keeping a protected or foreign token. Only a user's rule has more."""
_STRONGEST_OPINION = 30
"""A context scorer's log odds are cut to this, so that it overrules neither protection nor a user's rule."""


class Decision(NamedTuple):
    """The path chosen through a lattice."""

    lattice: Lattice
    choices: NDArray[np.int64]
    """For each position, the index of its chosen candidate; negative inside a longer candidate."""
    probabilities: NDArray[np.float64]
    """For each candidate of the positions that were weighed, its probability given the choices around it."""

    def chosen(self, position: int) -> Candidate | None:
        """The candidate chosen at a position; ``None`` inside a longer one."""
        choice = self.choices.item(position)
        return self.lattice.positions[position].candidates[choice] if choice >= 0 else None


class Opinion(NamedTuple):
    """Log odds to add to one reading of one position. A reading that it lacks becomes a candidate."""

    position: int
    text: str
    odds: float


ContextScorer = Callable[[Decision], Iterable[Opinion]]
"""A model that reads the sentences of a first decision, such as an encoder, and gives its opinions."""


class Scorer:
    """Adds the n-gram models' opinion of each path to the odds that its candidates have on their own."""

    def __init__(self, arrays: Arrays, speller: Speller, settings: NormalizerSettings) -> None:
        self._ngrams, self._speller = NGrams.from_arrays(arrays), speller
        self._caution = float(arrays["caution"]) + settings.caution
        self._edited_caution = settings.edited_caution
        self.context_scorers: list[ContextScorer] = []
        """Each is asked in turn, and the path is searched again with its opinions added."""

    def __call__(self, lattice: Lattice, *, weigh_all: bool = False) -> Decision:
        """The changed positions are weighed; with `weigh_all`, every position that offers a choice."""
        decision = self._decide(lattice, weigh_all)
        for scorer in self.context_scorers:
            if opinions := list(scorer(decision)):
                decision = self._decide(self._with_opinions(decision.lattice, opinions), weigh_all)
        return decision

    def _decide(self, lattice: Lattice, weigh_all: bool) -> Decision:
        edges, first = lattice.edges, lattice.first
        cautions = STEPS * (self._caution + self._edited_caution * looks_edited(lattice.situations))
        priors = prior_scores(edges, first, lattice.situations, cautions)
        priors[first[:-1][lattice.flags & (PROTECTED | FOREIGN_RUN) != 0]] += _PROTECTION * STEPS**2
        path = best_path(self._ngrams, edges, first, priors)
        choices = path - first[:-1]
        weighed = np.flatnonzero((choices >= 0) & (np.diff(first) > 1) if weigh_all else choices > 0)
        probabilities = probabilities_in_context(self._ngrams, edges, first, priors, path, weighed)
        return Decision(lattice, choices, probabilities)

    def _with_opinions(self, lattice: Lattice, opinions: Iterable[Opinion]) -> Lattice:
        positions = list(lattice.positions)
        for number, text, odds in opinions:
            old = positions[number]
            if not old.flags & LOCKED and not self._speller.orthography.has_slur(text):
                candidates = self._with_odds(
                    old, text, max(-_STRONGEST_OPINION, min(odds, _STRONGEST_OPINION))
                )
                positions[number] = Position.of(old.key, old.flags, candidates)
        return Lattice.of(positions, lattice.placed, lattice.flags, lattice.situations)

    def _with_odds(self, position: Position, text: str, odds: float) -> list[Candidate]:
        candidates, key = list(position.candidates), lookup_key(text)
        if not any(one.span == 1 and lookup_key(one.text) == key for one in candidates):
            vocabulary = self._speller.vocabulary
            kind = change_kind(position.key, text, 1 << Source.SOUND, vocabulary.facts(position.key))
            candidates.append(Candidate(text, kind, 1, vocabulary.encode(key), constant_weights(0)))
        for index, one in enumerate(candidates):
            if one.span == 1 and lookup_key(one.text) == key:
                weights = list(one.weights)
                weights[ALWAYS] += round(odds * STEPS)
                candidates[index] = one._replace(weights=weights)
        return candidates
