"""A trained product of grammars, and its form on disk."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.backbone import Backbone
from verlan.grammar.inside_outside import Weights
from verlan.grammar.latent import RuleTable
from verlan.grammar.settings import TerminalSettings
from verlan.grammar.terminals import Terminals, WordClasses
from verlan.store import Arrays

# A rule probability is one byte, in steps of 10%, from 1 down to 1e-11; byte zero is probability zero.
_STEP = 0.1
_PROBABILITIES = np.concatenate([[0], np.exp(_STEP * np.arange(-254, 1))]).astype(np.float32)


class Member(NamedTuple):
    """One grammar, in bytes."""

    sizes: NDArray[Any]
    row_lengths: NDArray[np.uint16]
    offsets: NDArray[np.uint16]
    values: NDArray[np.uint8]
    priors: NDArray[np.float32]
    """[tag, substate]: P(substate | tag)."""
    shares: NDArray[np.uint8]
    """[row of `Terminals`, substate]: 255 times the square root of P(substate | tag, key)."""

    @classmethod
    def compress(cls, rules: RuleTable, priors: NDArray[np.float32], shares: NDArray[np.float32]) -> Member:
        levels = np.rint(np.log(np.maximum(rules.values, 1e-30)) / _STEP) + 255
        rules = rules.with_values(np.clip(levels, 0, 255))
        lengths = np.diff(rules.weights(np.empty(0, np.float32)).first_chunk).astype(np.uint16)
        roots = np.rint(255 * np.sqrt(np.minimum(shares, 1))).astype(np.uint8)
        return cls(rules.sizes, lengths, rules.offsets, rules.values.astype(np.uint8), priors, roots)

    def weights(self, backbone: Backbone, smoothing: float) -> Weights:
        rows = np.repeat(np.arange(len(self.row_lengths)), self.row_lengths)
        table = RuleTable(backbone.parsing_rules, self.sizes, rows, self.offsets, _PROBABILITIES[self.values])
        binary = np.arange(len(backbone.parsing_rules)) < backbone.binary_count
        return table.weights(binary * np.float32(smoothing))


@dataclass(frozen=True)
class Product:
    """Grammars over one backbone, and the coarser one that prunes for them all."""

    backbone: Backbone
    terminals: Terminals
    pruner: Member
    members: Sequence[Member]
    smoothing: float

    def to_arrays(self) -> Arrays:
        arrays = {**self.backbone.to_arrays(), **self.terminals.arrays, "smoothing": np.array(self.smoothing)}
        for index, member in enumerate([self.pruner, *self.members]):
            arrays |= {f"{name}_{index}": array for name, array in member._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, classes: WordClasses, settings: TerminalSettings) -> Product:
        count = sum(name.startswith("sizes_") for name in arrays)
        pruner, *members = (
            Member(*(arrays[f"{name}_{index}"] for name in Member._fields)) for index in range(count)
        )
        terminals = Terminals(classes, arrays, settings)
        return cls(Backbone.from_arrays(arrays), terminals, pruner, members, float(arrays["smoothing"]))
