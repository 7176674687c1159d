from dataclasses import replace

import pytest

from verlan.tree import Bracket, Tree, escape_leaf, join_label, preorder, split_label, unescape_leaf

TREE = Tree(
    ("il", "dort", ": )"),
    ("CLS-SUJ", "V", "I"),
    (Bracket("SENT", 0, 3), Bracket("Sint", 0, 2), Bracket("VN", 0, 2), Bracket("FRAG", 2, 3)),
)


def test_a_tree_is_written_on_one_line_under_a_root():
    assert str(TREE) == "(ROOT (SENT (Sint (VN (CLS-SUJ il) (V dort))) (FRAG (I :_-RRB-))))"
    assert str(Tree(("a", "b"), ("X", "Y"))) == "(ROOT (X a) (Y b))"


def test_parents():
    assert TREE.parents() == ([-1, 0, 1, 0], [2, 2, 3])
    assert Tree(("a", "b"), ("X", "Y"), (Bracket("P", 1, 2),)).parents() == ([-1], [-1, 0])


def test_offsets_and_language_do_not_affect_equality():
    placed = replace(TREE, offsets=((0, 2), (3, 7), (8, 11)), language="fr")
    assert placed == TREE
    assert hash(placed) == hash(TREE)


def test_preorder_keeps_the_order_of_a_unary_chain():
    sentence, clause, verb, fragment = TREE.brackets
    assert preorder([fragment, clause, verb, sentence]) == TREE.brackets


@pytest.mark.parametrize(
    ("label", "category", "function"),
    [
        ("NP", "NP", ""),
        ("PP-A_OBJ", "PP", "A_OBJ"),
        ("NP-SBJ-1", "NP", "SBJ"),
        ("NP=2", "NP", ""),
        ("S-NOM-TTL=3", "S", "NOM-TTL"),
        ("-LRB-", "-LRB-", ""),
        ("P+D", "P+D", ""),
    ],
)
def test_labels(label, category, function):
    assert split_label(label) == (category, function)
    assert split_label(join_label(category, function)) == (category, function)


@pytest.mark.parametrize(
    ("leaf", "escaped"),
    [
        ("mot", "mot"),
        ("friend(s)", "friend-LRB-s-RRB-"),
        ("12\u00a0500", "12_500"),
        (":\\", ":\\"),
        ("[", "["),
    ],
)
def test_escaping(leaf, escaped):
    assert escape_leaf(leaf) == escaped


@pytest.mark.parametrize(
    ("escaped", "leaf"), [(":--RRB-", ":-)"), ("-LSB-", "["), ("-RCB-", "}"), ("o_O", "o_O")]
)
def test_unescaping(escaped, leaf):
    assert unescape_leaf(escaped) == leaf
