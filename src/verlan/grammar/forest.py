"""Packed forests: the one structure that training, pruning and decoding all walk.

An item is a symbol over a span, and an edge is one way to build it from a rule and two items. Parents come
before their children. A treebank tree is a forest with one edge an item. A unary edge has the `UNIT` item, of
inside score one, as its left child, so that the kernels know binary edges only.
"""

import numpy as np

UNIT = 0
TOP = 1
"""The item that covers the sentence."""

ITEM = np.dtype(
    [
        ("symbol", np.int32),
        ("leaf", np.int32),  # the row of its emission scores; -1 for a phrase
        ("first_edge", np.int32),
        ("last_edge", np.int32),  # half-open
        ("start", np.int32),
        ("end", np.int32),
        ("exponent", np.int32),  # its inside scores are stored divided by 2 ** exponent
        ("choice", np.int32),  # its best edge once decoded; while pruning, whether the top reaches it
        ("posterior", np.float32),
        ("belief", np.float32),  # the sum of its posteriors over the grammars of a product
        ("score", np.float32),
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("rule", np.int32),
        ("left", np.int32),
        ("right", np.int32),
        ("factor", np.float32),  # what brings the product of its children's scores to the parent's scale
        ("posterior", np.float32),
        ("score", np.float32),  # the sum of its log posteriors over the grammars of a product
    ],
    align=True,
)

DEAD = -(1 << 28)
"""The exponent of an item or cell of probability zero. Two of them still add without overflow."""
