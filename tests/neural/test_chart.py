from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from verlan.neural.chart import Spans, best_chains, best_spans
from verlan.neural.classifiers import FREE, PairClassifier, choose, options_of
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
    spans = best_spans(gains[None] + 0.5, np.zeros((1, length, length), np.int32), np.array([length]))
    assert list(map(tuple, spans.places[:, 1:].tolist())) == sorted(
        best, key=lambda span: (span[0], -span[1])
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_best_chain_has_the_fewest_expected_errors(seed):
    random = np.random.default_rng(seed)
    logits, phrase = random.normal(size=len(CHAINS)).astype(np.float32), random.uniform(0.5, 1)
    allowed = random.permutation(len(CHAINS)) > 0
    odds, bags = np.exp(logits) * allowed, [Counter(chain.split()) for chain in CHAINS]
    truths = [*zip(bags, phrase * odds / odds.sum(), strict=True), (Counter(), 1 - phrase)]
    errors = [sum(((bag - true) + (true - bag)).total() * chance for true, chance in truths) for bag in bags]
    span = Spans(np.zeros((1, 3), np.int64), np.array([phrase]), np.zeros(1, np.int64))
    links = links_of([chain.split() for chain in CHAINS])
    (chosen,), (f1,) = best_chains(span, logits[None], options_of(allowed[None]), links, np.array([phrase]))
    best, true = np.where(allowed, errors, np.inf).argmin(), sum(bag.total() * p for bag, p in truths)
    assert chosen == (best if errors[best] < true else FREE)  # With no bracket, each true one is an error.
    if chosen != FREE:
        assert f1 == pytest.approx(1 - errors[chosen] / (bags[chosen].total() + true), abs=1e-5)


def test_a_pair_has_the_logits_of_a_hidden_layer_over_its_words_and_their_distance():
    random = np.random.default_rng(0)
    shapes = (2, 6, 11), (2, 6, 11), (5, 9), (7, 10)
    firsts, seconds, distances, classifier = (random.normal(size=one).astype(np.float32) for one in shapes)
    pairs = np.argwhere(np.ones((2, 6, 6))).copy(order="C")
    row, first, second = pairs.T
    hidden = firsts[row, first, :9] + seconds[row, second, :9] + distances[(second - first + 2).clip(0, 4)]
    logits = PairClassifier(distances, -2, classifier)(firsts, seconds, pairs)[:, :7]
    assert np.allclose(logits, hidden.clip(0) @ classifier[:, :-1].T + classifier[:, -1], atol=1e-5)


def test_the_likeliest_option_is_chosen_unless_another_is_given():
    logits = np.log(np.array([[1, 2, 5]] * 4, np.float32))
    options = options_of(np.array([[1, 1, 1], [1, 1, 0], [0, 0, 0]], np.bool_))
    chosen, sure = choose(logits, options, np.array([0, 1, 0, 2]), np.array([FREE, FREE, 0, FREE]))
    assert chosen.tolist() == [2, 1, 0, FREE]
    assert sure[:3] == pytest.approx([5 / 8, 2 / 3, 1 / 8])
