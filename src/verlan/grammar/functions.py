"""Function labels (``NP-SUJ``, ``CLO-A_OBJ``, ``PP-TMP``) for finished bare trees."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from verlan.clusters import Clusters
from verlan.grammar import functions_kernels as kernels
from verlan.grammar.functions_features import TEMPLATES, WORD_FACTS, word_facts
from verlan.grammar.functions_kernels import Classifier, Integers, Lesson
from verlan.head_rules import head_rules
from verlan.languages import Language
from verlan.lexicon import Lexicon
from verlan.store import Arrays, Model, pack_strings, unpack_strings
from verlan.tree import Bracket, Tree, join_label, split_label
from verlan.treebank.clean import category, strip_functions

PART = "functions"

_CACHED_WORDS = 100_000
_CLUSTERS = "clusters_"
# Blank leaves before each tree, so that a feature may look two words back without meeting another tree.
_GAP = 2


@dataclass(frozen=True, kw_only=True)
class FunctionSettings:
    """How the labeller is trained."""

    runs: int = 4
    """Models trained in different orders and averaged: one alone depends much on its order."""
    epochs: int = 5
    rate: float = 0.2
    """AdaGrad's step. These three suit a few thousand trees; tens of thousands need less of each."""
    damping: float = 1.5
    """AdaGrad's first sum of squares. It keeps a feature that was seen once from taking a whole step."""
    hash_bits: int = 21
    """More slots no longer help on half a million words."""
    step: float = 0.04
    """Weights are rounded to multiples of this, so that they fit a byte and compress well."""
    hidden_units: int = 64
    """The network makes up for a small treebank. With 0, the linear model is alone."""
    vector_bits: int = 14
    vector_step: float = 0.02
    """The network's `hash_bits` and `step`, which keep it under half a megabyte."""
    network_rate: float = 0.008
    dropout: float = 0.25
    """The share of facts hidden from the network at each step, so that it leans on no single word."""
    threshold: float = 0.4
    """The probability above which the likeliest function is given. F1 peaks near half of its own value."""
    max_functions: int = 32
    """Scoring costs the same for each; those beyond, such as rare stacks of three, are never predicted."""
    min_count: int = 2
    """A category takes a function only if the pair was seen this often, which leaves out slips."""


class _Batch(NamedTuple):
    nodes: Integers
    words: Integers
    trees: Integers  # [tree, 2]: its range of nodes
    rows: Integers  # the node of each bracket of the batch, then of each tag


