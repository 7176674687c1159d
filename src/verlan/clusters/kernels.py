"""Merging clusters (Brown et al. 1992, in a window) and exchanging words (Kneser and Ney 1993).

With f(n) = n log n, the mutual information of adjacent clusters is, up to constants, the sum of f over the
cells of their bigram table less twice the sum of f over their masses. Pooling counts x and y adds
f(x + y) - f(x) - f(y), which is zero if either is: the work follows the bigrams seen, not the table's size.

The first two clusters, `BOUNDARY` and `RARE`, are only ever context. Words yet to be placed are in `RARE`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.clusters.counts import FIRST_WORD, RARE
from verlan.runtime.kernels import njit

Integers = NDArray[np.int32]
Floats = NDArray[np.float64]

# A word moves only for a gain above rounding error, so that ties cannot make it swing.
_LEAST_GAIN = 1e-6


class Neighbours(NamedTuple):
    """Sparse bigrams by word. Side 0 holds what follows it, side 1 what precedes it."""

    starts: Integers  # [side, word + 1]
    words: Integers  # [side, bigram]
    counts: Integers  # [side, bigram]

    @classmethod
    def of(cls, matrix: Any) -> Neighbours:
        sides = matrix.tocsr(), matrix.tocsc()
        names = "indptr", "indices", "data"
        return cls(*(np.array([getattr(side, name) for side in sides], dtype=np.int32) for name in names))


class Table(NamedTuple):
    """Dense bigrams between clusters."""

    cells: Integers  # [side, cluster, neighbouring cluster]: each side is the transpose of the other
    mass: Integers  # [cluster]
    n_log_n: Floats  # f of the counts small enough to look up

    @classmethod
    def of(cls, cells: Integers) -> Table:
        counts = np.arange(min(1 << 20, 4 * int(cells.sum()) + 1), dtype=np.float64)
        sides = np.array([cells, cells.T], dtype=np.int32)
        return cls(sides, cells.sum(axis=1, dtype=np.int32), counts * np.log(np.maximum(counts, 1)))


class Losses(NamedTuple):
    """What merging clusters i and j would lose: ``own[i, j] - shared[i, j] - shared[j, i]``."""

    own: Floats  # from their masses and the bigrams between the two
    shared: Floats  # from the contexts they have in common, each change booked in one row only
    floor: Floats  # no pair loses less than the lower floor of its two clusters
    is_open: NDArray[np.bool_]

    @classmethod
    def of(cls, size: int) -> Losses:
        return cls(
            np.zeros((size, size)), np.zeros((size, size)), np.full(size, np.inf), np.zeros(size, bool)
        )


@njit(cache=True, nogil=True, inline="always")
def _f(n_log_n: Floats, count: int) -> float:
    index = np.uint64(count)  # unsigned, or every look-up would test for a negative index
    return n_log_n[index] if index < np.uint64(len(n_log_n)) else count * np.log(count)


@njit(cache=True, nogil=True)
def _add_change(totals: Floats, counts: Integers, old: int, new: int, n_log_n: Floats) -> None:
    """Add to each total what pooling its count with `new` gains over pooling it with `old`."""
    alone = _f(n_log_n, new) - _f(n_log_n, old)
    totals, counts = totals[FIRST_WORD:], counts[FIRST_WORD:]
    for other in range(len(totals)):
        totals[other] += _f(n_log_n, counts[other] + new) - _f(n_log_n, counts[other] + old) - alone


@njit(cache=True, nogil=True)
def _profile(neighbours: Neighbours, word: int, cluster_of: Integers, profile: Integers) -> int:
    """Fill ``profile[side, cluster]`` with the word's neighbours; return how often it follows itself."""
    profile[:] = 0
    repeats = 0
    for side in range(2):
        for bigram in range(neighbours.starts[side, word], neighbours.starts[side, word + 1]):
            other = neighbours.words[side, bigram]
            if other == word:
                repeats = neighbours.counts[side, bigram]
            else:
                profile[side, cluster_of[other]] += neighbours.counts[side, bigram]
    return repeats


@njit(cache=True, nogil=True)
def _add_to_cell(table: Table, losses: Losses, left: int, right: int, change: int) -> None:
    """Change one bigram count, and what its two clusters share with every other."""
    if change == 0:
        return
    old = np.int64(table.cells[0, left, right])
    for side, cluster, context in ((0, left, right), (1, right, left)):
        if losses.is_open[cluster]:
            _add_change(
                losses.shared[cluster], table.cells[1 - side, context], old, old + change, table.n_log_n
            )
            losses.floor[cluster] = -np.inf
    table.cells[0, left, right] = table.cells[1, right, left] = old + change


@njit(cache=True, nogil=True)
def _move(table: Table, losses: Losses, profile: Integers, repeats: int, source: int, target: int) -> None:
    """Move the bigrams of a word, or of a whole cluster, and set the target's own losses."""
    for cluster, sign in ((source, -1), (target, 1)):
        for other in range(len(table.mass)):
            if profile[0, other] or profile[1, other]:
                _add_to_cell(table, losses, cluster, other, sign * profile[0, other])
                _add_to_cell(table, losses, other, cluster, sign * profile[1, other])
                table.mass[cluster] += sign * profile[0, other]
        _add_to_cell(table, losses, cluster, cluster, sign * repeats)
        table.mass[cluster] += sign * repeats
    logs, mass, inner = table.n_log_n, table.mass[target], table.cells[0, target, target]
    for other in range(FIRST_WORD, len(table.mass)):
        out, back = table.cells[0, target, other], table.cells[1, target, other]
        far = table.cells[0, other, other]
        loss = 2 * (_f(logs, mass + table.mass[other]) - _f(logs, mass) - _f(logs, table.mass[other]))
        # The four cells between the two become one, where `shared` pools them two by two.
        loss += _f(logs, inner + out) + _f(logs, inner + back) + _f(logs, far + out) + _f(logs, far + back)
        loss -= _f(logs, inner) + _f(logs, out) + _f(logs, back) + _f(logs, far)
        losses.own[target, other] = losses.own[other, target] = loss - _f(logs, inner + out + back + far)
    losses.floor[target] = -np.inf


