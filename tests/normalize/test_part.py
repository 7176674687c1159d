"""The stored part: its shortlists, and the migration of the parts of release 0.2.0."""

import shutil

import numpy as np

from verlan.languages import load_language
from verlan.normalize import Normalizer
from verlan.normalize.part import PART, StoredShortlists, upgraded
from verlan.normalize.ranker import MEASURES, Ranker, describe
from verlan.store import Model

MEASURES_OF_0_2_0 = 57
"""In the French ranker."""


def test_a_ranker_with_fewer_measures_gives_the_odds_that_it_always_gave(load):
    arrays = dict(Model.open("en").read(PART))
    arrays["measure_weights"] = arrays["measure_weights"][:MEASURES_OF_0_2_0]
    old, speller = Ranker.from_arrays(arrays), load("en").speller
    described = describe(("wrld",), speller(("wrld",)), speller) + describe(
        ("thn",), speller(("thn",)), speller
    )
    assert {len(features.measures) for features in described} == {MEASURES}

    measures = np.array([features.measures[:MEASURES_OF_0_2_0] for features in described])
    hashed = old.hashed_weights[[features.hashed for features in described]].sum(axis=1)
    expected = np.maximum(measures @ old.measure_weights + hashed + old.hidden_bias, 0) @ old.output_weights
    np.testing.assert_allclose(Ranker.from_arrays(upgraded(arrays))(described), expected, atol=1e-3)


def test_a_part_with_fewer_measures_is_migrated_on_loading(load, read):
    arrays = {name: array for name, array in Model.open("en").read(PART).items() if name != "entry_keys"}
    arrays["measure_weights"] = arrays["measure_weights"][:MEASURES_OF_0_2_0]
    older = Normalizer(load_language("en"), load("en").tokenizer, arrays)
    assert read(older, "wheres the dog").normalized == "where's the dog"


def test_stored_shortlists_are_read_back_until_the_rules_are_edited(load, tmp_path):
    language = load_language(shutil.copytree(load_language("fr").folder, tmp_path / "fr"))
    shortlists = {key: load("fr").shortlists.of_token(key) for key in ("sa", "jvé", "xqzw")}
    arrays = StoredShortlists.pack(shortlists, load("fr").speller)

    def read_with(rule):
        (language.folder / "rules-mine.txt").write_text(rule, encoding="utf-8")
        return StoredShortlists.read(arrays, Normalizer(language, load("fr").tokenizer).speller)

    stored = read_with("[et] sa [alors] -> ça  # no shortlist depends on this")

    def plain(shortlist):
        rows = [(one.text, one.kind, one.span, [*one.words], [*one.weights]) for one in shortlist.candidates]
        return shortlist.flags, rows

    assert all(plain(stored.get(key)) == plain(shortlist) for key, shortlist in shortlists.items())
    assert stored.get("autre") is None
    assert read_with("xqzw -> ça") is None


def test_a_part_without_calibration_gets_one(load, read):
    arrays = {name: array for name, array in Model.open("en").read(PART).items() if "clue" not in name}
    older = Normalizer(load_language("en"), load("en").tokenizer, arrays)
    sure, doubtful = (read(older, text).sentences[0].tokens[0].change for text in ("tmrw is fine", "n then"))
    assert sure.confidence > 0.8 and (doubtful is None or doubtful.confidence < sure.confidence)
