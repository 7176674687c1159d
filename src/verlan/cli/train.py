"""``verlan train`` and ``verlan adapt``."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verlan.grammar.settings import MOST_CYCLES, TrainingSettings

Output = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
Dev = Annotated[list[Path] | None, Option(help="Gold trees to report scores on; never learned from.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same model.")]
Cycles = Annotated[
    int, Option(min=0, max=MOST_CYCLES, help="Split-merge cycles; 5 suits 10,000 trees or more.")
]
Grammars = Annotated[int, Option(min=1, max=32, help="The size of the product of grammars.")]
Threads = Annotated[int | None, Option(min=1, help="Default: all cores. The model does not depend on it.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a model that is already at the output.")]


def train(
    treebanks: Annotated[list[Path], Argument(help="Trees; files with tags alone teach the tagger.")],
    output: Output,
    lang: Annotated[str, Option(help="fr, en, or a language folder.")],
    engine: Annotated[str, Option(help="The engine to train.")] = "grammar",
    dev: Dev = None,
    seed: Seed = 0,
    cycles: Cycles = TrainingSettings.cycles,
    grammars: Grammars = TrainingSettings.grammars,
    base: Annotated[
        Path | None, Option(help="The model that lends its lexicon, clusters and normaliser.")
    ] = None,
    clusters: Annotated[
        Path | None, Option(help="A Brown cluster file to use instead of the base's.")
    ] = None,
    jackknife: Annotated[
        int, Option(min=0, help="Train grammars on tags jackknifed in this many folds.")
    ] = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on a treebank. After an interruption, the same command resumes."""
    from verlan import training
    from verlan.clusters import Clusters
    from verlan.pipeline.options import ENGINES, check_choice

    check_choice(engine, ENGINES, "an engine")
    report = _reporter()
    training.train(
        training.read_training_trees(treebanks),
        output,
        language=lang,
        base=base,
        clusters=Clusters.read(clusters) if clusters else None,
        dev=training.read_training_trees(dev or ()),
        settings=TrainingSettings(cycles=cycles, grammars=grammars),
        folds=jackknife,
        seed=seed,
        threads=threads or os.cpu_count() or 1,
        data=_names(treebanks),
        overwrite=overwrite,
        report=report,
    )
    report(f"Wrote {output}")


def adapt(
    model: Annotated[str, Argument(help="fr, en, or a model folder.")],
    raw: Annotated[list[Path], Argument(help="Posts of the new domain: text, tables or folders.")],
    output: Output,
    source: Annotated[list[Path] | None, Option(help="The treebank that MODEL learned from.")] = None,
    treebank: Annotated[list[Path] | None, Option(help="Gold trees of the new domain.")] = None,
    dev: Dev = None,
    retrain_baseline: Annotated[
        bool, Option("--retrain-baseline", help="Label the text with parsers trained afresh on --source.")
    ] = False,
    sentences: Annotated[int | None, Option(min=0, help="For self-training. Default: 70,000.")] = None,
    column: Annotated[str | None, Option(help="The text column of a table.")] = None,
    encoding: Annotated[str, Option(help="The encoding of RAW.")] = "utf-8-sig",
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Adapt a model to a domain from unlabelled text. After an interruption, the same command resumes."""
    from verlan import adapt
    from verlan.corpus import read_texts
    from verlan.training import read_training_trees

    report = _reporter()
    adapt.adapt(
        model,
        read_texts(raw, column=column, encoding=encoding),
        output,
        source=read_training_trees(source or ()),
        treebank=read_training_trees(treebank or ()),
        dev=read_training_trees(dev or ()),
        settings=None if sentences is None else adapt.AdaptSettings(sentences=sentences),
        retrain_baseline=retrain_baseline,
        seed=seed,
        threads=threads or os.cpu_count() or 1,
        data=_names([*raw, *(treebank or ())]),
        overwrite=overwrite,
        report=report,
    )
    report(f"Wrote {output}")


def _names(paths: Sequence[Path]) -> list[dict[str, str]]:
    """File names alone: a model that is shared should not reveal its author's folders."""
    return [{"name": path.name} for path in paths]


def _reporter() -> Callable[[str], None]:
    from verlan.cli.progress import announce_compilation

    announce_compilation()
    start = time.monotonic()

    def report(line: str) -> None:
        minutes, seconds = divmod(round(time.monotonic() - start), 60)
        print(f"[{minutes}:{seconds:02}] {line}", file=sys.stderr, flush=True)

    return report
