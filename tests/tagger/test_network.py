import numpy as np
import pytest

from verlan.tagger.gradients import scatter_inputs
from verlan.tagger.network import FADING, LEFT, RIGHT, SENTENCE, SLOTS, gather_inputs, multiply

STARTS = np.array([0, 1, 4, 13])


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def test_multiply_is_the_matrix_product():
    left, right = noise(16, 24), noise(24, 13)
    assert multiply(left, right) == pytest.approx(left @ right, abs=1e-4)


def test_inputs_hold_the_window_and_the_fading_sums_of_one_sentence():
    vectors = noise(13, 8)
    inputs = gather_inputs(vectors, -vectors, STARTS).reshape(-1, SLOTS, 8)
    assert (inputs[8, :5] == vectors[6:11]).all()
    assert inputs[8, LEFT] == pytest.approx(FADING * vectors[5] + FADING**2 * vectors[4], abs=1e-6)
    assert inputs[8, RIGHT] == pytest.approx(FADING * vectors[11] + FADING**2 * vectors[12], abs=1e-6)
    assert (inputs[8, SENTENCE] == -vectors[8]).all()
    assert not inputs[0, [0, 1, 3, 4, LEFT, RIGHT]].any()


def test_scattering_is_the_transpose_of_gathering():
    vectors, words = noise(13, 8), np.array([0, 2, 4, 9, 12])
    errors = noise(len(words), SLOTS, 8)
    inputs = gather_inputs(vectors, np.zeros_like(vectors), STARTS).reshape(-1, SLOTS, 8)
    assert (scatter_inputs(errors, words, STARTS) * vectors).sum() == pytest.approx(
        (errors * inputs[words]).sum(), abs=1e-3
    )
