import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.errors import InputError
from verlan.formats import brackets
from verlan.formats.brackets import parse_entries, parse_tree, read_trees
from verlan.tree import Bracket, Tree, unescape_leaf

PLAIN = Tree(("we", "go"), ("PRP", "VBP"), (Bracket("S", 0, 2), Bracket("NP-SBJ-1", 0, 1)))


@pytest.mark.parametrize(
    "text",
    [
        "(S (NP-SBJ-1 (PRP we)) (VBP go))",
        "( (S (NP-SBJ-1 (PRP we)) (VBP go)) )",
        "((S(NP-SBJ-1(PRP we))(VBP go)))",
        "(TOP (S (NP-SBJ-1 (PRP we)) (VBP go)))",
        "( (ROOT (S ( (NP-SBJ-1 (PRP we))) (VBP go))))",
        "(ROOT\n(S\n\t(NP-SBJ-1 ( PRP\n we\n ))\n\u00a0 \u00a0(VBP   go)))",
        "# a comment (with brackets)\n*x* header *x*\n(S (NP-SBJ-1 (PRP we)) (VBP go))",
        "post 17\t(ROOT (S (NP-SBJ-1 (PRP we)) (VBP go)))",
    ],
)
def test_any_root_and_any_layout(text):
    assert parse_tree(text) == PLAIN


@pytest.mark.parametrize(
    ("text", "leaves", "tags"),
    [
        ("(NP (CD 12\u00a0500) (X a\x85b))", ("12\u00a0500", "a\x85b"), ("CD", "X")),
        (
            "(X (-LRB- -LRB-) (NFP :--RRB-) (NFP :\\) (# #))",
            ("(", ":-)", ":\\", "#"),
            ("-LRB-", "NFP", "NFP", "#"),
        ),
        ("(S (NP -NONE- *-1) (-NONE- 0))", ("*-1", "0"), ("-NONE-", "-NONE-")),
        ("( (CODE <begin>))", ("<begin>",), ("CODE",)),
    ],
)
def test_awkward_leaves(text, leaves, tags):
    tree = parse_tree(text)
    assert (tree.leaves, tree.tags) == (leaves, tags)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(X (A a))\n(S (NP (DT )) (VP (VB go)))", r"2:8: \(DT has no word"),
        ("(S (A a)))", "1:10: a closing bracket matches no"),
        ("(S (A a))\n(S (NP (A a))", "2:1: the tree lacks 1 closing"),
        ("( (S (A a))\n( (S (A a)))", "2:1: a new tree starts, but the one from line 1"),
        ("(NP (NC pomme de terre))", "1:15: .NC has more than one word"),
        ("(NP (DT the) dog)", "1:14: the word 'dog' has no tag"),
        ("(NP the (NN dog))", "1:9: the word 'the' has no tag"),
        ("plain text", "1:1: expected a bracketed tree"),
        ("(A a)\n(())", "2: the tree is empty"),
    ],
)
def test_errors_name_file_line_and_column(tmp_path, text, message):
    (tmp_path / "bad.mrg").write_text(text)
    with pytest.raises(InputError, match=f"bad.mrg:{message}"):
        list(read_trees(tmp_path / "bad.mrg"))


@pytest.mark.parametrize("wrappers", [False, True])
def test_failed_parses_are_entries(wrappers):
    entries = list(parse_entries(["(())", "", "(A a) (ROOT)", "()"], "x", wrappers=wrappers))
    assert entries == [(None, 1), (Tree(("a",), ("A",)), 3), (None, 3), (None, 4)]


def test_depth_costs_no_recursion():
    text = "(ROOT " + "(NP " * 20_000 + "(NN tea)" + ")" * 20_001
    assert str(parse_tree(text)) == text


def test_size_is_limited(monkeypatch):
    monkeypatch.setattr(brackets, "MAX_NODES", 10)
    with pytest.raises(InputError, match="over the limit of 10 nodes"):
        parse_tree("(" * 20)


LEAVES = st.text("ab(){}:-/é🦊#", min_size=1, max_size=5)
NODES = st.recursive(LEAVES, lambda nodes: st.lists(nodes, min_size=1, max_size=3), max_leaves=12)


def flatten(node, leaves):
    if isinstance(node, str):
        leaves.append(node)
        return []
    start = len(leaves)
    inner = [bracket for child in node for bracket in flatten(child, leaves)]
    return [Bracket(f"P{len(node)}-F", start, len(leaves)), *inner]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(NODES)
def test_written_trees_read_back_here_and_in_nltk(node):
    leaves = []
    phrases = tuple(flatten(node, leaves))
    tree = Tree(tuple(leaves), ("T",) * len(leaves), phrases)
    assert parse_tree(str(tree)) == tree
    assert [unescape_leaf(leaf) for leaf in nltk.Tree.fromstring(str(tree)).leaves()] == leaves


def test_nltk_reads_a_leaf_that_ends_in_a_backslash():
    tree = Tree((":\\",), ("NFP",))
    assert parse_tree(str(tree)) == tree
    assert nltk.Tree.fromstring(str(tree)).leaves() == [":\\"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["(", ")", " ", "\n", "a", "(A a)", "ROOT", "-NONE-"]), max_size=12).map("".join)
)
def test_any_text_gives_a_tree_or_a_message(text):
    try:
        tree = parse_tree(text)
    except InputError as error:
        assert str(error).startswith("<tree>:")
    else:
        assert all(0 <= start < end <= len(tree) for _, start, end in tree.brackets)
        assert parse_tree(str(tree)) == tree