class FunctionLabeller:
    """Chooses the function of each phrase and tag from its words, its family and the functions before it."""

    def __init__(self, arrays: Arrays, lexicon: Lexicon | None = None) -> None:
        self._lexicon = lexicon
        self._arrays = arrays
        categories, self._functions = (
            unpack_strings(arrays["categories"]),
            unpack_strings(arrays["functions"]),
        )
        self._categories = {name: number for number, name in enumerate(categories, kernels.ROOT + 1)}
        step, threshold, vector_step = arrays["constants"].tolist()
        weights, vectors = arrays["weights"] * np.float32(step), arrays["vectors"] * np.float32(vector_step)
        self._classifier = Classifier(
            arrays["templates"], arrays["allowed"], weights, vectors, arrays["output"], threshold
        )
        # The part carries the clusters that it learned with, so it outlives a model's reclustering.
        carried = {key.removeprefix(_CLUSTERS): arrays[key] for key in arrays if key.startswith(_CLUSTERS)}
        self._clusters = Clusters.from_arrays(carried) if carried else None
        self._words: dict[tuple[str, str], bytes] = {}

    @classmethod
    def load(cls, model: Model, lexicon: Lexicon | None = None) -> FunctionLabeller:
        """A model's labeller. A caller that has already loaded the model's lexicon may pass it."""
        arrays = model.read(PART)
        return cls(arrays, (lexicon or Lexicon.load(model)) if arrays.get("reads_lemmas") else None)

    def to_arrays(self) -> Arrays:
        return self._arrays

    @classmethod
    def train(
        cls,
        trees: Sequence[Tree],
        language: Language,
        clusters: Clusters | None = None,
        *,
        lexicon: Lexicon | None = None,
        parses: Sequence[tuple[Tree, Tree]] = (),
        seed: int = 0,
        settings: FunctionSettings = FunctionSettings(),
    ) -> FunctionLabeller:
        """Learn from trees with functions. From trees with none, the labeller learns to add none.

        `lexicon`, for lemmas, must be that of the model which the labeller is saved in. `parses` pairs some
        of the trees with the parser's own bare trees, which teach how far to trust an attachment.
        """
        counts = Counter(bracket.label for tree in trees for bracket in tree.brackets)
        counts.update(tag for tree in trees for tag in tree.tags)
        arrays = _inventory(counts, language, settings)
        if clusters:
            arrays |= {_CLUSTERS + key: values for key, values in clusters.to_arrays().items()}
        arrays["reads_lemmas"] = np.array(lexicon is not None)
        labeller = cls(arrays, lexicon)
        examples = [*trees, *(_with_gold_labels(gold, parsed) for gold, parsed in parses)]
        labels = [bracket.label for tree in examples for bracket in tree.brackets]
        labels += [tag for tree in examples for tag in tree.tags]
        batch = labeller._batch([*map(strip_functions, trees), *(parsed for _, parsed in parses)])
        gold = np.zeros(len(batch.nodes), dtype=np.int32)
        numbers = {label: labeller._gold_function(label) for label in counts}
        gold[batch.rows] = [numbers.get(label, kernels.UNLEARNED) for label in labels]

        return cls(arrays | _fit(labeller._classifier, batch, gold, settings, seed), lexicon)

    def label(self, trees: Sequence[Tree]) -> list[Tree]:
        """The trees with functions on their brackets and tags, which must be bare."""
        nodes, words, ranges, rows = self._batch(trees)
        kernels.label(self._classifier, nodes, words, ranges, Lesson())
        chosen = nodes[rows, kernels.FUNCTION]
        brackets = [bracket for tree in trees for bracket in tree.brackets]
        tags = [tag for tree in trees for tag in tree.tags]
        labelled = np.flatnonzero(chosen)
        for row, function in zip(labelled.tolist(), chosen[labelled].tolist(), strict=True):
            if row < len(brackets):
                bare, start, end = brackets[row]
                brackets[row] = Bracket(join_label(bare, self._functions[function]), start, end)
            else:
                tags[row - len(brackets)] = join_label(tags[row - len(brackets)], self._functions[function])
        results = []
        leaf = bracket = 0
        for tree in trees:
            own_tags = tuple(tags[leaf : (leaf := leaf + len(tree.tags))])
            own_brackets = tuple(brackets[bracket : (bracket := bracket + len(tree.brackets))])
            results.append(Tree(tree.leaves, own_tags, own_brackets, tree.offsets, tree.language))
        return results

    def _gold_function(self, label: str) -> int:
        function = _function(label)
        if function not in self._functions:
            return kernels.UNLEARNED
        number = self._functions.index(function)
        return (
            number
            if self._classifier.allowed[self._categories[category(label)], number]
            else kernels.UNLEARNED
        )

    def _batch(self, trees: Sequence[Tree]) -> _Batch:
        brackets = [bracket for tree in trees for bracket in tree.brackets]
        lengths = np.array([len(tree.tags) for tree in trees], dtype=np.int64)
        ends = np.cumsum(lengths + _GAP)
        shift = np.repeat(ends - lengths, [len(tree.brackets) for tree in trees] or 0)
        leaves = np.arange(lengths.sum()) + np.repeat(_GAP * np.arange(1, len(trees) + 1), lengths)
        labels = chain(map(itemgetter(0), brackets), chain.from_iterable(tree.tags for tree in trees))
        categories = np.fromiter(map(self._categories.get, labels, repeat(kernels.UNKNOWN)), np.int32)
        starts, stops = (np.fromiter(map(itemgetter(side), brackets), np.int64) + shift for side in (1, 2))

        # Node 0, the roots, the brackets and the tags: a stable sort by first leaf puts them in pre-order.
        starts = np.concatenate([[0], ends - lengths, starts, leaves])
        rows = np.empty(len(starts), dtype=np.int32)
        rows[np.argsort(starts, kind="stable")] = np.arange(len(starts))
        nodes = np.zeros((len(starts), kernels.COLUMNS), dtype=np.int32)
        roots, rows_below = rows[1 : len(trees) + 1], rows[len(trees) + 1 :]
        nodes[roots, kernels.CATEGORY], nodes[rows_below, kernels.CATEGORY] = kernels.ROOT, categories
        nodes[rows, kernels.START] = starts
        nodes[rows, kernels.END] = np.concatenate([[0], ends, stops, leaves + 1])
        kernels.link(nodes, self._arrays["ranks"])

        words = np.zeros((len(leaves) + _GAP * (len(trees) + 1), WORD_FACTS + 1), dtype=np.int32)
        known = self._words.get
        tagged = chain.from_iterable(zip(tree.leaves, tree.tags, strict=True) for tree in trees)
        facts = b"".join([known(pair) or self._meet(*pair) for pair in tagged])
        words[leaves, :WORD_FACTS] = np.frombuffer(facts, dtype=np.int32).reshape(-1, WORD_FACTS)
        words[leaves, WORD_FACTS] = categories[len(brackets) :]
        bounds = np.append(roots, np.int32(len(nodes)))
        return _Batch(nodes, words, np.column_stack([bounds[:-1], bounds[1:]]), rows_below)

    def _meet(self, word: str, tag: str) -> bytes:
        if len(self._words) >= _CACHED_WORDS:
            self._words.clear()
        facts = self._words[word, tag] = array(
            "i", word_facts(word, tag, self._lexicon, self._clusters)
        ).tobytes()
        return facts


