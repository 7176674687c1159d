"""Progress and corpus statistics: Table 1 of Seddah et al. (2012)."""

import json
from collections import Counter, defaultdict
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from verlan.annotate.draft import FUNCTIONS
from verlan.annotate.project import Annotator, Project
from verlan.annotate.versions import STATE

ALL = "(all)"
_STATES = {
    "open": "To do",
    "taken": "In progress",
    "annotated": "Annotated twice",
    "disputed": "To adjudicate",
    "final": "Final",
}


class Table(NamedTuple):
    """For the terminal, JSON and the browser alike. The first column names the row."""

    title: str
    columns: list[str]
    rows: list[list[Any]]
    note: str = ""


def state_names(project: Project, user: Annotator | None = None) -> dict[str, str]:
    """The states that someone is told of, by `versions.STATE`. Without `user`, those of an adjudicator."""
    blind = user and not user.adjudicator and project.annotators_per_post > 1
    return {state: name for state, name in _STATES.items() if state != ("disputed" if blind else "annotated")}


def progress(project: Project, user: Annotator | None = None) -> list[Table]:
    """Nothing here tells an annotator what another has done, nor whether the two agree."""
    names = state_names(project, user)
    states: dict[str, Counter[str]] = defaultdict(Counter)
    lengths: dict[str, list[int]] = defaultdict(list)
    query = f"""SELECT posts.id, subcorpus, {STATE}, lengths
        FROM posts JOIN revisions ON revisions.id = iif({STATE} = 'final', final, start) WHERE 1"""
    for _, subcorpus, state, own in project.scan(query, adjudicator=user is None or user.adjudicator):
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
            ["Subcorpus", "Posts", *names.values()],
            [[name, own.total(), *(own[state] for state in names)] for name, own in counted],
        ),
        Table(
            "Corpus",
            ["Subcorpus", "Sentences", "Tokens", "Mean length", "Std. dev."],
            [[name, len(own), sum(own), fmean(own), pstdev(own)] for name, own in measured if own],
            "Tokens as typed: of the final version where there is one, else of the pre-annotation.",
        ),
        Table("Annotators", ["Name", "Started", "Finished"], list(map(list, people))),
    ]
