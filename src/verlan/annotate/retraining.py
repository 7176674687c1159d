"""Training a project's next model on its final trees."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from verlan import training
from verlan.annotate.documents import Projector
from verlan.annotate.exporting import ExportSettings, exported_posts
from verlan.annotate.project import Project
from verlan.errors import InputError
from verlan.grammar.settings import TrainingSettings
from verlan.pipeline.options import ENGINES, check_choice
from verlan.store import Model
from verlan.training.fine_tuning import fine_tuner
from verlan.training.workspace import Report, silent
from verlan.tree import Tree


def retrain(
    project: Project,
    output: Path,
    treebanks: Sequence[Path],
    held_out: ExportSettings,
    settings: TrainingSettings | None = None,
    *,
    engine: str | None = None,
    overwrite: bool = False,
    report: Report = silent,
) -> None:
    """Train on the final trees and on other treebanks, but not on what `held_out` exports as dev or test.

    The engine is the one in use, so that a weaker one never takes its place unasked; `settings` ask for
    grammars. A neural model is fine-tuned, and keeps what it knew. Grammars learn from these trees alone.
    """
    engine = engine or ("grammar" if settings else project.nlp.options.engine)
    check_choice(engine, ENGINES, "an engine")
    if settings and engine != "grammar":
        raise InputError("--cycles and --grammars are for --engine grammar")
    train = _fine_tuner(project) if engine == "neural" else partial(training.train, settings=settings)
    # The neural engine also reads what was typed.
    trees = _final_trees(project, held_out, typed=engine == "neural")
    if not trees:
        raise InputError.at(project.path, "there is no final tree to learn from yet")
    train(
        [*training.read_training_trees(treebanks), *trees],
        output,
        language=project.setting("language"),
        base=project.setting("model"),
        threads=os.cpu_count() or 1,
        data=[{"name": path.name} for path in (*treebanks, project.path)],
        overwrite=overwrite,
        report=report,
    )


def _fine_tuner(project: Project) -> Callable[..., Model]:
    if "neural" not in project.nlp.model:
        cause = "this model has no neural engine to fine-tune; `annotate preannotate --model` chooses another"
        raise InputError.at(project.setting("model"), cause)
    return fine_tuner()


def _final_trees(project: Project, held_out: ExportSettings, *, typed: bool) -> list[Tree]:
    projector, drafts = (
        Projector(project.language),
        (post.draft for post in exported_posts(project, held_out)),
    )
    kept = (draft for draft in drafts if held_out.part(draft.text) == "train")
    return [tree for draft in kept for tree in projector.trees(draft, typed=typed)]
