"""``verlan eval``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verlan.cli.options import UTF_8, Encoding, Engine, say
from verlan.cli.tables import print_table
from verlan.errors import InputError

if TYPE_CHECKING:
    from verlan.evaluate.prediction import Predictor
    from verlan.evaluate.report import Report

_HEADINGS = {
    "sentences": "Sentences",
    "tokens": "Tokens",
    "failed": "Failed",
    "gold": "Gold",
    "predicted": "Predicted",
    "wrong_before": "Wrong before",
    "wrong_after": "Wrong after",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "err": "ERR",
    "f1_with_functions": "F1 with functions",
    "function_f1": "Function F1",
    "exact_match": "Exact match",
    "average_crossing": "Average crossing",
    "no_crossing": "No crossing",
    "tag_accuracy": "Tag accuracy",
    "unknown_tag_accuracy": "Unknown-word tags",
    "oov_rate": "OOV rate",
    "sentence_f1": "Sentence F1",
    "token_f1": "Token F1",
    "word_f1": "Word F1",
    "upos": "UPOS",
    "xpos": "XPOS",
    "features": "Features",
    "all_tags": "All tags",
    "lemmas": "Lemmas",
    "uas": "UAS",
    "las": "LAS",
    "clas": "CLAS",
    "mlas": "MLAS",
    "blex": "BLEX",
    "entities": "Entities",
    "entity_precision": "Entity precision",
    "entity_recall": "Entity recall",
    "entity_f1": "Entity F1",
}
_PER_FILE = {"sentences", "tokens", "failed", "precision", "recall", "f1", "err", "tag_accuracy", "oov_rate"}
_PER_FILE |= {"f1_with_functions", "upos", "las", "entity_f1"}


def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="GOLD... [PREDICTED]",
            help="Gold files or folders. Without --model, the last one holds the predictions.",
        ),
    ],
    model: Annotated[
        str | None, typer.Option(help="Run this model (fr, en or a folder) on the gold files' text.")
    ] = None,
    engine: Engine = None,
    lang: Annotated[
        str | None, typer.Option(help="Whose conventions to follow. Default: the model's, or the gold tags'.")
    ] = None,
    functions: Annotated[bool, typer.Option("--functions", help="Also score function labels.")] = False,
    by_label: Annotated[bool, typer.Option("--by-label", help="Add a row for each label.")] = False,
    params: Annotated[Path | None, typer.Option(help="Follow an EVALB parameter file instead.")] = None,
    spmrl: Annotated[
        bool | None,
        typer.Option(help="Read --params as evalb_spmrl does. Default: only if the file deletes VROOT."),
    ] = None,
    normalize: Annotated[bool, typer.Option(help="Let the model normalise spelling first.")] = True,
    train: Annotated[
        list[Path] | None, typer.Option(help="A training treebank, to tell unknown words. Repeatable.")
    ] = None,
    encoding: Encoding = UTF_8,
    as_json: Annotated[bool, typer.Option("--json", help="Write every figure as one JSON object.")] = False,
) -> None:
    """Score trees, tags, dependencies, entities or spelling against gold files."""
    import verlan
    from verlan.evaluate.conventions import Conventions
    from verlan.evaluate.files import EvaluationSettings, score_files, training_vocabulary
    from verlan.formats.output import refuse_overwriting
    from verlan.languages import load_language

    if model is None and len(files) < 2:
        raise InputError("give a file of predictions after the gold files, or a --model to run")
    if model is None and (engine or not normalize):
        raise InputError("--engine and --no-normalize need --model")
    if params is None and spmrl is not None:
        raise InputError("--spmrl and --no-spmrl need --params")
    refuse_overwriting([*files, *(train or ())], None)
    predicted: Path | Predictor
    if model is None:
        *files, predicted = files
    else:
        from verlan.store import Model

        lang = lang or Model.open(model).language
        predicted = verlan.load(model, engine=engine, normalize=normalize)
    settings = EvaluationSettings(
        language=load_language(lang).name if lang else None,
        conventions=Conventions.read(params, spmrl=spmrl) if params else None,
        functions=functions,
        by_label=by_label,
        vocabulary=training_vocabulary(train, encoding=encoding) if train else None,
        encoding=encoding,
    )
    report = score_files(files, predicted, settings)
    if as_json:
        print(json.dumps(report.to_json(), indent=1))
    else:
        _show(report)
    for note in report.notes:
        say(note)


def _show(report: "Report") -> None:
    columns = {"All": report.total}
    if report.cutoff:
        columns[f"Length <= {report.cutoff['length']}"] = report.cutoff
    summary = {
        heading: {column: figures[name] for column, figures in columns.items() if name in figures}
        for name, heading in _HEADINGS.items()
        if name in report.total
    }
    print_table("Measure", summary, {column: column for column in columns})
    if len(report.files) > 1:
        print()
        print_table("File", report.files, {name: _HEADINGS[name] for name in _HEADINGS if name in _PER_FILE})
    for kind, rows in report.by_label.items():
        print()
        print_table(kind.capitalize(), rows, _HEADINGS)
