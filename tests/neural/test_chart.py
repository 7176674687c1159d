from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from verlan.neural.chart import best_chain, best_spans
from verlan.neural.heads.trees import links_of

CHAINS = ["NP", "VP", "S VP", "SBAR S VP", "NP NP", "S NP"]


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


@pytest.mark.parametrize("seed", range(30))
def test_the_best_chain_has_the_fewest_expected_errors(seed):
    random = np.random.default_rng(seed)
    logits, phrase = random.normal(size=len(CHAINS)).astype(np.float32), random.uniform(0.5, 1)
    allowed = random.permutation(len(CHAINS)) > 0
    odds, bags = np.exp(logits) * allowed, [Counter(chain.split()) for chain in CHAINS]
    truths = [*zip(bags, phrase * odds / odds.sum(), strict=True), (Counter(), 1 - phrase)]
    errors = [sum(((bag - true) + (true - bag)).total() * chance for true, chance in truths) for bag in bags]
    chosen, right, true = best_chain(logits, allowed, links_of([chain.split() for chain in CHAINS]), phrase)
    assert chosen == np.where(allowed, errors, np.inf).argmin()
    assert bags[chosen].total() + phrase * (true - 2 * right) == pytest.approx(errors[chosen], abs=1e-5)
