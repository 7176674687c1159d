"""Each annotator's version of a post: who may see it, who may change it, and how a change is saved."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from verlan.annotate.draft import FUNCTIONS, TREES, Draft
from verlan.annotate.project import Annotator, Project
from verlan.errors import InputError, VerlanError

ADJUDICATED = 0
"""The owner of the version that comes of adjudication, or of importing a treebank."""
LONGEST_COMMENT = 5000
_HISTORY = 100
"""How many edits the editor lists. The file keeps them all."""


class ConflictError(VerlanError):
    """The version has changed since the editor read it."""


class ForbiddenError(VerlanError):
    """Not for this annotator, or not yet."""


class NotFoundError(VerlanError):
    """No such post."""


class Version(NamedTuple):
    """A version as one person sees it."""

    post: int
    owner: int
    revision: int
    draft: Draft
    undo: int | None
    redo: int | None
    locked: str | None = None
    """Why they cannot edit it."""


def add_revision(project: Project, post: int, draft: Draft, action: str, **columns: int | None) -> int:
    """`columns` are those of ``owner``, ``author``, ``undo`` and ``redo`` that it has."""
    return project.value(
        """INSERT INTO revisions (post, owner, author, undo, redo, action, validated, lengths, content)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        post,
        *map(columns.get, ("owner", "author", "undo", "redo")),
        action,
        draft.validated,
        json.dumps(draft.lengths()),
        draft.dump(),
    )


def read_revision(project: Project, revision: int, owner: int = ADJUDICATED) -> Version:
    ((post, text, content, undo, redo),) = project.rows(
        """SELECT post, text, content, undo, redo FROM revisions JOIN posts ON posts.id = post
        WHERE revisions.id = ?""",
        revision,
    )
    return Version(post, owner, revision, Draft.load(text, content), undo, redo)


def post_row(project: Project, post: int) -> dict[str, Any]:
    for row in project.rows("SELECT * FROM posts WHERE id = ?", post):
        return dict(row)
    raise NotFoundError(f"there is no post {post}")


def heads(project: Project, post: int) -> dict[int, int]:
    """The current revision of each owner."""
    return {
        row[0]: row[1] for row in project.rows("SELECT owner, revision FROM versions WHERE post = ?", post)
    }


SEES_FINAL = "(:adjudicator OR (SELECT value FROM settings WHERE name = 'annotators') = '1')"
"""Whether a person may see a post that became final with no adjudication."""
VISIBLE = f"""coalesce(
    (SELECT revision FROM versions WHERE post = posts.id AND owner = {ADJUDICATED}
        AND (:adjudicator OR posts.state = 'final')),
    (SELECT revision FROM versions WHERE post = posts.id AND owner = :user),
    iif({SEES_FINAL}, posts.final, NULL),
    posts.start)"""
"""The one revision of a post that a person is shown, in the editor and in searches: the rule of blindness."""


def open_version(project: Project, user: Annotator, post: int) -> Version:
    """The adjudicated version if they may see it, else their own, else the pre-annotation."""
    row, owners = post_row(project, post), heads(project, post)
    query = f"SELECT {VISIBLE} FROM posts WHERE id = :post"
    revision = project.value(query, post=post, user=user.id, adjudicator=user.adjudicator)
    owner, locked = user.id, None
    if ADJUDICATED in owners and user.adjudicator:
        owner = ADJUDICATED
    elif ADJUDICATED in owners and row["state"] == "final":
        owner, locked = ADJUDICATED, "This is the final version, which only an adjudicator can change."
    elif ADJUDICATED in owners:
        locked = "This post is being adjudicated, so it can no longer be changed."
    elif user.id not in owners and row["state"] != "open":
        locked = "Others have taken this post."
    return read_revision(project, revision, owner)._replace(locked=locked)


def editable(project: Project, user: Annotator, post: int, revision: int) -> Version:
    """The version to edit, provided that the editor was looking at its latest revision."""
    version = open_version(project, user, post)
    if version.locked:
        raise ForbiddenError(version.locked)
    if version.revision != revision:
        raise ConflictError("This post has changed in another tab or window. Your last edit was not applied.")
    return version


def save(project: Project, user: Annotator, base: Version, draft: Draft, action: str) -> None:
    _advance(project, user, base, draft, action, undo=base.revision)


def step(project: Project, user: Annotator, base: Version, direction: Literal["undo", "redo"]) -> None:
    """Undo or redo, by a new revision: history is never rewritten."""
    if (target := getattr(base, direction)) is None:
        raise InputError(f"there is nothing to {direction}")
    old = read_revision(project, target)
    undo, redo = (old.undo, base.revision) if direction == "undo" else (base.revision, old.redo)
    _advance(project, user, base, old.draft, direction, undo=undo, redo=redo)


def _advance(
    project: Project, user: Annotator, base: Version, draft: Draft, action: str, **links: int | None
) -> None:
    with project.writing():
        editable(project, user, base.post, base.revision)
        revision = add_revision(project, base.post, draft, action, owner=base.owner, author=user.id, **links)
        point(project, base.post, base.owner, revision)


