"""Platt scaling: from a network's own probabilities to how often it is right on held-out trees."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_EDGE = 1e-6
_PRIOR = 1.0
"""A pull towards changing nothing, worth about one example, so that a tiny dev set gives a sane curve."""


class Curve(NamedTuple):
    """A line in log odds."""

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def fit(cls, outcomes: Sequence[tuple[float, float]]) -> "Curve":
        """The likeliest curve, from pairs of a probability and how right the answer was, from 0 to 1."""
        from scipy.optimize import minimize

        probabilities, right = np.array(outcomes).reshape(-1, 2).T
        odds = -np.log(1 / _inside(probabilities) - 1)

        def loss(line: NDArray[Any]) -> float:
            logits = line[0] * odds + line[1]
            return (np.logaddexp(0, logits) - right * logits).sum() + _PRIOR * ((line - cls()) ** 2).sum()

        return cls(*minimize(loss, cls()).x.round(3).tolist())

    def __call__(self, probabilities: ArrayLike) -> NDArray[np.float64]:
        inside = _inside(probabilities)
        return 1 / (1 + math.exp(-self.shift) * (1 / inside - 1) ** self.slope)


def _inside(probabilities: ArrayLike) -> NDArray[np.float64]:
    """Away from 0 and 1, whose log odds are infinite."""
    return np.asarray(probabilities, np.float64) * (1 - 2 * _EDGE) + _EDGE
