"""Bringing a project of format 1 up to format 2."""

import json
from collections.abc import Callable
from sqlite3 import Row

from verlan.annotate.adjudication import Comparison
from verlan.annotate.differences import Difference, differences
from verlan.annotate.draft import Draft

Rows = Callable[..., list[Row]]
"""Runs a statement on the project's file, as `Project.rows` does."""

_ADDITIONS = (
    "ALTER TABLE revisions ADD COLUMN request TEXT",
    "ALTER TABLE comments ADD COLUMN recipient INTEGER REFERENCES annotators",
    "ALTER TABLE comments ADD COLUMN request TEXT",
    """CREATE TABLE readings (
    post INTEGER NOT NULL REFERENCES posts,
    reader INTEGER NOT NULL REFERENCES annotators,
    owner INTEGER NOT NULL REFERENCES annotators,
    PRIMARY KEY (post, reader)
) WITHOUT ROWID""",
)


def migrate(rows: Rows, top: str | None) -> None:
    """To be called in a transaction. `top` is the scheme's phrase over every sentence."""
    for statement in _ADDITIONS:
        rows(statement)
    for (post,) in rows("SELECT post FROM versions WHERE owner = 0"):
        _renumber_decisions(rows, post, top)
    rows("PRAGMA user_version = 2")


def _renumber_decisions(rows: Rows, post: int, top: str | None) -> None:
    """Format 1 numbered the differences of whole trees. `Comparison` cuts some in two, and adds lemmas."""
    query = """SELECT text, content FROM versions JOIN revisions ON revisions.id = revision
        JOIN posts ON posts.id = versions.post
        WHERE posts.id = ? AND versions.owner > 0 ORDER BY versions.owner"""
    sides = [Draft.load(*row) for row in rows(query, post)]
    if len(sides) != 2:
        return
    old = [_parts(one) for one in differences(*sides) if not one.lemmas]
    new = [_parts(one) for one in Comparison(sides[0], sides[1], top).differences]
    query = "SELECT id, json_extract(content, '$.settled') FROM revisions WHERE post = ? AND owner = 0"
    for revision, stored in rows(query, post):
        decided = {part for number in json.loads(stored) for part in old[number]}
        settled = json.dumps([number for number, parts in enumerate(new) if parts <= decided])
        update = "UPDATE revisions SET content = json_set(content, '$.settled', json(?)) WHERE id = ?"
        rows(update, settled, revision)


def _parts(difference: Difference) -> set[tuple[str, object]]:
    return {(kind, part) for kind, parts in vars(difference).items() for part in parts}
