from dataclasses import replace

import pytest

from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.tree import Bracket, Tree

FRENCH = (
    "(SENT (VN (CLS-SUJ j') (V ai) (VPP vu))"
    " (NP-OBJ (DET le) (NC chat) (PP (P de) (NP (NPP Zoé)))) (PONCT !))"
)
ENGLISH = (
    "(S (NP-SBJ (DT the) (NN bus) (NN stop))"
    " (VP (VBZ has) (VP (VBN been) (PP-LOC-PRD (IN at) (NP (NN home))))))"
)


@pytest.mark.parametrize(
    ("tree", "query", "texts"),
    [
        (FRENCH, {}, ["j' ai vu le chat de Zoé !", "j' ai vu", "le chat de Zoé", "de Zoé", "Zoé"]),
        (FRENCH, {"label": "NP"}, ["le chat de Zoé", "Zoé"]),
        (FRENCH, {"label": "NP-OBJ"}, ["le chat de Zoé"]),
        (FRENCH, {"label": "NP", "function": ""}, ["Zoé"]),
        (FRENCH, {"function": "SUJ"}, ["j'"]),
        (FRENCH, {"label": "NP", "function": "SUJ"}, []),
        (ENGLISH, {"function": "PRD"}, ["at home"]),
    ],
)
def test_selection(tree, query, texts):
    assert [phrase.text for phrase in parse_tree(tree).phrases(**query)] == texts


@pytest.mark.parametrize(
    ("tree", "heads"),
    [
        (FRENCH, "vu vu chat de Zoé"),
        (ENGLISH, "been stop been been at home"),
        (
            "(SENT (VN (ADV pas) (CLS+V jsais)) (PP (ADV juste) (P+D au) (NP (NC bout))))",
            "jsais jsais au bout",
        ),
    ],
)
def test_heads_with_no_stated_language(tree, heads):
    assert [phrase.head.text for phrase in parse_tree(tree).phrases()] == heads.split()


def head_leaves(tree, language):
    return [phrase.head.start for phrase in replace(tree, language=str(language)).phrases()]


def test_heads_of_brackets():
    assert head_leaves(parse_tree(FRENCH), "fr") == [2, 2, 4, 5, 6]


def test_a_language_without_rules(tmp_path):
    (tmp_path / "language.toml").write_text('code = "de"')
    tree = parse_tree("(S ($. -) (NP (ART die) (NN Katze)) (VVFIN schläft))")
    assert head_leaves(tree, tmp_path) == [3, 2]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('[rules]\nNP = ["left NN"]', "first or last"),
        ('NP = ["first NN"]', "unknown key"),
        ("[rules", "line 1|end of"),
        pytest.param("a = " + "[" * 10_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_rules(tmp_path, rules, message):
    (tmp_path / "language.toml").write_text('code = "de"')
    (tmp_path / "heads.toml").write_text(rules)
    with pytest.raises(InputError, match=f"heads.toml: .*({message})"):
        head_leaves(parse_tree(ENGLISH), tmp_path)


def test_relatives():
    tree = parse_tree(FRENCH)
    top, phrase = tree.phrases()[0], tree.phrases("NP")[0]
    assert (phrase.label, phrase.function, phrase.start, phrase.end, phrase.span) == ("NP", "OBJ", 3, 7, None)
    assert [child.label for child in phrase.children] == ["DET", "NC", "PP"]
    assert phrase.parent == top
    assert top.parent is None
    assert phrase.head.children == ()
    assert (str(top), str(phrase.head)) == (FRENCH, "(NC chat)")


def test_characters():
    text = "jai vu  le chat de Zoé!"
    offsets = ((0, 3), (0, 3), (4, 6), (8, 10), (11, 15), (16, 18), (19, 22), (22, 23))
    tree = replace(parse_tree(FRENCH), offsets=offsets, language="fr")
    assert text[slice(*tree.phrases("NP")[0].span)] == "le chat de Zoé"
    assert tree.phrases()[0].text == "j'ai vu le chat de Zoé!"


def test_deep_and_empty_trees():
    deep = Tree(("tea",), ("NN",), (Bracket("NP", 0, 1),) * 5000).phrases()[0]
    assert deep.head.text == "tea"
    assert str(deep).count("(NP") == 5000
    assert Tree((), ()).phrases() == []
