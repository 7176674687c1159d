from itertools import pairwise, product

import numpy as np
import pytest

from verlan.tagger.crf import forward_backward


def enumerate_paths(emissions, transitions):
    length, edge = emissions.shape
    marginals, counts = np.zeros(emissions.shape), np.zeros(transitions.shape)
    for path in product(range(edge), repeat=length):
        steps = list(pairwise([edge, *path, edge]))
        weight = emissions[range(length), path].prod() * np.prod([transitions[step] for step in steps])
        marginals[range(length), path] += weight
        for step in steps:
            counts[step] += weight
    total = marginals[0].sum()
    return marginals / total, counts / total


@pytest.mark.parametrize("beam", [0.0, 0.4])
def test_agrees_with_enumeration(beam):
    random = np.random.default_rng(0)
    starts = np.array([0, 1, 3, 8])
    emissions, transitions = random.random((8, 3), np.float32), random.random((4, 4), np.float32)
    emissions /= emissions.max(axis=1, keepdims=True)
    counts = np.zeros_like(transitions)
    marginals = forward_backward(emissions, starts, transitions, counts, beam)
    kept = emissions * (emissions > beam)
    expected = [enumerate_paths(kept[start:end], transitions) for start, end in pairwise(starts)]
    assert marginals == pytest.approx(np.concatenate([part for part, _ in expected]), abs=1e-6)
    assert counts == pytest.approx(sum(part for _, part in expected), abs=1e-5)


def test_a_long_sentence_does_not_underflow():
    transitions, counts = np.full((3, 3), 1e-3, np.float32), np.zeros((3, 3), np.float32)
    marginals = forward_backward(
        np.ones((5000, 2), np.float32), np.array([0, 5000]), transitions, counts, 0.0
    )
    assert marginals == pytest.approx(np.full((5000, 2), 0.5))
