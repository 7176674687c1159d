import random

import pytest

from verlan.errors import InputError
from verlan.evaluate.parseval import Conventions, Scores, score_trees
from verlan.formats.brackets import parse_tree
from verlan.languages import load_language
from verlan.tree import Bracket, Tree

FRENCH, ENGLISH = (Conventions.of(load_language(code)) for code in ("fr", "en"))
SLEEP = "(S (NP (PRP we)) (VP (VBP sleep)) (. .))"


def score(gold, predicted, conventions=ENGLISH, **options):
    return score_trees([parse_tree(gold)], [predicted and parse_tree(predicted)], conventions, **options)


def test_a_failed_parse_counts_against_recall():
    scores = score(SLEEP, SLEEP) + score(SLEEP, None)
    assert (scores.precision, scores.recall, scores.failed) == (100, 50, 1)
    assert (scores.exact_match, scores.tag_accuracy) == (50, 50)


@pytest.mark.parametrize(
    ("conventions", "gold", "predicted", "counts"),
    [
        (ENGLISH, "(NP (NP (NN tea)))", "(NP (NP (NN tea)))", (2, 2, 2)),
        (ENGLISH, "(NP (NP (NN tea)))", "(NP (NN tea))", (2, 1, 1)),
        (ENGLISH, SLEEP, "(S (NP (PRP we)) (VP (VBP sleep) (NN .)))", (3, 3, 3)),
        (ENGLISH, "(S (NN a) (X (, ,)))", "(S (NN a) (, ,))", (1, 1, 1)),
        (ENGLISH, "(VP (VB go) (PRT (RP up)))", "(VP (NML (VB go)) (ADVP (RB up)))", (2, 2, 2)),
        (ENGLISH, "(S (NP-SBJ (-NONE- *)) (VP (VB go)))", "(S (VP (VB go)))", (2, 2, 2)),
        (FRENCH, "(SENT-SEG (NP-SUJ (NC a)) (PONCT .))", "(SENT (NP (NC a)) (PONCT .))", (2, 2, 2)),
        (FRENCH, "(SENT (NP (NC a)) (PONCT .))", "(SENT (NP (NC a) (PONCT .)))", (2, 2, 1)),
    ],
)
def test_conventions(conventions, gold, predicted, counts):
    assert score(gold, predicted, conventions).brackets.total == counts


def test_every_tag_counts_less_its_function():
    scores = score(
        "(S (CLS-SUJ a) (CS+CLS b) (Y c) (. d))", "(S (CLS a) (CLS b) (Y c) (, d))", vocabulary={"a"}
    )
    assert (scores.tag_accuracy, scores.oov_rate) == (50, 75)
    assert scores.unknown_tag_accuracy == pytest.approx(100 / 3)


def test_functions():
    gold = "(SENT-SEG (NP-SUJ (NC a)) (NP-OBJ (NC b)) (PP-MOD (P c)) (AP (ADJ d)))"
    predicted = "(SENT (NP-SUJ (NC a)) (NP-MOD (NC b)) (AdP-MOD (P c)) (AP-ATS (ADJ d)))"
    scores = score(gold, predicted, FRENCH, functions=True)
    assert scores.brackets.total == (5, 5, 2)
    assert scores.functions.total == (2, 3, 1)
    assert score(gold, predicted, FRENCH).brackets.by_label["NP"] == (2, 2, 2)


