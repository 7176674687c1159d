"""Marginals of a first-order conditional random field (Lafferty, McCallum and Pereira, 2001)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import njit

Floats = NDArray[np.float32]

_LOWEST_SCORE = -30.0  # Relative to a word's best tag. Keeps products clear of slow subnormal numbers.


def potentials(scores: Floats) -> Floats:
    """Exponentiate [words, tags] scores in place, with the best of each row at 1."""
    scores -= scores.max(axis=1, keepdims=True)
    return np.exp(np.maximum(scores, _LOWEST_SCORE, out=scores), out=scores)


class _Lattice(NamedTuple):
    """The tags within the beam. Word ``w`` has ``live[w, :sizes[w]]``, and `forward` is in that order."""

    live: NDArray[np.int32]
    sizes: NDArray[np.int32]
    forward: NDArray[np.float64]


_step = njit(nogil=True, fastmath={"contract", "reassoc"}, inline="always")


@_step
def _forward(
    lattice: _Lattice, emissions: Floats, transitions: Floats, start: int, end: int, beam: float
) -> None:
    """Fill the lattice for one sentence. The forward scores of a word add up to one."""
    live, sizes, forward = lattice
    edge = emissions.shape[1]
    for word in range(start, end):
        size, total = 0, 0.0
        for tag in range(edge):
            live[word, size] = tag
            size += emissions[word, tag] > beam
        sizes[word] = size
        for here in range(size):
            tag = live[word, here]
            incoming = np.float64(transitions[edge, tag]) if word == start else 0.0
            for before in range(sizes[word - 1] if word > start else 0):
                incoming += forward[word - 1, before] * transitions[live[word - 1, before], tag]
            forward[word, here] = incoming * emissions[word, tag]
            total += forward[word, here]
        for here in range(size):
            forward[word, here] /= total


@_step
def _backward(
    lattice: _Lattice,
    emissions: Floats,
    transitions: Floats,
    start: int,
    end: int,
    marginals: Floats,
    expected: Floats,
) -> None:
    """Set the marginals of one sentence, and add to `expected` unless it is empty."""
    live, sizes, forward = lattice
    edge = emissions.shape[1]
    backward, onward = np.empty(edge), np.empty(edge)
    for word in range(end - 1, start - 1, -1):
        following, total = sizes[word + 1] if word + 1 < end else 0, 0.0
        for here in range(sizes[word]):
            tag = live[word, here]
            outgoing = 0.0 if following else np.float64(transitions[tag, edge])
            for after in range(following):
                outgoing += transitions[tag, live[word + 1, after]] * onward[after]
            backward[here] = outgoing
            total += forward[word, here] * outgoing
        for here in range(sizes[word]):
            tag, share = live[word, here], forward[word, here] / total
            marginals[word, tag] = share * backward[here]
            if len(expected):
                for after in range(following):
                    other = live[word + 1, after]
                    expected[tag, other] += share * transitions[tag, other] * onward[after]
                expected[tag, edge] += marginals[word, tag] * (word + 1 == end)
                expected[edge, tag] += marginals[word, tag] * (word == start)
        for here in range(sizes[word]):
            onward[here] = backward[here] * emissions[word, live[word, here]] / total


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def forward_backward(
    emissions: Floats, starts: NDArray[np.int64], transitions: Floats, expected: Floats, beam: float
) -> Floats:
    """The probability of each tag at each word, as [words, tags].

    `emissions` [words, tags] and `transitions` [tags + 1, tags + 1] are potentials; the last row and column
    of `transitions` are the edges of the sentence. The expected count of each transition is added to
    `expected`. Tags whose emission is not above `beam` are left out, so a word costs a few tags squared.
    """
    marginals = np.zeros(emissions.shape, np.float32)
    lattice = _Lattice(
        np.empty(emissions.shape, np.int32), np.zeros(len(emissions), np.int32), np.empty(emissions.shape)
    )
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        _forward(lattice, emissions, transitions, start, end, beam)
        _backward(lattice, emissions, transitions, start, end, marginals, expected)
    return marginals
