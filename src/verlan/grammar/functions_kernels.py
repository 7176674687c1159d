"""Functions for the nodes of trees in pre-order, each node seeing those chosen before it.

Two models learn apart and their scores are averaged: logistic regression on conjoined facts, and a network
with one hidden layer over the single facts.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.functions_features import TEMPLATE_WIDTH, WORD_FACTS, Fact
from verlan.runtime.kernels import njit

Integers = NDArray[np.int32]
Floats = NDArray[np.float32]

# The columns of the node table. The first three are given, `link` fills the others, and `label` the last two.
CATEGORY, START, END, PARENT, LEFT, RIGHT, POSITION, HEAD_CHILD, HEAD = range(9)
CHILDREN, ALL_LEFT, ALL_RIGHT, SET_RIGHT, FUNCTIONS_BELOW, FUNCTION = range(9, 15)
COLUMNS = 15
UNKNOWN, ROOT = 0, 1
"""Categories: of node 0, which stands for every missing relative, and of the node that opens each tree."""
UNLEARNED = -1
"""The gold function of a node that training passes over."""

_FACTS = len(Fact)
# Smaller errors are not learned from, which saves most updates and leaves most weights at zero.
_LEAST_ERROR = 0.01
# A score this far under the best has no probability worth an exponential.
_FAR_BELOW = 10


class Classifier(NamedTuple):
    templates: Integers  # [template, fact]
    allowed: NDArray[np.bool_]  # [category, function]; function 0 is none
    weights: Floats  # a feature's hash is where its run of weights starts, one for each function
    vectors: Floats  # [hash of a fact, hidden unit]
    output: Floats  # [hidden unit, function]
    threshold: float  # a function this probable is given, even if having none is more so


class Batch(NamedTuple):
    nodes: Integers
    words: Integers
    trees: Integers  # [tree, 2]: its range of nodes
    rows: Integers  # the node of each bracket of the batch, then of each tag


class TrainingPass(NamedTuple):
    """One pass of training. The default teaches nothing."""

    gold: Integers = np.zeros(0, np.int32)  # [node]
    squares: Floats = np.zeros(0, np.float32)  # AdaGrad's sums, one for each weight
    rate: float = 0.0
    network_rate: float = 0.0
    dropout: float = 0.0


@njit(cache=True, nogil=True, inline="always")
def _mix(code: int, value: int) -> int:
    code = (code + value + 1) * 0x2545F4914F6CDD1D
    return code ^ (code >> 29)


@njit(cache=True, nogil=True)
def link(nodes: Integers, ranks: Integers) -> None:
    """Find each node's relatives, its head by ``ranks[parent, child]``, and hashes of its family's shape."""
    for node in range(1, len(nodes)):
        if nodes[node, CATEGORY] != ROOT:
            left, parent = 0, node - 1
            while nodes[parent, END] <= nodes[node, START]:
                left, parent = parent, nodes[parent, PARENT]
            nodes[node, PARENT], nodes[node, LEFT] = parent, left
            if left:
                nodes[left, RIGHT], nodes[node, POSITION] = node, nodes[left, POSITION] + 1
                nodes[node, ALL_LEFT] = _mix(nodes[left, ALL_LEFT], nodes[left, CATEGORY])
    for node in range(len(nodes) - 1, 0, -1):
        parent, right, head = nodes[node, PARENT], nodes[node, RIGHT], nodes[node, HEAD_CHILD]
        nodes[node, HEAD] = nodes[head, HEAD] if head else node
        if right:
            nodes[node, ALL_RIGHT] = _mix(nodes[right, ALL_RIGHT], nodes[right, CATEGORY])
            nodes[node, SET_RIGHT] = nodes[right, SET_RIGHT] | 1 << nodes[right, CATEGORY] % 31
        if parent:
            nodes[parent, CHILDREN] = _mix(nodes[node, ALL_RIGHT], nodes[node, CATEGORY])
            rank = ranks[nodes[parent, CATEGORY], nodes[node, CATEGORY]]
            rival = ranks[nodes[parent, CATEGORY], nodes[nodes[parent, HEAD_CHILD], CATEGORY]]
            if not right or rank < rival or (rank == rival and rank % 2 == 0):
                nodes[parent, HEAD_CHILD] = node


@njit(cache=True, nogil=True)
def _describe(nodes: Integers, words: Integers, node: int, facts: Integers) -> None:
    """Fill `facts`. ``words[leaf]`` holds `word_facts` and the tag; blank rows lie between the trees."""
    parent, left, right = nodes[node, PARENT], nodes[node, LEFT], nodes[node, RIGHT]
    start, end = nodes[node, START], nodes[node, END]
    grandparent, sister, aunt = nodes[parent, PARENT], nodes[parent, HEAD_CHILD], nodes[parent, RIGHT]
    heads = nodes[:, HEAD]
    governor, far_head = nodes[heads[parent], START], nodes[heads[grandparent], START]
    complement = nodes[heads[nodes[nodes[node, HEAD_CHILD], RIGHT]], START]
    for fact in range(WORD_FACTS + 1):
        facts[Fact.HEAD.value + fact] = words[nodes[heads[node], START], fact]
        facts[Fact.OBJECT.value + fact] = words[complement, fact]
        facts[Fact.GOVERNOR.value + fact] = words[governor, fact]
    facts[Fact.CATEGORY.value] = nodes[node, CATEGORY]
    facts[Fact.CHILDREN.value] = nodes[node, CHILDREN]
    facts[Fact.LENGTH.value] = min(end - start, 4 + (end - start) // 8, 6)
    facts[Fact.FIRST_WORD.value] = words[start, 0]
    facts[Fact.FIRST_TAG.value] = words[start, WORD_FACTS]
    facts[Fact.SECOND_WORD.value] = words[start + 1, 0]
    facts[Fact.LAST_WORD.value] = words[end - 1, 0]
    facts[Fact.WORD_BEFORE.value] = words[start - 1, 0]
    facts[Fact.WORD_AFTER.value] = words[end, 0]
    facts[Fact.PLACE.value] = max(-2, min(nodes[node, POSITION] - nodes[sister, POSITION], 2))
    facts[Fact.LEFT.value] = nodes[left, CATEGORY]
    facts[Fact.LEFT_HEAD.value] = words[nodes[heads[left], START], 0]
    facts[Fact.LEFT_FUNCTION.value] = nodes[left, FUNCTION]
    facts[Fact.ALL_LEFT.value] = nodes[node, ALL_LEFT]
    facts[Fact.RIGHT.value] = nodes[right, CATEGORY]
    facts[Fact.RIGHT_HEAD.value] = words[nodes[heads[right], START], 0]
    facts[Fact.ALL_RIGHT.value] = nodes[node, ALL_RIGHT]
    facts[Fact.SET_RIGHT.value] = nodes[node, SET_RIGHT]
    facts[Fact.FUNCTIONS_SO_FAR.value] = nodes[parent, FUNCTIONS_BELOW] | nodes[sister, FUNCTIONS_BELOW]
    facts[Fact.PARENT.value] = nodes[parent, CATEGORY]
    facts[Fact.PARENT_FUNCTION.value] = nodes[parent, FUNCTION]
    facts[Fact.PARENT_RIGHT.value] = nodes[aunt, CATEGORY]
    facts[Fact.PARENT_RIGHT_HEAD.value] = words[nodes[heads[aunt], START], 0]
    facts[Fact.HEAD_SISTER_CHILDREN.value] = nodes[sister, CHILDREN]
    facts[Fact.BEFORE_GOVERNOR.value] = words[governor - 1, 0]
    facts[Fact.TWO_BEFORE_GOVERNOR.value] = words[governor - 2, 0]
    facts[Fact.GRANDPARENT.value] = nodes[grandparent, CATEGORY]
    facts[Fact.GRANDPARENT_HEAD.value] = words[far_head, 0]
    facts[Fact.GRANDPARENT_TAG.value] = words[far_head, WORD_FACTS]


@njit(cache=True, nogil=True)
def _softmax(scores: Floats) -> None:
    highest, total = np.float32(-np.inf), np.float32(0)
    for score in scores:
        highest = max(highest, score)
    for function in range(len(scores)):
        scores[function] = (
            np.exp(scores[function] - highest) if scores[function] > highest - _FAR_BELOW else 0
        )
        total += scores[function]
    for function in range(len(scores)):
        scores[function] /= total


@njit(cache=True, nogil=True)
def _score_linear(classifier: Classifier, facts: Integers, features: Integers, scores: Floats) -> None:
    templates, weights = classifier.templates, classifier.weights
    for template in range(len(templates)):
        code = template << 40
        for place in range(TEMPLATE_WIDTH):
            code = _mix(code, facts[np.uint32(templates[template, place])])
        features[template] = code & (len(weights) - len(scores) - 1)
    for feature in features:
        for function in range(len(scores)):
            scores[function] += weights[np.uint64(feature) + np.uint64(function)]


@njit(cache=True, nogil=True)
def _score_network(classifier: Classifier, rows: Integers, hidden: Floats, scores: Floats) -> None:
    vectors, output = classifier.vectors, classifier.output
    hidden[:] = 0
    for row in rows:
        for unit in range(len(hidden)):
            hidden[unit] += vectors[row, unit]
    scale = np.float32(_FACTS / max(len(rows), 1))  # makes up for the facts that training drops
    for unit in range(len(hidden)):
        active = hidden[unit] = max(hidden[unit] * scale, np.float32(0))
        if active:
            for function in range(len(scores)):
                scores[function] += active * output[unit, function]


@njit(cache=True, nogil=True)
def _learn_linear(
    weights: Floats, training: TrainingPass, features: Integers, chances: Floats, gold: int
) -> None:
    """One AdaGrad step on the log loss."""
    squares = training.squares
    for function in range(len(chances)):
        error = (function == gold) - chances[function]
        if abs(error) > _LEAST_ERROR:
            for feature in features:
                squares[feature + function] += error * error
                weights[feature + function] += training.rate * error / np.sqrt(squares[feature + function])


@njit(cache=True, nogil=True)
def _learn_network(
    classifier: Classifier, rate: float, rows: Integers, hidden: Floats, chances: Floats, gold: int
) -> None:
    """One plain gradient step on the log loss."""
    vectors, output = classifier.vectors, classifier.output
    change = np.zeros(len(hidden), np.float32)
    for function in range(len(chances)):
        error = (function == gold) - chances[function]
        if abs(error) > _LEAST_ERROR:
            for unit in range(len(hidden)):
                if hidden[unit]:
                    change[unit] += rate * error * output[unit, function]
                    output[unit, function] += rate * error * hidden[unit]
    for row in rows:
        for unit in range(len(hidden)):
            vectors[row, unit] += change[unit]


@njit(cache=True, nogil=True, inline="always")
def _network_rows(
    classifier: Classifier, facts: Integers, seed: int, dropout: float, rows: Integers
) -> Integers:
    """The row of `vectors` for each fact that escapes dropout, written over the start of `rows`."""
    kept = np.int64(0)
    for fact in range(_FACTS):
        if (_mix(seed, fact) >> 8) % 256 >= 256 * dropout:
            rows[kept] = _mix(_mix(fact << 40, facts[fact]), 0) & (len(classifier.vectors) - 1)
            kept += 1
    return rows[:kept]


@njit(cache=True, nogil=True, inline="always")
def _choose(classifier: Classifier, linear: Floats, network: Floats, both: Floats) -> int:
    """The function that the two models give together; 0 for none."""
    for function in range(len(both)):
        both[function] = (linear[function] + network[function]) / (2 if len(classifier.output) else 1)
    _softmax(both)
    best = 1 + int(np.argmax(both[1:]))
    return best if both[best] > min(both[0], classifier.threshold) else 0


@njit(cache=True, nogil=True)
def label(
    classifier: Classifier, nodes: Integers, words: Integers, trees: Integers, training: TrainingPass
) -> None:
    """Set the functions in the trees, each a range of nodes, and learn from any gold in `training`."""
    allowed, gold = classifier.allowed, training.gold
    functions, units = allowed.shape[1], len(classifier.output)
    facts, rows = np.zeros(_FACTS, np.int32), np.zeros(_FACTS, np.int32)
    features, hidden = np.zeros(len(classifier.templates), np.int32), np.zeros(units, np.float32)
    scores = np.zeros((3, functions), np.float32)
    linear, network, both = scores[0], scores[1], scores[2]
    for tree in range(len(trees)):
        for node in range(trees[tree, 0], trees[tree, 1]):
            choices = 0
            for function in range(functions):
                choices += allowed[nodes[node, CATEGORY], function]
            if choices < 2:
                continue
            _describe(nodes, words, node, facts)
            kept = _network_rows(classifier, facts, _mix(tree, node), training.dropout, rows)
            for function in range(functions):
                linear[function] = network[function] = 0 if allowed[nodes[node, CATEGORY], function] else -1e9
            _score_linear(classifier, facts, features, linear)
            _score_network(classifier, kept, hidden, network)
            best = _choose(classifier, linear, network, both)
            if best:
                nodes[node, FUNCTION] = best
                nodes[nodes[node, PARENT], FUNCTIONS_BELOW] |= 1 << min(best, 30)
            if len(gold) and gold[node] != UNLEARNED:
                _softmax(linear)
                _softmax(network)
                _learn_linear(classifier.weights, training, features, linear, gold[node])
                _learn_network(classifier, training.network_rate, kept, hidden, network, gold[node])
