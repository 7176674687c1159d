"""Trains the ranker and the weights of the n-gram streams."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recipes.normalizer_choices import Choices
from verlan.normalize.ranker import BUCKETS, Ranker
from verlan.normalize.search import STEPS
from verlan.normalize.situation import SITUATIONS

Network = list[NDArray[np.float32]]
"""The arrays of a `Ranker`, then the weights of the streams."""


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


def train(choices: Sequence[Choices], count: int, settings: RankerSettings) -> list[Network]:
    """Networks that share the first one's stream weights. Each leaves out the fold that has its number."""
    data, rng, networks = Choices.joined(choices), np.random.default_rng(0), list[Network]()
    for fold in range(count):
        fixed = networks[0][-1] if networks else None
        networks.append(_train_network(data, np.flatnonzero(data.folds != fold), fixed, settings, rng))
    return networks


def joined(networks: Sequence[Network], settings: RankerSettings) -> dict[str, NDArray[Any]]:
    """The arrays of the mean of some networks, which is one wider network."""
    *inner, outputs, (stream_weights, *_) = zip(*networks, strict=True)
    output = np.concatenate(outputs)[:, :SITUATIONS] / len(networks)
    measures, hashed, bias = (np.concatenate(parts, axis=-1) for parts in inner)
    grid = settings.hashed_grid
    weights = (measures, np.rint(hashed * grid) / grid + 0, bias, output)  # Adding 0 leaves no minus zero.
    arrays = {name: values.astype(np.float16) for name, values in zip(Ranker._fields, weights, strict=True)}
    return arrays | {"stream_weights": np.rint(stream_weights * STEPS).astype(np.int32)}


def _train_network(
    data: Choices,
    positions: NDArray[np.int64],
    fixed: NDArray[np.float32] | None,
    settings: RankerSettings,
    rng: np.random.Generator,
) -> Network:
    """AdamW on the likelihood of the right edges of some positions. `fixed` are given stream weights."""
    starts = np.cumsum(data.sizes) - data.sizes
    shapes = [(data.measures.shape[1], settings.hidden), (BUCKETS, settings.hidden), (settings.hidden,)]
    shapes += [(settings.hidden, SITUATIONS + 1), (data.costs.shape[1],)]
    scales = (0.2, 0, 0, 0.05, 0)
    parameters = [
        (scale * rng.standard_normal(shape)).astype(np.float32)
        for shape, scale in zip(shapes, scales, strict=True)
    ]
    parameters[-1] += 0.3 if fixed is None else fixed
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    steps = settings.epochs * (len(positions) // settings.batch)
    order = np.concatenate([rng.permutation(positions) for _ in range(settings.epochs)])
    for step in range(steps):
        batch = order[step * settings.batch : (step + 1) * settings.batch]
        gradients = _gradients(parameters, data, starts, batch, settings.hashed_dropout, rng)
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
    parameters: Network,
    data: Choices,
    starts: NDArray[np.int64],
    batch: NDArray[np.int64],
    dropout: float,
    rng: np.random.Generator,
) -> Network:
    measure_weights, hashed_weights, bias, output_weights, stream_weights = parameters
    sizes = data.sizes[batch]
    first = np.cumsum(sizes) - sizes
    owner = np.repeat(np.arange(len(batch)), sizes)
    rows = starts[batch][owner] + np.arange(len(owner)) - first[owner]
    readings, gains = data.readings[rows], data.costs[rows]
    situations = data.situations[batch][owner] * (readings >= 0)[:, None]
    inputs, buckets = data.measures[readings], data.hashed[readings]
    present = (rng.random((len(batch), buckets.shape[1])) >= dropout)[owner] / np.float32(1 - dropout)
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