def point(project: Project, post: int, owner: int, revision: int) -> None:
    """Make a revision the current one of an owner."""
    query = "INSERT OR REPLACE INTO versions SELECT post, ?, id, validated FROM revisions WHERE id = ?"
    project.rows(query, owner, revision)
    _update_state(project, post)


def _update_state(project: Project, post: int) -> None:
    """Two finished versions that are the same need no adjudication."""
    rows = project.rows("SELECT owner, revision, validated FROM versions WHERE post = ? ORDER BY owner", post)
    finished = [revision for _, revision, validated in rows if validated == FUNCTIONS]
    if rows and rows[0]["owner"] == ADJUDICATED:
        state = "final" if rows[0]["validated"] == FUNCTIONS else "disputed"
    elif len(rows) < project.annotators_per_post:
        state = "open"
    elif len(finished) < len(rows):
        state = "taken"
    else:
        first, *others = (read_revision(project, revision).draft.content for revision in finished)
        state = "final" if all(other == first for other in others) else "disputed"
    final = finished[0] if state == "final" else None
    project.rows("UPDATE posts SET state = ?, final = ? WHERE id = ?", state, final, post)


def begin_adjudication(project: Project, user: Annotator, post: int) -> None:
    """Freeze the annotators' versions, and start the adjudicated one as a copy of the first."""
    if not user.adjudicator:
        raise ForbiddenError("Only an adjudicator can see other annotators' work.")
    with project.writing():
        state, owners = post_row(project, post)["state"], heads(project, post)
        if state not in ("disputed", "final"):
            raise ForbiddenError("This post cannot be adjudicated until its annotators have finished it.")
        if ADJUDICATED not in owners:
            draft = read_revision(project, owners[min(owners)]).draft
            draft = replace(draft, validated=FUNCTIONS if state == "final" else TREES)
            revision = add_revision(
                project, post, draft, "begin adjudication", owner=ADJUDICATED, author=user.id
            )
            point(project, post, ADJUDICATED, revision)


def sides(project: Project, user: Annotator, post: int) -> list[tuple[str, Draft]]:
    """The annotators' names and versions, for an adjudicator who has begun; else nothing."""
    owners = heads(project, post)
    if not user.adjudicator or owners.pop(ADJUDICATED, None) is None:
        return []
    return [
        (project.value("SELECT name FROM annotators WHERE id = ?", owner), read_revision(project, head).draft)
        for owner, head in sorted(owners.items())
    ]


def release(project: Project, annotator: Annotator) -> int:
    """Put someone's unfinished posts back in the queue, and count them. Their edits stay in the history."""
    with project.writing():
        query = "DELETE FROM versions WHERE owner = ? AND validated < ? RETURNING post"
        posts = project.rows(query, annotator.id, FUNCTIONS)
        for (post,) in posts:
            _update_state(project, post)
    return len(posts)


def history(project: Project, version: Version) -> list[dict[str, Any]]:
    """The latest edits of a version, newest first."""
    rows = project.rows(
        f"""SELECT name AS author, time, action FROM revisions JOIN annotators ON annotators.id = author
        WHERE post = ? AND owner = ? ORDER BY revisions.id DESC LIMIT {_HISTORY}""",
        version.post,
        version.owner,
    )
    return list(map(dict, rows))


def comment(project: Project, user: Annotator, post: int, text: str) -> None:
    post_row(project, post)
    if not 0 < len(text.strip()) <= LONGEST_COMMENT:
        raise InputError(f"a comment has 1 to {LONGEST_COMMENT:,} characters")
    project.rows("INSERT INTO comments (post, author, text) VALUES (?, ?, ?)", post, user.id, text.strip())


def comments(project: Project, user: Annotator, version: Version) -> list[dict[str, Any]]:
    """A comment can give a tree away, so others' are shown only to those who can no longer be swayed."""
    onlooker = user.adjudicator and version.locked is not None
    everyone = version.owner == ADJUDICATED or onlooker or project.annotators_per_post == 1
    rows = project.rows(
        """SELECT name AS author, time, text FROM comments JOIN annotators ON annotators.id = author
        WHERE post = ? AND (? OR author = ?) ORDER BY comments.id""",
        version.post,
        everyone,
        user.id,
    )
    return list(map(dict, rows))


def set_flag(project: Project, user: Annotator, post: int, flagged: bool) -> None:
    """An adjudicator sees every flag on a post, and takes them all down."""
    post_row(project, post)
    if flagged:
        project.rows("INSERT OR IGNORE INTO flags (post, author) VALUES (?, ?)", post, user.id)
    else:
        project.rows(
            "DELETE FROM flags WHERE post = ? AND (? OR author = ?)", post, user.adjudicator, user.id
        )


FLAGGED = "EXISTS (SELECT 1 FROM flags WHERE post = posts.id AND (:adjudicator OR author = :user))"


def is_flagged(project: Project, user: Annotator, post: int) -> bool:
    query = f"SELECT {FLAGGED} FROM posts WHERE id = :post"
    return bool(project.value(query, post=post, user=user.id, adjudicator=user.adjudicator))
