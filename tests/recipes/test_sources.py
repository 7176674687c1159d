"""The table of sources, the recipes that name them, and the notices that are written from both."""

import ast
import re
import tomllib

import pytest

from recipes import notices
from recipes.corpus import Folders, HeldOut
from recipes.recipe import RAW_TEXT, Recipe, languages
from recipes.sources import PROJECT, table
from verlan.errors import InputError
from verlan.store import Model, shipped_languages


@pytest.fixture(scope="module")
def steps():
    """Of each language, by name."""
    recipes = {code: Recipe.of(code, Folders(PROJECT / "no-data", cleaned=PROJECT)) for code in languages()}
    return {code: {name: recipe.step(name) for name in recipe.tables} for code, recipe in recipes.items()}


def test_the_notices_and_cards_are_in_step_with_the_table():
    stale = [path.name for path, text in notices.documents().items() if path.read_text("utf-8") != text]
    assert not stale, "run python -m recipes.notices"


def test_the_wheel_declares_and_holds_the_licence_of_everything_that_ships():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    packed = {path for pattern in project["license-files"] for path in PROJECT.glob(pattern)}
    cards = (card for code in shipped_languages() for card in Model.open(code).manifest["parts"].values())
    for source in (table().sources[table().key_of(one["name"])] for card in cards for one in card["data"]):
        assert set(source.licences) <= set(project["license"].split(" AND "))
        for licence in source.terms:
            assert licence.commercial
            assert not licence.text or PROJECT / "licences" / licence.text in packed


def test_no_two_sources_have_one_name_and_no_file_has_two_uses():
    sources = table().sources.values()
    assert len({source.name for source in sources}) == len(sources)
    files = [
        path for one in sources if one.format != "masc" for paths in one.files.values() for path in paths
    ]
    assert len(set(files)) == len(files)


def test_every_shipped_language_has_a_recipe():
    assert languages() == shipped_languages()


def test_no_module_names_a_language():
    named = re.compile(rf"(?:^|/)(?:{'|'.join(languages())})(?:$|[/_-])")
    found = {
        (path.name, node.value)
        for path in (PROJECT / "recipes").glob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and named.search(node.value)
    }
    assert found <= {("ud_tags.py", "en")}  # There it is the French pronoun.


def test_all_raw_text_that_a_step_reads_is_cleaned_first(steps):
    for own in steps.values():
        read = {corpus.key for step in own.values() for corpus in step.corpora if corpus.is_cleaned}
        assert read == {corpus.key for corpus in own[RAW_TEXT].options.corpora}


def test_every_dev_and_test_set_is_kept_out_of_raw_text(steps):
    held = {one.name for own in steps.values() for one in own[RAW_TEXT].corpora if isinstance(one, HeldOut)}
    sets = {
        f"{key}:{use}"
        for key, one in table().sources.items()
        for use in ("tune", "score")
        if use in one.files
    }
    # The sets of entities on a treebank have that treebank's text.
    assert held == {name for name in sets if "-entities:" not in name}


def test_the_french_ud_test_files_train_nothing(miniature):
    recipe = Recipe.of("fr", miniature)
    corpora = (corpus for name in recipe.tables if name != RAW_TEXT for corpus in recipe.step(name).corpora)
    read = {
        path.name.removesuffix(".conllu.gz") for one in corpora if one.use == "train" for path in one.files
    }
    assert {"fr_gsd-ud-dev", "fr_parisstories-ud-train"} <= read
    held_out = [
        "gsd-ud-test",
        *(f"{bank}-ud-{half}" for bank in ("parisstories", "sequoia") for half in ("dev", "test")),
    ]
    assert read.isdisjoint(f"fr_{name}" for name in held_out)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            '[tagger]\nauxiliary = ["ud-gsd:score"]',
            r"\[tagger\]: auxiliary\[0\]: ud-gsd:score is only ever scored",
        ),
        ('[tagger]\nauxiliary = ["fsmb:tune"]', "fsmb forbids commercial use"),
        ('[tagger]\nauxiliary = ["pmumt"]', "pmumt has no files to train on"),
        ('[tagger]\nauxiliary = ["seqoia"]', "no source 'seqoia'"),
        ("[tagger]\nauxiliary = [3]", "expected the name of a source"),
        ("[tagger]\nepochs = 3", "unknown key 'epochs'"),
        ("[tagger.settings]\nepoch = 3", "unknown key 'settings.epoch'"),
        ('[fr.tagger.settings]\nepochs = "3"', "settings.epochs must be a whole number"),
        ("[taggers]\nepochs = 3", "'taggers' is not the table of a step"),
        ("[fr.taggers]\nepochs = 3", "'taggers' is not the table of a step"),
        ("[fr]\ntagger = 3", "'tagger' is not the table of a step"),
    ],
)
def test_a_wrong_recipe_is_refused(tmp_path, change, cause):
    (tmp_path / "changes.toml").write_text(change)
    with pytest.raises(InputError, match=cause):
        Recipe.of("fr", Folders(tmp_path), [tmp_path / "changes.toml"]).step("tagger")
