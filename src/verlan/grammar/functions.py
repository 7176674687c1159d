"""Function labels (``NP-SUJ``, ``CLO-A_OBJ``, ``PP-TMP``) for finished bare trees."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from operator import itemgetter

import numpy as np

from verlan.clusters import Clusters
from verlan.grammar import functions_kernels as kernels
from verlan.grammar.functions_features import TEMPLATE_WIDTH, WORD_FACTS, Fact, word_facts
from verlan.grammar.functions_kernels import Batch, Classifier, TrainingPass
from verlan.grammar.functions_training import FunctionSettings, fit, function_of, inventory, with_gold_labels
from verlan.languages import Language
from verlan.languages.lexicon import Lexicon
from verlan.store import Arrays, Model, checked, unpack_strings
from verlan.tree import Bracket, Tree, join_label
from verlan.treebank.clean import category, strip_functions

PART = "functions"

_DEFAULTS = FunctionSettings()
_CACHED_WORDS = 100_000
_CLUSTERS = "clusters_"
# Blank leaves before each tree, so that a feature may look two words back without meeting another tree.
_GAP = 2


class FunctionLabeller:
    """Labels phrases and tags from their words, the nodes around them and the functions to their left."""

    def __init__(self, arrays: Arrays, lexicon: Lexicon | None = None) -> None:
        self._arrays, self._functions = arrays, unpack_strings(arrays["functions"])
        categories = unpack_strings(arrays["categories"])
        self._categories = {name: number for number, name in enumerate(categories, kernels.ROOT + 1)}
        self._classifier = _classifier_of(arrays, kernels.ROOT + 1 + len(categories), len(self._functions))
        # The part stores its own copy of the clusters that it was trained with, so it still works after
        # `adapt` has replaced the model's.
        carried = {key.removeprefix(_CLUSTERS): arrays[key] for key in arrays if key.startswith(_CLUSTERS)}
        clusters = Clusters.from_arrays(carried) if carried else None
        self._facts = lru_cache(_CACHED_WORDS)(partial(_packed_facts, lexicon, clusters))

    @classmethod
    def load(cls, model: Model, lexicon: Lexicon | None = None) -> FunctionLabeller:
        """A model's labeller. A caller that has already loaded the model's lexicon may pass it."""

        def build(arrays: Arrays) -> FunctionLabeller:
            (reads_lemmas,) = checked(arrays["reads_lemmas"].ravel(), np.bool_, 1)
            return cls(arrays, (lexicon or Lexicon.load(model)) if reads_lemmas else None)

        return model.build(PART, build)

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
        settings: FunctionSettings = _DEFAULTS,
    ) -> FunctionLabeller:
        """Learn from trees with functions. From trees with none, the labeller learns to add none.

        `lexicon`, for lemmas, must be that of the model which the labeller is saved in. `parses` pairs some
        of the trees with the parser's own bare trees, which teach how far to trust an attachment.
        """
        counts = Counter(bracket.label for tree in trees for bracket in tree.brackets)
        counts.update(tag for tree in trees for tag in tree.tags)
        arrays = inventory(counts, language, settings)
        if clusters:
            arrays |= {_CLUSTERS + key: values for key, values in clusters.to_arrays().items()}
        arrays["reads_lemmas"] = np.array(lexicon is not None)
        labeller = cls(arrays, lexicon)
        examples = [*trees, *(with_gold_labels(gold, parsed) for gold, parsed in parses)]
        labels = [bracket.label for tree in examples for bracket in tree.brackets]
        labels += [tag for tree in examples for tag in tree.tags]
        batch = labeller._batch([*map(strip_functions, trees), *(parsed for _, parsed in parses)])
        gold = np.zeros(len(batch.nodes), dtype=np.int32)
        numbers = {label: labeller._gold_function(label) for label in counts}
        gold[batch.rows] = [numbers.get(label, kernels.UNLEARNED) for label in labels]

        return cls(arrays | fit(labeller._classifier, batch, gold, settings, seed), lexicon)

    def label(self, trees: Sequence[Tree]) -> list[Tree]:
        """The trees with functions on their brackets and tags, which must be bare."""
        nodes, words, ranges, rows = self._batch(trees)
        kernels.label(self._classifier, nodes, words, ranges, TrainingPass())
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
        function = function_of(label)
        if function not in self._functions:
            return kernels.UNLEARNED
        number = self._functions.index(function)
        allowed = self._classifier.allowed[self._categories[category(label)], number]
        return number if allowed else kernels.UNLEARNED

    def _batch(self, trees: Sequence[Tree]) -> Batch:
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
        facts = b"".join(chain.from_iterable(map(self._facts, tree.leaves, tree.tags) for tree in trees))
        words[leaves, :WORD_FACTS] = np.frombuffer(facts, dtype=np.int32).reshape(-1, WORD_FACTS)
        words[leaves, WORD_FACTS] = categories[len(brackets) :]
        bounds = np.append(roots, np.int32(len(nodes)))
        return Batch(nodes, words, np.column_stack([bounds[:-1], bounds[1:]]), rows_below)


def _classifier_of(arrays: Arrays, categories: int, functions: int) -> Classifier:
    """The stored classifier. Shapes are checked here, as kernels check no bounds."""
    step, threshold, vector_step = checked(arrays["constants"], np.floating, 3).tolist()
    templates, weights, vectors = arrays["templates"], checked(arrays["weights"], np.int8), arrays["vectors"]
    for name, kind, *shape in (
        ("templates", np.int32, len(templates), TEMPLATE_WIDTH),
        ("allowed", np.bool_, categories, functions),
        ("ranks", np.int32, categories, categories),
        ("vectors", np.int8, len(vectors), len(arrays["output"])),
        ("output", np.float32, len(arrays["output"]), functions),
    ):
        if (arrays[name].dtype, *arrays[name].shape) != (kind, *shape):
            raise ValueError(f"{name} holds {arrays[name].dtype} in the shape {arrays[name].shape}")
    if any(slots < 1 or slots.bit_count() > 1 for slots in (len(weights) - functions, len(vectors))):
        raise ValueError("the size of a hashed table is not a power of two")
    if templates.min() < 0 or templates.max() >= len(Fact):
        raise ValueError("a template names a fact that does not exist")
    weights, vectors = weights * np.float32(step), vectors * np.float32(vector_step)
    return Classifier(templates, arrays["allowed"], weights, vectors, arrays["output"], threshold)


def _packed_facts(lexicon: Lexicon | None, clusters: Clusters | None, word: str, tag: str) -> bytes:
    return array("i", word_facts(word, tag, lexicon, clusters)).tobytes()
