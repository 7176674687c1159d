"""Split-merge EM over a treebank (Petrov et al. 2006). One grammar takes one thread, so seeds reproduce."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.backbone import Backbone, Derivations
from verlan.grammar.inside_outside import Statistics, expect, new_chart
from verlan.grammar.latent import LatentGrammar, stride_of
from verlan.grammar.product import Member, Product
from verlan.grammar.settings import TrainingSettings
from verlan.grammar.terminals import Terminals, WordClasses, substate_ratios
from verlan.languages.spelling import canonical
from verlan.tree import Tree

Floats = NDArray[np.float32]


class _Scratch(threading.local):
    """Kernels write their scales into the forest, so each thread has its own copy of the treebank."""

    def __init__(self, trees: Derivations) -> None:
        self.trees = Derivations(*(array.copy() for array in trees))


class Trainer:
    """A treebank made ready for EM."""

    def __init__(self, trees: Sequence[Tree], classes: WordClasses, settings: TrainingSettings) -> None:
        from scipy.sparse import csr_array

        self.settings = settings
        self.backbone, derivations = Backbone.read(trees)
        words = [canonical(leaf) for tree in trees for leaf in tree.leaves]
        items, pairs = derivations.items, dict[tuple[str, int], int]()
        leaves = np.flatnonzero(items["leaf"] >= 0)
        tagged = zip(items["leaf"][leaves].tolist(), items["symbol"][leaves].tolist(), strict=True)
        items["leaf"][leaves] = [pairs.setdefault((words[word], tag), len(pairs)) for word, tag in tagged]
        self._scratch = _Scratch(derivations)
        self._tags = np.array([symbol for _, symbol in pairs]) - self.backbone.first_tag
        self._counts = np.bincount(items["leaf"][leaves]).astype(np.float32)
        self.terminals, self._rows, self._weights = Terminals.count(
            [word for word, _ in pairs], self._tags, self._counts, classes, settings.terminals
        )
        pair = np.arange(len(pairs))
        self._into_rows = csr_array(
            (self._weights.ravel(), (self._rows.ravel(), np.tile(pair, len(self._rows))))
        )
        self._into_tags = csr_array((np.ones(len(pair), np.float32), (self._tags, pair)))

    def unsplit(self) -> LatentGrammar:
        """The grammar that every seed starts from."""
        return LatentGrammar.unsplit(self.backbone, self._tags, self._counts)

    def cycle(self, grammar: LatentGrammar, seed: Sequence[int]) -> LatentGrammar:
        """Split every substate, fit, merge back the splits that gain least, and fit again."""
        settings = self.settings
        grammar = grammar.split(np.random.default_rng(seed), settings.noise)
        for _ in range(settings.split_iterations):
            grammar, _, _ = self.reestimate(grammar)
        frequencies = grammar.frequencies() + 1e-9
        shares = frequencies / np.repeat(frequencies[:, ::2] + frequencies[:, 1::2], 2, axis=1)
        grammar, _, losses = self.reestimate(grammar, shares.astype(np.float32))
        grammar = grammar.merged(losses, settings.merge_share)
        for _ in range(settings.merge_iterations):
            grammar, _, _ = self.reestimate(grammar)
        return grammar

    def reestimate(
        self, grammar: LatentGrammar, shares: Floats | None = None
    ) -> tuple[LatentGrammar, float, NDArray[np.float64]]:
        """One EM step: the new grammar, the old one's log-likelihood and, given `shares`, merge losses."""
        probabilities = grammar.rules.normalized()
        weights = probabilities.weights(
            np.full(len(self.backbone.rules), self.settings.smoothing, np.float32)
        )
        emissions = substate_ratios(
            self._priors(grammar)[self._tags], self._held_out(grammar), self.settings.terminals
        )
        stride = stride_of(grammar.sizes)
        statistics = Statistics(
            np.zeros_like(weights.values),
            np.zeros_like(emissions),
            np.empty((0, 0), np.float32) if shares is None else shares,
            np.zeros((len(grammar.sizes), stride // 2)),
        )
        chart = new_chart(stride, int(np.diff(self._scratch.trees.bounds).max()))
        likelihood = expect(weights, self._scratch.trees, emissions, chart, statistics)
        rules = grammar.rules.with_values(statistics.rules * weights.values, least=self.settings.least_count)
        return replace(grammar, rules=rules, leaves=statistics.leaves), likelihood, statistics.losses

    def _priors(self, grammar: LatentGrammar) -> Floats:
        """[tag, substate]: P(substate | tag)."""
        counts = self._into_tags @ grammar.leaves
        return counts / counts.sum(axis=1, keepdims=True)

    def _held_out(self, grammar: LatentGrammar) -> Iterator[tuple[Floats, Floats]]:
        """Leave-one-out counts: for each (word, tag) pair and level, without one of its own occurrences.

        A word thus gets no credit for predicting itself, and a word seen once is scored as an unknown word
        will be. Other parsers get this effect by pooling the words below a frequency threshold.
        """
        counts, own = self._into_rows @ grammar.leaves, grammar.leaves / self._counts[:, None]
        for rows, weights in zip(self._rows, self._weights, strict=True):
            yield np.maximum(counts[rows] - weights[:, None] * own, 0), self.terminals.totals[rows] - weights

    def _member(self, grammar: LatentGrammar) -> Member:
        """What the parser needs of a grammar."""
        shares = (self._into_rows @ grammar.leaves) / np.maximum(self.terminals.totals, 1e-9)[:, None]
        rules = grammar.for_parsing(self.backbone, self.settings.smoothing)
        return Member.compress(rules, self._priors(grammar), shares)

    def product(self, grammars: Sequence[LatentGrammar]) -> Product:
        """The grammars in their form for parsing, with a coarser version of the first that prunes for all."""
        first, cycle = grammars[0], self.settings.pruning_cycle
        pruner = first.projected(first.lineage[cycle]) if cycle < len(first.lineage) else first
        members = [self._member(grammar) for grammar in grammars]
        return Product(self.backbone, self.terminals, self._member(pruner), members, self.settings.smoothing)
