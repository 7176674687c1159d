import pytest

import verlan
from recipes.labels import LabelledPost, Span, rewritten
from recipes.writing_errors import WritingErrors, moved


@pytest.fixture(scope="module")
def errors():
    posts = [LabelledPost("il a chanter", "", [Span(5, 12, "chanté")], [])] * 40
    posts += [LabelledPost("c est vrai", "", [Span(0, 5, "c'est")], [])] * 40
    return WritingErrors(posts, verlan.load("fr").lexicon)


def test_an_error_of_one_word_spreads_to_its_kind_only(errors):
    assert errors.rates("bouffé")["bouffer"] > 0.1
    assert "beauter" not in errors.rates("beauté")
    assert errors.rates("c'est")["c est"] > 0.5


def test_a_careful_writer_makes_no_error_and_mentions_are_left(errors):
    assert errors("C'est vrai, il a chanté", 0) == []
    assert not any(errors("@chanté #chanté x.fr/chanté", 100) for _ in range(20))


def test_names_lose_their_capital_but_sentences_keep_theirs(errors):
    text = "Voici Paris. Bien"
    assert rewritten(text, errors(text, 0, capitals=False)) == "Voici paris. Bien"


def test_spans_follow_the_edits():
    text, edits = "c Lou ki vien", [Span(0, 1, "c'est"), Span(2, 5, "Louise"), Span(6, 8, "qui")]
    [(start, end, _)] = moved([Span(2, 5, "PER")], edits)
    assert rewritten(text, edits)[start:end] == "Louise"
