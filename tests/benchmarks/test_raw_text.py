import pytest

from benchmarks.accuracy import Scorer
from benchmarks.raw_text import detokenize_english, detokenize_french, joined
from verlan.formats.brackets import parse_tree
from verlan.tree import Tree


@pytest.mark.parametrize(
    ("leaves", "text"),
    [
        ("parce_que aujourd'_hui , j' ai faim ...", "parce que aujourd'hui, j'ai faim..."),
        ('dort -il ( " enfin " ) ?', 'dort-il ("enfin") ?'),
        ("Marie_104 et @le_chat ^_^ bit.ly/a_b", "Marie_104 et @le_chat ^_^ bit.ly/a_b"),
    ],
)
def test_french_text(leaves, text):
    words = tuple(leaves.split())
    assert detokenize_french(Tree(words, ("X",) * len(words))) == text


def test_english_quotes_take_their_side_from_their_tags():
    tree = parse_tree("""(S (VB do) (RB n't) (VB say) (`` ") (UH no) ('' ") (RB now) (. .))""")
    assert detokenize_english(tree) == 'don\'t say "no" now.'


def test_a_token_cut_otherwise_costs_both_recall_and_precision(en):
    scorer, text = Scorer(en), "the dog sleeps\nthe cat eats"
    own = joined([sentence.tree for sentence in en(text).sentences])
    assert scorer.from_text([own], [text], "parse") == (100, 100)
    glued = Tree(("the_dog", *own.leaves[2:]), own.tags[1:])
    assert scorer.from_text([glued], [text], "parse")[1] == pytest.approx(100 * 2 * 4 / (5 + 6))
