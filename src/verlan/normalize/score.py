"""The second step: weighs the candidates of a lattice in context, and chooses a path through them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.lattice import Lattice
from verlan.normalize.search import STEPS, NGrams, best_path, prior_scores, probabilities_in_context
from verlan.normalize.settings import NormalizerSettings
from verlan.normalize.situation import FOREIGN_RUN, PROTECTED, looks_edited
from verlan.store import Arrays

_PROTECTION = 300
"""Log odds for keeping a protected or foreign token. Only a user's rule has more."""


class Decision(NamedTuple):
    """The path chosen through a lattice."""

    lattice: Lattice
    choices: NDArray[np.int64]
    """For each position, the index of its chosen candidate; negative inside a longer candidate."""
    probabilities: NDArray[np.float64]
    """For each candidate of the positions that were weighed, its probability given the choices around it."""
    weigh: Callable[[NDArray[np.int64]], NDArray[np.float64]]
    """Gives those probabilities for the positions with some numbers, and zeros for the others."""

    def weighed_at(self, numbers: NDArray[np.int64]) -> Decision:
        """The same, with these positions weighed too. None of them may be inside a longer candidate."""
        more = self.weigh(numbers)
        return self._replace(probabilities=np.maximum(self.probabilities, more))


class Scorer:
    """Adds the n-gram models' opinion of each path to the odds that its candidates have on their own."""

    def __init__(self, arrays: Arrays, settings: NormalizerSettings) -> None:
        self._ngrams = NGrams.from_arrays(arrays)
        self._caution = float(arrays["caution"]) + settings.caution
        self._edited_caution = settings.edited_caution

    def __call__(self, lattice: Lattice, *, weigh_all: bool = False) -> Decision:
        """The changed positions are weighed; with `weigh_all`, every position that offers a choice."""
        edges, first = lattice.edges, lattice.first
        cautions = STEPS * (self._caution + self._edited_caution * looks_edited(lattice.situations.T))
        priors = prior_scores(edges, first, lattice.situations, cautions)
        priors[first[:-1][lattice.flags & (PROTECTED | FOREIGN_RUN) != 0]] += _PROTECTION * STEPS**2
        path = best_path(self._ngrams, edges, first, priors)
        choices = path - first[:-1]
        weighed = np.flatnonzero((choices >= 0) & (np.diff(first) > 1) if weigh_all else choices > 0)
        weigh = partial(probabilities_in_context, self._ngrams, edges, first, priors, path)
        return Decision(lattice, choices, weigh(weighed), weigh)
