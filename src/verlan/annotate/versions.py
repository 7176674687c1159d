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
_HISTORY = 100
"""How many edits the editor lists. The file keeps them all."""

Request = str | None
"""The browser's name for an action. If the reply is lost, the action is sent again, and saved once."""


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


def add_revision(project: Project, post: int, draft: Draft, action: str, **columns: int | str | None) -> int:
    """`columns` are any of ``owner``, ``author``, ``undo``, ``redo`` and ``request``."""
    return project.value(
        """INSERT INTO revisions
        (post, owner, author, undo, redo, request, action, validated, lengths, content)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        post,
        *map(columns.get, ("owner", "author", "undo", "redo", "request")),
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
_ADJUDICATED = f"(SELECT revision FROM versions WHERE post = posts.id AND owner = {ADJUDICATED})"
STATE = f"""iif(
    state IN ('open', 'taken') OR {SEES_FINAL} OR (state = 'final' AND {_ADJUDICATED} IS NOT NULL),
    state, 'annotated')"""
"""A post's state as a person is told it. ``annotated`` hides whether two blind versions are the same."""
VISIBLE = f"""coalesce(
    iif({STATE} = 'final', posts.final, NULL),
    iif(:adjudicator, {_ADJUDICATED}, NULL),
    (SELECT coalesce(revision, posts.start) FROM readings LEFT JOIN versions USING (post, owner)
        WHERE post = posts.id AND reader = :user AND :adjudicator),
    (SELECT revision FROM versions WHERE post = posts.id AND owner = :user),
    posts.start)"""
"""The one revision of a post that a person is shown, in the editor and in searches: the rule of blindness."""


def who(user: Annotator) -> dict[str, Any]:
    """The parameters of `STATE` and `VISIBLE`."""
    return {"user": user.id, "adjudicator": user.adjudicator}


def reading(project: Project, user: Annotator, post: int) -> Annotator | None:
    """The annotator whose question on a post this person has read, if any."""
    query = """SELECT id, name, adjudicator FROM readings JOIN annotators ON id = owner
        WHERE post = ? AND reader = ?"""
    return next(map(Annotator._make, project.rows(query, post, user.id)), None)


def open_version(project: Project, user: Annotator, post: int) -> Version:
    """The version that `VISIBLE` shows them, and whether they may change it."""
    post_row(project, post)
    query = f"SELECT {VISIBLE}, {STATE} FROM posts WHERE id = :post"
    ((revision, state),) = project.rows(query, post=post, **who(user))
    owners, version = heads(project, post), read_revision(project, revision, user.id)
    if user.adjudicator and ADJUDICATED in owners:
        return version._replace(owner=ADJUDICATED)
    if state == "final" and owners.keys() != {user.id}:
        # No adjudicated version may exist yet. The first correction starts one, with a history of its own.
        locked = (
            None if user.adjudicator else "This is the final version, which only an adjudicator can change."
        )
        return version._replace(owner=ADJUDICATED, undo=None, redo=None, locked=locked)
    if asker := reading(project, user, post):
        if user.adjudicator:
            return version._replace(
                owner=asker.id, locked=f"This is {asker.name}'s version, to read and discuss."
            )
        return version._replace(
            locked="You have seen another version of this post, so you cannot change yours."
        )
    if user.id not in owners and state != "open":
        return version._replace(locked="Others have taken this post.")
    if state in ("annotated", "disputed"):
        # The same words whether the two agree or not.
        return version._replace(locked="The annotation of this post is over, so your version is frozen.")
    return version


def editable(project: Project, user: Annotator, post: int, revision: int) -> Version:
    """The version to edit, provided that the editor was looking at its latest revision."""
    version = open_version(project, user, post)
    if version.locked:
        raise ForbiddenError(version.locked)
    if version.revision != revision:
        raise ConflictError("This post has changed in another tab or window. Your last edit was not applied.")
    return version


def has_saved(project: Project, user: Annotator, post: int, request: Request) -> bool:
    query = "SELECT 1 FROM revisions WHERE post = ? AND author = ? AND request = ?"
    return bool(project.value(query, post, user.id, request))


def save(
    project: Project, user: Annotator, base: Version, draft: Draft, action: str, request: Request = None
) -> None:
    with project.writing():
        editable(project, user, base.post, base.revision)
        if base.owner == ADJUDICATED:
            base = base._replace(revision=begin_adjudication(project, user, base.post))
        _advance(project, user, base, draft, action, undo=base.revision, request=request)


def step(
    project: Project,
    user: Annotator,
    base: Version,
    direction: Literal["undo", "redo"],
    request: Request = None,
) -> Draft:
    """Undo or redo, by a new revision: history is never rewritten."""
    if (target := getattr(base, direction)) is None:
        raise InputError(f"there is nothing to {direction}")
    old = read_revision(project, target)
    undo, redo = (old.undo, base.revision) if direction == "undo" else (base.revision, old.redo)
    with project.writing():
        editable(project, user, base.post, base.revision)
        _advance(project, user, base, old.draft, direction, undo=undo, redo=redo, request=request)
    return old.draft


def _advance(
    project: Project, user: Annotator, base: Version, draft: Draft, action: str, **columns: int | str | None
) -> None:
    revision = add_revision(project, base.post, draft, action, owner=base.owner, author=user.id, **columns)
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


def begin_adjudication(project: Project, user: Annotator, post: int) -> int:
    """Start the adjudicated version as a copy of the first annotator's, and give its current revision."""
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
        return heads(project, post)[ADJUDICATED]


def sides(project: Project, user: Annotator, post: int) -> list[tuple[str, Draft]]:
    """The annotators' names and versions, for an adjudicator who has begun; else nothing."""
    owners = heads(project, post)
    if not user.adjudicator or owners.pop(ADJUDICATED, None) is None:
        return []
    return [
        (project.value("SELECT name FROM annotators WHERE id = ?", owner), read_revision(project, head).draft)
        for owner, head in sorted(owners.items())
    ]


def release(project: Project, annotator: Annotator, post: int | None = None) -> int:
    """Put one of someone's unfinished posts back in the queue, or all, and count them.

    Their edits stay in the history.
    """
    with project.writing():
        query = """DELETE FROM versions WHERE owner = ? AND validated < ? AND post = coalesce(?, post)
            RETURNING post"""
        posts = project.rows(query, annotator.id, FUNCTIONS, post)
        for (released,) in posts:
            _update_state(project, released)
            if project.annotators_per_post == 1:  # Nobody has to be blind, so a reader may take it over.
                project.rows("DELETE FROM readings WHERE post = ?", released)
    return len(posts)


def unfinished(project: Project, post: int) -> list[Annotator]:
    """Who has taken a post and not finished it."""
    query = """SELECT id, name, adjudicator FROM versions JOIN annotators ON id = owner
        WHERE post = ? AND validated < ? ORDER BY name"""
    return list(map(Annotator._make, project.rows(query, post, FUNCTIONS)))


def history(project: Project, version: Version) -> list[dict[str, Any]]:
    """The latest edits of a version, newest first."""
    rows = project.rows(
        f"""SELECT name AS author, time, action FROM revisions JOIN annotators ON annotators.id = author
        WHERE post = ? AND owner = ? ORDER BY revisions.id DESC LIMIT {_HISTORY}""",
        version.post,
        version.owner,
    )
    return list(map(dict, rows))
