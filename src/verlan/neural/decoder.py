"""From a network's outputs to tags and trees that respect a request's constraints."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from verlan.engine import Analysis, Request
from verlan.neural import chart
from verlan.neural.calibration import Calibration
from verlan.neural.chart import Floats, Grid, Pins, SpanWeights
from verlan.neural.labels import Labels
from verlan.tree import Bracket, Tree, shared_bracket, split_label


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
        self._grid = Grid(labels.placed, span_fits, labels.links)
        self._tags = np.empty(self._tag_fits.shape, object)
        for numbers, (tag,) in self._words.labels.items():
            self._tags[numbers] = tag

    def __call__(
        self, runs: Iterable[tuple[Sequence[Request], Scores]], *, trees: bool = True
    ) -> list[Analysis]:
        """An analysis for each request of each run. Without `trees`, it has bare tags and no phrase.

        Every run goes through the kernels before any tree is built, so that the network's weights stay in the
        processor's cache.
        """
        chosen = [
            (requests, self._tag(requests, scores), self._parse(requests, scores) if trees else None)
            for requests, scores in runs
        ]
        return [analysis for run in chosen for analysis in self._analyses(*run)]

    def _tag(self, requests: Sequence[Request], scores: Scores) -> chart.Tags:
        given = np.full(scores.tags.shape[:2], -1)
        for row, request in enumerate(requests):
            for at, tag in (request.tags or {}).items():
                given[row, at] = self._words.categories.get(tag, -1)
        return chart.tag(scores.tags, scores.functions, self._tag_fits, given)

    def _parse(self, requests: Sequence[Request], scores: Scores) -> chart.Phrases:
        lengths = np.array([len(request.words) for request in requests])
        pins = self._pins(requests)
        return chart.parse(scores.openings, scores.closings, lengths, self._weights, self._grid, pins)

    def _pins(self, requests: Sequence[Request]) -> Pins:
        """A pinned span may have the chains that hold its labels."""
        starts, spans, allowed = [0], [], []
        for request in requests:
            for (start, end), labels in _imposed(request).items():
                placed = self._grid.placed[int(end - start == len(request.words))]
                spans.append((start, end - 1))
                allowed.append(placed & [set(labels).issubset(chain) for chain in self._spans.chains])
            starts.append(len(spans))
        return Pins(
            np.array(starts), np.array(spans, np.int64, ndmin=2), np.array(allowed, np.bool_, ndmin=2)
        )

    def _analyses(
        self, requests: Sequence[Request], tagged: chart.Tags, parsed: chart.Phrases | None
    ) -> Iterator[Analysis]:
        categories, functions, probabilities = tagged
        tags = self._tags[categories, functions if parsed else 0].tolist()
        confidences = self._calibration.tags(probabilities).tolist()
        parses = self._parses(requests, parsed) if parsed else [((), None, 1.0)] * len(requests)
        for request, own, sure, (brackets, fallback, expected) in zip(
            requests, tags, confidences, parses, strict=True
        ):
            for at, tag in (request.tags or {}).items():
                own[at], sure[at] = own[at] if tag in self._words.categories else tag, 1.0
            length = len(request.words)
            tree = Tree(tuple(request.words), tuple(own[:length]), brackets)
            yield Analysis(tree, expected, fallback, sure[:length])

    def _parses(
        self, requests: Sequence[Request], parsed: chart.Phrases
    ) -> Iterator[tuple[tuple[Bracket, ...], str | None, float]]:
        phrases, counts, expected = parsed
        labels, rows = self._spans.labels, iter(phrases.tolist())
        for request, count, confidence in zip(
            requests, counts.tolist(), self._calibration.trees(expected).tolist(), strict=True
        ):
            imposed, brackets = _imposed(request), []
            for start, end, category, function in islice(rows, count):
                pinned = imposed.pop((start, end), ()) if imposed else ()
                whole = end - start == len(request.words)
                for label in labels[category, function] if category >= 0 else self._chain(pinned, whole):
                    brackets.append(shared_bracket(label, start, end))
            yield tuple(brackets), "constraints dropped" if imposed else None, confidence

    def _chain(self, pinned: Sequence[str], whole: bool) -> Sequence[str]:
        """For labels that no known chain holds. Over a whole sentence, they go under its usual top."""
        return [self._top, *pinned] if whole and self._top and self._top not in pinned else pinned


def _imposed(request: Request) -> dict[tuple[int, int], list[str]]:
    """The categories that a request asks for over each span."""
    imposed: dict[tuple[int, int], list[str]] = {}
    for label, start, end in request.brackets:
        imposed.setdefault((start, end), []).append(split_label(label)[0])
    return imposed
