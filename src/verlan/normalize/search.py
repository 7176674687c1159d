"""The best path through the readings of a batch of posts, under back-off n-gram models.

An edge is a candidate as a row of integers: its span, its number of words, the words, and its weights.
The edges of position ``p`` are ``edges[first[p]:first[p + 1]]``; the first of them keeps the token as typed.
Posts are separated by the boundary word, 0. Scores are integers, so a post's result
does not depend on its batch.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.normalize.situation import SITUATIONS
from verlan.normalize.vocabulary import bucket_starts, table_keys
from verlan.runtime.kernels import kernel, step
from verlan.store import Arrays

Edges = NDArray[np.int32]
Integers = NDArray[np.int64]

MOST_WORDS = 6
SPAN, LENGTH, WORDS = range(3)
WEIGHTS = WORDS + MOST_WORDS
EDGE_SIZE = WEIGHTS + SITUATIONS

STEPS = 10
"""Log probabilities, edge weights and the weights of the streams are stored in tenths."""
ORDERS = (3, 4, 4, 2)
"""The order of each n-gram model. Each reads its own stream of symbols: words; word classes; coarser classes
without adverbs and clitics, for agreement at a distance; and first sounds, for elision."""
SKIPPED = -1
"""The symbol of a word that a stream leaves out."""
MIXER, STREAM_SHIFT = 0x9E3779B1, 24
"""The hash of an n-gram starts from its stream's number, shifted clear of any symbol."""

_STREAMS = len(ORDERS)
_HISTORY = max(ORDERS) - 1
_STATE = 2 * _HISTORY * _STREAMS
_WINDOW = 5
"""Positions on each side that `costs_in_context` reads."""
_BUCKET_SHIFT = 13
_BEAM = 5
_RING = 32
"""Positions whose states are held at once: more than the longest edge spans."""
_MARGIN = 6 * STEPS * STEPS
"""A path this far behind the best one leaves the beam."""
_HOPELESS = -11 * STEPS * STEPS
"""An edge with a lower prior score is not tried."""
_LARGEST_LEAD = 500.0
"""Larger log odds would overflow."""
_NO_PATH = -(1 << 60)


class NGrams(NamedTuple):
    """Back-off models over several views of the words, in one hashed table."""

    symbols: NDArray[np.int32]
    """[word, stream, 2]: the word's symbol in the stream, and that symbol's cost out of context."""
    buckets: NDArray[np.uint32]
    records: NDArray[np.uint32]
    """For each n-gram: the low 16 bits of its hash, a byte for its back-off cost as a context, and a byte
    for its own cost. They share one integer so that a look-up makes one access to memory."""
    weights: NDArray[np.int32]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> NGrams:
        keys = table_keys(arrays, "ngram")
        buckets = bucket_starts(keys, _BUCKET_SHIFT)
        symbols, weights = arrays["symbols"].astype(np.int32), arrays["stream_weights"].astype(np.int32)
        costs = np.ascontiguousarray(arrays["ngram_values"]).view("<u2").ravel()
        return cls(symbols, buckets, keys << 16 | costs, weights)


@step
def _advance(ngrams, state, word, costs):  # type: ignore[no-untyped-def]
    """Add, for each stream, the cost of `word` in its context less its cost out of context.

    For each stream a state holds the last symbols, then the back-off costs of the contexts they make.
    """
    symbols, buckets, records, _ = ngrams
    for stream in range(_STREAMS):
        symbol = symbols[word, stream, 0]
        if symbol == SKIPPED:
            continue
        history = 2 * _HISTORY * stream
        key, cost, backoff, found = stream << STREAM_SHIFT, 0, 0, True
        for size in range(ORDERS[stream]):
            record = -1
            if found:
                key = ((key ^ key >> 15) + symbol + 1 & 0x7FFFFFFF) * MIXER & 0xFFFFFFFF
                for other in range(buckets[key >> _BUCKET_SHIFT], buckets[(key >> _BUCKET_SHIFT) + 1]):
                    if records[other] >> 16 == key & 0xFFFF:
                        record = records[other]
                found = record >= 0
            cost = record & 0xFF if found else cost + backoff
            if size < _HISTORY:
                place = history + size
                symbol, state[place] = state[place], symbol if word else 0
                backoff = state[place + _HISTORY]
                state[place + _HISTORY] = record >> 8 & 0xFF if found and (word or not size) else 0
        costs[stream] += cost - symbols[word, stream, 1]


def prior_scores(edges: Edges, first: Integers, situations: NDArray[Any], cautions: NDArray[Any]) -> Integers:
    """The score of each edge before the n-gram models are asked, in hundredths of log odds.

    `cautions` are log odds, in `STEPS`, held against the changes of each position.
    """
    priors = np.empty(len(edges), dtype=np.int64)
    _prior_scores(edges, first, situations, cautions, priors)
    return priors


@kernel
def _prior_scores(edges, first, situations, cautions, priors):  # type: ignore[no-untyped-def]
    for position in range(len(situations)):
        for edge in range(first[position], first[position + 1]):
            odds = 0.0
            for situation in range(SITUATIONS):
                odds += edges[edge, WEIGHTS + situation] * np.float64(situations[position, situation])
            priors[edge] = np.rint((odds - cautions[position] * (edge > first[position])) * STEPS)


