"""Flags and comments: how an annotator asks about a post, and how an adjudicator answers.

A comment or a tree can sway whoever sees it. So an annotator sees only their own conversation until the post
is final, and an adjudicator who reads another's question gives up annotating that post.
"""

from typing import Any

from verlan.annotate import versions
from verlan.annotate.project import Annotator, Project
from verlan.annotate.versions import ADJUDICATED, ForbiddenError, Request, Version, who
from verlan.errors import InputError

LONGEST_COMMENT = 5000

FLAGGED = "EXISTS (SELECT 1 FROM flags WHERE post = posts.id AND (:adjudicator OR author = :user))"
ANSWERED = """(SELECT recipient IS NOT NULL FROM comments
    WHERE post = posts.id AND (:adjudicator OR :user IN (author, recipient)) ORDER BY id DESC)"""
"""Whether the last word in a person's conversation is an adjudicator's answer."""


def comment(project: Project, user: Annotator, post: int, text: str, request: Request = None) -> None:
    """An adjudicator's comment answers the annotator whose question they are reading."""
    versions.post_row(project, post)
    if not 0 < len(text.strip()) <= LONGEST_COMMENT:
        raise InputError(f"a comment has 1 to {LONGEST_COMMENT:,} characters")
    asker = versions.reading(project, user, post) if user.adjudicator else None
    if versions.open_version(project, user, post).owner == ADJUDICATED:
        asker = None  # The adjudicator is looking at both versions, and speaks of both.
    project.rows(
        """INSERT INTO comments (post, author, text, recipient, request)
        SELECT :post, :user, :text, :recipient, :request WHERE NOT EXISTS
        (SELECT 1 FROM comments WHERE post = :post AND author = :user AND request = :request)""",
        post=post,
        user=user.id,
        text=text.strip(),
        recipient=asker and asker.id,
        request=request,
    )


def comments(project: Project, user: Annotator, version: Version) -> list[dict[str, Any]]:
    """Their own conversation; or everyone's, for those who can no longer be swayed."""
    onlooker = user.adjudicator and version.locked is not None
    everyone = version.owner == ADJUDICATED or onlooker or project.annotators_per_post == 1
    rows = project.rows(
        """SELECT writer.name AS author, reader.name AS recipient, time, text FROM comments
        JOIN annotators AS writer ON writer.id = author
        LEFT JOIN annotators AS reader ON reader.id = recipient
        WHERE post = ? AND (? OR ? IN (author, recipient)) ORDER BY comments.id""",
        version.post,
        everyone,
        user.id,
    )
    return list(map(dict, rows))


def set_flag(project: Project, user: Annotator, post: int, flagged: bool) -> None:
    """An adjudicator sees every flag on a post, and takes them all down."""
    versions.post_row(project, post)
    if flagged:
        project.rows("INSERT OR IGNORE INTO flags (post, author) VALUES (?, ?)", post, user.id)
    else:
        project.rows(
            "DELETE FROM flags WHERE post = ? AND (? OR author = ?)", post, user.adjudicator, user.id
        )


def is_flagged(project: Project, user: Annotator, post: int) -> bool:
    return bool(project.value(f"SELECT {FLAGGED} FROM posts WHERE id = :post", post=post, **who(user)))


def askers(project: Project, user: Annotator, version: Version) -> dict[str, bool]:
    """For an adjudicator, the others who have flagged or commented on a post, and whether each flag is up."""
    if not user.adjudicator or version.owner == ADJUDICATED:
        return {}
    rows = project.rows(
        """SELECT name, id IN (SELECT author FROM flags WHERE post = :post) AS flagged FROM annotators
        WHERE id != :user AND
        (flagged OR id IN (SELECT author FROM comments WHERE post = :post AND recipient IS NULL))
        AND (:blind OR id IN (SELECT owner FROM versions WHERE post = :post))
        ORDER BY flagged DESC, name""",
        post=version.post,
        user=user.id,
        blind=project.annotators_per_post > 1,
    )
    return {name: bool(flagged) for name, flagged in rows}


def cost_of_reading(project: Project, user: Annotator, version: Version) -> str | None:
    """What an adjudicator would give up by reading another's question, if anything."""
    if version.locked:
        return None
    if user.id in versions.heads(project, version.post):
        if user in versions.unfinished(project, version.post):
            return "You are annotating this post, and would have to give it back. Or finish it first."
        return "Your own version would then be frozen."
    others = """SELECT count(*) FROM annotators WHERE id != :user AND
        (secret_hash IS NOT NULL OR id IN (SELECT owner FROM versions WHERE post = :post))
        AND id NOT IN (SELECT reader FROM readings WHERE post = :post)"""
    if project.value(others, post=version.post, user=user.id) < project.annotators_per_post:
        return "You could then no longer annotate it, and nobody else is invited who could."
    return None


def read_question(project: Project, user: Annotator, post: int, name: str) -> None:
    """From now on an adjudicator is shown this annotator's version, and their comments answer it."""
    with project.writing():
        if name not in askers(project, user, versions.open_version(project, user, post)):
            raise ForbiddenError("Only an adjudicator can read a question, and only one that was asked.")
        versions.release(project, user, post)
        project.rows("REPLACE INTO readings VALUES (?, ?, ?)", post, user.id, project.annotator(name).id)


def open_question(project: Project, user: Annotator, post: int) -> None:
    """An adjudicator who opens a flagged post reads its question at once, unless that has a cost."""
    version = versions.open_version(project, user, post)
    flaggers = [name for name, flagged in askers(project, user, version).items() if flagged]
    if flaggers and not versions.reading(project, user, post) and not cost_of_reading(project, user, version):
        read_question(project, user, post, flaggers[0])
