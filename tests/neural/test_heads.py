"""The kernels of the newer heads, each against an enumeration of every answer."""

from itertools import product

import numpy as np
import pytest

from verlan.engine import Analysis, Correction, Dependencies, Morphology, Request
from verlan.engine.edits import edit_between, edited
from verlan.engine.pieces import join_pieces
from verlan.neural.arcs import best_heads
from verlan.neural.heads.entities import OUTSIDE_PENALTY, EntityHead, best_entities
from verlan.tree import Bracket


def is_tree(heads):
    reached = list(range(len(heads)))
    for _ in heads:
        reached = [heads[word] for word in reached]
    return len(set(reached)) == 1


@pytest.mark.parametrize("length", range(1, 6))
def test_the_best_heads_are_those_of_the_best_tree_with_one_root(length):
    trees = np.array([heads for heads in product(range(length), repeat=length) if is_tree(heads)])
    for logits in np.random.default_rng(length).normal(size=(200, length, length)).astype(np.float32):
        best = trees[logits[np.arange(length), trees].sum(axis=1).argmax()]
        assert best_heads(logits[None], np.array([length]))[0].tolist() == best.tolist()


@pytest.mark.parametrize("scale", [0, 1, 1000])
def test_a_long_sentence_gets_one_tree_whatever_its_scores(scale):
    logits = scale * np.random.default_rng(0).normal(size=(120, 120)).astype(np.float32)
    assert is_tree(best_heads(logits[None], np.array([120]))[0].tolist())


def segmentations(start, length, labels):
    if start == length:
        yield []
        return
    yield from segmentations(start + 1, length, labels)
    for end, label in product(range(start + 1, length + 1), labels):
        yield from ([Bracket(label, start, end), *rest] for rest in segmentations(end, length, labels))


@pytest.mark.parametrize("length", [1, 2, 4])
def test_the_best_entities_are_those_of_the_best_sequence_of_classes(length):
    head = EntityHead(["PER", "LOC"])
    every = list(segmentations(0, length, head.entity_types))
    classes = np.array([head.numbers(Analysis(entities=one), length) for one in every])[..., 0]
    for logits in np.random.default_rng(length).normal(size=(50, length, 9)).astype(np.float32):
        best = (logits[np.arange(length), classes] - OUTSIDE_PENALTY * (classes == 0)).sum(axis=1).argmax()
        spans, sure = best_entities(logits[None], np.array([length]))
        assert [(head.entity_types[kind], *span) for _, kind, *span in spans[::-1].tolist()] == every[best]
        shares = (np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True))[
            np.arange(length), classes[best]
        ]
        assert np.allclose(sure[::-1], [shares[start:end].prod() for _, start, end in every[best]], rtol=1e-4)


@pytest.mark.parametrize(
    ("word", "standard", "other", "expected"),
    [
        ("mangé", "manger", "Parlé", "Parler"),
        ("chat", "chats", "CHIEN", "CHIENS"),
        ("sa", "ça", "Sa", "Ça"),
        ("paris", "Paris", "leeds", "Leeds"),
        ("ma", "m'a", "Ta", "T'a"),
        ("s'", "c'", "S'", "C'"),
        ("mangé", "manger", "pris", None),
    ],
)
def test_an_edit_of_one_word_applies_to_others(word, standard, other, expected):
    assert edited(other, edit_between(word, standard)) == expected


def test_no_edit_writes_digits_or_deletes_a_word():
    assert edit_between("deux", "2") == edit_between("de", "") == ""


def test_the_pieces_of_a_long_sentence_join_every_layer():
    piece = Analysis(
        morphology=Morphology(["PROPN", "VERB"], ["", "Person=3"]),
        dependencies=Dependencies([2, 0], ["nsubj", "root"], [0.9, 0.8]),
        entities=[Bracket("PER", 0, 1)],
        corrections=[Correction(1, "s>t")],
    )
    joined = join_pieces([Request(["Zoé", "dors"])] * 2, [piece] * 2, None, "pieces")
    assert joined.tree is None
    assert joined.morphology.upos == ["PROPN", "VERB"] * 2
    assert joined.dependencies[:2] == ((2, 0, 4, 2), ("nsubj", "root", "nsubj", "parataxis"))
    assert joined.entities == [("PER", 0, 1), ("PER", 2, 3)]
    assert [one.word for one in joined.corrections] == [1, 3]
