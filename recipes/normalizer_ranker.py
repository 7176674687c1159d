"""Trains the ranker and the weights of the n-gram streams: each choice, given its true neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recipes.normalizer_noise import Labelled
from verlan.document import Document, Sentence, Token
from verlan.normalize.lattice import Candidate, Lattice
from verlan.normalize.orthography import lookup_key
from verlan.normalize.propose import Proposer
from verlan.normalize.ranker import BUCKETS, MEASURES, Features, Ranker
from verlan.normalize.rules import Rules
from verlan.normalize.search import STEPS, NGrams, costs_in_context
from verlan.normalize.shortlists import Shortlists, ShortlistSettings
from verlan.normalize.situation import SITUATIONS
from verlan.normalize.speller import Speller


@dataclass(frozen=True)
class RankerSettings:
    hidden: int = 40
    epochs: int = 4
    batch: int = 384
    rate: float = 0.008
    decay: float = 0.02
    hashed_dropout: float = 0.25
    """Real errors are more varied than synthetic ones, so the network must manage without the exact pair."""
    hashed_grid: int = 64
    """The hashed weights are rounded to this many steps in a unit, which halves their size on disk."""
    plain_share: float = 0.4
    """Most choices are to keep a common word. This share of them is used, weighted up."""


class Choices(NamedTuple):
    """The edges of the positions to learn from, position after position."""

    sizes: NDArray[np.int64]
    weights: NDArray[np.float32]
    situations: NDArray[np.float32]
    """With one column more, for made-up errors. Its weights take up how their rates differ from those of real
    errors, and are dropped after training."""
    readings: NDArray[np.int64]
    """For each edge, its number among the described readings; 0 for keeping the token."""
    costs: NDArray[np.float32]
    right: NDArray[np.float32]
    """1 for the right edges; for the others, the chance that the label is the one at fault."""


def training_proposer(speller: Speller) -> Proposer:
    """A proposer that drops no reading, and whose candidates carry their features."""
    shapes = ((MEASURES, 1), (BUCKETS, 1), (1,), (1, SITUATIONS))
    indifferent = Ranker(*(np.zeros(shape, dtype=np.float32) for shape in shapes))
    settings = ShortlistSettings(remembered=1 << 20, hopeless=-np.inf, keep_features=True)
    return Proposer(Shortlists(speller, indifferent, Rules(), settings=settings))


@dataclass
class Examples:
    """Turns labelled posts into choices."""

    ngrams: NGrams
    rng: np.random.Generator
    settings: RankerSettings = field(default_factory=RankerSettings)
    features: list[Features] = field(default_factory=list)
    choices: list[Choices] = field(default_factory=list)
    _numbers: dict[int, int] = field(default_factory=dict)
    """The number of each of `features`, from 1, by its `id`: all the uses of a spelling share one object."""

    def _number(self, candidate: Candidate) -> int:
        if candidate.features is None:
            return 0
        if id(candidate.features) not in self._numbers:
            self.features.append(candidate.features)
            self._numbers[id(candidate.features)] = len(self.features)
        return self._numbers[id(candidate.features)]

    def add(
        self,
        posts: Sequence[Sequence[Labelled]],
        proposer: Proposer,
        weight: float,
        doubt: float,
        *,
        apart: float = 0,
    ) -> None:
        """`doubt` is the share of the errors in these posts that their labels leave as typed.

        `apart` is the last column of their situations.
        """
        documents = [Document("", [Sentence([Token(t.typed, 0, 0, t.kind) for t in post])]) for post in posts]
        lattice = proposer(documents, pretokenized=True)
        standards: list[str | None] = [None]
        for post in posts:
            standards += [*(token.standard for token in post), None]
        path, right = _answers(lattice, standards, proposer.shortlists.speller)
        first, sizes = lattice.first, np.diff(lattice.first)
        known = np.add.reduceat(right, first[:-1]) > 0
        plain = right[first[:-1]] & (weight <= 1)
        share = np.where(plain, self.settings.plain_share, 1)
        used = known & (sizes > 1) & (self.rng.random(len(sizes)) < share)
        costs = costs_in_context(self.ngrams, lattice.edges, first, path, np.flatnonzero(used))
        gains = (np.repeat(costs[first[:-1]], sizes, axis=0) - costs).astype(np.float32) / STEPS
        rows = np.repeat(used, sizes)
        credit = np.maximum(right, np.repeat(right[first[:-1]], sizes) * doubt).astype(np.float32)
        weights = (weight / share[used]).astype(np.float32)
        positions = compress(lattice.positions, used)
        readings = np.array([self._number(one) for at in positions for one in at.candidates], dtype=np.int64)
        situations = np.insert(lattice.situations[used], SITUATIONS, apart, axis=1)
        self.choices.append(Choices(sizes[used], weights, situations, readings, gains[rows], credit[rows]))


def _answers(
    lattice: Lattice, standards: list[str | None], speller: Speller
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The true path, and which edges are right. An unknown word whose reading is missing is best kept."""
    split = speller.orthography.split
    first = lattice.first.tolist()
    path = lattice.first[:-1].copy()
    right = np.zeros(len(lattice.edges), dtype=bool)
    covered = 0
    for place, (position, standard) in enumerate(zip(lattice.positions, standards, strict=True)):
        if place < covered:
            path[place] = -1
            continue
        if not standard or len(position.candidates) == 1:
            continue
        distinct = {(candidate.kind, candidate.text) for candidate in position.candidates}
        if position.key in speller.rules.contexts and len(distinct) < len(position.candidates):
            continue  # A rule about its neighbours repeats one of its readings, and settles the matter.
        for number, candidate in enumerate(position.candidates):
            edge = first[place] + number
            end = place + candidate.span
            if standards[end] == "" or None in standards[place:end]:
                continue
            text = lookup_key(candidate.text) if number else position.key
            wanted = " ".join(filter(None, standards[place:end]))
            if text == wanted or split(text) == split(wanted):
                right[edge], path[place], covered = True, edge, end
        if covered <= place and standards[place + 1] != "" and position.key not in speller.vocabulary.numbers:
            right[first[place]] = True
    return path, right


