"""Phrases that a tree must hold, as the coarse pass reads them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.backbone import Backbone
from verlan.grammar.coarse_tables import CLOSED
from verlan.tree import Bracket, split_label


class Constraints:
    """Turns required brackets into constraints on the chart's cells.

    A cell that crosses a bracket may hold no phrase. The bracket's own cell may hold only the unary chains
    that contain its label.
    """

    def __init__(self, backbone: Backbone) -> None:
        self._phrases = backbone.phrase_ids
        self._holds = np.zeros((len(backbone.parsing_rules), len(backbone.phrases)), np.bool_)
        for rule, symbols in enumerate(backbone.chain_symbols, backbone.binary_count):
            self._holds[rule, [symbol for symbol in symbols if symbol < backbone.first_tag]] = True
        self._free = np.empty(0, np.int32), np.ones((1, len(self._holds)), np.bool_)

    def __call__(
        self, brackets: Sequence[Bracket], length: int
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """The `cells` and `allowed` of a `Sentence`. No chain holds a label that the grammar lacks."""
        if not brackets:
            return self._free
        labels = defaultdict(list)
        for label, start, end in brackets:
            labels[start, end].append(self._phrases.get(split_label(label)[0], -1))
        lasts, starts = np.tril_indices(length)  # the order of `coarse.cell_of`
        ends = lasts + 1
        cells, allowed = np.zeros(len(starts), np.int32), [self._free[1][0]]
        for (start, end), symbols in labels.items():
            cells[(starts == start) & (ends == end)] = len(allowed)
            allowed.append(self._holds[:, symbols].all(axis=1) & (min(symbols) >= 0))
        for start, end in labels:
            cells[(starts < start) & (start < ends) & (ends < end)] = CLOSED
            cells[(start < starts) & (starts < end) & (end < ends)] = CLOSED
        return cells, np.array(allowed)
