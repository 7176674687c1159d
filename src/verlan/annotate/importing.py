"""Bringing raw posts or a treebank into a project. An import is whole or nothing."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from verlan.annotate import versions
from verlan.annotate.documents import draft_of
from verlan.annotate.draft import FUNCTIONS, Draft
from verlan.annotate.project import Project
from verlan.annotate.pseudonyms import Pseudonyms
from verlan.errors import InputError
from verlan.pipeline import Pipeline

LONGEST_POST = 20_000
"""In characters: some 4,000 words. Every edit saves and redraws a whole post."""
BATCH = 200


class Incoming(NamedTuple):
    """A post on its way in. It is final if its draft is validated through the last layer."""

    name: str
    subcorpus: str
    draft: Draft
    confidence: float | None = None
    format: str | None = None
    record: str | None = None


@dataclass
class Imported:
    posts: int = 0
    sentences: int = 0
    duplicates: int = 0
    """Posts passed over because the project has one of the same subcorpus, name and text."""
    strangers: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The uses of each label that the scheme lacks, by kind and name."""


def pseudonyms_of(project: Project) -> Pseudonyms:
    return Pseudonyms(project.nlp.tokenizer, bytes.fromhex(project.setting("salt")))


def preannotate(nlp: Pipeline, texts: list[str]) -> list[tuple[Draft, float]]:
    """The model's draft of each post, and its confidence in the least sure sentence."""
    return [
        (draft_of(document), min((float(one.confidence or 0) for one in document.sentences), default=0))
        for document in nlp.batch(texts)
    ]


def raw_posts(
    project: Project, posts: Iterable[tuple[str, str]], subcorpus: str, *, pseudonymize: bool = False
) -> Iterator[Incoming]:
    """Pre-annotate posts, each given as its name and its text. Blank ones are passed over."""
    nlp, pseudonyms, posts = project.nlp, pseudonyms_of(project), iter(posts)
    while batch := list(islice(posts, BATCH)):
        for name, text in batch:
            check_length(subcorpus, name, text)
        texts = [pseudonyms.text(text) if pseudonymize else text for _, text in batch]
        for (name, _), (draft, confidence) in zip(batch, preannotate(nlp, texts), strict=True):
            if draft.runs:
                yield Incoming(pseudonyms.name(name) if pseudonymize else name, subcorpus, draft, confidence)


def check_length(source: str, name: str, text: str) -> None:
    if len(text) > LONGEST_POST:
        cause = f"post {name} has {len(text):,} characters; the limit in a project is {LONGEST_POST:,}"
        raise InputError.at(source, cause)


def add_posts(project: Project, posts: Iterable[Incoming]) -> Imported:
    """Posts are staged outside the project's file, so annotators wait only for the final copy."""
    report, scheme = Imported(), project.scheme
    project.rows(
        """CREATE TEMP TABLE staged (id INTEGER PRIMARY KEY, name, subcorpus, text, confidence, format,
        record, validated, lengths, content)"""
    )
    try:
        for name, subcorpus, draft, *rest in posts:
            known = "SELECT 1 FROM posts WHERE subcorpus = ? AND name = ? AND text = ?"
            if project.value(known, subcorpus, name, draft.text):
                report.duplicates += 1
                continue
            values = (
                name,
                subcorpus,
                draft.text,
                *rest,
                draft.validated,
                json.dumps(draft.lengths()),
                draft.dump(),
            )
            project.rows("INSERT INTO staged VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)
            report.posts += 1
            report.sentences += len(draft.sentences)
            report.strangers.update(found[:2] for found in scheme.strangers(draft))
        with project.writing():
            _copy_staged(project)
    finally:
        project.rows("DROP TABLE staged")
    return report


def _copy_staged(project: Project) -> None:
    after = {
        "post": project.value("SELECT coalesce(max(id), 0) FROM posts"),
        "revision": project.value("SELECT seq FROM sqlite_sequence WHERE name = 'revisions'") or 0,
    }
    final = f"validated = {FUNCTIONS}"
    for query in (
        f"""INSERT INTO posts SELECT id + :post, subcorpus, name, text, confidence, id + :revision,
        iif({final}, 'final', 'open'), iif({final}, id + :revision, NULL) FROM staged""",
        """INSERT INTO revisions (id, post, action, validated, lengths, content)
        SELECT id + :revision, id + :post, iif(format IS NULL, 'pre-annotate', 'import'),
        validated, lengths, content FROM staged""",
        "INSERT INTO sources SELECT id + :post, format, record FROM staged WHERE format IS NOT NULL",
        f"""INSERT INTO versions SELECT id + :post, {versions.ADJUDICATED}, id + :revision, validated
        FROM staged WHERE {final}""",
    ):
        project.rows(query, **after)
