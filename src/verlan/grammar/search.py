"""From the scored leaves of one sentence to its best tree: coarse pass, pruning passes, decoding."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar import coarse
from verlan.grammar.coarse_tables import CoarseChart, CoarseGrammar, Growing, Sentence
from verlan.grammar.decode import best_derivation, prune
from verlan.grammar.forest import DEAD
from verlan.grammar.inside_outside import Chart, inside, new_chart, outside
from verlan.grammar.lanes import LANES
from verlan.grammar.latent import stride_of
from verlan.grammar.product import Product
from verlan.grammar.settings import ParserSettings
from verlan.tree import Bracket, preorder

Floats = NDArray[np.float32]

# Ten times the forest of the longest treebank sentences. A larger one is pruned harder until it fits.
MOST_ITEMS, MOST_EDGES = 60_000, 500_000

_NO_COUNTS = np.empty((0, LANES), np.float32)


class Derivation(NamedTuple):
    tags: list[str]
    brackets: tuple[Bracket, ...]
    confidence: float
    """The mean posterior of its nodes."""


class _Workspace(threading.local):
    """Each thread's scratch arrays."""

    def __init__(self, grammar: CoarseGrammar, strides: Sequence[int], longest: int) -> None:
        self.coarse = CoarseChart.new(grammar, longest)
        self.forest = Growing.new(MOST_ITEMS, MOST_EDGES)
        widest = new_chart(max(strides), MOST_ITEMS)
        self.charts: list[Chart] = [widest._replace(stride=stride) for stride in strides]
        self.renamed = np.zeros(MOST_ITEMS, np.int32)
        self.nodes = np.zeros((4 * longest + 2, 4), np.int32)


class Search:
    """Parses with the pruner, then with each grammar of a product, over one shrinking forest."""

    def __init__(self, product: Product, settings: ParserSettings) -> None:
        self._backbone = backbone = product.backbone
        self.members = [product.pruner, *product.members[: settings.grammars]]
        self._weights = [member.weights(backbone, product.smoothing) for member in self.members]
        self._coarse = CoarseGrammar.of(backbone)
        self._work = _Workspace(
            self._coarse, [stride_of(member.sizes) for member in self.members], settings.longest
        )
        # The phrases that each rule puts in the tree. The root is implied and intermediates are spliced out.
        chains = [symbols[:-1] for symbols in backbone.chain_symbols]
        built = [[parent] for parent in backbone.rules[: backbone.binary_count, 0].tolist()] + chains
        self._labels = [
            [backbone.phrases[s] for s in symbols if 0 < s < backbone.first_tag] for symbols in built
        ]
        # An empty unary chain adds nothing to the tree, so its posterior is left out of the tree's score.
        self._scored = np.array(
            [True] * backbone.binary_count + [bool(chain) for _, chain in backbone.chains]
        )

    def __call__(
        self, sentence: Sentence, emissions: Sequence[Floats], settings: ParserSettings
    ) -> Derivation | None:
        """The best tree, if there is one. `emissions` holds a [leaf, substate] array for each member."""
        items = self.forest(sentence, settings)
        if items is None:
            return None
        work, edges = self._work, self._work.forest.edges
        for index, (weights, chart) in enumerate(zip(self._weights, work.charts, strict=True)):
            if inside(weights, items, edges, emissions[index], chart) == DEAD:
                return None
            outside(weights, items, edges, chart, _NO_COUNTS)
            threshold = settings.fine_threshold if index else settings.projected_threshold
            items = items[: prune(items, edges, threshold, index > 0, work.renamed)]
        count, belief = best_derivation(items, edges, self._scored, work.nodes)
        tags, brackets = [""] * (len(sentence.first_leaf) - 1), []
        for symbol, rule, start, end in work.nodes[:count].tolist():
            if rule < 0:
                tags[start] = self._backbone.tags[symbol - self._backbone.first_tag]
            else:
                for label in self._labels[rule]:
                    brackets.append(Bracket(label, start, end))
        return Derivation(tags, preorder(brackets), min(1.0, belief / (len(self._weights) - 1)))

    def forest(self, sentence: Sentence, settings: ParserSettings) -> NDArray[Any] | None:
        """The items of the coarse forest, whose edges are left in this thread's workspace."""
        work, threshold = self._work, settings.coarse_threshold
        if not coarse.fill_chart(self._coarse, sentence, work.coarse, settings.beam):
            return None
        while not coarse.build_forest(self._coarse, sentence, work.coarse, work.forest, threshold):
            threshold = max(4 * threshold, 1e-6)
        return work.forest.items[: work.forest.used[0]]
