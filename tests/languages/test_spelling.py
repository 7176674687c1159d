import unicodedata

import pytest

from verlan.languages.spelling import canonical, composed


@pytest.mark.parametrize(
    ("word", "expected"),
    [("été", "été"), ("l’", "l'"), ("''", '"'), ("``", '"'), ("«", '"'), ("c'_est", "c'est"), ("a b", "a_b")],
)
def test_only_typography_is_folded(word, expected):
    assert canonical(word) == expected


@pytest.mark.parametrize("times", [1, 1000])
def test_accents_are_composed_in_text_of_any_length(times):
    text = ("e\u0301te\u0301 " + "!" * 40 + "a\u0302\u0323 ") * times
    assert composed(text) == unicodedata.normalize("NFC", text)


def test_a_pile_of_marks_is_put_in_order_slice_by_slice():
    pile = "\u0301\u0316" * 1000
    assert sorted(composed(pile)) == sorted(pile)
    assert composed(pile)[:31] == unicodedata.normalize("NFC", pile[:31])
