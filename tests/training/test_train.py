import json
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import verlan
from verlan.cli import app
from verlan.formats.posts import read_posts
from verlan.grammar.settings import TrainingSettings
from verlan.grammar.training import Trainer
from verlan.projection.onto_tokens import token_tree
from verlan.training import train

QUICK = TrainingSettings(cycles=2, grammars=2)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def model(toy_trees, toy_language, tmp_path_factory):
    return train(toy_trees, tmp_path_factory.mktemp("toy") / "model", language=toy_language, settings=QUICK)


def test_a_new_language_needs_a_folder_and_a_treebank(model):
    (sentence,) = verlan.load(model.folder)("the big dog likes the bird").sentences
    expected = "(ROOT (S (NP-SBJ (D the) (A big) (N dog)) (VP (V likes) (NP-OBJ (D the) (N bird)))))"
    assert str(sentence.tree) == expected


def test_a_model_carries_its_language(model, tmp_path):
    moved = shutil.copytree(model.folder, tmp_path / "moved")
    assert verlan.load(moved).language.folder == moved / "language"


def test_the_seed_alone_decides_the_model(model, toy_trees, toy_language, tmp_path):
    same = train(toy_trees, tmp_path / "same", language=toy_language, settings=QUICK, threads=2)
    other = train(toy_trees, tmp_path / "other", language=toy_language, settings=QUICK, seed=1)
    assert files(same.folder) == files(model.folder)
    assert files(other.folder)["grammar.npz"] != files(model.folder)["grammar.npz"]


def test_an_interrupted_run_resumes_to_the_same_model(model, toy_trees, toy_language, tmp_path, monkeypatch):
    def interrupt(line):
        if line.startswith("Cycle 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(toy_trees, tmp_path / "model", language=toy_language, settings=QUICK, report=interrupt)
    assert not (tmp_path / "model").exists()
    seeds, cycle = [], Trainer.cycle
    monkeypatch.setattr(
        Trainer, "cycle", lambda self, grammar, seed: seeds.append(seed) or cycle(self, grammar, seed)
    )
    resumed = train(toy_trees, tmp_path / "model", language=toy_language, settings=QUICK)
    assert seeds == [[0, 0, 1], [0, 1, 1]]
    assert files(resumed.folder) == files(model.folder)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_nothing_is_overwritten_unasked(model, toy_trees, toy_language, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(verlan.InputError, match="is not a model"):
        train(toy_trees, tmp_path, language=toy_language, overwrite=True)
    with pytest.raises(verlan.InputError, match="--overwrite"):
        train(toy_trees, model.folder, language=toy_language)
    (tmp_path / "new.partial/model").mkdir(parents=True)
    with pytest.raises(verlan.InputError, match="needed for checkpoints"):
        train(toy_trees, tmp_path / "new", language=toy_language)


def test_overwriting_replaces_a_models_files_and_no_others(model, toy_trees, toy_language, tmp_path):
    old = train(toy_trees[:5], tmp_path / "model", language=toy_language, settings=QUICK)
    (old.folder / "language/stale.txt").write_text("old")
    (old.folder / "notes.txt").write_text("mine")
    new = train(toy_trees, old.folder, language=toy_language, settings=QUICK, overwrite=True)
    new.check()
    assert new.digest == model.digest != old.digest
    assert (new.folder / "notes.txt").read_text() == "mine"
    assert not (new.folder / "language/stale.txt").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_tags_alone_cannot_train_a_grammar(toy_trees, toy_language, tmp_path):
    with pytest.raises(verlan.InputError, match="needs bracketed trees"):
        train([replace(tree, brackets=()) for tree in toy_trees], tmp_path / "model", language=toy_language)


def test_one_tree_is_enough(toy_trees, toy_language, tmp_path):
    model = train(toy_trees[:1], tmp_path / "model", language=toy_language)
    assert len(verlan.load(model.folder)("what is this ?", tokenized=True).sentences[0].tree) == 4


def test_a_treebank_of_tokens_as_typed_teaches_words(fr, informal, tmp_path):
    sentences = [one for path in informal[:3] for post in read_posts(path) for one in post.sentences]
    trees = [token_tree(one, one.normalized_tree, fr.projection) for one in sentences]
    assert any("CLS+V" in tree.tags for tree in trees)
    nlp = verlan.load(train(trees, tmp_path / "model", language="fr", settings=QUICK).folder)
    assert {tag for tag in nlp.engine.tagger.tags if "+" in tag or tag == "Y"} <= {"P+D", "P+PRO"}
    assert nlp("jai faim").sentences[0].tokens[0].tag == "CLS+V"


def test_the_command_reports_dev_scores_by_cycle(toy_trees, toy_language, tmp_path):
    treebank, output = tmp_path / "toy.mrg", tmp_path / "model"
    treebank.write_text("".join(f"{tree}\n" for tree in toy_trees))
    options = ["--lang", toy_language, "--dev", treebank, "--cycles", 2, "--grammars", 1, "--jackknife", 2]
    result = CliRunner().invoke(app, list(map(str, ["train", treebank, "-o", output, *options])))
    assert result.exit_code == 0, result.output
    assert "Cycle 1 of 2: dev F1" in result.stderr
    card = json.loads((output / "manifest.json").read_text())["parts"]["grammar"]
    assert card["data"] == [{"name": "toy.mrg"}]
    assert card["scores"]["dev F1, cycle 2"] > 90
