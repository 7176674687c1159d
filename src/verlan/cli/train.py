"""``verlan train`` and ``verlan adapt``."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verlan.cli.options import AUTO_ENCODING, PostEncoding, say
from verlan.errors import InputError
from verlan.grammar.settings import MOST_CYCLES, TrainingSettings

Output = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
Dev = Annotated[list[Path] | None, Option(help="Gold trees to report scores on; never learned from.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same model.")]
_grammar = partial(Option, rich_help_panel="Grammar engine")
_neural = partial(Option, rich_help_panel="Neural engine")
Cycles = Annotated[
    int | None,
    _grammar(
        min=0, max=MOST_CYCLES, help=f"Split-merge cycles: {TrainingSettings.cycles}; 5 suits 10,000 trees."
    ),
]
Grammars = Annotated[
    int | None,
    _grammar(min=1, max=32, help=f"The size of the product. Default: {TrainingSettings.grammars}."),
]
Threads = Annotated[int | None, Option(min=1, help="Default: all cores.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a model that is already at the output.")]
Forget = Annotated[
    bool, Option("--forget", help="Let the model lose what its base knew, as for other conventions.")
]


def train(
    treebanks: Annotated[
        list[Path], Argument(help="Brackets or tagged text; for the neural engine, also CoNLL-U and IOB2.")
    ],
    output: Output,
    lang: Annotated[str, Option(help="fr, en, or a language folder.")],
    engine: Annotated[str, Option(help="grammar, or neural (needs the train extra).")] = "grammar",
    dev: Dev = None,
    seed: Seed = 0,
    base: Annotated[
        str | None, Option(help="The model that lends its lexicon and normaliser, or is fine-tuned.")
    ] = None,
    cycles: Cycles = None,
    grammars: Grammars = None,
    clusters: Annotated[
        Path | None, _grammar(help="A Brown cluster file to use instead of the base's.")
    ] = None,
    jackknife: Annotated[
        int | None, _grammar(min=0, help="Train grammars on tags jackknifed in this many folds.")
    ] = None,
    encoder: Annotated[
        str | None, _neural(help="A pretrained encoder, by hub name or folder. Default: fine-tune the base.")
    ] = None,
    raw: Annotated[
        list[Path] | None, _neural(help="Posts on which to distil the encoder into a small, fast one.")
    ] = None,
    column: Annotated[str | None, _neural(help="The text column of a table of posts.")] = None,
    encoding: Annotated[str, _neural(help="Of the posts.", metavar="NAME")] = AUTO_ENCODING,
    epochs: Annotated[int | None, _neural(min=1, help="Passes over the treebank.")] = None,
    raw_epochs: Annotated[int | None, _neural(min=1, help="Passes over the posts.")] = None,
    forget: Forget = False,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on a treebank. After an interruption, the same command resumes."""
    from verlan import training
    from verlan.pipeline.options import ENGINES, check_choice

    check_choice(engine := engine.lower(), ENGINES, "an engine")
    options: dict[str, dict[str, object]] = {
        "grammar": {"cycles": cycles, "grammars": grammars, "clusters": clusters, "jackknife": jackknife},
        "neural": {
            "encoder": encoder,
            "raw": raw,
            "column": column,
            "epochs": epochs,
            "raw-epochs": raw_epochs,
        },
    }
    for other in options.keys() - {engine}:
        if name := next((name for name, value in options[other].items() if value is not None), None):
            raise InputError(f"--{name} is for --engine {other}")
    run: Callable[..., object]
    read: Callable[[Sequence[Path]], object] = training.read_training_trees
    if engine == "neural":
        from verlan.corpus.reading import read_clean_texts
        from verlan.neural.settings import NeuralSettings
        from verlan.training.gold import read_gold
        from verlan.training.neural import train_neural

        read = read_gold
        texts = read_clean_texts(raw, column=column, encoding=encoding, say=say) if raw else None
        run = partial(
            train_neural,
            encoder=encoder,
            raw=texts,
            forget=forget,
            settings=NeuralSettings().lasting(epochs, raw_epochs),
        )
    else:
        from verlan.clusters import Clusters

        sizes = {
            name: value for name, value in (("cycles", cycles), ("grammars", grammars)) if value is not None
        }
        run = partial(
            training.train,
            clusters=Clusters.read(clusters) if clusters else None,
            settings=replace(TrainingSettings(), **sizes),  # type: ignore[arg-type]
            folds=jackknife or 0,
        )
    report = _reporter()
    run(
        read(treebanks),
        output,
        language=lang,
        base=base,
        dev=read(dev or ()),
        seed=seed,
        threads=threads or os.cpu_count() or 1,
        data=_names([*treebanks, *(raw or ())]),
        overwrite=overwrite,
        report=report,
    )
    report(f"Wrote {output}")


def adapt(
    model: Annotated[str, Argument(help="fr, en, or a model folder.")],
    raw: Annotated[list[Path], Argument(help="Posts of the new domain: text, tables or folders.")],
    output: Output,
    engine: Annotated[
        str | None, Option(help="The result's default engine: that of MODEL, or grammar.")
    ] = None,
    source: Annotated[list[Path] | None, Option(help="The treebank that MODEL learned from.")] = None,
    treebank: Annotated[list[Path] | None, Option(help="Gold trees of the new domain.")] = None,
    dev: Dev = None,
    retrain_baseline: Annotated[
        bool, Option("--retrain-baseline", help="Label the text with parsers trained afresh on --source.")
    ] = False,
    forget: Forget = False,
    sentences: Annotated[int | None, Option(min=0, help="For self-training. Default: 70,000.")] = None,
    column: Annotated[str | None, Option(help="The text column of a table.")] = None,
    encoding: PostEncoding = AUTO_ENCODING,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Adapt a model to a domain from unlabelled text. After an interruption, the same command resumes."""
    from verlan import adapt
    from verlan.corpus.reading import read_clean_texts
    from verlan.training import read_training_trees

    report = _reporter()
    adapt.adapt(
        model,
        read_clean_texts(raw, column=column, encoding=encoding, say=say),
        output,
        engine=engine and engine.lower(),
        source=read_training_trees(source or ()),
        treebank=read_training_trees(treebank or ()),
        dev=read_training_trees(dev or ()),
        settings=None if sentences is None else adapt.AdaptSettings(sentences=sentences),
        retrain_baseline=retrain_baseline,
        forget=forget,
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