def best_path(ngrams: NGrams, edges: Edges, first: Integers, priors: Integers) -> Integers:
    """Beam search. Gives the edge that leaves each position, or -1 inside a longer edge."""
    positions = len(first) - 1
    scores, path = np.empty((positions + 1, _BEAM), np.int64), np.empty(positions, np.int64)
    scores.fill(_NO_PATH)
    path.fill(-1)
    states, back = np.zeros((_RING, _BEAM, _STATE), np.int32), np.zeros((positions + 1, _BEAM, 2), np.int32)
    _best_path(
        ngrams,
        edges,
        first,
        priors,
        scores,
        states,
        back,
        np.zeros(_STATE, np.int32),
        np.zeros(_STREAMS, np.int64),
        path,
    )
    return path


@kernel
def _best_path(ngrams, edges, first, priors, scores, states, back, state, costs, path):  # type: ignore[no-untyped-def]
    positions, scores[0, 0] = len(path), 0
    for position in range(positions):
        floor, here = _NO_PATH, position % _RING
        for slot in range(_BEAM):
            floor = max(floor, scores[position, slot] - _MARGIN)
        for slot in range(_BEAM):
            if scores[position, slot] <= floor:
                continue
            for edge in range(first[position], first[position + 1]):
                if priors[edge] < _HOPELESS:
                    continue
                for field in range(_STATE):
                    state[field] = states[here, slot, field]
                for stream in range(_STREAMS):
                    costs[stream] = 0
                for word in range(edges[edge, LENGTH]):
                    _advance(ngrams, state, edges[edge, WORDS + word], costs)
                score = scores[position, slot] + priors[edge]
                for stream in range(_STREAMS):
                    score -= ngrams.weights[stream] * costs[stream]
                # The new path competes with one that ends in the same two words, or else with the worst.
                end, rival = position + edges[edge, SPAN], 0
                for other in range(_BEAM):
                    if (
                        states[end % _RING, other, 0] == state[0]
                        and states[end % _RING, other, 1] == state[1]
                    ):
                        rival = other
                        break
                    if scores[end, other] < scores[end, rival]:
                        rival = other
                if score > scores[end, rival]:
                    scores[end, rival], back[end, rival, 0], back[end, rival, 1] = score, edge, slot
                    for field in range(_STATE):
                        states[end % _RING, rival, field] = state[field]
        for slot in range(_BEAM):
            states[here, slot, 0] = states[here, slot, 1] = 0
    position, slot = positions, 0
    while position > 0:
        edge, slot = back[position, slot, 0], back[position, slot, 1]
        position -= edges[edge, SPAN]
        path[position] = edge


def costs_in_context(
    ngrams: NGrams, edges: Edges, first: Integers, path: Integers, positions: Integers
) -> Integers:
    """[edge, stream]: the cost of the words around each edge of `positions`, the rest following `path`."""
    costs = np.zeros((len(edges), _STREAMS), dtype=np.int64)
    _costs_in_context(ngrams, edges, first, path, positions, np.zeros(_STATE, np.int32), costs)
    return costs


@kernel
def _costs_in_context(ngrams, edges, first, path, positions, state, costs):  # type: ignore[no-untyped-def]
    for position in positions:
        start, end = position, position
        while start > 0 and (position - start < _WINDOW or path[start] < 0):
            start -= 1
        for edge in range(first[position], first[position + 1]):
            end = max(end, min(position + edges[edge, SPAN] + _WINDOW, len(path)))
        for edge in range(first[position], first[position + 1]):
            for field in range(_STATE):
                state[field] = 0
            place = start
            while place < end:
                taken = edge if place == position else max(path[place], first[place])
                for word in range(edges[taken, LENGTH]):
                    _advance(ngrams, state, edges[taken, WORDS + word], costs[edge])
                place += edges[taken, SPAN]


def probabilities_in_context(
    ngrams: NGrams, edges: Edges, first: Integers, priors: Integers, path: Integers, positions: Integers
) -> NDArray[np.float64]:
    """The probability of each edge of `positions` among its position's, the rest following `path`."""
    result = np.zeros(len(edges))
    if len(positions):
        costs = costs_in_context(ngrams, edges, first, path, positions)
        _probabilities(ngrams.weights, costs, first, priors, path, positions, result)
    return result


@kernel
def _probabilities(weights, costs, first, priors, path, positions, result):  # type: ignore[no-untyped-def]
    for position in positions:
        taken, total = path[position], 0.0
        for edge in range(first[position], first[position + 1]):
            lead = priors[edge] - priors[taken]
            for stream in range(_STREAMS):
                lead -= weights[stream] * (costs[edge, stream] - costs[taken, stream])
            result[edge] = math.exp(min(lead / (STEPS * STEPS), _LARGEST_LEAD))
            total += result[edge]
        for edge in range(first[position], first[position + 1]):
            result[edge] /= total
