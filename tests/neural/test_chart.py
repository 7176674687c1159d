from itertools import combinations

import numpy as np
import pytest

from verlan.neural.chart import best_spans


def cross(one, other):
    (a, b), (c, d) = sorted([one, other])
    return a < c <= b < d


@pytest.mark.parametrize("seed", range(30))
def test_the_best_spans_are_those_of_a_search_through_every_set(seed):
    random = np.random.default_rng(seed)
    length = int(random.integers(1, 6))
    gains = random.uniform(-0.5, 0.5, (length, length)).astype(np.float32)
    useful = [
        (first, last) for first in range(length) for last in range(first, length) if gains[first, last] > 0
    ]
    sets = (chosen for size in range(len(useful) + 1) for chosen in combinations(useful, size))
    trees = (chosen for chosen in sets if not any(cross(*pair) for pair in combinations(chosen, 2)))
    best = max(trees, key=lambda chosen: sum(gains[span] for span in chosen))
    assert list(map(tuple, best_spans(gains).tolist())) == sorted(best, key=lambda span: (span[0], -span[1]))
