import random
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import tgrep
from nltk.tree import ParentedTree

from verlan.errors import InputError
from verlan.formats import read_treebank
from verlan.formats.brackets import parse_tree
from verlan.tree import Bracket, Tree
from verlan.treebank import pattern_lexemes
from verlan.treebank.phrase_forest import PhraseForest
from verlan.treebank.search import Pattern

TREE = parse_tree(
    "(S (NP-SBJ (PRP$ my) (NN cat)) (VP (VBD saw) (NP (NP (DT a) (NN dog)) (PP (IN in) (NP (NNP Leeds)))))"
    " (-LRB- -LRB-) (. !))"
)


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("NP < NN", ["a dog"]),
        ("@NP < NN", ["my cat", "a dog"]),
        ("/SBJ$/", ["my cat"]),
        ("/^leeds$/i", ["Leeds"]),
        ("PRP$", ["my"]),
        ("DT|PRP$ $+ NN", ["my", "a"]),
        ("NP<NN", ["a dog"]),
        ("NP !< NN !< NP", ["Leeds"]),
        ("NP < !NN|DT < PP", ["a dog in Leeds"]),
        ("NP < DT | < NNP", ["a dog", "Leeds"]),
        ("NP [< DT | < NNP] & > PP", ["Leeds"]),
        ("NP ![< DT | < NNP]", ["a dog in Leeds"]),
        ("(NP < NP) > VP", ["a dog in Leeds"]),
        ("VP < (NP < PP)", ["saw a dog in Leeds"]),
        ("VP < NP < PP", []),
        ("NP <<# dog", ["a dog in Leeds", "a dog"]),
        ("__ ># S", ["saw a dog in Leeds"]),
        ("NP <# NP", ["a dog in Leeds"]),
        ("NN . VBD", ["cat"]),
        ("NN , a", ["dog"]),
        ("__ >-2 S", ["("]),
        ("__ >9 S", []),
        ('-LRB- < "("', ["("]),
        ('"." < "!"', ["!"]),
        ("@NP == /-/", ["my cat"]),
        ("S > ROOT <<, my <<- /!/", ["my cat saw a dog in Leeds ( !"]),
    ],
)
def test_patterns(pattern, texts):
    assert [match.phrase.text for match in Pattern(pattern).matches(TREE)] == texts


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("S < (/SBJ/ <# __=who) <<# VBD=did", [{"who": "cat", "did": "saw"}]),
        ("NP [< DT=x | < NNP=x]", [{"x": "a"}, {"x": "Leeds"}]),
        ("NP < /^N/ !< PP ?< DT=x", [{"x": "a"}, {}]),
        ("VP << (NP=x !< NP) !< PP=y", [{"x": "a dog"}]),
    ],
)
def test_names(pattern, named):
    found = [
        {name: node.text for name, node in match.named.items()} for match in Pattern(pattern).matches(TREE)
    ]
    assert found == named


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "column 1: expected a label"),
        ("NP <", "column 5: expected a label.*the end"),
        ("NP < (VP", r"column 9: expected a relation or \)"),
        ("NP VP", "column 4: expected a relation"),
        ("NP < /(/", "column 6: bad regular expression"),
        ("NP < /N", "column 6: this / is never closed"),
        ("NP <+(VP) V", r"column 4: <\+ is not a supported"),
        ("NP <0 V", "column 4: <0 is not a supported"),
        ("NP=a < VP=a", "column 11: the name a is already taken"),
        ("NP=a < =a", "column 8: a name cannot be referred back"),
        ("(" * 3000, "more than 50 levels"),
        ("NP " + "!" * 3000, "more than 50 levels"),
    ],
)
def test_errors(pattern, message):
    with pytest.raises(InputError, match=message):
        Pattern(pattern)


