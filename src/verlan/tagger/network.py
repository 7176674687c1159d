"""The scores of each tag at each word: sparse feature weights, plus a hidden layer over embeddings.

A word's vector is the sum of the embeddings of its features. The hidden layer reads eight vectors: the words
at -2 to +2, a fading sum of the words beyond on each side, and the features of the whole sentence.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import njit
from verlan.store import Arrays, checked

Floats = NDArray[np.float32]
Numbers = NDArray[np.int32]

BLOCK = 8
"""`multiply` takes sizes that are multiples of this."""
REACH = 2
LEFT, RIGHT, SENTENCE = range(2 * REACH + 1, 2 * REACH + 4)
SLOTS = SENTENCE + 1
FADING = np.float32(0.6)

_SCALED = ("sparse", "embeddings")
_DENSE = ("hidden", "hidden_bias", "output", "transitions")


class Weights(NamedTuple):
    """The parameters of a tagger.

    A feature has a sparse weight only for the tags that it was seen with. Those of feature ``f`` are at
    ``sparse_starts[f]:sparse_starts[f + 1]``, in `sparse_tags` and in `sparse`.
    """

    sparse_starts: Numbers
    sparse_tags: NDArray[np.uint16]
    sparse: Floats
    embedding_rows: Numbers
    """The row of `embeddings` for each feature, or -1."""
    embeddings: Floats
    hidden: Floats
    """[SLOTS * embedding size, hidden size]"""
    hidden_bias: Floats
    output: Floats
    """[hidden size, tags rounded up to a multiple of BLOCK]"""
    transitions: Floats
    """[tags + 1, tags + 1]; the last stands for the edges of the sentence."""

    def to_arrays(self) -> Arrays:
        """For storage, sparse weights and embeddings are quantised to 8 bits, and the layers to 16."""
        arrays = {name: getattr(self, name).astype(np.float16) for name in _DENSE}
        for name in _SCALED:
            values = getattr(self, name)
            step = np.abs(values).max(initial=1e-6) / np.float32(127)
            arrays |= {name: np.rint(values / step).astype(np.int8), f"{name}_step": np.array(step)}
        return arrays | {
            "sparse_sizes": np.diff(self.sparse_starts).astype(np.uint16),
            "sparse_tags": self.sparse_tags,
            "embedded": self.embedding_rows >= 0,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, features: int, tags: int) -> Weights:
        """The inverse of `to_arrays`, up to rounding. Shapes are checked, as kernels check no bounds."""
        starts = starts_of(checked(arrays["sparse_sizes"], np.uint16, features)).astype(np.int32)
        weights = cls(
            sparse_starts=starts,
            sparse_tags=checked(arrays["sparse_tags"], np.uint16, starts[-1]),
            embedding_rows=number_chosen(checked(arrays["embedded"], np.bool_, features)),
            **{name: _floats(arrays[name]) * _floats(arrays[f"{name}_step"]).item() for name in _SCALED},
            **{name: _floats(arrays[name]) for name in _DENSE},
        )
        size, units = weights.embeddings.shape[-1], whole_blocks(len(weights.hidden_bias))
        shapes = {
            "sparse": (starts[-1],),
            "embeddings": (arrays["embedded"].sum(), size),
            "hidden": (SLOTS * size, units),
            "hidden_bias": (units,),
            "output": (units, whole_blocks(tags)),
            "transitions": (tags + 1, tags + 1),
        }
        for name, shape in shapes.items():
            if arrays[name].shape != shape:
                raise ValueError(f"{name} has the shape {arrays[name].shape}")
        if weights.sparse_tags.max(initial=0) >= tags:
            raise ValueError("a weight is for a tag that does not exist")
        return weights


def _floats(array: NDArray[np.number]) -> Floats:
    return array.astype(np.float32, order="C", casting="same_kind")


def starts_of(sizes: NDArray[np.integer] | list[int]) -> NDArray[np.int64]:
    """The offsets of segments of these sizes laid end to end, then their total length."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def number_chosen(chosen: NDArray[np.bool_]) -> Numbers:
    """The rank of each true item among the true ones; -1 for the others."""
    return np.where(chosen, np.cumsum(chosen) - 1, -1).astype(np.int32)


