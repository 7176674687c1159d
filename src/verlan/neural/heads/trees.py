"""The head that finds phrases, with their categories and functions.

A span's class is its whole unary chain of categories (``S VP``), as in Stern, Andreas and Klein (2017).
The kernels of `chart` compute at run time the scores that are computed here with tensors.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Analysis, Request
from verlan.neural import chart
from verlan.neural.classes import Classes, with_common
from verlan.neural.heads.head import (
    TEMPERATURE,
    Decode,
    Decoding,
    Head,
    Matrix,
    Output,
    classify,
    cross_entropy,
    look_up,
    softened,
    take,
)
from verlan.neural.heads.tags import FUNCTIONS
from verlan.neural.settings import WINDOW, Shape
from verlan.store import Arrays
from verlan.tree import Tree, join_label, shared_bracket, split_label

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors


@dataclass(frozen=True)
class TreeHead(Head):
    name = layer = "trees"

    tops: Sequence[str] = ()
    """The chains over whole sentences, commonest first."""
    inner: Sequence[str] = ()

    @cached_property
    def classes(self) -> Classes:
        return Classes([*self.tops, *self.inner])

    @property
    def usual_top(self) -> str | None:
        return split_label(self.tops[0].split(" ")[0])[0] if self.tops else None

    def is_in(self, gold: Analysis) -> bool:
        return bool(gold.tree and gold.tree.brackets)

    def extended(self, golds: Sequence[Analysis], rarest: int) -> TreeHead:
        tops: list[str] = []
        inner: list[str] = []
        for tree in (gold.tagged for gold in golds):
            for span, chain in _chains_of(tree).items():
                (tops if span == (0, len(tree)) else inner).append(chain)
        return TreeHead(with_common(self.tops, tops, rarest), with_common(self.inner, inner, rarest))

    def outputs(self, shape: Shape) -> dict[str, Output]:
        """Each word's vector as the first word of a span, and as the last."""
        return dict.fromkeys(("openings", "closings"), Output(range(shape.hidden + shape.pointer), gain=0.5))

    def matrices(self, shape: Shape) -> dict[str, Matrix]:
        return {
            "widths": Matrix(range(WINDOW), shape.hidden),
            "phrase": Matrix(range(1), shape.hidden + 1, bias=-2),  # Few spans are phrases.
            "categories": Matrix([*self.classes.categories], shape.hidden + 1, bias=0),
            "functions": Matrix([*self.classes.functions], shape.hidden + 1, bias=0),
        }

    def numbers(self, gold: Analysis, length: int) -> list[tuple[int, ...]]:
        """A row for each phrase: its first and last words, its category and its function."""
        chains = _chains_of(gold.tagged).items()
        return [(start, end - 1, *self.classes.numbers(chain)) for (start, end), chain in chains]

    def gold_targets(self, numbers: Tensor, real: Tensor) -> Sequence[Tensor]:
        firsts, lasts, categories, functions = numbers.unbind(-1)
        weights, firsts, lasts, length = (
            (firsts >= 0).float(),
            firsts.clamp(min=0),
            lasts.clamp(min=0),
            real.shape[1],
        )
        phrases = weights.new_zeros(len(real), length * length).scatter_add(
            1, firsts * length + lasts, weights
        )
        return phrases.unflatten(1, (length, length)), firsts, lasts, weights, categories, functions

    def soft_targets(self, teacher: Tensors, real: Tensor) -> Sequence[Tensor]:
        """Labels are taught on the teacher's likeliest spans, each weighted by its probability."""
        phrases, length = (phrase_logits(teacher) / TEMPERATURE).sigmoid() * _spans(real), real.shape[1]
        weights, cells = phrases.flatten(1).topk(min(length + 3, length * length))
        firsts, lasts = cells // length, cells % length
        return phrases, firsts, lasts, weights, *map(softened, _label_logits(teacher, firsts, lasts))

    def loss(self, own: Tensors, real: Tensor, targets: Sequence[Tensor]) -> Tensor:
        phrases, firsts, lasts, weights, categories, functions = targets
        logits, (of_categories, of_functions) = phrase_logits(own), _label_logits(own, firsts, lasts)
        binary_entropy = logits.logaddexp(logits.new_zeros(())) - phrases * logits
        return (
            (binary_entropy * _spans(real)).sum()
            + cross_entropy(of_categories, categories, weights)
            + FUNCTIONS * cross_entropy(of_functions, functions, weights)
        )

    def decoder(self, decoding: Decoding) -> Decode:
        return _Decoder(self, decoding)


def phrase_logits(own: Tensors) -> Tensor:
    """The logit that each span is a phrase, as [sentence, first word, last word]."""
    openings, closings, hidden = own["openings"], own["closings"], own["widths"].shape[1]
    places = openings.new_tensor(range(openings.shape[1])).long()
    widths = look_up(own["widths"], (places - places[:, None]).abs()).to(openings.dtype)
    units = (openings[:, :, None, :hidden] + closings[:, None, :, :hidden] + widths).relu()
    pointed = openings[..., hidden:] @ closings[..., hidden:].transpose(1, 2)
    return classify(own["phrase"], units).squeeze(-1).float() + pointed


