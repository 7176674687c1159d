"""From a network's outputs to tags and trees that respect a request's constraints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Analysis, Request
from verlan.neural import chart
from verlan.neural.calibration import Calibration
from verlan.neural.chart import Floats, Grid, SpanWeights
from verlan.neural.labels import Labels
from verlan.tree import Bracket, Tree, shared_bracket, split_label

THRESHOLD = 0.45
"""A span is worth keeping above about half the F1 that the parser reaches."""


class Scores(NamedTuple):
    """A network's outputs, each as [sentence, word, unit]."""

    tags: Floats
    functions: Floats
    openings: Floats
    closings: Floats


class Decoder:
    """The same for a network in training and for one in ONNX."""

    def __init__(
        self,
        labels: Labels,
        weights: SpanWeights,
        calibration: Calibration,
        *,
        functions: bool = True,
    ) -> None:
        self._calibration, self._top = calibration, labels.sentence
        self._words, self._spans, self._weights = labels.of_words, labels.of_spans, weights
        self._tag_fits, span_fits = (
            classes.fits & (functions | (np.arange(len(classes.functions)) == 0))
            for classes in (self._words, self._spans)
        )
        self._grid = Grid(labels.placed, span_fits)
        self._tags = np.empty(self._tag_fits.shape, object)
        for numbers, (tag,) in self._words.labels.items():
            self._tags[numbers] = tag
        self._no_pins = np.empty((0, 2), np.int64), np.empty((0, len(span_fits)), np.bool_)

    def __call__(self, requests: Sequence[Request], scores: Scores, *, trees: bool = True) -> list[Analysis]:
        """An analysis for each request. Without `trees`, it has bare tags and no phrase."""
        categories = scores.tags.argmax(axis=-1)
        odds = np.exp(scores.tags - scores.tags.max(axis=-1, keepdims=True))
        sure = self._calibration.tags(1 / odds.sum(axis=-1))
        given = [
            (row, at, tag) for row, request in enumerate(requests) for at, tag in (request.tags or {}).items()
        ]
        for row, at, tag in given:
            categories[row, at] = self._words.categories.get(tag, categories[row, at])
            sure[row, at] = 1
        functions = np.where(self._tag_fits[categories], scores.functions, -np.inf).argmax(axis=-1)
        tags, confidences = self._tags[categories, functions * trees].tolist(), sure.tolist()
        for row, at, tag in given:
            if tag not in self._words.categories:
                tags[row][at] = tag
        lengths = [len(request.words) for request in requests]
        parses = [
            self._phrases(request, openings[:length], closings[:length]) if trees else ((), 1.0, None)
            for request, length, openings, closings in zip(
                requests, lengths, scores.openings, scores.closings, strict=True
            )
        ]
        expected = self._calibration.trees([confidence for _, confidence, _ in parses]).tolist()
        return [
            Analysis(
                Tree(tuple(requests[row].words), tuple(tags[row][: lengths[row]]), brackets),
                expected[row],
                fallback,
                confidences[row][: lengths[row]],
            )
            for row, (brackets, _, fallback) in enumerate(parses)
        ]

    def _phrases(
        self, request: Request, openings: Floats, closings: Floats
    ) -> tuple[tuple[Bracket, ...], float, str | None]:
        pins: dict[tuple[int, int], list[str]] = {}
        for label, start, end in request.brackets:
            pins.setdefault((start, end), []).append(split_label(label)[0])
        constraints = self._constraints(pins, len(openings)) if pins else self._no_pins
        phrases, confidence = chart.parse(
            openings, closings, self._weights, self._grid, THRESHOLD, *constraints
        )
        labels, brackets = self._spans.labels, []
        for start, end, category, function in phrases.tolist():
            pinned = pins.pop((start, end), ()) if pins else ()
            for label in (
                labels[category, function]
                if category >= 0
                else self._chain(pinned, end - start == len(openings))
            ):
                brackets.append(shared_bracket(label, start, end))
        return tuple(brackets), confidence, "constraints dropped" if pins else None

    def _chain(self, pinned: Sequence[str], whole: bool) -> Sequence[str]:
        """For labels that no known chain holds. Over a whole sentence, they go under its usual top."""
        return [self._top, *pinned] if whole and self._top and self._top not in pinned else pinned

    def _constraints(
        self, pins: dict[tuple[int, int], list[str]], length: int
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """A pinned span may have the chains that hold its labels."""
        chains = [chain.split(" ") for chain in self._spans.categories]
        allowed = [
            self._grid.placed[int(span == (0, length))] & [set(labels) <= set(chain) for chain in chains]
            for span, labels in pins.items()
        ]
        return np.array([(start, end - 1) for start, end in pins], np.int64), np.array(allowed)
