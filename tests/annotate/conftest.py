"""Drafts written in the ``.posts`` notation, and projects that share one loaded model."""

import pytest

from verlan.annotate.actions import Edit, perform
from verlan.annotate.documents import draft_of
from verlan.annotate.importing import Incoming, add_posts
from verlan.annotate.project import Project
from verlan.annotate.versions import open_version
from verlan.formats.posts import parse_post
from verlan.pipeline import load

TREE = "(SENT (VN (CLS-SUJ il) (V voit)) (NP-OBJ (DET le) (NC {0})))"


@pytest.fixture(scope="session")
def nlp():
    return load("fr", style="learned")


@pytest.fixture(scope="session")
def drafted():
    return lambda *lines: draft_of(parse_post(list(enumerate(lines, 1)), "test"))


@pytest.fixture
def shared_model(nlp, monkeypatch):
    monkeypatch.setattr(
        "verlan.pipeline.load", lambda name, **options: nlp if name == "fr" else load(name, **options)
    )


@pytest.fixture
def project(tmp_path, shared_model):
    with Project.create(tmp_path / "bank.db", "fr", double=True) as made:
        yield made


@pytest.fixture
def team(project, drafted):
    nouns = {"chat": 0.9, "chien": 0.2, "loup": 0.5}
    add_posts(
        project,
        (
            Incoming(noun, "forum", drafted(f"il voit le {noun}", TREE.format(noun)), sure)
            for noun, sure in nouns.items()
        ),
    )
    return [
        project.identify(project.invite(name, adjudicator=name == "judge"))
        for name in ("ana", "ben", "judge")
    ]


@pytest.fixture
def do(project):
    def run(user, action, post=1, **fields):
        perform(
            project,
            user,
            post,
            Edit(revision=open_version(project, user, post).revision, action=action, **fields),
        )
        return open_version(project, user, post)

    return run
