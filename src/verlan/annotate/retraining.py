"""Training a project's next model on its final trees."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from verlan import training
from verlan.annotate.documents import Projector
from verlan.annotate.draft import Draft
from verlan.annotate.exporting import ExportSettings, exported_posts
from verlan.annotate.project import Project
from verlan.errors import InputError
from verlan.grammar.settings import TrainingSettings
from verlan.pipeline import load
from verlan.pipeline.options import ENGINES, check_choice
from verlan.store import Model
from verlan.training.examples import examples_of
from verlan.training.fine_tuning import fine_tuner
from verlan.training.replay import tune_grammars
from verlan.training.retention import scores_of
from verlan.training.scores import described
from verlan.training.workspace import Report, silent

FEWEST_FINAL_POSTS = 50
"""With fewer, too few could be held out to tell which of two models is the better."""
_HELD_OUT = 5
"""One post in so many, if the user sets no share aside."""


def retrain(
    project: Project,
    output: Path,
    treebanks: Sequence[Path],
    shares: ExportSettings,
    sizes: dict[str, int],
    *,
    engine: str | None = None,
    forget: bool = False,
    overwrite: bool = False,
    report: Report = silent,
) -> bool:
    """Train on the final trees and on other treebanks, but not on what `shares` exports as dev or test.

    Returns whether the result is better than the project's model on final trees that it did not learn from.
    The engine is the one in use, so that a weaker one never takes its place unasked; `sizes` ask for
    grammars.
    """
    engine = engine or ("grammar" if sizes else project.nlp.options.engine)
    check_choice(engine, ENGINES, "an engine")
    if sizes and engine != "grammar":
        raise InputError("--cycles and --grammars are for --engine grammar")
    train: Callable[..., Model]
    if engine == "neural":
        train = partial(_fine_tuner(project), language=project.setting("language"), forget=forget, dev=())
    elif forget:
        settings = replace(TrainingSettings(), **sizes)  # type: ignore[arg-type]
        train = partial(training.train, language=project.setting("language"), settings=settings)
    else:
        train = partial(tune_grammars, sizes=sizes)
    taught, held_out = _final_drafts(project, shares)
    projector = Projector(project.language)
    # The neural engine also reads what was typed.
    trees = [tree for draft in taught for tree in projector.trees(draft, typed=engine == "neural")]
    model = train(
        [*training.read_training_trees(treebanks), *trees],
        output,
        base=project.setting("model"),
        threads=os.cpu_count() or 1,
        data=[{"name": path.name} for path in (*treebanks, project.path)],
        overwrite=overwrite,
        report=report,
    )
    dev = examples_of(
        [tree for draft in held_out for tree in projector.trees(draft, typed=True)], project.nlp
    )
    before, after = scores_of(project.nlp, dev), scores_of(load(model.folder, engine=engine), dev)
    report(f"On {len(dev):,} held-out trees, before: {described(before)}; after: {described(after)}")
    return (after["F1"], after["tags"]) > (before["F1"], before["tags"])


def _fine_tuner(project: Project) -> Callable[..., Model]:
    if "neural" not in project.nlp.model:
        cause = "this model has no neural engine to fine-tune; `annotate preannotate --model` chooses another"
        raise InputError.at(project.setting("model"), cause)
    return fine_tuner()


def _final_drafts(project: Project, shares: ExportSettings) -> tuple[list[Draft], list[Draft]]:
    """The final posts to learn from, and those to judge on: the dev share, if it is large enough."""
    drafts = [post.draft for post in exported_posts(project, shares)]
    taught, dev = (
        [draft for draft in drafts if shares.part(draft.text) == part] for part in ("train", "dev")
    )
    if len(taught) + len(dev) < FEWEST_FINAL_POSTS or not taught:
        cause = (
            f"{len(taught) + len(dev):,} final post(s) are too few to tell whether a new model is better; "
            f"{FEWEST_FINAL_POSTS} are needed, and some outside the dev and test shares"
        )
        raise InputError.at(project.path, cause)
    if len(dev) >= FEWEST_FINAL_POSTS // _HELD_OUT:
        return taught, dev
    # By the text alone, so that no earlier model of the project has learned from a post that is held out now.
    aside = ExportSettings(dev=100 / _HELD_OUT)
    return (
        [draft for draft in taught if aside.part(draft.text) == "train"],
        [*dev, *(draft for draft in taught if aside.part(draft.text) == "dev")],
    )
