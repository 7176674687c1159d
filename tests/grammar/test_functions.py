import random
from dataclasses import replace

import numpy as np
import pytest

from verlan.clusters import Clusters
from verlan.formats.brackets import parse_tree
from verlan.grammar import functions_kernels as kernels
from verlan.grammar.functions import FunctionLabeller
from verlan.grammar.functions_training import FunctionSettings
from verlan.languages import load_language
from verlan.store import Model
from verlan.tree import Bracket, Tree
from verlan.treebank.clean import strip_functions

FRENCH = load_language("fr")
SMALL = FunctionSettings(hash_bits=16)
CLUSTERS = Clusters(
    dict.fromkeys(["lundi", "mardi", "jeudi"], "0") | dict.fromkeys(["Léa", "Zoé", "Tom"], "1")
)


def sentence(noun, function):
    return parse_tree(f"(SENT (VN (CLS-SUJ il) (V attend)) (NP-{function} (NC {noun})))")


TREES = [
    sentence("lundi", "MOD"),
    sentence("mardi", "MOD"),
    sentence("Léa", "OBJ"),
    sentence("Zoé", "OBJ"),
] * 9


@pytest.fixture(scope="module")
def labeller():
    return FunctionLabeller.train(TREES, FRENCH, CLUSTERS, settings=SMALL)


def test_unseen_words_follow_their_cluster_after_a_round_trip(labeller, tmp_path):
    model = Model.create(tmp_path, "fr")
    model.write("functions", labeller.to_arrays())
    gold = [sentence("jeudi", "MOD"), sentence("Tom", "OBJ")]
    assert FunctionLabeller.load(model).label([strip_functions(tree) for tree in gold]) == gold


def test_training_is_deterministic(labeller):
    again = FunctionLabeller.train(TREES, FRENCH, CLUSTERS, settings=SMALL).to_arrays()
    assert all(np.array_equal(again[name], values) for name, values in labeller.to_arrays().items())


def test_right_brackets_of_a_wrong_parse_are_learned_from():
    gold = sentence("Léa", "OBJ")
    wrong = parse_tree("(SENT (VN (CLS il) (V attend) (NP (NC Léa))))")
    trees = [*TREES, *[parse_tree("(SENT (VN (CLS-SUJ il) (V attend) (NP (NC tout))))")] * 9]
    taught = FunctionLabeller.train(trees, FRENCH, parses=[(gold, wrong)] * 9, settings=SMALL)
    plain = FunctionLabeller.train(trees, FRENCH, settings=SMALL)
    assert [model.label([wrong])[0].brackets[-1].label for model in (taught, plain)] == ["NP-OBJ", "NP"]


def test_a_treebank_without_functions():
    bare = [strip_functions(tree) for tree in TREES]
    assert FunctionLabeller.train(bare, FRENCH, settings=SMALL).label(bare) == bare


def test_odd_trees_keep_their_shape_whatever_the_batch(labeller):
    trees = [
        Tree((), ()),
        Tree(("x", "\ud800"), ("NEW", "CLS+V")),
        Tree(("x",), ("NC",), (Bracket("NP", 0, 1),) * 3000),
        replace(strip_functions(TREES[0]), offsets=((0, 2), (3, 9), (10, 15)), language="fr"),
        Tree((), ()),
    ]
    labelled = labeller.label(trees)
    assert labelled == [labeller.label([tree])[0] for tree in trees]
    assert [strip_functions(tree) for tree in labelled] == trees
    assert (labelled[3].offsets, labelled[3].language) == (trees[3].offsets, "fr")
    assert labeller.label([]) == []


def test_the_kernel_finds_the_heads_that_the_rules_name():
    rng = random.Random(0)

    def grow(depth):
        if depth == 0 or rng.random() < 0.3:
            return f"({rng.choice(['NC', 'V', 'VPP', 'ADJ', 'P', 'PONCT'])} w)"
        children = " ".join(grow(depth - 1) for _ in range(rng.randint(1, 4)))
        return f"({rng.choice(['NP', 'VN', 'AP', 'PP', 'XP'])} {children})"

    trees = [parse_tree(f"(SENT {grow(3)})") for _ in range(30)]
    labeller = FunctionLabeller.train(trees, FRENCH, settings=replace(SMALL, epochs=0))
    for tree in trees:
        nodes, _, _, rows = labeller._batch([tree])
        heads = (
            nodes[nodes[rows[: len(tree.brackets)], kernels.HEAD], kernels.START] - nodes[1, kernels.START]
        )
        assert heads.tolist() == [one.head.start for one in replace(tree, language="fr").phrases()]
