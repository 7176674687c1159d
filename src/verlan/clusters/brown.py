"""From sentences to a tree of word clusters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from verlan.clusters.paths import Clusters, fold
from verlan.errors import InputError

MAX_CLUSTERS = 10_000
"""The tables take 24 bytes for each pair of clusters."""


@dataclass(frozen=True, kw_only=True)
class ClusterSettings:
    """How words are clustered."""

    clusters: int = 1000
    """As in the SANCL paper."""
    min_count: int = 2
    """Low, because a tagger needs clusters most for rare words. A single occurrence says too little."""
    max_words: int = 150_000
    """The largest vocabulary. It bounds memory, whatever the stream holds."""
    fold: bool = True
    """Count the variants of a word together: see `fold`."""
    merged_words: int = 3000
    """How many of the most frequent words are clustered by Brown's greedy merging. Rarer ones hardly ever
    keep a cluster of their own, so each joins its best cluster directly, for a fraction of the cost."""
    exchange_passes: int = 4
    """Times that every word may move to a better cluster. Later passes move few words."""
    size_prior: float = 2.0
    """The weight of the logarithm of a cluster's number of words, when a word chooses its cluster. A word
    seen twice then joins the nouns rather than a closed class that fits by chance. At 0, mutual information
    alone decides."""

    def __post_init__(self) -> None:
        if not 2 <= self.clusters <= MAX_CLUSTERS:
            raise InputError(
                f"the number of clusters must be from 2 to {MAX_CLUSTERS:,}, not {self.clusters}"
            )
        if min(self.min_count, self.max_words) < 1:
            raise InputError("the least count and the largest vocabulary must be at least 1")


def brown_clusters(
    sentences: Iterable[Sequence[str]],
    settings: ClusterSettings = ClusterSettings(),
) -> Clusters:
    """Cluster the words of tokenised sentences, which are read once. The same input gives the same result."""
    # Looking words up, which every run of the tagger does, must not wait for SciPy and Numba.
    from verlan.clusters.counts import FIRST_WORD, count_bigrams
    from verlan.clusters.hierarchy import bit_paths, partition

    words, matrix = count_bigrams(
        sentences,
        fold if settings.fold else lambda token: "_".join(token.split()),
        min_count=settings.min_count,
        max_words=settings.max_words,
    )
    if not words:
        raise InputError(f"nothing to cluster: no word occurs {settings.min_count} times or more")
    cluster_of = partition(
        matrix,
        clusters=settings.clusters,
        merged_words=settings.merged_words,
        exchange_passes=settings.exchange_passes,
        size_prior=settings.size_prior,
    )
    counts = matrix.sum(axis=1)[FIRST_WORD:].tolist()
    return Clusters(
        dict(zip(words, bit_paths(matrix, cluster_of), strict=True)), dict(zip(words, counts, strict=True))
    )
