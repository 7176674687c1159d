"""One step of training: the gradient of a batch's log-likelihood, and the updates that follow it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import njit
from verlan.tagger.crf import forward_backward, potentials
from verlan.tagger.features import SENTENCE_COLUMNS, WORD_COLUMNS
from verlan.tagger.network import (
    BLOCK,
    FADING,
    LEFT,
    REACH,
    RIGHT,
    SENTENCE,
    SLOTS,
    Floats,
    Numbers,
    Weights,
    add_features,
    gather_inputs,
    hidden_layer,
    multiply,
)
from verlan.tagger.settings import TaggerSettings

_BEAM = 1e-5  # A tag this far below the best of its word gets no gradient.
# A word whose error is below this gets no update. Most soon are, and skipping them halves the time.
_NEGLIGIBLE = 2e-3
_FIRST_SQUARES = 0.1  # AdaGrad starts from this, so that a tiny first gradient makes a tiny step.
_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's decay rates.


class Batch(NamedTuple):
    """Sentences laid end to end, with the numbered features and the right tag of each word."""

    word_features: Numbers
    context_features: Numbers
    starts: NDArray[np.int64]
    tags: Numbers


class Optimiser:
    """Changes weights in place: by AdaGrad for the features, and by Adam for the layers and transitions."""

    def __init__(self, weights: Weights, settings: TaggerSettings, random: np.random.Generator) -> None:
        self._weights, self._settings, self._random = weights, settings, random
        self._sparse_squares = np.full(len(weights.sparse), _FIRST_SQUARES, np.float32)
        self._embedding_squares = np.full(len(weights.embeddings), _FIRST_SQUARES / 100, np.float32)
        self._dense = (weights.hidden, weights.hidden_bias, weights.output, weights.transitions)
        self._moments = [np.zeros((2, layer.size), np.float32) for layer in self._dense]
        self._steps = 0

    def step(self, batch: Batch, pace: float) -> None:
        """Learn from a batch, with every learning rate multiplied by `pace`."""
        weights, settings = self._weights, self._settings
        words, contexts = self._hide(batch.word_features), self._hide(batch.context_features)
        # Dropout spares the feature that names the corpus, which is always known when tagging.
        contexts[:, 0] = batch.context_features[:, 0]
        inputs, hidden, scores = self._forward(words, contexts, batch.starts)
        errors, transition_errors = tag_errors(scores, batch, weights.transitions)

        wrong = np.flatnonzero(errors[np.arange(len(errors)), batch.tags] < -_NEGLIGIBLE)
        padded = np.pad(wrong, (0, -len(wrong) % BLOCK))
        output_errors = np.zeros((len(padded), weights.output.shape[1]), np.float32)
        output_errors[: len(wrong), : errors.shape[1]] = errors[wrong]
        hidden = hidden[padded]
        hidden_errors = multiply(output_errors, weights.output.T.copy()) * (hidden > 0)
        input_errors = multiply(hidden_errors, weights.hidden.T.copy()).reshape(
            len(padded), SLOTS, weights.embeddings.shape[1]
        )
        vector_errors = scatter_inputs(input_errors, wrong, batch.starts)
        self._update_dense(
            pace,
            multiply(inputs[padded].T.copy(), hidden_errors),
            hidden_errors.sum(axis=0),
            multiply(hidden.T.copy(), output_errors),
            transition_errors,
        )
        sparse_rate, embedding_rate = pace * settings.sparse_rate, pace * settings.embedding_rate
        for features in (words[wrong], contexts[wrong]):
            _update_sparse(weights, features, output_errors, self._sparse_squares, sparse_rate)
        for features, changes in (
            (words, vector_errors),
            (contexts[wrong, :SENTENCE_COLUMNS], input_errors[:, SENTENCE].copy()),
        ):
            _update_embeddings(weights, features, changes, self._embedding_squares, embedding_rate)

    def _forward(self, words: Numbers, contexts: Numbers, starts: NDArray[np.int64]) -> tuple[Floats, ...]:
        """The inputs of the hidden layer, its units after dropout, and the score of each tag."""
        weights, length = self._weights, len(words)
        vectors, sentence_vectors = np.zeros((2, length, weights.embeddings.shape[1]), np.float32)
        scores = np.zeros((length, len(weights.transitions) - 1), np.float32)
        add_features(weights, words, WORD_COLUMNS, vectors, scores)
        add_features(weights, contexts, SENTENCE_COLUMNS, sentence_vectors, scores)
        inputs = gather_inputs(vectors, sentence_vectors, starts)
        hidden = hidden_layer(weights, inputs)
        hidden *= self._kept(hidden.shape, self._settings.hidden_dropout)
        scores += multiply(hidden, weights.output)[:length, : scores.shape[1]]
        return inputs, hidden, scores

    def _update_dense(self, pace: float, *gradients: Floats) -> None:
        self._steps = steps = self._steps + 1
        rate = pace * self._settings.dense_rate * (1 - _MEMORY**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        for layer, gradient, moments in zip(self._dense, gradients, self._moments, strict=True):
            _adam(layer.ravel(), gradient.ravel(), moments, np.float32(rate))

    def _kept(self, shape: tuple[int, ...], dropout: float) -> NDArray[np.bool_]:
        count = shape[0] * shape[1]
        noise = self._random.bit_generator.random_raw(count // 8 + 1).view(np.uint8)
        return noise[:count].reshape(shape) >= round(256 * dropout)

    def _hide(self, features: Numbers) -> Numbers:
        return (features + 1) * self._kept(features.shape, self._settings.feature_dropout) - 1


def tag_errors(scores: Floats, batch: Batch, transitions: Floats) -> tuple[Floats, Floats]:
    """The gradient of minus the log-likelihood, for the scores and for the transitions."""
    right = np.arange(len(scores)), batch.tags
    emissions = potentials(scores)
    emissions[right] = np.maximum(emissions[right], 2 * _BEAM)
    transition_errors = np.zeros_like(transitions)
    errors = forward_backward(emissions, batch.starts, np.exp(transitions), transition_errors, _BEAM)
    errors[right] -= 1
    chain = np.insert(batch.tags, batch.starts, len(transitions) - 1)
    np.subtract.at(transition_errors, (chain[:-1], chain[1:]), np.float32(1))
    return errors, transition_errors


@njit(cache=True, nogil=True, fastmath={"contract"})
def scatter_inputs(errors: Floats, words: NDArray[np.int64], starts: NDArray[np.int64]) -> Floats:
    """The backward pass of `gather_inputs`.

    Given the gradient of the hidden layer's inputs at `words`, it returns that of every word's vector.
    """
    result = np.zeros((starts[-1], errors.shape[2]), np.float32)
    sentence = 0
    for row, word in enumerate(words):
        while starts[sentence + 1] <= word:
            sentence += 1
        # A word further away than this weighs under 1% in the decaying sums, and is ignored.
        horizon = REACH + 10
        for other in range(
            max(starts[sentence], word - horizon), min(starts[sentence + 1], word + horizon + 1)
        ):
            offset = other - word
            slot = LEFT if offset < -REACH else RIGHT if offset > REACH else offset + REACH
            share = np.float32(FADING ** max(abs(offset) - REACH, 0))
            for unit in range(errors.shape[2]):
                result[other, unit] += share * errors[row, slot, unit]
    return result


@njit(cache=True, nogil=True, error_model="numpy")
def _adam(values: Floats, gradient: Floats, moments: Floats, rate: np.float32) -> None:
    means, squares, tiny = moments[0], moments[1], np.float32(1e-10)
    for i in range(len(values)):
        change = gradient[i] + tiny  # The moments of a dead unit would otherwise decay into subnormals.
        means[i] += np.float32(1 - _MOMENTUM) * (change - means[i])
        squares[i] += np.float32(1 - _MEMORY) * (change * change - squares[i])
        values[i] -= rate * means[i] / (np.sqrt(squares[i]) + np.float32(1e-4))


@njit(cache=True, nogil=True, error_model="numpy")
def _update_sparse(weights: Weights, features: Numbers, errors: Floats, squares: Floats, rate: float) -> None:
    starts, tags, sparse = weights[:3]
    for row in range(len(features)):
        for feature in features[row]:
            if feature >= 0:
                for weight in range(np.uint32(starts[feature]), np.uint32(starts[feature + 1])):
                    error = errors[row, tags[weight]]
                    if abs(error) > _NEGLIGIBLE:
                        squares[weight] += error * error
                        sparse[weight] -= np.float32(rate) * error / np.sqrt(squares[weight])


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})
def _update_embeddings(
    weights: Weights, features: Numbers, errors: Floats, squares: Floats, rate: float
) -> None:
    rows, embeddings, size = weights.embedding_rows, weights.embeddings, errors.shape[1]
    for row in range(len(features)):
        square = np.float32(0)
        for unit in range(size):
            square += errors[row, unit] * errors[row, unit]
        if square < _NEGLIGIBLE**2:
            continue
        for feature in features[row]:
            embedding = rows[feature] if feature >= 0 else -1
            if embedding >= 0:
                squares[embedding] += square / size
                step = np.float32(rate) / np.sqrt(squares[embedding])
                for unit in range(size):
                    embeddings[embedding, unit] -= step * errors[row, unit]
