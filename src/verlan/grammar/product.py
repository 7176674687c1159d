"""A trained product of grammars, and its form on disk."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.backbone import Backbone
from verlan.grammar.inside_outside import Weights
from verlan.grammar.lanes import LANES, halved
from verlan.grammar.latent import RuleTable, first_rows, stride_of
from verlan.grammar.settings import TerminalSettings
from verlan.grammar.terminals import Terminals, WordClasses
from verlan.store import Arrays, checked

# A rule probability is one byte, in steps of 10%, from 1 down to 1e-11; byte zero is probability zero.
_STEP = 0.1
_PROBABILITIES = np.concatenate([[0], np.exp(_STEP * np.arange(-254, 1))]).astype(np.float32)


class Member(NamedTuple):
    """One grammar of the product, with its probabilities quantised to one byte each."""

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
        lengths = np.bincount(rules.rows, minlength=first_rows(rules.rules, rules.sizes)[-1]).astype(
            np.uint16
        )
        roots = np.rint(255 * np.sqrt(np.minimum(shares, 1))).astype(np.uint8)
        return cls(rules.sizes, lengths, rules.offsets, rules.values.astype(np.uint8), priors, roots)

    def check(self, backbone: Backbone, terminals: Terminals) -> None:
        """Kernels trust the shapes and the offsets."""
        sizes = checked(self.sizes, np.signedinteger, backbone.unit + 1)
        lengths = checked(self.row_lengths, np.uint16, first_rows(backbone.parsing_rules, sizes)[-1])
        offsets, stride = checked(self.offsets, np.uint16, lengths.sum()), stride_of(sizes)
        if [(table.dtype, *table.shape) for table in (self.values, self.priors, self.shares)] != [
            (np.uint8, len(offsets), LANES),
            (np.float32, len(backbone.tags), stride),
            (np.uint8, len(terminals.totals), stride),
        ]:
            raise ValueError("a grammar's tables do not match its symbols")
        if sizes.min() < 1 or int(offsets.max()) + LANES > stride * stride:
            raise ValueError("a rule names a substate that does not exist")

    def rules(self, backbone: Backbone) -> RuleTable:
        """The probabilities of `Backbone.parsing_rules`."""
        rows = np.repeat(np.arange(len(self.row_lengths)), self.row_lengths)
        return RuleTable(backbone.parsing_rules, self.sizes, rows, self.offsets, _PROBABILITIES[self.values])

    def weights(self, backbone: Backbone, smoothing: float, least: float) -> Weights:
        """In 16 bits, and without chunks under `least` times their rule's best: parsing waits on memory."""
        binary = np.arange(len(backbone.parsing_rules)) < backbone.binary_count
        rules = self.rules(backbone)
        rule = np.searchsorted(first_rows(rules.rules, rules.sizes), rules.rows, side="right") - 1
        peaks, best = rules.values.max(axis=1), np.zeros(len(binary), np.float32)
        np.maximum.at(best, rule, peaks)
        kept = peaks >= least * best[rule]
        weights = rules.with_values(rules.values * kept[:, None]).weights(binary * np.float32(smoothing))
        return weights._replace(values=halved(weights.values)).shuffled()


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
        count = max(sum(name.startswith(f"{field}_") for name in arrays) for field in Member._fields)
        pruner, *members = (
            Member(*(arrays[f"{name}_{index}"] for name in Member._fields)) for index in range(count)
        )
        backbone, terminals = Backbone.from_arrays(arrays), Terminals(classes, arrays, settings)
        if not members or terminals.tag_count != len(backbone.tags):
            raise ValueError("there is no grammar for these tags")
        for member in (pruner, *members):
            member.check(backbone, terminals)
        smoothing = checked(arrays["smoothing"].ravel(), np.floating, 1).item()
        return cls(backbone, terminals, pruner, members, smoothing)