def test_a_runaway_regex_is_stopped(monkeypatch):
    monkeypatch.setattr(pattern_lexemes, "_REGEX_SECONDS", 0.01)
    with pytest.raises(InputError, match="column 1: this regular expression"):
        list(Pattern("/^(a|aa)+$/").matches(Tree(("a" * 80 + "!",), ("NN",))))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text('AB<>$.,-+#:|&!?=@()[]/"_1 ', max_size=12))
def test_any_pattern_runs_or_is_refused(text):
    try:
        matches = list(Pattern(text).matches(TREE))
    except InputError as error:
        assert "column" in str(error)
    else:
        assert all(str(match.phrase) in str(TREE) for match in matches)


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return f"({rng.choice('ABC')} w{rng.getrandbits(30)})"  # NLTK takes equal subtrees for one
    return f"({rng.choice('ABC')} {' '.join(random_tree(rng, depth - 1) for _ in range(rng.randint(1, 3)))})"


# Our spelling of each operator, and TGrep2's where it differs.
OPERATORS = {
    name: name
    for name in [
        "<",
        ">",
        "<<",
        ">>",
        "<,",
        ">,",
        "<-",
        ">-",
        "<2",
        ">2",
        "<-2",
        "<:",
        ">:",
        "<<,",
        ">>,",
        "<<:",
        ">>:",
        ".",
        ",",
        "..",
        ",,",
        "$",
    ]
}
OPERATORS |= {"<<-": "<<'", ">>-": ">>'", "$+": "$.", "$-": "$,", "$++": "$..", "$--": "$,,"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
@pytest.mark.parametrize("operator", OPERATORS)
def test_against_nltk(operator):
    rng = random.Random(0)
    trees = [parse_tree(f"(S {random_tree(rng, 4)})") for _ in range(12)]
    for template in ("A {} B", "A !{} (B < C)"):
        ours, theirs = (
            Pattern(template.format(operator)),
            tgrep.tgrep_compile(template.format(OPERATORS[operator])),
        )
        for tree in trees:
            nodes = ParentedTree.fromstring(str(tree)).subtrees(theirs)
            assert [str(match.phrase) for match in ours.matches(tree)] == [
                n.pformat(margin=9999) for n in nodes
            ]


def test_deep_trees_and_patterns_that_would_backtrack():
    deep = Tree(("tea",), ("NN",), (Bracket("NP", 0, 1),) * 2000)
    assert list(Pattern("NP << (" * 30 + "VP" + ")" * 30).matches(deep)) == []
    assert len(list(Pattern("NP << (" * 30 + "tea" + ")" * 30).matches(deep))) == 1971


def test_a_regular_expression_sees_a_leaf_as_typed_and_a_tag_as_written():
    assert [str(match.phrase) for match in Pattern(r"/LRB/ < /^\($/").matches(TREE)] == ["(-LRB- -LRB-)"]
    assert list(Pattern("__ < /LRB/ !< (__ < __)").matches(TREE)) == []


@pytest.mark.parametrize("language", [None, "fr"])
def test_the_heads_of_many_trees_at_once_are_those_of_each(language):
    files = sorted((Path(__file__).parents[1] / "accuracy").glob("*.mrg"))
    trees = [replace(tree, language=language) for file in files for tree in read_treebank(file)]
    forest = PhraseForest(pa.array(map(str, trees)), language)
    _, named = Pattern("!ROOT < (__ < __) <<# (__=head !< __)").find(forest)
    heads = forest.leaves.take(forest.leaves_before[named["head"]]).to_pylist()
    assert heads == [phrase.head.text for tree in trees for phrase in tree.phrases()] and len(heads) > 300


def test_several_trees_at_once():
    other = replace(parse_tree("(NP (DET le) (NC chat))"), language="fr")
    found = Pattern("@NP <# /^N[NC]$/=head ?< DT=the").matches_in([TREE, other, Tree((), ()), TREE])
    named = [[{name: node.text for name, node in match.named.items()} for match in own] for own in found]
    in_tree = [{"head": "cat"}, {"head": "dog", "the": "a"}]
    assert named == [in_tree, [{"head": "chat"}], [], in_tree]
