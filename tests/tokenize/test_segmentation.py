import pytest

from verlan.errors import InputError
from verlan.evaluate.segmentation import Matches, Passage, passages, score_segmentation
from verlan.formats.conllu import ConlluSentence, Row, SurfaceToken


def sentence(text, forms, *comments, multiword=None):
    rows = [Row(str(number), form) for number, form in enumerate(forms.split(), 1)]
    tokens = [SurfaceToken(Row("1-2", multiword), range(2))] if multiword else []
    return ConlluSentence([*comments, f"text = {text}"], rows, tokens)


def test_passages_hold_words_where_they_are_slices():
    gold = [
        sentence("don't go", "do n't go", multiword="don't"),
        sentence("du pain", "de le pain", multiword="du"),
        sentence("ok", "ok", "newpar id = 2"),
    ]
    assert list(passages(gold)) == [
        Passage("don't go du pain ", [(0, 2), (2, 5), (6, 8), (9, 11), (12, 16)], [(0, 8), (9, 16)]),
        Passage("ok ", [(0, 2)], [(0, 2)]),
    ]


def test_a_form_missing_from_the_text_is_an_error():
    with pytest.raises(InputError, match="lacks the token 'b'"):
        list(passages([sentence("a", "a b")]))


def test_a_compound_counts_as_its_parts(tokenizers):
    french = tokenizers["fr"]
    gold = list(passages([sentence("parce qu'il pleut", "parce qu' il pleut"), sentence("oui", "oui")]))
    assert score_segmentation(gold, french, parts=french.parts) == (Matches(5, 5, 5), Matches(2, 1, 0))
    tokens = score_segmentation(gold, french).tokens
    assert (tokens.precision, tokens.recall, tokens.f1) == pytest.approx((75, 60, 200 / 3))
