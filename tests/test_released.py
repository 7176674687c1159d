"""What earlier versions stored opens whole.

The files in ``released/`` are of format 1, from toy data. Version 0.2.0 wrote ``neural``, and 0.1.0 the
others. Never write them again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import verlan
from verlan.annotate import discussion, versions
from verlan.annotate.actions import Edit, perform
from verlan.annotate.adjudication import Comparison
from verlan.annotate.documents import draft_of
from verlan.annotate.draft import Leaf
from verlan.annotate.edit_words import split_sentence
from verlan.annotate.exporting import ExportSettings, export
from verlan.annotate.project import Project, StoreError
from verlan.annotate.refresh import refresh
from verlan.formats.posts import parse_post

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


def test_a_neural_model_parses_as_it_did_with_the_layers_that_it_has():
    nlp = verlan.load(RELEASED / "neural")
    (sentence,) = nlp("the big dog likes the bird").sentences
    verb_phrase = "(VP (V likes) (NP-OBJ (D the) (N bird)))"
    assert str(sentence.tree) == f"(ROOT (S (NP-SBJ (D the) (A big) (N dog)) {verb_phrase}))"
    confidences = sentence.confidence, sentence.words[3].tag_confidence
    assert confidences == pytest.approx((0.99886, 0.99624), abs=3e-4)
    assert (nlp.engine.layers, sentence.entities) == ({"tags", "trees"}, None)


def test_a_project_exports_as_it_did(project, tmp_path):
    export(project, tmp_path / "export.jsonl", ExportSettings(format="jsonl", unfinished=True))
    *posts, traced = (RELEASED / "export.jsonl").read_text(encoding="utf-8").splitlines()
    *exported, last = (tmp_path / "export.jsonl").read_text(encoding="utf-8").splitlines()
    last = json.loads(last)
    assert "(NP-1 (-NONE- *T*))" in last["sentences"][0].pop("tree_with_traces")  # which it used to leave out
    assert (exported, last) == (posts, json.loads(traced))


def test_a_migrated_project_has_the_tables_of_a_new_one(project, tmp_path):
    def layout(one):
        names = [name for (name,) in one.rows("SELECT name FROM sqlite_schema ORDER BY name")]
        pragmas = [
            "user_version",
            *(f"{kind}({name})" for name in names for kind in ("table_info", "index_info")),
        ]
        return names, [list(map(tuple, one.rows(f"PRAGMA {pragma}"))) for pragma in pragmas]

    with Project.create(tmp_path / "new.db", "fr") as new:
        assert layout(project) == layout(new)


def test_a_project_that_cannot_be_written_still_opens(tmp_path, monkeypatch):
    path, connect = Path(shutil.copy(RELEASED / "project.db", tmp_path)), sqlite3.connect

    def read_only(name, **options):  # as file permissions would, but for root too
        return connect(f"{path.as_uri()}?mode=ro" if name == path else name, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with Project(path) as project:
        assert export(project, tmp_path / "a.mrg", ExportSettings())[0].total() == 2
        with pytest.raises(StoreError, match="readonly"):
            project.invite("new")
    assert path.read_bytes() == (RELEASED / "project.db").read_bytes()


def test_an_adjudication_in_progress_keeps_its_decisions(tmp_path):
    """Format 1 counted two sentence breaks as one difference, so the tag that follows them was the second."""
    path = shutil.copy(RELEASED / "project.db", tmp_path)
    text = "il dort on mange tu pars"
    first = draft_of(parse_post([(1, text), (2, f"(SENT (V {text.replace(' ', ') (V ')}))")], "test"))
    second = split_sentence(split_sentence(first.with_words({0: Leaf("il", "CLS")}), 2), 4)
    drafts = {1: first, 2: second, 0: replace(first, settled=frozenset({1}))}
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("UPDATE posts SET text = ?, state = 'disputed' WHERE id = 3", [text])
        for owner, draft in drafts.items():
            old.execute(
                "INSERT INTO revisions VALUES (?, 3, ?, 1, '', '', NULL, NULL, 2, '[]', ?)",
                [100 + owner, owner, draft.dump()],
            )
            old.execute("INSERT INTO versions VALUES (3, ?, ?, 2)", [owner, 100 + owner])
    with Project(path) as project:
        disputes = Comparison(first, second, "SENT").disputes(versions.read_revision(project, 100).draft)
    assert [(one.kind, side) for one, side in disputes] == [
        ("sentences", None),
        ("sentences", None),
        ("tag", 0),
    ]


def test_a_project_keeps_its_links_scheme_and_discussion(project):
    ana = project.identify("secret-of-ana")
    version = versions.open_version(project, ana, 2)
    assert (ana.name, ana.adjudicator, project.annotators_per_post) == ("ana", True, 2)
    assert "VOC" in project.scheme.labels["function"]
    assert [comment["text"] for comment in discussion.comments(project, ana, version)] == ["un subjonctif ?"]
    assert versions.history(project, version)[-1]["action"] == "relabel “dort” → VS"
    assert discussion.is_flagged(project, ana, 2)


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
