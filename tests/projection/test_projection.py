"""`qil`, `c a dire` and `c t` are the examples of Seddah et al. (2012), section 4.2."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan import Sentence, Token, Word
from verlan.formats.brackets import parse_tree
from verlan.formats.posts import read_posts
from verlan.languages import load_language
from verlan.projection.onto_tokens import token_tree
from verlan.projection.onto_words import is_projected, word_tree
from verlan.projection.rules import ProjectionRules
from verlan.treebank.clean import strip_functions

FRENCH, ENGLISH = (ProjectionRules.of(load_language(code)) for code in ("fr", "en"))


def sentence(*links):
    """From "typed tokens=standard words" strings."""
    found = Sentence([])
    for link in links:
        typed, _, standard = link.partition("=")
        tokens = range(len(found.tokens), len(found.tokens) + len(typed.split()))
        found.tokens += [Token(text, 0, 0) for text in typed.split()]
        found.words += [Word(text, tokens) for text in (standard or typed).split()]
    return found


CASES = [
    (
        FRENCH,
        ("c t=c' était", "bien"),
        "(SENT (VN (CLS-SUJ c') (V était)) (ADV bien))",
        "(SENT (VN-SUJ (Y c) (CLS+V t)) (ADV bien))",
    ),
    (
        FRENCH,
        ("faut", "qil=qu' il", "vienne"),
        "(SENT (VN (V faut)) (Ssub-OBJ (CS qu') (Sint (VN (CLS-SUJ il) (VS vienne)))))",
        "(SENT (VN (V faut)) (Ssub-OBJ (Sint (VN-SUJ (CS+CLS qil) (VS vienne)))))",
    ),
    (
        FRENCH,
        ("c a dire=c'est-à-dire", "lamour=l' amour"),
        "(SENT (COORD (CC c'est-à-dire) (NP (DET l') (NC amour))))",
        "(SENT (COORD (Y c) (Y a) (CC dire) (NP (DET+NC lamour))))",
    ),
    (
        FRENCH,
        ("pas", "deau=d' eau", "au", "lac"),
        "(SENT (ADV pas) (PP (P d') (NP (NC eau))) (PP (P+D au) (NP (NC lac))))",
        "(SENT (ADV pas) (PP (NP (P+NC deau))) (PP (P+D au) (NP (NC lac))))",
    ),
    (
        FRENCH,
        ("jte=je te", "lai=l' ai", "dit"),
        "(SENT (VN (CLS-SUJ je) (CLO-A_OBJ te) (CLO-OBJ l') (V ai) (VPP dit)))",
        "(SENT (VN-SUJ-A_OBJ-OBJ (CLS+CLO jte) (CLO+V lai) (VPP dit)))",
    ),
    (FRENCH, ("jsuis=je suis",), "(SENT (CLS-SUJ je) (V suis))", "(SENT (CLS+V-SUJ jsuis))"),
    (
        ENGLISH,
        ("im=I 'm", "late"),
        "(S (NP-SBJ (PRP I)) (VP (VBP 'm) (ADJP (JJ late))))",
        "(S (VP (PRP+VBP im) (ADJP (JJ late))))",
    ),
    (
        ENGLISH,
        ("re read=reread", "every thing=everything"),
        "(VP (VB reread) (NP (NN everything)))",
        "(VP (AFX re) (VB read) (NP (GW every) (NN thing)))",
    ),
]


@pytest.mark.parametrize(("rules", "links", "words", "tokens"), CASES)
def test_projection(rules, links, words, tokens):
    assert token_tree(sentence(*links), parse_tree(words), rules) == parse_tree(tokens)


@pytest.mark.parametrize(("rules", "links", "words", "tokens"), CASES[:6])
def test_the_inverse(rules, links, words, tokens):
    assert is_projected(parse_tree(tokens), rules)
    assert not is_projected(parse_tree(words), rules)
    assert word_tree(parse_tree(tokens), sentence(*links), rules) == parse_tree(words)


def test_the_inverse_without_a_reading_cuts_the_token():
    tree = word_tree(parse_tree("(SENT (VN-SUJ (CLS+V javou)))"), sentence("javou"), FRENCH)
    assert tree == parse_tree("(SENT (VN (CLS-SUJ j) (V avou)))")


def test_a_word_whose_pieces_are_all_y_takes_the_tag_of_its_reading():
    reading = sentence("parce ke=parce_que")
    reading.words[0].tag = "CS"
    assert word_tree(parse_tree("(Ssub (Y parce) (Y ke))"), reading, FRENCH) == parse_tree(
        "(Ssub (CS parce_que))"
    )


@pytest.fixture(scope="module")
def trees(informal):
    return [one.normalized_tree for post in read_posts(informal[0]) for one in post.sentences][:25]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.data())
def test_any_alignment_gives_a_well_formed_tree_in_both_directions(trees, data):
    tree, links, at = data.draw(st.sampled_from(trees)), [], 0
    while at < len(tree):
        words, tokens = data.draw(st.integers(1, min(3, len(tree) - at))), data.draw(st.integers(1, 2))
        links.append(f"{'t ' * tokens}={'w ' * words}")
        at += words
    aligned = sentence(*links)
    projected = token_tree(aligned, tree, FRENCH)
    assert len(projected) == len(aligned.tokens)
    assert parse_tree(str(projected)) == projected
    back = word_tree(projected, aligned, FRENCH)
    assert "+".join(strip_functions(back).tags) == "+".join(strip_functions(tree).tags)
    assert parse_tree(str(back)) == back
