"""From bigrams to flat clusters, and from those to a binary tree."""

from __future__ import annotations

from typing import Any

import numpy as np

from verlan.clusters import kernels
from verlan.clusters.counts import FIRST_WORD, RARE, pool
from verlan.clusters.kernels import Integers, Losses, Neighbours, Table


def greedy_merges(matrix: Any, *, words: int, window: int, until: int) -> list[list[int]]:
    """Brown's merges of the first `words` words of a bigram matrix, down to `until` clusters.

    Each merge is a pair: the cluster that stays, and the one that joins it. A cluster is identified by the
    matrix row of one of its words.
    """
    size = FIRST_WORD + min(window + 1, words)
    unplaced = np.minimum(np.arange(matrix.shape[0]), RARE)
    merges = np.zeros((words - until, 2), dtype=np.int32)
    table = Table.of(pool(matrix, unplaced, size).toarray())
    kernels.merge(Neighbours.of(matrix), table, Losses.of(size), words, merges)
    return merges.tolist()


def partition(
    matrix: Any, *, clusters: int, merged_words: int, exchange_passes: int, size_prior: float
) -> Integers:
    """The cluster of each row of a bigram matrix. `BOUNDARY` and `RARE` keep their own."""
    words = min(max(merged_words, clusters), matrix.shape[0] - FIRST_WORD)
    clusters = min(clusters, words)
    leader = np.arange(matrix.shape[0])
    leader[FIRST_WORD + words :] = RARE
    for kept, joined in reversed(greedy_merges(matrix, words=words, window=clusters, until=clusters)):
        leader[joined] = leader[kept]
    cluster_of = np.unique(leader, return_inverse=True)[1].astype(np.int32)
    neighbours = Neighbours.of(matrix)
    table = Table.of(pool(matrix, cluster_of, FIRST_WORD + clusters).toarray())
    for first in [FIRST_WORD + words] + [FIRST_WORD] * exchange_passes:
        kernels.exchange(neighbours, table, cluster_of, first, size_prior * np.log(np.bincount(cluster_of)))
    return cluster_of


def bit_paths(matrix: Any, cluster_of: Integers) -> list[str]:
    """The bit path of each word. The tree comes from merging the clusters until one is left."""
    size = int(cluster_of.max()) + 1
    clusters = size - FIRST_WORD
    merges = greedy_merges(pool(matrix, cluster_of, size), words=clusters, window=clusters, until=1)
    paths = [""] * size
    for kept, joined in reversed(merges):
        paths[kept], paths[joined] = paths[kept] + "0", paths[kept] + "1"
    return [paths[cluster] or "0" for cluster in cluster_of[FIRST_WORD:].tolist()]
