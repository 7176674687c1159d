import pytest

from verlan.formats.brackets import parse_tree
from verlan.treebank.clean import category, clean, strip_functions

TRACED = parse_tree(
    "(S (NP-SBJ-1 (PRP I)) (VP (VBP go) (S-PRP=2 (NP-SBJ (NP (-NONE- *-1))) (VP (TO to) (VP (-NONE- *?*))))))"
)


def test_traces_indices_and_emptied_phrases_go():
    assert str(clean(TRACED)) == "(ROOT (S (NP-SBJ (PRP I)) (VP (VBP go) (S-PRP (VP (TO to))))))"
    assert clean(TRACED, functions=False) == strip_functions(clean(TRACED))


def test_a_tree_of_traces_leaves_nothing():
    assert clean(parse_tree("(S (NP (-NONE- *)))")) is None


def test_tags_lose_their_functions_too():
    tree = parse_tree("(SENT-SEG (VN (CLS-SUJ je) (V sors)) (PONCT -LRB-))")
    assert str(strip_functions(tree)) == "(ROOT (SENT (VN (CLS je) (V sors)) (PONCT -LRB-)))"


@pytest.mark.parametrize(
    ("label", "expected"),
    [("-LRB-", "-LRB-"), ("CLS-SUJ+V", "CLS+V"), ("P+D", "P+D"), ("NP-OBJ::OBJ##OBJ/OBJ", "NP"), (":", ":")],
)
def test_category(label, expected):
    assert category(label) == expected
