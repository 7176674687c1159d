"""The arrays of the coarse pass: the unsplit grammar, a sentence, and scratch space.

Right children are taken `LANES` symbols at a time, as a *vector*. A *slot* is a left child with a vector of
right children, and a *chunk* the probabilities of one parent for one slot.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.backbone import Backbone
from verlan.grammar.forest import EDGE, ITEM
from verlan.grammar.lanes import LANES, aligned_zeros, padded

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]
Indices = NDArray[np.uint32]
Records = NDArray[Any]

BELOW, ABOVE = 0, 1
FREE, CLOSED = 0, -1
"""A cell's constraint: none, or no phrase at all; any other value is a row of `Sentence.allowed`."""
TAG_RUNS = 2
"""Added to a tag's symbol, this gives its run of `CoarseGrammar.rising`."""

# `rule` is an index in `Backbone.parsing_rules`.
_CHAIN = np.dtype([("rule", "u4"), ("top", "u2"), ("bottom", "u2"), ("probability", "f4")])


class CoarseGrammar(NamedTuple):
    first_tag: int
    right_count: int
    """Phrases and tags: an intermediate is never a right child."""
    vector_count: int
    parents: Indices
    priors: Floats
    first_chunk: Indices  # [slot]; chunk zero is empty
    chunks: Indices  # [parent, slot]
    chunk_parents: Indices
    chunk_values: Floats
    chunk_rules: Indices  # [chunk, lane]
    first_chain: Indices
    """Indexed by [group, top symbol]. The chains of group 0 are tried in every cell. Those of group 1 start
    at the root or end at a tag, so they are tried only over the whole sentence or over one word."""
    chains: Records
    first_rising: Indices
    """Into `rising`: the chains over a phrase, then those from the root to a phrase, then each tag's."""
    rising: Records
    """The same chains, by their bottom symbol."""

    @classmethod
    def of(cls, backbone: Backbone) -> CoarseGrammar:
        symbols, vector_count = np.arange(backbone.unit), padded(backbone.first_intermediate) // LANES
        is_tag = (backbone.first_tag <= symbols) & (symbols < backbone.first_intermediate)
        parents, lefts, rights = backbone.rules[: backbone.binary_count].T
        places = (lefts.astype(np.int64) * vector_count + rights // LANES) * len(symbols) + parents
        distinct, chunk = np.unique(np.append(-1, places), return_inverse=True)
        slots, chunk_parents = np.divmod(distinct, len(symbols))
        rules = np.zeros((len(distinct), LANES), np.uint32)
        rules[chunk[1:], rights % LANES] = np.arange(len(rights))
        chunks = np.zeros((len(symbols), len(symbols) * vector_count), np.uint32)
        chunks[chunk_parents[1:], slots[1:]] = np.arange(1, len(distinct))
        values = aligned_zeros(len(distinct), LANES)
        values[chunk[1:], rights % LANES] = backbone.probabilities[: len(rights)]

        tops, _, bottoms = backbone.parsing_rules[backbone.binary_count :].T
        keys = (is_tag[bottoms] | (tops == 0)) * len(symbols) + tops
        by_key = np.argsort(keys, kind="stable")
        probabilities = np.array([backbone.probabilities[list(chain)].prod() for _, chain in backbone.chains])
        columns = [backbone.binary_count + np.arange(len(tops)), tops, bottoms, probabilities]
        chains = np.asarray(np.rec.fromarrays(columns, dtype=_CHAIN)).view(_CHAIN)
        runs = np.where(is_tag[bottoms], TAG_RUNS + bottoms, tops == 0)
        by_run = np.lexsort((bottoms, runs))
        first_keys = np.add.outer([0, len(symbols)], np.arange(len(symbols) + 1))

        priors = aligned_zeros(padded(len(symbols)))
        priors[1 : len(symbols)] = backbone.frequencies[1:-1] / backbone.frequencies.sum()
        return cls(
            first_tag=backbone.first_tag,
            right_count=backbone.first_intermediate,
            vector_count=vector_count,
            parents=np.unique(parents).astype(np.uint32),
            priors=priors,
            first_chunk=np.searchsorted(slots, np.arange(chunks.shape[1] + 1)).astype(np.uint32),
            chunks=chunks,
            chunk_parents=chunk_parents.astype(np.uint32),
            chunk_values=values,
            chunk_rules=rules,
            first_chain=np.searchsorted(keys[by_key], first_keys).astype(np.uint32),
            chains=chains[by_key],
            first_rising=np.searchsorted(runs[by_run], np.arange(TAG_RUNS + len(symbols) + 1)).astype(
                np.uint32
            ),
            rising=chains[by_run],
        )


class Sentence(NamedTuple):
    """The tags each word may have, as leaves ``first_leaf[word] : first_leaf[word + 1]``, and constraints."""

    first_leaf: Integers
    symbols: Integers
    scores: Floats
    cells: Integers
    """The constraint of each cell, or empty."""
    allowed: NDArray[np.bool_]
    """[constraint, rule]: the chains that hold the labels it asks for."""


class CoarseChart(NamedTuple):
    inside: Floats  # [cell, layer, symbol], divided by 2 ** exponents[cell]
    posteriors: Floats  # the same shape; all zero between two sentences
    names: Integers  # the same shape: the forest's item
    exponents: Integers
    live: NDArray[np.uint16]  # [cell, 1 + symbol]: how many symbols survive the beam, then which
    vectors: NDArray[np.int64]  # [cell]: a bit for each vector that holds one of them
    pairs: Floats  # [slot, lane]: products of children, summed over the splits of one cell
    slots: Indices  # how many slots of `pairs` are in use, then which
    paired: NDArray[np.int64]  # [left]: the same as bits, while they are being found
    factors: Floats  # [split]
    shares: Floats  # [split]: the product of one rule's children
    sums: Floats  # [parent, lane]
    weighed: Floats  # [place in `slots`, lane]: the pairs times one parent's probabilities
    likely: Indices  # those of its places that are worth an edge

    @classmethod
    def new(cls, grammar: CoarseGrammar, longest: int) -> CoarseChart:
        """A chart for sentences of `longest` words. Pages that are never touched take no memory."""
        (symbols, slots), cells = grammar.chunks.shape, longest * (longest + 1) // 2
        shape = (cells, 2, padded(symbols))
        return cls(
            inside=aligned_zeros(*shape),
            posteriors=np.zeros(shape, np.float32),
            names=np.zeros(shape, np.int32),
            exponents=np.zeros(cells, np.int32),
            live=np.zeros((cells, symbols + 2), np.uint16),
            vectors=np.zeros(cells, np.int64),
            pairs=aligned_zeros(slots, LANES),
            slots=np.zeros(slots + 1, np.uint32),
            paired=np.zeros(symbols, np.int64),
            factors=np.zeros(longest, np.float32),
            shares=np.zeros(longest, np.float32),
            sums=aligned_zeros(symbols, LANES),
            weighed=aligned_zeros(slots + 1, LANES),
            likely=np.zeros(slots + 1, np.uint32),
        )


class Growing(NamedTuple):
    """A forest under construction. Until it is complete, edges refer to children by chart position."""

    items: Records
    edges: Records
    # How many items and edges there are. When an array is full its last entry is overwritten, but counting
    # goes on, so that the caller sees the overflow.
    used: Integers

    @classmethod
    def new(cls, items: int, edges: int) -> Growing:
        return cls(np.zeros(items, ITEM), np.zeros(edges, EDGE), np.zeros(2, np.int32))
