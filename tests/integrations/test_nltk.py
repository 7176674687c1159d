import nltk
import pytest

from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.integrations.nltk import from_nltk, to_nltk
from verlan.tree import Bracket, Tree


@pytest.mark.parametrize(
    "brackets",
    [
        "(ROOT (SENT (VN (CLS-SUJ je) (V dors)) (ADV mal) (FRAG (I :-LRB-))))",
        "(ROOT (S (VP (VP (VB go)))))",
        "(ROOT (UH hi) (NP (NN you)) (. !))",
        "(ROOT (UH hi))",
    ],
)
def test_both_ways_agree_with_the_reader_of_nltk(brackets):
    ours, theirs = parse_tree(brackets), nltk.Tree.fromstring(brackets)
    assert to_nltk(ours, escaped=True) == theirs
    assert from_nltk(theirs) == from_nltk(nltk.ParentedTree.convert(theirs)) == ours


def test_leaves_are_the_tokens():
    tree = Tree(("parce que", ":)"), ("CS", "I"), (Bracket("Ssub", 0, 2),))
    assert to_nltk(tree).pos() == [("parce que", "CS"), (":)", "I")]
    assert from_nltk(to_nltk(tree)) == tree


@pytest.mark.parametrize("brackets", ["(S (NN a))", "( (S (NN a)))", "(TOP (S (NN a)))"])
def test_any_wrapper_is_dropped(brackets):
    assert str(from_nltk(nltk.Tree.fromstring(brackets))) == "(ROOT (S (NN a)))"


def test_a_chunker_s_tree():
    chunked = nltk.RegexpParser("NP: {<DT><NN>}").parse([("the", "DT"), ("cat", "NN"), ("sat", "VBD")])
    assert str(from_nltk(chunked)) == "(ROOT (S (NP (DT the) (NN cat)) (VBD sat)))"


def test_depth_costs_no_recursion():
    deep = Tree(("a",), ("N",), (Bracket("S", 0, 1),) * 3000)
    assert from_nltk(to_nltk(deep)) == deep


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (nltk.Tree.fromstring("(S (NP the cat))"), "'the' has no tag"),
        (nltk.Tree("S", [nltk.Tree("NP", [])]), "NP has no word"),
        ("(S (NN a))", "found str"),
    ],
)
def test_what_is_no_tagged_tree_is_refused(tree, cause):
    with pytest.raises(InputError, match=cause):
        from_nltk(tree)
