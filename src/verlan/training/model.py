"""Training a whole model: tagger, grammars and function labeller."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from verlan.clusters import Clusters
from verlan.errors import InputError
from verlan.evaluate.parseval import Conventions, Scores, score_trees
from verlan.grammar.functions import FunctionLabeller
from verlan.grammar.product import Product
from verlan.grammar.settings import TrainingSettings
from verlan.languages import Language, load_language
from verlan.languages.lexicon import Lexicon
from verlan.pipeline import Pipeline, load
from verlan.store import Model, shipped_languages
from verlan.tagger import Tagger, TaggerSettings, jackknife
from verlan.training.examples import examples_of
from verlan.training.grammars import train_product, write_product
from verlan.training.retention import check_retention, compare
from verlan.training.treebanks import over_words, token_line
from verlan.training.workspace import Checkpoints, Report, Workspace, fingerprint, silent
from verlan.tree import Tree, split_label

RESOURCES = ("tokenizer", "normalizer", "noisiness", "lexicon", "clusters")
"""The parts that do not come from a treebank, which a new model takes from its base."""


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    """How a model is trained, and who hears of it."""

    checkpoints: Checkpoints
    settings: TrainingSettings
    data: Sequence[dict[str, str]] = ()
    """What the manifest says that the model learned from."""
    folds: int = 0
    """Train the grammars on tags jackknifed in this many folds, rather than on the gold ones."""
    seed: int = 0
    threads: int = 1
    report: Report = silent


def train(
    trees: Sequence[Tree],
    output: str | Path,
    *,
    language: str | Path,
    base: str | Path | None = None,
    clusters: Clusters | None = None,
    dev: Sequence[Tree] = (),
    settings: TrainingSettings | None = None,
    folds: int = 0,
    seed: int = 0,
    threads: int = 1,
    data: Sequence[dict[str, str]] = (),
    overwrite: bool = False,
    report: Report = silent,
) -> Model:
    """Train a model into the folder `output`. Run again after an interruption, it resumes.

    The parser learns from `trees` alone. Those without brackets teach the tagger only. The lexicon,
    clusters, tokenizer and normaliser come from the model `base`: by default the shipped one, if the
    language is built in. `dev` is scored at each cycle.
    """
    spoken = load_language(language)
    lender = base_of(spoken, base)
    reader = load(lender.folder) if lender else None
    trees = over_words(trees, spoken, reader)
    if not any(tree.brackets for tree in trees):
        raise InputError("a grammar needs bracketed trees; dependencies and entities need --engine neural")
    workspace = Workspace(Path(output), overwrite=overwrite)
    job = TrainingJob(
        checkpoints=workspace.checkpoints,
        settings=settings or TrainingSettings(),
        data=data,
        folds=folds,
        seed=seed,
        threads=threads,
        report=report,
    )
    model = workspace.new_model(spoken, lender, RESOURCES)
    if clusters:
        model.write("clusters", clusters.to_arrays())
    train_tagger(model, trees, job)
    train_labeller(model, trees, spoken, job)
    train_grammars(model, trees, job, dev)
    if lender and reader:
        compare(lender, model, "grammar", examples_of(dev, reader), report)
        check_retention(lender, model, "grammar", report, forget=True)
    return workspace.publish(model)


def base_of(language: Language, base: str | Path | None) -> Model | None:
    """The model that lends its resources: by default the shipped one, if the language is built in."""
    base = base or (language.name if language.name in shipped_languages() else None)
    return Model.open(base) if base else None


def train_tagger(
    model: Model, trees: Sequence[Tree], job: TrainingJob, auxiliary: Sequence[Tree] = ()
) -> None:
    """`auxiliary` sentences teach words and contexts; where they disagree, `trees` set the conventions."""
    job.report(f"Training the tagger on {sum(map(len, trees)):,} words")
    lexicon, clusters = Lexicon.load(model), Clusters.load(model)
    parts = model.manifest["parts"]
    name = fingerprint(trees, auxiliary, [job.seed, parts.get("lexicon"), parts.get("clusters")])
    arrays = job.checkpoints(
        name,
        lambda: Tagger.train(
            trees, lexicon, clusters, seed=job.seed, auxiliary=[auxiliary] if auxiliary else []
        ).to_arrays(),
    )
    model.write("tagger", arrays, settings=asdict(TaggerSettings()), data=job.data)


def train_labeller(model: Model, trees: Sequence[Tree], language: Language, job: TrainingJob) -> None:
    labelled = [tree for tree in trees if tree.brackets]
    if any(split_label(bracket.label)[1] for tree in labelled for bracket in tree.brackets):
        job.report("Training the function labeller")
        labeller = FunctionLabeller.train(
            labelled, language, Clusters.load(model), lexicon=Lexicon.load(model), seed=job.seed
        )
        model.write("functions", labeller.to_arrays(), data=job.data)


def train_grammars(
    model: Model,
    trees: Sequence[Tree],
    job: TrainingJob,
    dev: Sequence[Tree] = (),
    *,
    replayed: Sequence[Tree] = (),
) -> None:
    """Add a product of grammars to a model that has its tagger."""
    settings, parsed = job.settings, [tree for tree in trees if tree.brackets]
    if job.folds:
        job.report(f"Jackknifing the tags in {job.folds} folds")
        tagged_only = [tree for tree in trees if not tree.brackets]
        lexicon, known = Lexicon.load(model), Clusters.load(model)
        tags = jackknife(parsed, lexicon, known, folds=job.folds, seed=job.seed, extra=tagged_only)
        parsed = [replace(tree, tags=tuple(own)) for tree, own in zip(parsed, tags, strict=True)]
    job.report(f"Training {settings.grammars} grammar(s) on {len(parsed) + len(replayed):,} trees")
    scores: dict[str, float] = {}

    def after_cycle(cycle: int, product: Callable[[], Product]) -> None:
        line = f"Cycle {cycle} of {settings.cycles}"
        if dev:
            write_product(model, product(), settings, job.data)
            found = score_model(load(model.folder, functions=False), dev)
            scores[f"dev F1, cycle {cycle}"] = round(found.f1, 2)
            line += f": dev F1 {found.f1:.2f}, tags {found.tag_accuracy:.2f}"
        job.report(line)

    product = train_product(
        parsed,
        model,
        settings,
        replayed=replayed,
        seed=job.seed,
        threads=job.threads,
        checkpoints=job.checkpoints,
        after_cycle=after_cycle,
    )
    write_product(model, product, settings, job.data, scores)


def score_model(pipeline: Pipeline, gold: Sequence[Tree], *, functions: bool = False) -> Scores:
    """Parse the tokens of gold trees, and score the result."""
    documents = pipeline.pipe(map(token_line, gold), tokenized=True)
    predicted = (document.sentences[0].tree for document in documents)
    conventions = Conventions.of(pipeline.language)
    return score_trees(gold, predicted, conventions, functions=functions, vocabulary=pipeline.vocabulary)