def train(examples: Examples, *, count: int) -> dict[str, NDArray[Any]]:
    """The mean of `count` networks, as one wider network. They share the first one's stream weights."""
    networks = [_train_network(examples, None)]
    stream_weights = networks[0][-1]
    networks += [_train_network(examples, stream_weights) for _ in range(count - 1)]
    *inner, outputs, _ = zip(*networks, strict=True)
    output = np.concatenate(outputs)[:, :SITUATIONS] / len(networks)
    measures, hashed, bias = (np.concatenate(parts, axis=-1) for parts in inner)
    grid = examples.settings.hashed_grid
    joined = (measures, np.rint(hashed * grid) / grid + 0, bias, output)  # Adding 0 leaves no minus zero.
    arrays = {name: values.astype(np.float16) for name, values in zip(Ranker._fields, joined, strict=True)}
    return arrays | {"stream_weights": np.rint(stream_weights * STEPS).astype(np.int32)}


def _train_network(examples: Examples, fixed: NDArray[np.float32] | None) -> list[NDArray[np.float32]]:
    """AdamW on the likelihood of the right edges of each position. `fixed` are given stream weights."""
    settings, rng = examples.settings, examples.rng
    data = Choices(*map(np.concatenate, zip(*examples.choices, strict=True)))
    rows = [examples.features[0], *examples.features]  # Row 0 is for edges with no features, and is masked.
    measures = np.array([row.measures for row in rows], dtype=np.float32)
    hashed = np.array([row.hashed for row in rows], dtype=np.int32)
    starts = np.cumsum(data.sizes) - data.sizes
    shapes = [(measures.shape[1], settings.hidden), (BUCKETS, settings.hidden), (settings.hidden,)]
    shapes += [(settings.hidden, SITUATIONS + 1), (data.costs.shape[1],)]
    scales = (0.2, 0, 0, 0.05, 0)
    parameters = [
        (scale * rng.standard_normal(shape)).astype(np.float32)
        for shape, scale in zip(shapes, scales, strict=True)
    ]
    parameters[-1] += 0.3 if fixed is None else fixed
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    steps = settings.epochs * (len(starts) // settings.batch)
    order = np.concatenate([rng.permutation(len(starts)) for _ in range(settings.epochs)])
    for step in range(steps):
        batch = order[step * settings.batch : (step + 1) * settings.batch]
        gradients = _gradients(parameters, data, starts, batch, measures, hashed, examples)
        if fixed is not None or step >= 0.85 * steps:
            # The decoder takes the streams' weights in tenths: fix them, and let the network settle.
            parameters[-1] = np.rint(parameters[-1] * STEPS) / STEPS
            gradients.pop()
        rate = settings.rate * min(1, (step + 1) / 50) * (1 - step / steps)
        for parameter, gradient, mean, square in zip(parameters, gradients, means, squares, strict=False):
            mean += 0.1 * (gradient - mean)
            square += 0.005 * (gradient * gradient - square)
            parameter *= 1 - rate * settings.decay
            parameter -= rate * mean / (np.sqrt(square) + 1e-5)
    return parameters


def _gradients(
    parameters: list[NDArray[np.float32]],
    data: Choices,
    starts: NDArray[np.int64],
    batch: NDArray[np.int64],
    measures: NDArray[np.float32],
    hashed: NDArray[np.int32],
    examples: Examples,
) -> list[NDArray[np.float32]]:
    measure_weights, hashed_weights, bias, output_weights, stream_weights = parameters
    sizes = data.sizes[batch]
    first = np.cumsum(sizes) - sizes
    owner = np.repeat(np.arange(len(batch)), sizes)
    rows = starts[batch][owner] + np.arange(len(owner)) - first[owner]
    readings, gains = data.readings[rows], data.costs[rows]
    situations = data.situations[batch][owner] * (readings > 0)[:, None]
    inputs, buckets = measures[readings], hashed[readings]
    dropout = examples.settings.hashed_dropout
    present = (examples.rng.random((len(batch), buckets.shape[1])) >= dropout)[owner] / np.float32(
        1 - dropout
    )
    pointers = np.arange(0, buckets.size + 1, buckets.shape[1])
    chosen = sparse.csr_array(
        (present.ravel().astype(np.float32), buckets.ravel(), pointers), (len(rows), BUCKETS)
    )
    hidden = np.maximum(inputs @ measure_weights + chosen @ hashed_weights + bias, 0)
    scores = ((hidden @ output_weights) * situations).sum(axis=1) + gains @ stream_weights
    odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, first)[owner], -50))
    right = odds * data.right[rows]
    error = odds / np.add.reduceat(odds, first)[owner] - right / np.add.reduceat(right, first)[owner]
    error *= data.weights[batch][owner] / len(batch)
    at_output = situations * error[:, None]
    at_hidden = (at_output @ output_weights.T) * (hidden > 0)
    return [
        inputs.T @ at_hidden,
        chosen.T @ at_hidden,
        at_hidden.sum(axis=0),
        hidden.T @ at_output,
        error @ gains,
    ]
