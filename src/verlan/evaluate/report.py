"""The figures that ``verlan eval`` shows, by name, for each gold file and for all of them."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from verlan.evaluate.conventions import Conventions
from verlan.evaluate.dependencies import DependencyScores
from verlan.evaluate.normalization import TokenErrors
from verlan.evaluate.pairing import Pairs
from verlan.evaluate.parseval import score_packed
from verlan.evaluate.scores import LabelCounts, Scores

Figures = dict[str, float]


@dataclass
class Report:
    """Counts are integers and rates are in percent. A measure that does not apply is absent."""

    total: Figures
    files: dict[str, Figures]
    by_label: dict[str, dict[str, Figures]] = field(default_factory=dict)
    """Under ``brackets``, ``functions``, ``tags``, ``relations`` and ``entities``."""
    cutoff: Figures | None = None
    """For the sentences up to EVALB's cut-off, which is its ``length``."""
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        optional = {"by_label": self.by_label, "cutoff": self.cutoff}
        present = {name: value for name, value in optional.items() if value}
        return {**self.total, "files": self.files, **present, "notes": self.notes}


def tree_report(
    files: Mapping[str, Pairs],
    conventions: Conventions,
    *,
    functions: bool = False,
    by_label: bool = False,
    vocabulary: Container[str] | None = None,
) -> Report:
    """Bracket and tag scores. Bracket scores are left out if either side has only tags."""
    gold, predicted = zip(*files.values(), strict=True)
    brackets = any(len(trees.labels) for trees in gold) and (
        any(len(trees.labels) for trees in predicted) or not any(len(trees.leaves) for trees in predicted)
    )

    def score(pairs: Pairs) -> tuple[Scores, Scores]:
        bare = score_packed(*pairs, conventions, vocabulary=vocabulary)
        return bare, score_packed(*pairs, conventions, functions=True) if functions else Scores()

    def figures(bare: Scores, with_functions: Scores) -> Figures:
        result: Figures = {"sentences": bare.sentences, "tokens": bare.tokens, "failed": bare.failed}
        if brackets and bare.brackets.gold:
            result |= {name: getattr(bare, name) for name in _BRACKET_MEASURES}
            if functions:
                result |= {"f1_with_functions": with_functions.f1, "function_f1": with_functions.function_f1}
        result["tag_accuracy"] = bare.tag_accuracy
        if vocabulary is not None:
            result["oov_rate"] = bare.oov_rate
        if bare.unknown_tokens:
            result["unknown_tag_accuracy"] = bare.unknown_tag_accuracy
        return result

    def total(parts: Iterable[tuple[Scores, Scores]]) -> tuple[Scores, Scores]:
        bare, with_functions = (sum(own, Scores()) for own in zip(*parts, strict=True))
        return bare, with_functions

    halves = {name: list(map(score, _by_length(pairs, conventions))) for name, pairs in files.items()}
    scores = {name: total(both) for name, both in halves.items()}
    bare, with_functions = total(scores.values())
    rows = {name: figures(*both) for name, both in scores.items()}
    report = Report(figures(bare, with_functions), rows, notes=_notes(bare))
    if by_label:
        counts = {"brackets": bare.brackets, "functions": with_functions.functions} if brackets else {}
        counts["tags"] = bare.tags
        report.by_label = {name: _by_label(labels) for name, labels in counts.items() if labels.by_label}
    if conventions.cutoff is not None:
        short = total(both[0] for both in halves.values())
        report.cutoff = {"length": conventions.cutoff, **figures(*short)}
    return report


def add_dependencies(report: Report, files: Mapping[str, DependencyScores], *, by_label: bool) -> None:
    """Add the F1 of each measure of CoNLL 2018."""
    if not files:
        return
    total = sum(files.values(), DependencyScores())
    rows = [(report.files.setdefault(name, {}), scores) for name, scores in files.items()]
    for figures, scores in [*rows, (report.total, total)]:
        figures.setdefault("sentences", scores.measures["sentence_f1"].gold)
        figures.setdefault("tokens", scores.measures["word_f1"].gold)
        figures |= {name: matches.f1 for name, matches in scores.measures.items()}
    if by_label:
        report.by_label["relations"] = _by_label(total.relations)
    if total.different_text:
        count = total.different_text
        report.notes.append(f"In {count:,} sentences, dependencies are over other characters than gold's.")


def add_entities(report: Report, files: Mapping[str, LabelCounts], *, by_label: bool) -> None:
    if not files:
        return
    total = sum(files.values(), LabelCounts())
    rows = [(report.files.setdefault(name, {}), counts) for name, counts in files.items()]
    for figures, counts in [*rows, (report.total, total)]:
        figures["entities"] = counts.total.gold
        figures |= {f"entity_{name}": getattr(counts.total, name) for name in ("precision", "recall", "f1")}
    if by_label:
        report.by_label["entities"] = _by_label(total)


def spelling_report(files: Mapping[str, TokenErrors]) -> Report:
    """MultiLexNorm's scores."""

    def figures(errors: TokenErrors) -> Figures:
        counts = {
            name: getattr(errors, name) for name in ("tokens", "wrong_before", "wrong_after", "accuracy")
        }
        return counts | {
            "precision": errors.changes.precision,
            "recall": errors.changes.recall,
            "err": errors.err,
        }

    total = sum(files.values(), TokenErrors())
    return Report(figures(total), {name: figures(errors) for name, errors in files.items()})


_BRACKET_MEASURES = (
    "precision",
    "recall",
    "f1",
    "exact_match",
    "average_crossing",
    "no_crossing",
    "two_or_less_crossing",
)


def _by_length(pairs: Pairs, conventions: Conventions) -> list[Pairs]:
    """Those up to EVALB's cut-off, and the others. With no cut-off, they stay together."""
    if conventions.cutoff is None:
        return [pairs]
    gold, predicted = pairs
    lengths = np.bincount(gold.owners[~gold.has_tag(conventions.lengthless_tags)], minlength=len(gold))
    is_short = lengths <= conventions.cutoff
    return [Pairs(gold.where(half), predicted.where(half)) for half in (is_short, ~is_short)]


def _by_label(counts: LabelCounts) -> dict[str, Figures]:
    return {
        label: {
            **matches._asdict(),
            "precision": matches.precision,
            "recall": matches.recall,
            "f1": matches.f1,
        }
        for label, matches in counts.by_label.items()
    }


def _notes(scores: Scores) -> list[str]:
    notes = {
        "have no parse; their brackets and tags count as missed": scores.failed,
        "are cut into different tokens, and are scored by character spans": scores.retokenized,
        "differ in their characters; check that the files match line for line": scores.different_text,
    }
    return [f"{count:,} of {scores.sentences:,} sentences {note}." for note, count in notes.items() if count]
