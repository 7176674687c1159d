import random
import subprocess
import sys
from collections import Counter
from itertools import combinations, pairwise
from math import log

import numpy as np
import pytest

from verlan.clusters import ClusterSettings, brown_clusters, counts
from verlan.clusters.counts import BOUNDARY, FIRST_WORD, RARE, count_bigrams
from verlan.clusters.hierarchy import greedy_merges, partition
from verlan.errors import InputError


def random_sentences(seed, words=16, sentences=60):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, words + 1)]
    return [
        [f"w{n}" for n in rng.choices(range(words), weights, k=rng.randint(1, 9))] for _ in range(sentences)
    ]


def bigrams(seed, min_count=2):
    return count_bigrams(random_sentences(seed), str, min_count=min_count, max_words=100).matrix


def information(matrix, cluster_of):
    joint, left, right = Counter(), Counter(), Counter()
    for (a, b), count in matrix.todok().items():
        joint[cluster_of[a], cluster_of[b]] += int(count)
        left[cluster_of[a]] += int(count)
        right[cluster_of[b]] += int(count)
    total = joint.total()
    return sum(n / total * log(n * total / left[a] / right[b]) for (a, b), n in joint.items())


def merged(cluster_of, kept, joined):
    return [kept if cluster == joined else cluster for cluster in cluster_of]


@pytest.mark.parametrize(("seed", "window"), [(0, 2), (1, 4), (2, 5), (3, 7), (4, 30)])
def test_each_merge_is_the_best_that_trying_every_pair_finds(seed, window):
    matrix = bigrams(seed)
    size = matrix.shape[0]
    cluster_of = [BOUNDARY] + [RARE] * (size - 1)
    waiting = list(range(FIRST_WORD, size))
    merges = greedy_merges(matrix, words=size - FIRST_WORD, window=window, until=1)
    assert len(merges) == size - FIRST_WORD - 1
    for kept, joined in merges:
        while waiting and len(set(cluster_of)) < FIRST_WORD + window + 1:
            word = waiting.pop(0)
            cluster_of[word] = word
        pairs = combinations(set(cluster_of) - {BOUNDARY, RARE}, 2)
        best = max(information(matrix, merged(cluster_of, *pair)) for pair in pairs)
        cluster_of = merged(cluster_of, kept, joined)
        assert information(matrix, cluster_of) == pytest.approx(best, abs=1e-10)
    assert len(set(cluster_of)) == FIRST_WORD + 1


@pytest.mark.parametrize("seed", [1, 2])
def test_exchange_raises_information_until_no_single_move_can(seed):
    matrix = bigrams(seed)
    runs = [
        partition(matrix, clusters=4, merged_words=5, exchange_passes=passes, size_prior=0).tolist()
        for passes in (0, 1, 20)
    ]
    scores = [information(matrix, run) for run in runs]
    assert scores == sorted(scores)
    assert scores[0] < scores[-1]
    for word in range(FIRST_WORD, matrix.shape[0]):
        for cluster in range(FIRST_WORD, FIRST_WORD + 4):
            moved = [*runs[-1][:word], cluster, *runs[-1][word + 1 :]]
            assert information(matrix, moved) <= scores[-1] + 1e-8


def test_parts_of_speech_are_found():
    rng = random.Random(0)
    classes = [["the", "a", "my"], ["cat", "dog", "owl", "fox"], ["runs", "eats", "naps"]]
    sentences = [[rng.choice(words) for words in classes] for _ in range(300)]
    clusters = brown_clusters(iter(sentences), ClusterSettings(clusters=3))
    paths = [{clusters.path(word) for word in words} for words in classes]
    assert [len(found) for found in paths] == [1, 1, 1]
    assert len(set.union(*paths)) == 3
    assert clusters.counts == Counter(word for sentence in sentences for word in sentence)


def test_paths_are_the_leaves_of_one_full_binary_tree():
    settings = ClusterSettings(clusters=6, fold=False)
    clusters = brown_clusters(random_sentences(1), settings)
    paths = sorted(set(clusters.paths.values()))
    assert len(paths) == 6
    assert not any(after.startswith(path) for path, after in pairwise(paths))
    assert sum(2.0 ** -len(path) for path in paths) == 1
    assert clusters == brown_clusters(random_sentences(1), settings)


@pytest.mark.parametrize(("text", "words"), [("a a", 1), ("a b a b c", 2)])
def test_fewer_words_than_clusters(text, words):
    assert len(set(brown_clusters([text.split(), []]).paths.values())) == words


def test_nothing_to_cluster():
    with pytest.raises(InputError, match="no word occurs 2 times"):
        brown_clusters([["once"], []])
    with pytest.raises(InputError, match="from 2 to 10,000"):
        ClusterSettings(clusters=1)


def test_counts_are_exact_across_chunks(monkeypatch):
    monkeypatch.setattr(counts, "_CHUNK_TOKENS", 7)
    sentences = random_sentences(5)
    words, matrix = count_bigrams(sentences, str, min_count=12, max_words=100)
    row = {word: number for number, word in enumerate(words, FIRST_WORD)}
    expected = np.zeros(matrix.shape, dtype=int)
    for sentence in sentences:
        for pair in pairwise([BOUNDARY, *(row.get(word, RARE) for word in sentence), BOUNDARY]):
            expected[pair] += 1
    assert expected[RARE].sum() > 0
    assert (matrix.toarray() == expected).all()


def test_one_off_words_do_not_pile_up(monkeypatch):
    sizes = []
    flush = counts._Counter.flush

    def watched(self):
        flush(self)
        sizes.append(max(len(self), len(self.words), self.matrix.nnz))

    monkeypatch.setattr(counts._Counter, "flush", watched)
    stream = (["see", f"link{n}", f"tag{n}", "late" if n > 9000 else "early"] for n in range(10_000))
    clusters = brown_clusters(stream, ClusterSettings(clusters=2, max_words=100, fold=False))
    assert clusters.counts["see"] == 10_000
    assert set(clusters.paths) == {"see", "early", "late"}
    assert max(sizes) < 1000


def test_looking_up_loads_no_compiler():
    code = "import sys, verlan.clusters; sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