def _fit(
    classifier: Classifier, batch: _Batch, gold: Integers, settings: FunctionSettings, seed: int
) -> dict[str, np.ndarray]:
    """The linear model starts afresh with each run; the network goes on through them all."""
    random, total = np.random.default_rng(seed), np.zeros_like(classifier.weights)
    classifier.vectors[:] = random.normal(0, settings.vector_step / 5, classifier.vectors.shape)
    classifier.output[:] = random.normal(0, 0.2, classifier.output.shape)
    network_rates = np.linspace(settings.network_rate, 0, settings.runs * settings.epochs, endpoint=False)
    for rates in network_rates.reshape(settings.runs, settings.epochs).tolist():
        squares = np.full_like(total, settings.damping)
        classifier.weights[:] = 0
        for network_rate in rates:
            lesson = Lesson(gold, squares, settings.rate, network_rate, settings.dropout)
            kernels.label(
                classifier, batch.nodes.copy(), batch.words, random.permutation(batch.trees), lesson
            )
        total += classifier.weights
    steps = {
        "weights": total / settings.runs / settings.step,
        "vectors": classifier.vectors / settings.vector_step,
    }
    rounded = {name: np.rint(values).clip(-127, 127).astype(np.int8) for name, values in steps.items()}
    return rounded | {"output": classifier.output}


def _with_gold_labels(gold: Tree, parsed: Tree) -> Tree:
    """The parser's tree with the gold label of each right bracket and tag, and a blank for each wrong one."""
    labels = {(category(label), start, end): label for label, start, end in gold.brackets}
    tags = (
        label if category(label) == tag else "" for label, tag in zip(gold.tags, parsed.tags, strict=True)
    )
    brackets = (bracket._replace(label=labels.get(bracket, "")) for bracket in parsed.brackets)
    return Tree(parsed.leaves, tuple(tags), tuple(brackets))


def _function(label: str) -> str:
    """A compound tag's functions belong to its parts, and are not the tag's own."""
    bare = category(label)
    return split_label(label)[1] if label.startswith(f"{bare}-") else ""


def _inventory(labels: Counter[str], language: Language, settings: FunctionSettings) -> dict[str, np.ndarray]:
    """The categories, the functions that each may take, and the ranks that find heads among them."""
    categories = sorted({category(label) for label in labels})
    pairs: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    for label, count in labels.items():
        if function := _function(label):
            pairs[category(label), function] += count
            totals[function] += count
    functions = ["", *(function for function, _ in totals.most_common(settings.max_functions - 1))]
    rows = ["", "", *categories]  # UNKNOWN and ROOT come first
    allowed = [
        [not function or pairs[row, function] >= settings.min_count for function in functions] for row in rows
    ]
    rules = head_rules(language.name)
    return {
        "categories": pack_strings(categories),
        "functions": pack_strings(functions),
        "allowed": np.array(allowed),
        "ranks": np.array([[rules.rank(parent, child) for child in rows] for parent in rows], dtype=np.int32),
        "templates": TEMPLATES,
        "constants": np.array([settings.step, settings.threshold, settings.vector_step]),
        "weights": np.zeros((1 << settings.hash_bits) + len(functions), dtype=np.int8),
        "vectors": np.zeros((1 << settings.vector_bits, settings.hidden_units), dtype=np.int8),
        "output": np.zeros((settings.hidden_units, len(functions)), dtype=np.float32),
    }
