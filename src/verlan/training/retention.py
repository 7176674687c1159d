"""Checking that a model that was trained further has kept what its base knew.

A model holds none of its training data. So a language's ``reference.txt`` has posts and edited sentences of
many kinds, which the base model analyses. Most are rehearsed during fine-tuning, and the others are held out
for this check.
"""

from collections.abc import Sequence
from typing import NamedTuple

from verlan.engine import LAYERS, Request
from verlan.errors import InputError
from verlan.evaluate.parseval import Conventions
from verlan.formats.files import read_lines
from verlan.neural.heads import Example
from verlan.pipeline import Pipeline, load
from verlan.store import Model
from verlan.training.examples import raw_requests
from verlan.training.scores import described, layer_scores, paired
from verlan.training.workspace import Report

_HELD_OUT = 2
"""One line in so many."""
_MOST_LOST = 0.5
"""In points, when a better engine is the judge of both models."""
_MOST_CHANGED = 6.0
"""When the base is its own judge, every change counts as a loss, though about half are improvements."""
_CHECKED = ("F1", "tags", "LAS")


class Reference(NamedTuple):
    rehearsed: list[Request]
    held_out: list[Request]

    @classmethod
    def of(cls, base: Pipeline) -> "Reference":
        """Empty for a language that has no reference text."""
        path = base.language.folder / "reference.txt"
        lines = list(read_lines(path)) if path.is_file() else []
        rehearsed = [line for number, line in enumerate(lines) if number % _HELD_OUT]
        return cls(*(list(raw_requests(own, base)) for own in (rehearsed, lines[::_HELD_OUT])))


def scores_of(pipeline: Pipeline, examples: Sequence[Example]) -> dict[str, float]:
    """An engine's scores over the standard words of some examples."""
    return layer_scores(paired(examples, pipeline.engine), Conventions.of(pipeline.language))


def compare(base: Model, new: Model, engine: str, dev: Sequence[Example], report: Report) -> None:
    """Report the scores of one engine of each model on the user's held-out sentences."""
    for moment, model in ("Before", base), ("After", new):
        if dev and engine in model and (scores := scores_of(load(model.folder, engine=engine), dev)):
            report(f"{moment}, on {len(dev):,} held-out sentences ({engine}): {described(scores)}")


def check_retention(base: Model, new: Model, engine: str, report: Report, *, forget: bool) -> None:
    """Report how one engine of each model does on the reference text. Unless `forget`, refuse a real loss."""
    judge = load(base.folder)
    if engine not in base or not (requests := Reference.of(judge).held_out):
        return
    examples = list(map(Example, requests, judge.engine.analyse(requests, LAYERS)))
    before, after = (scores_of(load(model.folder, engine=engine), examples) for model in (base, new))
    before = {measure: before[measure] for measure in _CHECKED if measure in before and measure in after}
    after = {measure: after[measure] for measure in before}
    own_judge = engine == judge.options.engine
    if own_judge:
        report(f"On general text, agreement with the base model ({engine}): {described(after)}")
    else:
        report(f"On general text, before ({engine}): {described(before)}; after: {described(after)}")
    for measure, score in before.items():
        if not forget and score - after[measure] > (_MOST_CHANGED if own_judge else _MOST_LOST):
            raise InputError(
                f"the new {engine} engine has lost part of what its base knew: on general text, {measure} "
                f"falls from {score:.1f} to {after[measure]:.1f}. No model was written. Give more data that "
                "follows the base's conventions, or --forget for a model of your own domain alone"
            )
