"""Pre-annotating again the part of the queue that nobody has touched, with a better model."""

import os
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from verlan import training
from verlan.annotate import versions
from verlan.annotate.draft import Draft
from verlan.annotate.exporting import ExportSettings, exported_posts
from verlan.annotate.importing import BATCH, preannotate
from verlan.annotate.project import Project
from verlan.errors import InputError
from verlan.grammar.settings import TrainingSettings
from verlan.training.workspace import silent

_UNTOUCHED = "NOT EXISTS (SELECT 1 FROM versions WHERE post = posts.id)"


def retrain(
    project: Project,
    output: Path,
    treebanks: Sequence[Path],
    held_out: ExportSettings,
    settings: TrainingSettings,
    *,
    overwrite: bool = False,
    report: Callable[[str], None] = silent,
) -> None:
    """Train on the final trees and on other treebanks, but not on what `held_out` exports as dev or test."""
    posts = (post for post in exported_posts(project, held_out) if held_out.part(post.draft.text) == "train")
    trees = [tree for post in posts for tree in post.draft.trees()]
    if not trees:
        raise InputError.at(project.path, "there is no final tree to learn from yet")
    training.train(
        [*training.read_training_trees(treebanks), *trees],
        output,
        language=project.setting("language"),
        base=project.setting("model"),
        settings=settings,
        threads=os.cpu_count() or 1,
        data=[{"name": path.name} for path in (*treebanks, project.path)],
        overwrite=overwrite,
        report=report,
    )


def refresh(project: Project) -> int:
    """The number of posts pre-annotated again. Annotators can work meanwhile: what they take is left alone.

    Posts that came annotated are left alone too: their source is not the model's to replace.
    """
    nlp, count = project.nlp, 0
    raw = "NOT EXISTS (SELECT 1 FROM sources WHERE post = posts.id)"
    rows = project.scan(f"SELECT posts.id, text FROM posts WHERE {_UNTOUCHED} AND {raw}")
    while batch := list(islice(rows, BATCH)):
        drafts = preannotate(nlp, [text for _, text in batch])
        with project.writing():
            for (post, _), (draft, confidence) in zip(batch, drafts, strict=True):
                count += _restart(project, post, draft, confidence)
    return count


def _restart(project: Project, post: int, draft: Draft, confidence: float) -> bool:
    start = project.value(f"SELECT start FROM posts WHERE id = ? AND {_UNTOUCHED}", post)
    if start is None:
        return False
    revision = versions.add_revision(project, post, draft, "pre-annotate")
    project.rows("UPDATE posts SET start = ?, confidence = ? WHERE id = ?", revision, confidence, post)
    # The old one stays only where the history of a released version builds on it.
    edited = "EXISTS (SELECT 1 FROM revisions WHERE post = ? AND owner IS NOT NULL)"
    project.rows(f"DELETE FROM revisions WHERE id = ? AND NOT {edited}", start, post)
    return True
