import pytest

from verlan.evaluate.normalization import token_errors, word_errors


@pytest.mark.parametrize(
    ("predicted", "err"),
    [("u r ok", 0), ("You are OK", 100), ("you r ok", 50), ("you our ok", 50), ("u r okay", -50)],
)
def test_err(predicted, err):
    assert (
        token_errors(zip(["u", "r", "ok"], ["you", "are", "ok"], predicted.split(), strict=True)).err == err
    )


def test_counts_add_up():
    errors = token_errors([("u", "you", "you"), ("r", "are", "r")]) + token_errors([("ok", "ok", "okay")] * 3)
    assert (errors.tokens, errors.accuracy, errors.changes.precision, errors.changes.recall) == (
        5,
        20,
        25,
        50,
    )


def test_word_errors_ignore_case_and_punctuation():
    errors = word_errors([("jai pa vu", "J'ai pas vu.", "j’ai pa vu !"), ("e\u0301té", "été", "été")])
    assert (errors.before, errors.after) == (3, 1)
    assert errors.removed == pytest.approx(200 / 3)
