"""Progress, corpus statistics and agreement: Tables 1 and 5 of Seddah et al. (2012)."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from verlan.annotate.documents import Projector
from verlan.annotate.draft import FUNCTIONS, Draft
from verlan.annotate.project import Project
from verlan.evaluate.pairing import pair
from verlan.evaluate.parseval import Conventions, Scores, score_trees
from verlan.evaluate.scores import LabelCounts, percent

ALL = "(all)"
_STATES = {"open": "To do", "taken": "In progress", "disputed": "To adjudicate", "final": "Final"}


class Table(NamedTuple):
    """For the terminal, JSON and the browser alike. The first column names the row."""

    title: str
    columns: list[str]
    rows: list[list[Any]]
    note: str = ""


def progress(project: Project) -> list[Table]:
    """Nothing here tells what anyone has annotated."""
    states: dict[str, Counter[str]] = defaultdict(Counter)
    lengths: dict[str, list[int]] = defaultdict(list)
    query = """SELECT posts.id, subcorpus, state, lengths
        FROM posts JOIN revisions ON revisions.id = coalesce(final, start) WHERE 1"""
    for _, subcorpus, state, own in project.scan(query):
        states[subcorpus][state] += 1
        lengths[subcorpus] += json.loads(own)
    counted = [*sorted(states.items()), (ALL, sum(states.values(), Counter[str]()))]
    measured = [*sorted(lengths.items()), (ALL, [one for own in lengths.values() for one in own])]
    people = project.rows(
        f"""SELECT name || iif(secret_hash IS NULL, ' (revoked)', iif(adjudicator, ' (adjudicator)', '')),
        (SELECT count(*) FROM versions WHERE owner = annotators.id AND validated < {FUNCTIONS}),
        (SELECT count(*) FROM versions WHERE owner = annotators.id AND validated = {FUNCTIONS})
        FROM annotators ORDER BY name"""
    )
    return [
        Table(
            "Progress",
            ["Subcorpus", "Posts", *_STATES.values()],
            [[name, own.total(), *(own[state] for state in _STATES)] for name, own in counted],
        ),
        Table(
            "Corpus",
            ["Subcorpus", "Sentences", "Tokens", "Mean length", "Std. dev."],
            [[name, len(own), sum(own), fmean(own), pstdev(own)] for name, own in measured if own],
            "Tokens as typed: of the final version where there is one, else of the pre-annotation.",
        ),
        Table("Annotators", ["Name", "Started", "Finished"], list(map(list, people))),
    ]


@dataclass
class _Agreement:
    posts: int = 0
    same: int = 0
    tokens: LabelCounts = field(default_factory=LabelCounts)
    """Under the labels ``cut`` and ``spelled``."""
    bare: Scores = field(default_factory=Scores)
    functions: Scores = field(default_factory=Scores)

    def __add__(self, other: "_Agreement") -> "_Agreement":
        return _Agreement(*(own + getattr(other, name) for name, own in vars(self).items()))

    def figures(self) -> list[float]:
        tokens = self.tokens.by_label
        lower = [tokens["cut"].f1, tokens["spelled"].f1, self.bare.tags.total.f1]
        return [self.posts, *lower, self.bare.f1, self.functions.f1, percent(self.same, self.posts)]


def agreement(project: Project) -> list[Table]:
    """Between the two versions of each post that both annotators have finished, as they left them."""
    projector, conventions = Projector(project.language), Conventions.of(project.language)
    parts: dict[str, _Agreement] = defaultdict(_Agreement)
    for subcorpus, first, second in _pairs(project):
        parts[subcorpus] += _compare(first, second, projector, conventions)
    if not parts:
        return []
    whole = sum(parts.values(), _Agreement())
    columns = [
        "Subcorpus",
        "Posts",
        "Tokens",
        "Standard forms",
        "Tags",
        "Brackets",
        "With functions",
        "Identical",
    ]
    rows: list[list[Any]] = [[name, *own.figures()] for name, own in [*sorted(parts.items()), (ALL, whole)]]
    note = "F-measures in percent, over the tokens as typed; brackets are scored by Parseval."
    return [
        Table("Agreement", columns, rows, note),
        _by_label("Phrase", whole.bare.brackets),
        _by_label(
            "Function", whole.functions.functions, "Of the brackets on whose category and span both agree."
        ),
        _by_label("Tag", whole.bare.tags),
    ]


def _pairs(project: Project) -> Iterator[tuple[str, Draft, Draft]]:
    finished = f"owner > 0 AND validated = {FUNCTIONS}"
    query = f"""SELECT posts.id, subcorpus, text FROM posts
        WHERE (SELECT count(*) FROM versions WHERE post = posts.id AND {finished}) = 2"""
    both = f"""SELECT (SELECT content FROM revisions WHERE id = revision) FROM versions
        WHERE post = ? AND {finished} ORDER BY owner"""
    for post, subcorpus, text in project.scan(query):
        drafts = [Draft.load(text, content) for (content,) in project.rows(both, post)]
        if len(drafts) == 2:
            yield subcorpus, drafts[0], drafts[1]


def _compare(first: Draft, second: Draft, projector: Projector, conventions: Conventions) -> _Agreement:
    pairs = pair(
        list(projector.trees(first, typed=True)), list(projector.trees(second, typed=True)), "a post"
    )
    ones, others = [both.gold for both in pairs], [both.predicted for both in pairs]
    one, other = _token_facts(first), _token_facts(second)
    return _Agreement(
        1,
        first.content == second.content,
        LabelCounts(*(Counter(fact[0] for fact in facts) for facts in (one, other, one & other))),
        score_trees(ones, others, conventions),
        score_trees(ones, others, conventions, functions=True),
    )


def _token_facts(draft: Draft) -> set[tuple[str, int, int, str]]:
    cuts = {("cut", start, end, "") for run in draft.runs for start, end, _ in run.tokens}
    return cuts | {("spelled", run.start, run.end, run.norm) for run in draft.runs}


def _by_label(kind: str, counts: LabelCounts, note: str = "") -> Table:
    rows: list[list[Any]] = [[label, *matches, matches.f1] for label, matches in counts.by_label.items()]
    return Table(f"Agreement by {kind.lower()}", [kind, "A", "B", "Both", "F"], rows, note)
