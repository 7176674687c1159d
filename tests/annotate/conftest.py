"""Drafts written in the ``.posts`` notation, and projects that share one loaded model."""

import pytest

from verlan.annotate.documents import draft_of
from verlan.annotate.project import Project
from verlan.formats.posts import parse_post
from verlan.pipeline import load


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
