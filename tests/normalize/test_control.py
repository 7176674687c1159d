"""What users can ask of the normaliser, and what another scorer can plug into it."""

import pickle

import pytest

import verlan
from verlan.errors import InputError
from verlan.normalize import ChangeOptions
from verlan.normalize.settings import KINDS

POST = "jsuis deja a lyon avec bcp de monde, c t trooop bien"


def tokens_of(document):
    return [token for sentence in document.sentences for token in sentence.tokens]


def changes_of(document):
    return {token.start: token.change for token in tokens_of(document) if token.change}


def test_a_minimum_of_confidence_drops_exactly_the_changes_below_it(read):
    every = changes_of(read("fr", POST, min_confidence=0))
    levels = sorted({change.confidence for change in every.values()})
    assert len(levels) > 3
    for least in levels:
        kept = {start: change for start, change in every.items() if change.confidence >= least}
        assert changes_of(read("fr", POST, min_confidence=least)) == kept


@pytest.mark.parametrize(
    ("changes", "kinds"),
    [
        (["accent", "typo"], {"accent", "typo"}),
        ("Accent, typo", {"accent", "typo"}),
        ("no-case,no-stretching", set(KINDS) - {"case", "stretching"}),
        ([], set()),
    ],
)
def test_only_the_chosen_kinds_of_change_are_made(read, changes, kinds):
    every = changes_of(read("fr", POST))
    wanted = {start: change for start, change in every.items() if change.kind in kinds}
    assert changes_of(read("fr", POST, changes=changes)) == wanted != every


def test_without_changes_of_case_a_correction_follows_the_capitals_typed(read):
    assert read("en", "im in leeds", changes="no-case").normalized == "i'm in leeds"
    assert read("en", "I DONT CARE", changes="no-case").normalized == "I DON'T CARE"


def test_a_rule_of_the_user_applies_whatever_the_options(load, read, tmp_path):
    (tmp_path / "rules.txt").write_text("meuf -> femme", encoding="utf-8")
    normalizer = load("fr", rules=[tmp_path / "rules.txt"])
    assert read(normalizer, "bcp de meuf", changes=[], min_confidence=1).normalized == "bcp de femme"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_confidence": 90}, "from 0 to 1"),
        ({"min_confidence": float("nan")}, "from 0 to 1"),
        ({"changes": ["accents"]}, "accents: not a kind of change"),
        ({"alternatives": -1}, "from 0 to 10"),
    ],
)
def test_a_wrong_option_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        verlan.load("fr", **options)


def test_alternatives_are_the_next_best_readings_and_change_nothing_else(read):
    plain, listed = read("fr", POST), read("fr", POST, alternatives=10)
    assert (listed.normalized, changes_of(listed)) == (plain.normalized, changes_of(plain))
    assert not any(token.alternatives for token in tokens_of(plain))
    for token in tokens_of(listed):
        others = token.alternatives or []
        confidences = [one.confidence for one in others]
        assert confidences == sorted(confidences, reverse=True)
        assert sum(confidences) <= 1.001
        if token.change:
            assert (token.text, "") in [(one.text, one.kind) for one in others]
            assert token.norm not in [one.text for one in others]
    assert max(len(token.alternatives or ()) for token in tokens_of(read("fr", POST, alternatives=1))) == 1


def test_a_change_that_is_not_made_is_an_alternative(read):
    token = tokens_of(read("fr", "bcp de monde", changes=[], alternatives=1))[0]
    assert (token.norm, token.alternatives[0].text, token.alternatives[0].tokens) == (
        "bcp",
        "beaucoup",
        range(1),
    )


def test_options_reach_a_pipeline_its_pickle_and_one_call():
    nlp = pickle.loads(pickle.dumps(verlan.load("fr", changes="accent", alternatives=1)))
    document = nlp("bcp de fievre", until="normalize")
    assert document.normalized == "bcp de fièvre" and tokens_of(document)[0].alternatives
    (document,) = nlp.pipe(["bcp de fievre"], until="normalize", change_options=ChangeOptions())
    assert document.normalized == "beaucoup de fièvre"