@njit(cache=True, nogil=True)
def _cheapest_pair(losses: Losses) -> tuple[int, int]:
    """Recompute the lowest floor until it proves to be a real loss."""
    cheapest, pair = np.inf, (0, 0)
    while True:
        cluster = int(np.argmin(losses.floor))
        if losses.floor[cluster] >= cheapest:
            return pair
        least, partner = np.inf, 0
        for other in range(FIRST_WORD, len(losses.floor)):
            loss = losses.own[cluster, other] - losses.shared[cluster, other] - losses.shared[other, cluster]
            if loss < least and losses.is_open[other] and other != cluster:
                least, partner = loss, other
        losses.floor[cluster] = least
        if least < cheapest:
            cheapest, pair = least, (cluster, partner)


@njit(cache=True, nogil=True)
def merge(neighbours: Neighbours, table: Table, losses: Losses, words: int, merges: Integers) -> None:
    """Admit the first `words` words one by one, merging the cheapest pair whenever the table is full.

    Merging goes on until `merges` is filled. Each row names the cluster that stays and the one that joins
    it, by the word that opened each. The table starts with every word in `RARE`.
    """
    size = len(table.mass)
    cluster_of = np.full(neighbours.starts.shape[1] - 1, RARE, np.int32)
    cluster_of[0] = 0
    opener = np.zeros(size, np.int32)
    profile = np.zeros((2, size), np.int32)
    word, vacant = np.int64(FIRST_WORD), np.int64(FIRST_WORD)
    for step in range(len(merges)):
        while word < FIRST_WORD + words and vacant < size:
            losses.is_open[vacant] = True
            repeats = _profile(neighbours, word, cluster_of, profile)
            _move(table, losses, profile, repeats, np.int64(RARE), vacant)
            cluster_of[word], opener[vacant] = vacant, word
            word += 1
            vacant = word
        kept, vacant = _cheapest_pair(losses)
        if table.mass[kept] < table.mass[vacant]:  # the lighter one has fewer cells to move
            kept, vacant = vacant, kept
        merges[step, 0], merges[step, 1] = opener[kept], opener[vacant]
        losses.is_open[vacant], losses.floor[vacant] = False, np.inf
        for other in range(size):
            for side in range(2):
                profile[side, other] = table.cells[side, vacant, other] if other != vacant else 0
        _move(table, losses, profile, np.int64(table.cells[0, vacant, vacant]), vacant, kept)
        for other in range(size):
            losses.shared[vacant, other] = losses.shared[other, vacant] = 0
        for member in range(word):
            if cluster_of[member] == vacant:
                cluster_of[member] = kept


@njit(cache=True, nogil=True)
def _add_word(table: Table, profile: Integers, repeats: int, cluster: int, sign: int) -> None:
    for side in range(2):
        for other in range(len(table.mass)):
            if profile[side, other]:
                table.cells[side, cluster, other] += sign * profile[side, other]
                table.cells[1 - side, other, cluster] += sign * profile[side, other]
        table.cells[side, cluster, cluster] += sign * repeats
    table.mass[cluster] += sign * (profile[0].sum() + repeats)


@njit(cache=True, nogil=True)
def exchange(neighbours: Neighbours, table: Table, cluster_of: Integers, first: int, prior: Floats) -> int:
    """Put each word from `first` on in the cluster where it adds most mutual information; count the moves.

    ``prior[cluster]`` is added to each gain, in nats. A word in `RARE` must leave it, and one alone in its
    cluster stays.
    """
    size, logs, nothing = len(table.mass), table.n_log_n, np.int64(0)
    profile = np.zeros((2, size), np.int32)
    gains = np.zeros(size)
    moves = 0
    for word in range(first, len(cluster_of)):
        repeats = _profile(neighbours, word, cluster_of, profile)
        best, mass = np.int64(cluster_of[word]), profile[0].sum() + repeats
        if best != RARE and table.mass[best] == mass:
            continue
        _add_word(table, profile, repeats, best, np.int64(-1))
        for other in range(size):
            gains[other] = prior[other] - 2 * (
                _f(logs, table.mass[other] + mass) - _f(logs, table.mass[other])
            )
        for other in range(size):
            out, back = np.int64(profile[0, other]), np.int64(profile[1, other])
            for side, count in ((1, out), (0, back)):
                if count:
                    _add_change(gains, table.cells[side, other], nothing, count, logs)
            if repeats or (out and back):  # in that cluster, all three would fall in one cell
                inner = table.cells[0, other, other]
                gains[other] += _f(logs, inner + out + back + repeats) + _f(logs, inner)
                gains[other] -= _f(logs, inner + out) + _f(logs, inner + back)
        rival = FIRST_WORD + np.argmax(gains[FIRST_WORD:])
        if best == RARE or gains[rival] > gains[best] + _LEAST_GAIN:
            best = cluster_of[word] = rival
            moves += 1
        _add_word(table, profile, repeats, best, np.int64(1))
    return moves
