"""Finding posts: the next one to work on, lists of them, and tree search."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from verlan.annotate import versions
from verlan.annotate.discussion import ANSWERED, FLAGGED
from verlan.annotate.draft import FUNCTIONS, Draft
from verlan.annotate.project import Annotator, Project
from verlan.annotate.versions import STATE, VISIBLE, who
from verlan.tree import join_label
from verlan.treebank.search import Match, Pattern

Order = Literal["import", "confidence"]
Shelf = Literal["todo", "started", "finished", "flagged", "disputed", "final"]
State = Literal["", "open", "taken", "annotated", "disputed", "final"]

PAGE = 50
_SEARCHED_AT_ONCE = 1000
"""Posts for each request of a search: a fraction of a second, so that other annotators do not wait."""

_ORDERS = {"import": "posts.id", "confidence": "confidence, posts.id"}
_MINE = "SELECT post FROM versions WHERE owner = :user"
_SHELVES = {
    "todo": """state = 'open' AND NOT EXISTS (SELECT 1 FROM versions WHERE post = posts.id AND owner = :user)
        AND NOT EXISTS (SELECT 1 FROM readings WHERE post = posts.id AND reader = :user)""",
    "started": f"posts.id IN ({_MINE} AND validated < {FUNCTIONS})",
    "finished": f"posts.id IN ({_MINE} AND validated = {FUNCTIONS})",
    "flagged": "posts.id IN (SELECT post FROM flags WHERE :adjudicator OR author = :user)",
    "disputed": "state = 'disputed' AND :adjudicator",
    "final": f"state = 'final' AND {STATE} = 'final'",
}
_IN_SUBCORPUS = "(:subcorpus = '' OR subcorpus = :subcorpus)"


class Hit(NamedTuple):
    """A match, in the characters of its post, and in its words for the editor to select."""

    post: int
    state: str
    text: str
    start: int
    end: int
    words: tuple[int, int]
    label: str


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
            for post, start in project.rows(query, subcorpus=subcorpus, **who(user)):
                if shelf == "todo":
                    versions.point(project, post, user.id, start)
                return post
    return None


def shelf_sizes(project: Project, user: Annotator, *, subcorpus: str = "") -> dict[str, int]:
    within = f" AND {_IN_SUBCORPUS}" * bool(subcorpus)  # without it, the indexes alone give the counts
    return {
        shelf: project.value(
            f"SELECT count(*) FROM posts WHERE {where}{within}", subcorpus=subcorpus, **who(user)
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
        f"""SELECT id, subcorpus, substr(text, 1, 240) AS text, confidence, {FLAGGED} AS flagged,
        {ANSWERED} AS answered
        FROM posts WHERE {_SHELVES[shelf]} AND {_IN_SUBCORPUS}
        ORDER BY {_ORDERS[order]} LIMIT {PAGE} OFFSET :skipped""",
        subcorpus=subcorpus,
        skipped=page * PAGE,
        **who(user),
    )
    return list(map(dict, rows))


def search(
    project: Project, user: Annotator, pattern: str, *, typed: bool = False, state: State = "", after: int = 0
) -> tuple[list[Hit], int | None]:
    """Matches in the trees that they may see, over standard words or `typed` tokens, and where to go on."""
    compiled, hits = Pattern(pattern), list[Hit]()
    query = f"""SELECT posts.id, text, {STATE}, (SELECT content FROM revisions WHERE id = {VISIBLE})
        FROM posts WHERE :state IN ('', {STATE})"""
    rows = project.scan(query, after=after, state=state, **who(user))
    for searched, (row, draft, matches) in enumerate(_with_matches(project, rows, compiled, typed)):
        if len(hits) >= PAGE or searched >= _SEARCHED_AT_ONCE:
            return hits, after
        post, text, own_state, _ = row
        for (first, _), in_sentence in zip(draft.sentences, matches, strict=True):
            for phrase, _ in in_sentence:
                start, end = phrase.span or (0, 0)
                words = draft.words_over(start, end) if typed else (first + phrase.start, first + phrase.end)
                label = join_label(phrase.label, phrase.function)
                hits.append(Hit(post, own_state, text, start, end, words, label))
        after = post
    return hits, None


def _with_matches(
    project: Project, rows: Iterator[Any], pattern: Pattern, typed: bool
) -> Iterator[tuple[Any, Draft, list[list[Match]]]]:
    """Each row, its draft and the matches in each sentence. Trees are searched much faster in batches."""
    while batch := list(islice(rows, PAGE)):
        drafts = [Draft.load(text, content) for _, text, _, content in batch]
        trees = [tree for draft in drafts for tree in project.projector.trees(draft, typed=typed)]
        matches = iter(pattern.matches_in(trees))
        for row, draft in zip(batch, drafts, strict=True):
            yield row, draft, list(islice(matches, len(draft.sentences)))
