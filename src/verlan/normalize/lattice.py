"""The best path through the readings of a batch of posts, under back-off n-gram models.

An edge is a row of integers. The edges of position ``p`` are ``edges[first[p]:first[p + 1]]``; the first of
them keeps the token as typed. Posts are separated by the boundary word, 0. Scores are integers, so a post's
result does not depend on its batch.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from verlan.normalize.situation import SITUATIONS
from verlan.normalize.vocabulary import table_keys
from verlan.store import Arrays

MOST_WORDS = 6
SPAN, LENGTH, WORDS = range(3)
WEIGHTS = WORDS + MOST_WORDS
EDGE_SIZE = WEIGHTS + SITUATIONS

STEPS = 10
"""Log probabilities, edge weights and the weights of the streams are stored in tenths."""
ORDERS = (3, 4, 2)
"""The streams: words, word classes (agreement), and first sounds (elision, ``a`` or ``an``)."""
MIXER = 0x9E3779B1

_STREAMS = len(ORDERS)
_HISTORY = max(ORDERS) - 1
_STATE = _HISTORY * (1 + _STREAMS)
_BUCKET_SHIFT = 13
_BEAM = 5
_MARGIN = 7 * STEPS * STEPS
_NO_PATH = -(1 << 60)


class NGrams(NamedTuple):
    """Back-off models over several views of the words, in one hashed table."""

    symbols: NDArray[np.int32]
    """[word, stream, 2]: the word's symbol in the stream, and the cost of the word given that symbol."""
    buckets: NDArray[np.int32]
    keys: NDArray[np.uint32]
    costs: NDArray[np.uint8]
    """[n-gram, 2]: minus the log of its probability, and of its back-off weight as a context."""
    weights: NDArray[np.int32]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> NGrams:
        keys = table_keys(arrays, "ngram")
        sizes = np.bincount(keys >> _BUCKET_SHIFT, minlength=1 << 32 - _BUCKET_SHIFT)
        buckets = np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)
        symbols, weights = arrays["symbols"].astype(np.int32), arrays["stream_weights"].astype(np.int32)
        return cls(symbols, buckets, keys, arrays["ngram_values"], weights)


@njit(cache=True, nogil=True)
def _advance(ngrams, state, word, costs):  # type: ignore[no-untyped-def]
    """Add the cost of `word` in each stream. A state is the last words, then each stream's back-offs."""
    symbols, buckets, keys, table, _ = ngrams
    for stream in range(_STREAMS):
        key, cost, found = stream + 1, 0, True
        contexts = _HISTORY * (1 + stream)
        backoff = 0
        for size in range(ORDERS[stream]):
            row = -1
            if found:
                symbol = symbols[state[size - 1] if size else word, stream, 0]
                key = ((key ^ key >> 15) + symbol + 1) % (1 << 31) * MIXER & 0xFFFFFFFF
                for other in range(buckets[key >> _BUCKET_SHIFT], buckets[(key >> _BUCKET_SHIFT) + 1]):
                    if keys[other] == key:
                        row = other
                found = row >= 0
            cost = np.int64(table[row, 0]) if found else cost + backoff
            if size < _HISTORY:
                backoff = state[contexts + size]
                state[contexts + size] = table[row, 1] if found and (word or not size) else 0
        costs[stream] += cost + symbols[word, stream, 1]
    for place in range(_HISTORY - 1, 0, -1):
        state[place] = state[place - 1] if word else 0
    state[0] = word


@njit(cache=True, nogil=True)
def best_path(ngrams, edges, first, priors):  # type: ignore[no-untyped-def]
    """Beam search. Gives the edge that leaves each position, or -1 inside a longer edge."""
    positions = len(first) - 1
    scores = np.full((positions + 1, _BEAM), _NO_PATH, dtype=np.int64)
    states = np.zeros((positions + 1, _BEAM, _STATE), dtype=np.int32)
    back = np.zeros((positions + 1, _BEAM, 2), dtype=np.int32)
    state, costs = np.zeros(_STATE, dtype=np.int32), np.zeros(_STREAMS, dtype=np.int64)
    scores[0, 0] = 0
    for position in range(positions):
        floor = _NO_PATH
        for slot in range(_BEAM):
            floor = max(floor, scores[position, slot] - _MARGIN)
        for slot in range(_BEAM):
            if scores[position, slot] <= floor:
                continue
            for edge in range(first[position], first[position + 1]):
                for field in range(_STATE):
                    state[field] = states[position, slot, field]
                costs[:] = 0
                for word in range(edges[edge, LENGTH]):
                    _advance(ngrams, state, edges[edge, WORDS + word], costs)
                score = scores[position, slot] + priors[edge]
                for stream in range(_STREAMS):
                    score -= ngrams.weights[stream] * costs[stream]
                end, rival = position + edges[edge, SPAN], 0
                for other in range(_BEAM):
                    if states[end, other, 0] == state[0] and states[end, other, 1] == state[1]:
                        rival = other
                        break
                    if scores[end, other] < scores[end, rival]:
                        rival = other
                if score > scores[end, rival]:
                    scores[end, rival], back[end, rival, 0], back[end, rival, 1] = score, edge, slot
                    for field in range(_STATE):
                        states[end, rival, field] = state[field]
    path = np.full(positions, -1, dtype=np.int64)
    position, slot = positions, 0
    while position > 0:
        edge, slot = back[position, slot, 0], back[position, slot, 1]
        position -= edges[edge, SPAN]
        path[position] = edge
    return path


@njit(cache=True, nogil=True)
def costs_in_context(ngrams, edges, first, path, positions):  # type: ignore[no-untyped-def]
    """[edge, stream]: for the edges of `positions`, the cost of the words around when the rest follows `path`."""
    costs = np.zeros((len(edges), _STREAMS), dtype=np.int64)
    state = np.zeros(_STATE, dtype=np.int32)
    for position in positions:
        start, end = position, position
        while start > 0 and (position - start < _HISTORY or path[start] < 0):
            start -= 1
        for edge in range(first[position], first[position + 1]):
            end = max(end, min(position + edges[edge, SPAN] + _HISTORY, len(path)))
        for edge in range(first[position], first[position + 1]):
            state[:] = 0
            place = start
            while place < end:
                step = edge if place == position else max(path[place], first[place])
                for word in range(edges[step, LENGTH]):
                    _advance(ngrams, state, edges[step, WORDS + word], costs[edge])
                place += edges[step, SPAN]
    return costs
