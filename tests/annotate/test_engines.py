"""Which engine pre-annotates a project, and which one ``retrain`` trains."""

import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from verlan.annotate import retraining
from verlan.annotate.project import Project
from verlan.cli import app
from verlan.errors import InputError, MissingExtraError
from verlan.store import Model

GRAMMAR_ONLY = Path(__file__).parents[1] / "released" / "model"


def annotate(command, *arguments):
    result = CliRunner().invoke(app, ["annotate", command, "p.db", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stderr


def in_use():
    with Project("p.db") as project:
        return project.nlp.model.folder.name, project.nlp.options.engine


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Its model has both engines by name. The neural one is never run, since there is no raw post."""
    monkeypatch.chdir(tmp_path)
    Model.open(shutil.copytree(GRAMMAR_ONLY, "both")).write("neural", {})
    Path("a.mrg").write_text("".join(f"(ORDER (V see) (THING (D the) (N cat{at})))\n" for at in range(60)))
    annotate("init", "--model", "both")
    annotate("import", "a.mrg")


def test_a_project_uses_the_best_engine_until_it_is_given_another():
    assert in_use() == ("both", "neural")
    assert "with the grammar engine of" in annotate("preannotate", "--engine", "grammar")
    assert "with the grammar engine of" in annotate("preannotate")
    assert "with the neural engine of" in annotate("preannotate", "--model", "both")
    Path("p.db").unlink()
    annotate("init", "--model", "both", "--engine", "Grammar")
    assert in_use() == ("both", "grammar")


def test_retraining_fine_tunes_the_neural_engine_in_use(monkeypatch):
    def train_neural(trees, output, *, base, **_):
        assert 40 < len(trees) < 55 and trees[0].leaves[:2] == ("see", "the")
        return Model.open(shutil.copytree(base, output))

    monkeypatch.setattr(
        retraining, "scores_of", lambda nlp, _: {"F1": nlp.model.folder.name == "tuned", "tags": 0}
    )
    monkeypatch.setitem(sys.modules, "verlan.training.neural", SimpleNamespace(train_neural=train_neural))
    annotate("retrain", "-o", "tuned")
    assert in_use() == ("tuned", "neural")


def test_grammars_replace_the_neural_engine_only_when_asked_for(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for name in [name for name in sys.modules if "neural" in name and "training" in name]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(MissingExtraError, match=r"\[train\].*--engine grammar"):
        annotate("retrain", "-o", "new")
    assert in_use() == ("both", "neural")


def test_retraining_switches_only_to_a_model_that_is_better_on_held_out_trees():
    annotate("preannotate", "--engine", "grammar")
    assert re.search(r"held-out trees, before: F1 0.00.*after: F1 100.00", annotate("retrain", "-o", "new"))
    assert in_use() == ("new", "grammar")
    assert "keeps its model" in annotate("retrain", "-o", "same")
    assert in_use() == ("new", "grammar")


def test_too_few_final_posts_to_judge_by_are_refused():
    with pytest.raises(InputError, match=r"\d+ final post\(s\) are too few"):
        annotate("retrain", "-o", "new", "--test", "50", "--engine", "grammar")
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["preannotate", "--engine", "steam"], "steam: not an engine"),
        (["preannotate", "--engine", "neural"], "has no neural engine"),
        (["retrain", "-o", "new", "--engine", "steam"], "steam: not an engine"),
        (["retrain", "-o", "new", "--engine", "neural"], "no neural engine to fine-tune"),
        (["retrain", "-o", "new", "--engine", "neural", "--cycles", "0"], "are for --engine grammar"),
    ],
)
def test_an_engine_that_cannot_serve_is_refused_and_changes_nothing(arguments, cause):
    annotate("preannotate", "--model", str(GRAMMAR_ONLY))
    with pytest.raises(InputError, match=cause):
        annotate(*arguments)
    assert in_use() == ("model", "grammar")
