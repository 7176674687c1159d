"""Pre-annotating again the part of the queue that nobody has touched, with a better model."""

from itertools import islice

from verlan.annotate import versions
from verlan.annotate.draft import Draft
from verlan.annotate.importing import BATCH, preannotate
from verlan.annotate.project import Project

_UNTOUCHED = "NOT EXISTS (SELECT 1 FROM versions WHERE post = posts.id)"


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
