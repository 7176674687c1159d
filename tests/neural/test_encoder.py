import numpy as np
import pytest

from verlan.engine import Request
from verlan.neural import encoder
from verlan.neural.cutting import VECTORS, cut_at_word_vectors
from verlan.neural.engine import NeuralEngine
from verlan.neural.graph import Graph
from verlan.neural.runs import joined, runs_of


@pytest.fixture(scope="module")
def serialized(fr):
    return fr.model.read("neural")["graph"].tobytes()


@pytest.mark.parametrize("shape", [(1, 1), (3, 7), (2, 120)])
def test_the_two_parts_of_a_graph_give_the_bits_of_the_whole(serialized, shape):
    random, whole = np.random.default_rng(0), Graph(serialized)
    of_words, of_sentences = map(Graph, cut_at_word_vectors(serialized))
    features, given = random.integers(1000, size=(*shape, 15)), random.integers(3, size=shape)
    inputs, names = {"features": features.astype(np.int32), "given": given.astype(np.int32)}, [*whole.sizes]
    expected, found = whole(inputs, names), of_sentences(of_words(inputs, [VECTORS]), names)
    assert of_sentences.sizes == whole.sizes
    assert all(np.array_equal(expected[name], found[name]) for name in names)


@pytest.mark.parametrize("size", [0, 1, 100, 100_000])
def test_a_graph_that_is_cut_short_is_refused(serialized, size):
    with pytest.raises(LookupError):
        cut_at_word_vectors(serialized[:size])


def test_forgetting_spellings_changes_nothing(fr, monkeypatch):
    words = "le petit chat de la voisine dort sur le mur".split()  # noqa: SIM905
    requests = [Request(words[start:]) for start in range(len(words))]
    expected = fr.engine.parse(requests)
    for name in ("_REMEMBERED_SPELLINGS", "_WORDS_IN_GROUP", "_SPELLINGS_IN_RUN"):
        monkeypatch.setattr(encoder, name, 3)
    assert NeuralEngine(fr.model, fr.lexicon).parse(requests) == expected


def test_small_runs_are_decoded_together_and_large_ones_are_not_copied():
    runs = list(runs_of([5, 0, 2, 5, 100, 100], alone=False))
    outputs = [{"tags": np.full((len(run.positions), run.length, 3), run.length, np.float32)} for run in runs]
    (small, padded), (large, kept) = joined(runs, outputs)
    assert (small, large) == ([2, 0, 3], [4, 5])
    assert padded["tags"][..., 0].tolist() == [[2, 2, 0, 0, 0], [5] * 5, [5] * 5]
    assert kept is outputs[-1]
