"""What version 0.1.0 stored opens whole.

The files in ``released/`` were written by commit a283102, from toy data. Never write them again.
"""

import shutil
from pathlib import Path

import pytest

import verlan
from verlan.annotate import versions
from verlan.annotate.actions import Edit, perform
from verlan.annotate.exporting import ExportSettings, export
from verlan.annotate.project import Project
from verlan.annotate.refresh import refresh

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def project(tmp_path):
    """Posts: one that two annotators agree on, one that they dispute, one untouched, one from a treebank."""
    with Project(shutil.copy(RELEASED / "project.db", tmp_path)) as opened:
        yield opened


def test_a_model_parses_as_it_did():
    (sentence,) = verlan.load(RELEASED / "model")("the cat sees the fish of a hat").sentences
    fish = "(NP-OBJ (NP (D the) (N fish)) (PP (P of) (NP (D a) (N hat))))"
    assert str(sentence.tree) == f"(ROOT (S (NP-SBJ (D the) (N cat)) (VP (V sees) {fish})))"
    assert sentence.confidence == pytest.approx(0.99569, abs=1e-4)


def test_a_project_exports_as_it_did(project, tmp_path):
    export(project, tmp_path / "export.jsonl", ExportSettings(format="jsonl", unfinished=True))
    assert (tmp_path / "export.jsonl").read_bytes() == (RELEASED / "export.jsonl").read_bytes()


def test_a_project_keeps_its_links_scheme_and_discussion(project):
    ana = project.identify("secret-of-ana")
    version = versions.open_version(project, ana, 2)
    assert (ana.name, ana.adjudicator, project.annotators_per_post) == ("ana", True, 2)
    assert "VOC" in project.scheme.labels["function"]
    assert [comment["text"] for comment in versions.comments(project, ana, version)] == ["un subjonctif ?"]
    assert versions.history(project, version)[-1]["action"] == "relabel “dort” → VS"
    assert versions.is_flagged(project, ana, 2)


def test_the_work_on_a_project_goes_on(project):
    ana = project.identify("secret-of-ana")
    versions.begin_adjudication(project, ana, 2)
    for action in ("take", "finish"):
        revision = versions.open_version(project, ana, 2).revision
        perform(project, ana, 2, Edit(revision=revision, action=action, side=1))
    assert versions.post_row(project, 2)["state"] == "final"
    assert project.nlp.options.engine == verlan.load("fr").options.engine
    project.use_model("fr", engine="grammar")
    assert (refresh(project), project.nlp.options.engine) == (1, "grammar")
