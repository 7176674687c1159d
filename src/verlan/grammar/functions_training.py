"""What the function labeller learns: its inventory of labels, the gold answers, and its weights."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from verlan.grammar import functions_kernels as kernels
from verlan.grammar.functions_features import TEMPLATES
from verlan.grammar.functions_kernels import Batch, Classifier, Integers, TrainingPass
from verlan.languages import Language
from verlan.store import pack_strings
from verlan.tree import Tree, split_label
from verlan.tree.head_rules import head_rules
from verlan.treebank.clean import category


@dataclass(frozen=True, kw_only=True)
class FunctionSettings:
    """How the labeller is trained."""

    runs: int = 4
    """Models trained in different orders and averaged: one alone depends much on its order."""
    epochs: int = 5
    rate: float = 0.2
    """AdaGrad's step. This and the two settings above suit a few thousand trees; lower all three for tens of
    thousands."""
    damping: float = 1.5
    """AdaGrad's first sum of squares. It keeps a feature that was seen once from taking a whole step."""
    hash_bits: int = 21
    """The feature table has 2 ** `hash_bits` slots. More do not help on half a million words."""
    step: float = 0.04
    """Weights are rounded to multiples of this, so that they fit a byte and compress well."""
    hidden_units: int = 64
    """The size of the hidden layer, which helps most on a small treebank. With 0, the model is linear."""
    vector_bits: int = 14
    vector_step: float = 0.02
    """The network's `hash_bits` and `step`, which keep it under half a megabyte."""
    network_rate: float = 0.008
    dropout: float = 0.25
    """The share of facts hidden from the network at each step, so that it leans on no single word."""
    threshold: float = 0.4
    """The probability above which the likeliest function is given. The threshold that maximises F1 is about
    half of that F1."""
    max_functions: int = 32
    """Only this many of the most frequent functions are predicted, since each adds to the scoring time."""
    min_count: int = 2
    """A category takes a function only if the pair was seen this often, which leaves out slips."""


def fit(
    classifier: Classifier, batch: Batch, gold: Integers, settings: FunctionSettings, seed: int
) -> dict[str, np.ndarray]:
    """Train the weights. Each run resets the linear model, but continues to train the hidden layer."""
    random, total = np.random.default_rng(seed), np.zeros_like(classifier.weights)
    classifier.vectors[:] = random.normal(0, settings.vector_step / 5, classifier.vectors.shape)
    classifier.output[:] = random.normal(0, 0.2, classifier.output.shape)
    network_rates = np.linspace(settings.network_rate, 0, settings.runs * settings.epochs, endpoint=False)
    for rates in network_rates.reshape(settings.runs, settings.epochs).tolist():
        squares = np.full_like(total, settings.damping)
        classifier.weights[:] = 0
        for network_rate in rates:
            training = TrainingPass(gold, squares, settings.rate, network_rate, settings.dropout)
            kernels.label(
                classifier, batch.nodes.copy(), batch.words, random.permutation(batch.trees), training
            )
        total += classifier.weights
    steps = {
        "weights": total / settings.runs / settings.step,
        "vectors": classifier.vectors / settings.vector_step,
    }
    rounded = {name: np.rint(values).clip(-127, 127).astype(np.int8) for name, values in steps.items()}
    return rounded | {"output": classifier.output}


def with_gold_labels(gold: Tree, parsed: Tree) -> Tree:
    """The parser's tree with the gold label of each right bracket and tag, and a blank for each wrong one."""
    labels = {(category(label), start, end): label for label, start, end in gold.brackets}
    tags = (
        label if category(label) == tag else "" for label, tag in zip(gold.tags, parsed.tags, strict=True)
    )
    brackets = (bracket._replace(label=labels.get(bracket, "")) for bracket in parsed.brackets)
    return Tree(parsed.leaves, tuple(tags), tuple(brackets))


def function_of(label: str) -> str:
    """A compound tag's functions belong to its parts, and are not the tag's own."""
    bare = category(label)
    return split_label(label)[1] if label.startswith(f"{bare}-") else ""


def inventory(labels: Counter[str], language: Language, settings: FunctionSettings) -> dict[str, np.ndarray]:
    """The categories, the functions that each may take, and the ranks that find heads among them."""
    categories = sorted({category(label) for label in labels})
    pairs: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    for label, count in labels.items():
        if function := function_of(label):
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
