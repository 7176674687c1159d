"""Training the grammar engine further: on new trees, and on trees drawn from the grammars that it had."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from verlan.errors import InputError
from verlan.grammar.engine import PART, GrammarEngine
from verlan.grammar.functions import FunctionLabeller
from verlan.grammar.sampling import sample_trees
from verlan.grammar.settings import TrainingSettings
from verlan.pipeline import Pipeline, load
from verlan.store import Model
from verlan.training.examples import in_learned_style
from verlan.training.model import TrainingJob, train_grammars, train_labeller, train_tagger
from verlan.training.retention import check_retention
from verlan.training.treebanks import over_words
from verlan.training.workspace import Report, Workspace, silent
from verlan.tree import Tree, split_label


def replayed_trees(base: Model, job: TrainingJob) -> list[Tree]:
    """As many words as a model's grammars learned from."""
    product = GrammarEngine(base).parser.product
    backbone = product.backbone
    words = int(backbone.frequencies[backbone.first_tag : backbone.first_intermediate].sum())
    job.report(f"Drawing {words:,} words of trees from the base's grammars, to keep what they know")
    return sample_trees(product, words, Random(job.seed))


def learn_new_labels(
    model: Model, base: Pipeline, gold: Sequence[Tree], replayed: Sequence[Tree], job: TrainingJob
) -> None:
    """Train the tagger again if `gold` has a tag that it lacks, and likewise the function labeller.

    Otherwise they stay as they are, since they learned from better text than the drawn trees.
    """
    known = GrammarEngine(base.model).tagger.tags
    if {split_label(tag)[0] for tree in gold for tag in tree.tags}.difference(known):
        train_tagger(model, [*gold, *replayed], job)
    if "functions" in base.model:
        replayed = FunctionLabeller.load(base.model, base.lexicon).label(replayed)
    if _functions(gold) - _functions(replayed):
        train_labeller(model, [*gold, *replayed], base.language, job)


def _functions(trees: Sequence[Tree]) -> set[str]:
    return {split_label(label)[1] for tree in trees for label, _, _ in tree.brackets} - {""}


def tune_grammars(
    trees: Sequence[Tree],
    output: str | Path,
    *,
    base: str | Path,
    sizes: dict[str, int],
    threads: int = 1,
    data: Sequence[dict[str, str]] = (),
    overwrite: bool = False,
    report: Report = silent,
) -> Model:
    """A model with the grammar engine of `base`, taught `trees` too. `sizes` replace some of its settings."""
    given = load(base)
    if PART not in given.model:
        raise InputError.at(base, "this model has no grammars to train further; --forget starts from nothing")
    workspace, card = Workspace(Path(output), overwrite=overwrite), given.model.manifest["parts"][PART]
    job = TrainingJob(
        checkpoints=workspace.checkpoints,
        settings=replace(TrainingSettings.from_dict(card["settings"]), **sizes),  # type: ignore[arg-type]
        data=[*card["data"], *data],
        threads=threads,
        report=report,
    )
    model = workspace.new_model(
        given.language, given.model, given.model.manifest["parts"].keys() - {PART, "neural"}
    )
    gold, replayed = (
        in_learned_style(over_words(trees, given.language, given), given),
        replayed_trees(given.model, job),
    )
    learn_new_labels(model, given, gold, replayed, job)
    train_grammars(model, gold, job, replayed=replayed)
    check_retention(given.model, model, PART, report, forget=False)
    return workspace.publish(model)
