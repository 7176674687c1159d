"""The head that finds phrases, with their categories and functions.

A span's class is its whole unary chain of categories (``S VP``), as in Stern, Andreas and Klein (2017).
The kernels of `chart` compute at run time the scores that are computed here with tensors.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from verlan.engine import Analysis, Request
from verlan.neural import chart
from verlan.neural.classes import Classes, with_common
from verlan.neural.classifiers import Integers, PairClassifier, likeliest, options_of
from verlan.neural.heads.head import (
    Decode,
    Decoding,
    Findings,
    Head,
    Matrix,
    Output,
    Run,
    classify,
    cross_entropy,
    look_up,
    softened,
    take,
)
from verlan.neural.heads.tags import FUNCTIONS
from verlan.neural.settings import WINDOW, Shape
from verlan.tree import Bracket, Tree, join_label, shared_bracket, split_label

if TYPE_CHECKING:
    from torch import Tensor

    from verlan.neural.heads.head import Tensors

_Imposed = dict[tuple[int, int], list[str]]
"""The categories that a request asks for over each span."""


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

    def soft_targets(self, teacher: Tensors, real: Tensor, temperature: float) -> Sequence[Tensor]:
        """Labels are taught on the teacher's likeliest spans, each weighted by its probability."""
        phrases, length = (phrase_logits(teacher) / temperature).sigmoid() * _spans(real), real.shape[1]
        weights, cells = phrases.flatten(1).topk(min(length + 3, length * length))
        firsts, lasts = cells // length, cells % length
        labels = (softened(logits, temperature) for logits in _label_logits(teacher, firsts, lasts))
        return phrases, firsts, lasts, weights, *labels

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
        self._widths, self._phrase = decoding.matrices["widths"], decoding.matrices["phrase"]
        both = np.concatenate([decoding.matrices["categories"], decoding.matrices["functions"]])
        self._classify = PairClassifier(self._widths, 0, both)
        self._chains = [tuple(category.split(" ")) for category in classes.categories]
        self._labels = {(number, 0): chain for number, chain in enumerate(self._chains)}
        placed = np.zeros((2, len(self._chains)), np.bool_)
        for row, chains in zip(placed, (head.inner, head.tops), strict=True):
            for chain in chains:
                category, function = classes.numbers(chain)
                row[category] = True
                labels = tuple(join_label(*split_label(label)) for label in chain.split(" "))
                self._labels.setdefault((category, function), labels)
        self._placed, self._options, self._links = placed, options_of(placed), links_of(self._chains)
        # The classifier's functions come after its categories. A span with no category has no function.
        fits = classes.allowed(functions=decoding.functions)
        self._functions = options_of(np.pad(fits, ((0, 1), (len(self._chains), 0))))

    def __call__(self, run: Run) -> Findings:
        ends, imposed = (run.outputs["openings"], run.outputs["closings"]), list(map(_imposed, run.requests))
        probabilities, totals = chart.phrase_probabilities(*ends, run.lengths, self._widths, self._phrase)
        pins, options = self._pins(run, imposed, probabilities.shape)
        spans = chart.best_spans(probabilities, pins, run.lengths)
        logits = self._classify(*ends, spans.places)
        chains, expected = chart.best_chains(spans, logits, options, self._links, totals)
        functions = likeliest(logits, self._functions, chains) - len(self._chains)
        labels = list(
            map(self._labels.get, zip(chains.tolist(), functions.tolist(), strict=True), repeat(()))
        )
        if any(imposed):
            self._impose(run, imposed, spans.places, labels)
        brackets: list[list[Bracket]] = [[] for _ in imposed]
        for row, first, last, own in zip(*spans.places.T.tolist(), labels, strict=True):
            for label in own:
                brackets[row].append(shared_bracket(label, first, last + 1))
        if not all(brackets):
            expected[[not own for own in brackets]] = 1
        return {
            "tree": [
                Tree(tagged.leaves, tagged.tags, tuple(own))
                for tagged, own in zip(run.found["tree"], brackets, strict=True)
            ],
            "confidence": self._curve(expected).tolist(),
            "fallback": ["constraints dropped" if left else None for left in imposed],
        }

    def _pins(
        self, run: Run, imposed: Sequence[_Imposed], shape: Sequence[int]
    ) -> tuple[NDArray[np.int32], Integers]:
        """A chart of the spans that must be phrases, which points into a table of the chains they may have.

        A whole sentence is such a span. One that a request imposes may have any chain that holds its labels.
        """
        pins, allowed = np.zeros(shape, np.int32), list(self._placed) if any(imposed) else []
        for row, request in enumerate(run.requests):
            pins[row, 0, len(request.words) - 1] = bool(self._top)
            for (start, end), labels in imposed[row].items():
                pins[row, start, end - 1], placed = (
                    len(allowed),
                    self._placed[int(end - start == len(request.words))],
                )
                allowed.append(placed & [set(labels).issubset(chain) for chain in self._chains])
        return pins, options_of(np.array(allowed)) if allowed else self._options

    def _impose(
        self, run: Run, imposed: Sequence[_Imposed], places: Integers, labels: list[tuple[str, ...]]
    ) -> None:
        """Take the spans of the trees out of `imposed`, and label those whose labels no known chain holds."""
        for span, (row, first, last) in enumerate(places.tolist()):
            pinned = imposed[row].pop((first, last + 1), None)
            if pinned and not labels[span]:
                is_whole = last - first + 1 == len(run.requests[row].words)
                top = [self._top] if is_whole and self._top and self._top not in pinned else []
                labels[span] = (*top, *pinned)


def _imposed(request: Request) -> _Imposed:
    imposed: _Imposed = {}
    for label, start, end in request.brackets:
        imposed.setdefault((start, end), []).append(split_label(label)[0])
    return imposed