@pytest.mark.parametrize(
    ("predicted", "brackets", "tags", "retokenized", "different"),
    [
        ("(SENT (Ssub (P parce) (CS que) (VN (CLS+V qu’il))) (NP (NC dort)))", (4, 4, 4), 1, 1, 0),
        ("(SENT (Ssub (CS parce_que) (VN (CS qu'))) (NP (NC ildort)))", (4, 4, 1), 2, 1, 0),
        ("(SENT (Ssub (CS pcq) (VN (CS qu') (CLS il))) (NP (NC dor)))", (4, 4, 4), 4, 0, 1),
        ("(SENT (Ssub (CS p) (CS c) (VN (CS qu') (CLS il))) (NP (NC dort)) (X (I !)))", (4, 4, 4), 3, 0, 1),
    ],
)
def test_different_tokens_are_scored_by_characters(predicted, brackets, tags, retokenized, different):
    scores = score("(SENT (Ssub (CS parce_que) (VN (CS qu') (CLS il))) (NP (NC dort)))", predicted, FRENCH)
    assert (scores.brackets.total, scores.tags.total.matched) == (brackets, tags)
    assert (scores.retokenized, scores.different_text) == (retokenized, different)


def test_punctuation_is_dropped_by_characters_too():
    assert score(SLEEP, "(S (NP (PRP we)) (VP (VBP sleep.)))").f1 == 100


def test_unequal_counts_are_refused():
    with pytest.raises(InputError, match="predicted trees end first, after 1"):
        score_trees([parse_tree(SLEEP)] * 2, [None], ENGLISH)


def random_brackets(rng, start, end):
    found = [Bracket(rng.choice("AB"), start, end) for _ in range(rng.choice([0, 1, 1, 2]))]
    if end - start > 1:
        split = rng.randrange(start + 1, end)
        found += random_brackets(rng, start, split) + random_brackets(rng, split, end)
    return found


def test_against_brute_force():
    rng = random.Random(0)
    total = Scores()
    for _ in range(200):
        length = rng.randint(1, 9)
        gold, predicted = (
            Tree(("w",) * length, ("T",) * length, tuple(random_brackets(rng, 0, length))) for _ in range(2)
        )
        scores = score_trees([gold], [predicted], Conventions())
        matched = sum(
            min(gold.brackets.count(one), predicted.brackets.count(one)) for one in set(gold.brackets)
        )
        assert scores.brackets.total == (len(gold.brackets), len(predicted.brackets), matched)
        assert scores.crossings == sum(
            any(left < start < right < end or start < left < end < right for _, left, right in gold.brackets)
            for _, start, end in predicted.brackets
        )
        total += scores
    assert total.sentences == 200
    assert total.crossings > 100


@pytest.fixture
def parameters(tmp_path):
    def read(text, **options):
        (tmp_path / "a.prm").write_text(text)
        return Conventions.read(tmp_path / "a.prm", **options)

    return read


def test_evalb_leaves_deleted_tokens_out_of_tag_accuracy_and_spmrl_does_not(parameters):
    gold, predicted = "(S (VN (CLS-SUJ a)) (. .))", "(S (VN (CLS a) (. .)))"
    evalb = score(gold, predicted, parameters("# comment\nDELETE_LABEL .\n"))
    spmrl = score(gold, predicted, parameters("DELETE_LABEL .\nDELETE_LABEL VROOT"))
    assert (evalb.f1, evalb.tokens, evalb.tag_accuracy) == (100, 1, 0)
    assert (spmrl.f1, spmrl.tokens, spmrl.tag_accuracy) == (50, 2, 100)


def test_evalb_parameters(parameters):
    assert score("(A (T a))", "(B (T a))", parameters("LABELED 0")).f1 == 100
    assert score("(A (T a))", "(C (T a))", parameters("EQ_LABEL A B\nEQ_LABEL C B")).f1 == 100
    quotes = parameters("DELETE_LABEL ''\nQUOTE_LABEL ''\nQUOTE_LABEL POS")
    assert score("(S (NP (NN a)) ('' '))", "(S (NP (NN a) (POS ')))", quotes).f1 == 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("DEBUG 0\nDELETE TOP", "2: 'DELETE' is not"),
        ("EQ_LABEL A", "1: EQ_LABEL takes 2"),
        ("LABELED yes", "1: LABELED takes a whole"),
    ],
)
def test_bad_parameters(parameters, text, message):
    with pytest.raises(InputError, match=f"a.prm:{message}"):
        parameters(text)
