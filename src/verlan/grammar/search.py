"""From the scored leaves of sentences to their best trees: coarse pass, pruning passes, decoding."""

import threading
from collections.abc import Callable, Iterable, Sequence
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


class Forest(NamedTuple):
    items: NDArray[Any]
    edges: NDArray[Any]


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
        self._weights = [
            member.weights(backbone, product.smoothing, settings.least_rule if index else 0.0)
            for index, member in enumerate(self.members)
        ]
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
        self,
        sentences: Iterable[Sentence | None],
        emissions: Callable[[int], Floats],
        settings: ParserSettings,
    ) -> list[Derivation | None]:
        """The best tree of each sentence, if it has one. `emissions` gives a member's [leaf, substate] array.

        A grammar goes through all the sentences before the next one starts, so that its commonest rules stay
        in the processor's cache.
        """
        # The coarse forests are in the workspace, so each is pruned before the next is made.
        forests: Iterable[Forest | None] = (one and self.forest(one, settings) for one in sentences)
        for member in range(len(self.members)):
            own = emissions(member)
            threshold = settings.fine_threshold if member else settings.projected_threshold
            forests = [forest and self._rescored(forest, member, own, threshold) for forest in forests]
        return [forest and self._decoded(forest) for forest in forests]

    def _rescored(self, forest: Forest, member: int, emissions: Floats, threshold: float) -> Forest | None:
        """What one grammar leaves of a forest, with its votes."""
        (items, edges), weights, chart = forest, self._weights[member], self._work.charts[member]
        if inside(weights, items, edges, emissions, chart) == DEAD:
            return None
        outside(weights, items, edges, chart, _NO_COUNTS)
        item_count, edge_count = prune(items, edges, threshold, member > 0, self._work.renamed)
        items, edges = items[:item_count], edges[:edge_count]
        return Forest(items, edges) if member else Forest(_copy(items), _copy(edges))

    def _decoded(self, forest: Forest) -> Derivation:
        nodes = self._work.nodes
        count, belief = best_derivation(*forest, self._scored, nodes)
        tags, brackets = [""] * int(nodes[0, 3]), []
        for symbol, rule, start, end in nodes[:count].tolist():
            if rule < 0:
                tags[start] = self._backbone.tags[symbol - self._backbone.first_tag]
            else:
                for label in self._labels[rule]:
                    brackets.append(Bracket(label, start, end))
        return Derivation(tags, preorder(brackets), min(1.0, belief / (len(self._weights) - 1)))

    def forest(self, sentence: Sentence, settings: ParserSettings) -> Forest | None:
        """The coarse forest. It is in this thread's workspace, and lasts until the next is made."""
        work, threshold = self._work, settings.coarse_threshold
        if not coarse.fill_chart(self._coarse, sentence, work.coarse, settings.beam):
            return None
        while not coarse.build_forest(self._coarse, sentence, work.coarse, work.forest, threshold):
            threshold = max(4 * threshold, 1e-6)
        return Forest(work.forest.items[: work.forest.used[0]], work.forest.edges)


def _copy(records: NDArray[Any]) -> NDArray[Any]:
    """NumPy would copy records field by field."""
    return np.frombuffer(bytearray(records.view(np.uint8)), records.dtype)
