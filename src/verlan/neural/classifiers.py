"""What the decoders of several heads share: scoring the classes of a pair of words, and choosing a class."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import kernel

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]

FREE = -1
"""In place of a class that has yet to be chosen, or for which there was no option."""
NEGLIGIBLE = np.float32(12)
"""A logit this far below the best adds nothing to a sum of probabilities."""
END = 1 << 30
"""Ends each list of options."""

_VECTOR = 16
"""A classifier's classes are padded to a multiple of this, so that its loops run on whole vectors."""
_NO_PROBABILITIES = np.empty(0)


def options_of(allowed: NDArray[np.bool_]) -> Integers:
    """From [case, class], the classes that are allowed in each case, in order and padded with `END`."""
    listed = np.sort(np.where(allowed, np.arange(allowed.shape[1]), END), axis=1)
    return np.pad(listed, ((0, 0), (0, 1)), constant_values=END)


def choose(
    logits: Floats, options: Integers, cases: Integers | None = None, given: Integers | None = None
) -> tuple[Integers, Doubles]:
    """From logits as [..., class]: the likeliest option of each item, and its probability among the options.

    `cases` say which row of `options` each item has, by default the first. An item keeps its `given` class
    unless that is `FREE`.
    """
    shape = logits.shape[:-1]
    chosen, sure = np.empty(shape, np.int64), np.empty(shape)
    chosen[...] = FREE if given is None else given
    flat_cases = np.zeros(sure.size, np.int64) if cases is None else cases.ravel()
    _choose(logits.reshape(-1, logits.shape[-1]), options, flat_cases, chosen.ravel(), sure.ravel())
    return chosen, sure


def likeliest(logits: Floats, options: Integers, cases: Integers) -> Integers:
    """What `choose` chooses, without the probabilities, which take most of its time."""
    chosen = np.empty(cases.size, np.int64)
    chosen.fill(FREE)
    _choose(logits.reshape(-1, logits.shape[-1]), options, cases.ravel(), chosen, _NO_PROBABILITIES)
    return chosen.reshape(cases.shape)


@kernel
def _choose(logits: Floats, options: Integers, cases: Integers, chosen: Integers, sure: Doubles) -> None:
    for item in range(len(logits)):
        case, count, best, highest = cases[item], 0, FREE, np.float32(-1e30)
        while options[case, count] < logits.shape[1]:
            number = options[case, count]
            if logits[item, number] > highest:
                best, highest = number, logits[item, number]
            count += 1
        if chosen[item] == FREE:
            chosen[item] = best
        else:
            highest = logits[item, chosen[item]]
        if not len(sure):
            continue
        total = 0.0
        for option in range(count):
            lead = logits[item, options[case, option]] - highest
            if lead > -NEGLIGIBLE:
                total += math.exp(lead)
        sure[item] = 1 / total if total > 1 else 1.0


class PairClassifier:
    """A hidden layer that adds a vector of each word and one of their distance, then a linear layer.

    Row 0 of `distances` is for a second word `nearest` words after the first; the rows at either end also
    serve all the distances beyond them. `classifier` has a row for each class, ending in its bias.
    """

    def __init__(self, distances: Floats, nearest: int, classifier: Floats) -> None:
        self._distances, self._nearest = distances, nearest
        self._weights = np.pad(classifier.T, ((0, 0), (0, -len(classifier) % _VECTOR))).copy(order="C")

    def __call__(self, firsts: Floats, seconds: Floats, pairs: NDArray[Any]) -> Floats:
        """[pair, class], with spare columns. Pairs are rows of (sentence, first word, second word)."""
        units, classes = self._weights.shape
        logits = np.empty((len(pairs), classes), np.float32)
        active, values = np.zeros(units + 3, np.uint32), np.empty(units + 3, np.float32)
        _classify(
            firsts, seconds, pairs, self._distances, self._nearest, self._weights, active, values, logits
        )
        return logits


@kernel
def _classify(
    firsts: Floats,
    seconds: Floats,
    pairs: Integers,
    distances: Floats,
    nearest: int,
    weights: Floats,
    active: NDArray[np.uint32],
    values: Floats,
    logits: Floats,
) -> None:
    """Most hidden units are zero, so only the `active` ones are multiplied, four at a time."""
    hidden = distances.shape[1]
    for pair in range(len(pairs)):
        row, first, second = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
        distance, count = min(max(second - first - nearest, 0), len(distances) - 1), 0
        for unit in range(hidden):
            value = firsts[row, first, unit] + seconds[row, second, unit] + distances[distance, unit]
            active[count], values[count] = unit, value
            count += value > 0
        values[count] = values[count + 1] = values[count + 2] = 0
        for number in range(logits.shape[1]):
            logits[pair, number] = weights[hidden, number]
        for at in range(0, count, 4):
            a, b, c, d = active[at], active[at + 1], active[at + 2], active[at + 3]
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for n in range(logits.shape[1]):
                logits[pair, n] += (
                    p * weights[a, n] + q * weights[b, n] + r * weights[c, n] + s * weights[d, n]
                )
