"""Baseline, bootstrap of unknown and rare tags, and self-training, over clusters that bridge the domains."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from verlan.adapt.labelling import label, parse_tagged, parse_words, tag_posts
from verlan.adapt.selection import AdaptSettings, Selector, sample_posts
from verlan.clusters import Clusters, brown_clusters
from verlan.errors import InputError
from verlan.grammar.engine import BRIDGE, PART, GrammarEngine
from verlan.grammar.settings import TrainingSettings
from verlan.neural.settings import PART as NEURAL
from verlan.pipeline import Pipeline, load
from verlan.store import Model
from verlan.training.examples import examples_of, in_learned_style
from verlan.training.fine_tuning import fine_tuner
from verlan.training.model import TrainingJob, train_grammars, train_labeller, train_tagger
from verlan.training.replay import learn_new_labels, replayed_trees
from verlan.training.retention import check_retention, compare
from verlan.training.treebanks import over_words
from verlan.training.workspace import Report, Workspace, fingerprint, silent
from verlan.tree import Tree

FEWEST_TREES = 2_000
"""Grammars learned from fewer parses and nothing else would be far worse than those they replace."""


def adapt(
    model: str | Path,
    texts: Iterable[str],
    output: str | Path,
    *,
    engine: str | None = None,
    source: Sequence[Tree] = (),
    treebank: Sequence[Tree] = (),
    dev: Sequence[Tree] = (),
    settings: AdaptSettings | None = None,
    retrain_baseline: bool = False,
    forget: bool = False,
    seed: int = 0,
    threads: int = 1,
    data: Sequence[dict[str, str]] = (),
    overwrite: bool = False,
    report: Report = silent,
) -> Model:
    """Write to `output` a model adapted to the posts `texts`. Run again after an interruption, it resumes.

    `source` is the treebank that `model` learned from, and `treebank` gold trees of the new domain. `dev` is
    scored before and after.

    The new grammars also learn from trees drawn from the old ones, and are refused if they do worse on
    general text all the same. With `forget`, neither is done.

    The grammars adapt, from the parses of the model's best engine. A neural part is kept, so that a weaker
    engine never takes its place unasked, and is fine-tuned on `treebank`; ``engine="grammar"`` leaves it out.
    """
    given, settings, random = load(model), settings or AdaptSettings(), Random(seed)
    neural = load(model, engine=engine).options.engine == NEURAL
    if neural and NEURAL not in given.model:
        raise InputError.at(model, "this model has no neural engine")
    tune = fine_tuner() if neural and any(tree.brackets for tree in treebank) else None
    if retrain_baseline and not source:
        raise InputError("retraining the baseline needs the source treebank")
    posts = sample_posts(texts, settings.most_characters, random)
    if not posts:
        raise InputError("there is no text to adapt to")
    training = TrainingSettings.from_dict(given.model.settings(PART))
    workspace = Workspace(Path(output), overwrite=overwrite)
    job = TrainingJob(
        checkpoints=workspace.checkpoints,
        settings=_with_domain_clusters(replace(training, grammars=min(training.grammars, settings.grammars))),
        data=[*given.model.manifest["parts"][PART]["data"], *data],
        seed=seed,
        threads=threads,
        report=report,
    )
    gold = [*over_words(source, given.language, given), *over_words(treebank, given.language, given)]
    gold = in_learned_style(gold, given)
    tagged = label(tag_posts, given, posts, job, "Tagging posts")
    stages = _Stages(given, _cluster([*gold, *tagged], job), workspace, job)

    parser = stages.parser("baseline", gold) if retrain_baseline else stages.as_given()
    chosen = _selector(parser, settings).for_bootstrap(tagged, random)
    report(
        f"Bootstrapping tags: {', '.join(f'{tag} ({len(trees)})' for tag, trees in chosen.items()) or 'none'}"
    )
    bootstrap = label(
        parse_tagged, parser, [tree for trees in chosen.values() for tree in trees], job, "Parsing"
    )
    selector = _selector(parser, settings if source else _without_source(settings))
    if retrain_baseline and bootstrap:
        parser = stages.parser("bootstrapped", [*gold, *bootstrap])

    parsed = label(
        parse_words, parser, selector.for_self_training(tagged, random), job, "Parsing for self-training"
    )
    if forget and not source and len(parsed) < FEWEST_TREES:
        raise InputError(
            f"only {len(parsed):,} sentences are fit to learn from, and {FEWEST_TREES:,} are needed without "
            "the source treebank; give more text, or --source"
        )
    adapted = stages.model("model")
    replayed = [] if forget else replayed_trees(given.model, job)
    if treebank and forget:
        train_tagger(adapted, gold, job, auxiliary=parsed)
        train_labeller(adapted, gold if source else [*gold, *parsed], given.language, job)
    elif treebank:
        learn_new_labels(adapted, given, gold, replayed, job)
    train_grammars(adapted, [*gold, *bootstrap, *parsed], job, replayed=replayed)
    compare(given.model, adapted, PART, examples_of(in_learned_style(dev, given), given), report)
    check_retention(given.model, adapted, PART, report, forget=forget)
    if tune:
        adapted.copy_part(
            stages.tuned(partial(tune, forget=forget), in_learned_style(treebank, given), dev, data), NEURAL
        )
    elif neural:
        adapted.copy_part(given.model, NEURAL)
        report("The neural engine is unchanged and still the default; --engine grammar runs the new grammars")
    return workspace.publish(adapted)


class _Stages:
    """The models of the stages: the given one's parts, the bridging clusters, and new grammars."""

    def __init__(self, given: Pipeline, bridge: Clusters, workspace: Workspace, job: TrainingJob) -> None:
        self._given, self._bridge, self._workspace, self._job = given, bridge, workspace, job

    def model(self, name: str) -> Model:
        given = self._given
        parts = given.model.manifest["parts"].keys() - {PART, BRIDGE, NEURAL}
        model = self._workspace.new_model(given.language, given.model, sorted(parts), name)
        model.write(BRIDGE, self._bridge.to_arrays(), data=self._job.data)
        return model

    def as_given(self) -> Pipeline:
        return self._labeller(self._given.model)

    def parser(self, name: str, trees: Sequence[Tree]) -> Pipeline:
        self._job.report(f"Training the {name} parser")
        model = self.model(name)
        train_grammars(model, trees, self._job)
        return self._labeller(model)

    def tuned(
        self,
        tune: Callable[..., Model],
        trees: Sequence[Tree],
        dev: Sequence[Tree],
        data: Sequence[dict[str, str]],
    ) -> Model:
        base, job = self._given.model, self._job
        return tune(
            trees,
            self._workspace.folder / NEURAL,
            language=base.language,
            base=base.folder,
            dev=dev,
            seed=job.seed,
            threads=job.threads,
            data=data,
            overwrite=True,
            report=job.report,
        )

    @staticmethod
    def _labeller(model: Model) -> Pipeline:
        """It reads words that are already standard, and keeps the style that its grammars learned."""
        return load(model.folder, normalize=False, style="learned")


def _cluster(sentences: Sequence[Tree], job: TrainingJob) -> Clusters:
    job.report(f"Clustering {sum(map(len, sentences)):,} words of source and target text")
    words = [tree.leaves for tree in sentences]
    return Clusters.from_arrays(
        job.checkpoints(fingerprint(words), lambda: brown_clusters(words).to_arrays())
    )


def _with_domain_clusters(settings: TrainingSettings) -> TrainingSettings:
    *classes, word = settings.terminals.levels
    if {"domain", "bridge"} & {*classes, word}:
        return settings
    return replace(settings, terminals=replace(settings.terminals, levels=(*classes, "domain", word)))


def _without_source(settings: AdaptSettings) -> AdaptSettings:
    """Parses that stand in for the whole treebank must show short and long sentences, and rare words."""
    return replace(
        settings, shortest=1, longest=max(settings.longest, 50), most_unknown=max(settings.most_unknown, 50)
    )


def _selector(parser: Pipeline, settings: AdaptSettings) -> Selector:
    return Selector(GrammarEngine(parser.model).parser.product, settings)