def _label_logits(own: Tensors, firsts: Tensor, lasts: Tensor) -> tuple[Tensor, Tensor]:
    """The logits of the categories and functions of some spans, given as [sentence, span]."""
    hidden = own["widths"].shape[1]
    ends = take(own["openings"][..., :hidden], firsts) + take(own["closings"][..., :hidden], lasts)
    units = (ends + look_up(own["widths"], (lasts - firsts).abs())).relu()
    return classify(own["categories"], units), classify(own["functions"], units)


def _spans(real: Tensor) -> Tensor:
    """The cells of [sentence, first word, last word] that are spans of real words."""
    return (real[:, :, None] & real[:, None, :]).triu()


def _chains_of(tree: Tree) -> dict[tuple[int, int], str]:
    """The labels over each span, from the top down, with spaces between them."""
    chains = defaultdict(list)
    for label, start, end in tree.brackets:
        chains[start, end].append(label)
    return {span: " ".join(labels) for span, labels in chains.items()}


def links_of(chains: Sequence[Sequence[str]]) -> NDArray[np.int64]:
    """For each chain, how many labels it has, then their numbers. A repeated label counts as another."""
    links = np.zeros((len(chains), 1 + max(map(len, chains), default=0)), np.int64)
    numbers: dict[tuple[str, int], int] = {}
    for row, chain in zip(links, chains, strict=True):
        labels = [(label, chain[:at].count(label)) for at, label in enumerate(chain)]
        row[: len(labels) + 1] = len(labels), *(numbers.setdefault(one, len(numbers)) for one in labels)
    return links


class _Decoder:
    """Adds phrases to the tags that the tag head has found, and honours those that a request imposes."""

    def __init__(self, head: TreeHead, decoding: Decoding) -> None:
        classes, self._top, self._curve = head.classes, head.usual_top, decoding.curve
        self._weights = chart.SpanWeights(*(decoding.matrices[name] for name in chart.SpanWeights._fields))
        self._chains = [tuple(category.split(" ")) for category in classes.categories]
        self._labels = {(number, 0): chain for number, chain in enumerate(self._chains)}
        placed = np.zeros((2, len(self._chains)), np.bool_)
        for row, chains in zip(placed, (head.inner, head.tops), strict=True):
            for chain in chains:
                category, function = classes.numbers(chain)
                row[category] = True
                labels = tuple(join_label(*split_label(label)) for label in chain.split(" "))
                self._labels.setdefault((category, function), labels)
        self._grid = chart.Grid(placed, classes.allowed(functions=decoding.functions), links_of(self._chains))

    def __call__(
        self, requests: Sequence[Request], outputs: Arrays, analyses: Iterable[Analysis]
    ) -> Iterator[Analysis]:
        lengths, pins = np.array([len(request.words) for request in requests]), self._pins(requests)
        found = chart.parse(
            outputs["openings"], outputs["closings"], lengths, self._weights, self._grid, pins
        )
        return self._with_phrases(requests, found, analyses)

    def _pins(self, requests: Sequence[Request]) -> chart.Pins:
        """An imposed span may have any chain that holds its imposed labels."""
        starts, spans, allowed = [0], [], []
        for request in requests:
            for (start, end), labels in _imposed(request).items():
                placed = self._grid.placed[int(end - start == len(request.words))]
                spans.append((start, end - 1))
                allowed.append(placed & [set(labels).issubset(chain) for chain in self._chains])
            starts.append(len(spans))
        return chart.Pins(
            np.array(starts), np.array(spans, np.int64, ndmin=2), np.array(allowed, np.bool_, ndmin=2)
        )

    def _with_phrases(
        self, requests: Sequence[Request], found: chart.Phrases, analyses: Iterable[Analysis]
    ) -> Iterator[Analysis]:
        phrases, counts, expected = found
        rows, confidences = iter(phrases.tolist()), self._curve(expected).tolist()
        for request, analysis, count, sure in zip(
            requests, analyses, counts.tolist(), confidences, strict=True
        ):
            imposed, brackets = _imposed(request), []
            for start, end, category, function in islice(rows, count):
                pinned = imposed.pop((start, end), ()) if imposed else ()
                whole = end - start == len(request.words)
                for label in (
                    self._labels[category, function] if category >= 0 else self._chain(pinned, whole)
                ):
                    brackets.append(shared_bracket(label, start, end))
            tree = Tree(analysis.tagged.leaves, analysis.tagged.tags, tuple(brackets))
            fallback = "constraints dropped" if imposed else None
            yield analysis._replace(tree=tree, confidence=sure, fallback=fallback)

    def _chain(self, pinned: Sequence[str], whole: bool) -> Sequence[str]:
        """For imposed labels that no known chain holds. Over a whole sentence, the usual top is added."""
        return [self._top, *pinned] if whole and self._top and self._top not in pinned else pinned


def _imposed(request: Request) -> dict[tuple[int, int], list[str]]:
    """The categories that a request asks for over each span."""
    imposed: dict[tuple[int, int], list[str]] = {}
    for label, start, end in request.brackets:
        imposed.setdefault((start, end), []).append(split_label(label)[0])
    return imposed
