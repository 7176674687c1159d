"""Finding posts: the next one to work on, lists of them, and tree search."""

from itertools import islice
from typing import Any, Literal, NamedTuple

from verlan.annotate import versions
from verlan.annotate.documents import Projector
from verlan.annotate.draft import FUNCTIONS, Draft
from verlan.annotate.project import Annotator, Project
from verlan.annotate.versions import FLAGGED, VISIBLE
from verlan.treebank.search import Pattern

Order = Literal["import", "confidence"]
Shelf = Literal["todo", "started", "finished", "flagged", "disputed", "final"]

PAGE = 50
_SEARCHED_AT_ONCE = 1000
"""Posts for each request of a search: a fraction of a second, so that other annotators do not wait."""

_ORDERS = {"import": "posts.id", "confidence": "confidence, posts.id"}
_MINE = "SELECT post FROM versions WHERE owner = :user"
_ADJUDICATED = f"EXISTS (SELECT 1 FROM versions WHERE post = posts.id AND owner = {versions.ADJUDICATED})"
_SHELVES = {
    "todo": "state = 'open' AND NOT EXISTS (SELECT 1 FROM versions WHERE post = posts.id AND owner = :user)",
    "started": f"posts.id IN ({_MINE} AND validated < {FUNCTIONS})",
    "finished": f"posts.id IN ({_MINE} AND validated = {FUNCTIONS})",
    "flagged": "posts.id IN (SELECT post FROM flags WHERE :adjudicator OR author = :user)",
    "disputed": "state = 'disputed' AND :adjudicator",
    # That a post is final before anyone has adjudicated it would tell one annotator what the other did.
    "final": f"state = 'final' AND ({versions.SEES_FINAL} OR {_ADJUDICATED})",
}
_IN_SUBCORPUS = "(:subcorpus = '' OR subcorpus = :subcorpus)"


class Hit(NamedTuple):
    """A match, in the characters of its post."""

    post: int
    text: str
    start: int
    end: int
    label: str


def _who(user: Annotator) -> dict[str, Any]:
    return {"user": user.id, "adjudicator": user.adjudicator}


def next_post(
    project: Project,
    user: Annotator,
    *,
    order: Order = "import",
    subcorpus: str = "",
    adjudicate: bool = False,
) -> int | None:
    """A post that they have started, else a new one, which is then theirs. Flagged posts are passed over."""
    own_flag = "EXISTS (SELECT 1 FROM flags WHERE post = posts.id AND author = :user)"
    with project.writing():
        for shelf in ("disputed",) if adjudicate else ("started", "todo"):
            query = f"""SELECT id, start FROM posts WHERE {_SHELVES[shelf]} AND {_IN_SUBCORPUS}
                AND NOT {own_flag} ORDER BY {_ORDERS[order]} LIMIT 1"""
            for post, start in project.rows(query, subcorpus=subcorpus, **_who(user)):
                if shelf == "todo":
                    versions.point(project, post, user.id, start)
                return post
    return None


def shelf_sizes(project: Project, user: Annotator, *, subcorpus: str = "") -> dict[str, int]:
    within = f" AND {_IN_SUBCORPUS}" * bool(subcorpus)  # without it, the indexes alone give the counts
    return {
        shelf: project.value(
            f"SELECT count(*) FROM posts WHERE {where}{within}", subcorpus=subcorpus, **_who(user)
        )
        for shelf, where in _SHELVES.items()
    }


def list_posts(
    project: Project,
    user: Annotator,
    shelf: Shelf,
    *,
    order: Order = "import",
    subcorpus: str = "",
    page: int = 0,
) -> list[dict[str, Any]]:
    rows = project.rows(
        f"""SELECT id, subcorpus, substr(text, 1, 240) AS text, confidence, {FLAGGED} AS flagged
        FROM posts WHERE {_SHELVES[shelf]} AND {_IN_SUBCORPUS}
        ORDER BY {_ORDERS[order]} LIMIT {PAGE} OFFSET :skipped""",
        subcorpus=subcorpus,
        skipped=page * PAGE,
        **_who(user),
    )
    return list(map(dict, rows))


def search(
    project: Project, user: Annotator, pattern: str, *, typed: bool = False, after: int = 0
) -> tuple[list[Hit], int | None]:
    """Matches in the trees that they may see, over standard words or `typed` tokens, and where to go on."""
    compiled, projector = Pattern(pattern), Projector(project.language)
    query = f"SELECT posts.id, text, (SELECT content FROM revisions WHERE id = {VISIBLE}) FROM posts WHERE 1"
    hits: list[Hit] = []
    for post, text, content in islice(project.scan(query, after=after, **_who(user)), _SEARCHED_AT_ONCE):
        for tree in projector.trees(Draft.load(text, content), typed=typed):
            for phrase, _ in compiled.matches(tree):
                label = "-".join(filter(None, (phrase.label, phrase.function)))
                hits.append(Hit(post, text, *(phrase.span or (0, 0)), label))
        after = post
        if len(hits) >= PAGE:
            break
    return hits, after if project.value("SELECT 1 FROM posts WHERE id > ? LIMIT 1", after) else None