def whole_blocks(size: int) -> int:
    """The size rounded up to a multiple of BLOCK."""
    return -(-size // BLOCK) * BLOCK


def hidden_layer(weights: Weights, inputs: Floats) -> Floats:
    """The rectified hidden units of each row of `gather_inputs`."""
    hidden = multiply(inputs, weights.hidden)
    hidden += weights.hidden_bias
    return np.maximum(hidden, 0, out=hidden)


@njit(cache=True, nogil=True, fastmath={"contract"})
def add_features(
    weights: Weights, features: Numbers, embedded_columns: int, vectors: Floats, scores: Floats
) -> None:
    """Add each row's sparse weights to `scores`, and the embeddings of its first columns to `vectors`."""
    starts, tags, sparse, rows, embeddings = weights[:5]
    for row in range(len(features)):
        for column in range(features.shape[1]):
            feature = features[row, column]
            if feature < 0:
                continue
            for weight in range(np.uint32(starts[feature]), np.uint32(starts[feature + 1])):
                scores[row, tags[weight]] += sparse[weight]
            embedding = rows[feature] if column < embedded_columns else -1
            if embedding >= 0:
                for unit in range(vectors.shape[1]):
                    vectors[row, unit] += embeddings[embedding, unit]


@njit(cache=True, nogil=True, fastmath={"contract"})
def gather_inputs(vectors: Floats, sentence_vectors: Floats, starts: NDArray[np.int64]) -> Floats:
    """What the hidden layer reads at each word, as [words in whole blocks, SLOTS * embedding size]."""
    rows, size = -(-len(vectors) // BLOCK) * BLOCK, vectors.shape[1]
    inputs = np.zeros((rows, SLOTS, size), np.float32)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for word in range(start, end):
            for other in range(max(word - REACH, start), min(word + REACH + 1, end)):
                for unit in range(size):
                    inputs[word, other - word + REACH, unit] = vectors[other, unit]
            for unit in range(size):
                inputs[word, SENTENCE, unit] = sentence_vectors[word, unit]
        for slot, step, first, stop in (
            (LEFT, 1, start + REACH + 1, end),
            (RIGHT, -1, end - REACH - 2, start - 1),
        ):
            for word in range(first, stop, step):
                fading, previous = inputs[word, slot], inputs[word - step, slot]
                entering = vectors[word - step * (REACH + 1)]
                for unit in range(size):
                    fading[unit] = FADING * (previous[unit] + entering[unit])
    return inputs.reshape(rows, SLOTS * size)


@njit(cache=True, nogil=True, fastmath={"contract"})
def multiply(left: Floats, right: Floats) -> Floats:
    """The matrix product, for a `left` whose two sizes are multiples of BLOCK.

    Unlike BLAS it starts no thread and sums in one fixed order, so that neither the batch nor the number of
    cores changes a result. Two rows and eight terms at a time keep the operands in registers.
    """
    product = np.zeros((left.shape[0], right.shape[1]), np.float32)
    for i in range(0, left.shape[0], 2):
        for k in range(0, left.shape[1], BLOCK):
            a, b = left[i, k:], left[i + 1, k:]
            a0, a1, a2, a3, a4, a5, a6, a7 = a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]
            b0, b1, b2, b3, b4, b5, b6, b7 = b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]
            for j in range(right.shape[1]):
                r0, r1, r2, r3 = right[k, j], right[k + 1, j], right[k + 2, j], right[k + 3, j]
                r4, r5, r6, r7 = right[k + 4, j], right[k + 5, j], right[k + 6, j], right[k + 7, j]
                upper = product[i, j] + a0 * r0 + a1 * r1 + a2 * r2 + a3 * r3
                lower = product[i + 1, j] + b0 * r0 + b1 * r1 + b2 * r2 + b3 * r3
                product[i, j] = upper + a4 * r4 + a5 * r5 + a6 * r6 + a7 * r7
                product[i + 1, j] = lower + b4 * r4 + b5 * r5 + b6 * r6 + b7 * r7
    return product
