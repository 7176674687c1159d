"""Logistic regression over the nodes of trees in pre-order, each seeing the functions chosen before it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from verlan.grammar.functions_features import TEMPLATE_WIDTH, WORD_FACTS, Fact

Integers = NDArray[np.int32]
Floats = NDArray[np.float32]

# The columns of the node table. The first three are given, `link` fills the others, and `label` the last two.
CATEGORY, START, END, PARENT, LEFT, RIGHT, POSITION, HEAD_CHILD, HEAD = range(9)
CHILDREN, ALL_LEFT, ALL_RIGHT, SET_RIGHT, FUNCTIONS_BELOW, FUNCTION = range(9, 15)
COLUMNS = 15
UNKNOWN, ROOT = 0, 1
"""Categories. Node 0 is of the first and stands for every missing relative; each tree opens with the second."""
UNLEARNED = -1
"""The gold function of a node that training passes over."""

_FACTS = len(Fact)
# Smaller errors are not learned from, which saves most updates and leaves most weights at zero.
_LEAST_ERROR = 0.01


class Classifier(NamedTuple):
    templates: Integers  # [template, fact]
    allowed: NDArray[np.bool_]  # [category, function]; function 0 is none
    weights: Floats  # a feature's hash is where its run of weights starts, one for each function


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
def _learn(
    weights: Floats, squares: Floats, features: Integers, scores: Floats, gold: int, rate: float
) -> None:
    """One AdaGrad step on the log loss."""
    highest, total = -np.inf, 0.0
    for score in scores:
        highest = max(highest, score)
    for score in scores:
        total += np.exp(score - highest)
    for function in range(len(scores)):
        error = (function == gold) - np.exp(scores[function] - highest) / total
        if abs(error) > _LEAST_ERROR:
            for feature in features:
                squares[feature + function] += error * error
                weights[feature + function] += rate * error / np.sqrt(squares[feature + function])


@njit(cache=True, nogil=True)
def label(
    classifier: Classifier,
    nodes: Integers,
    words: Integers,
    trees: Integers,
    gold: Integers,
    squares: Floats,
    rate: float,
) -> None:
    """Set the function of every node of the trees, each a range of nodes; learn too, if `gold` is not empty."""
    templates, allowed, weights = classifier
    functions = allowed.shape[1]
    has_choice = np.zeros(len(allowed), np.bool_)
    for category in range(len(allowed)):
        for function in range(1, functions):
            has_choice[category] |= allowed[category, function]
    facts, features = np.zeros(_FACTS, np.int32), np.zeros(len(templates), np.int32)
    scores = np.zeros(functions, np.float32)
    mask = len(weights) - functions - 1
    for tree in range(len(trees)):
        for node in range(trees[tree, 0], trees[tree, 1]):
            category = nodes[node, CATEGORY]
            if not has_choice[category]:
                continue
            _describe(nodes, words, node, facts)
            for template in range(len(templates)):
                code = template << 40
                for place in range(TEMPLATE_WIDTH):
                    code = _mix(code, facts[np.uint32(templates[template, place])])
                features[template] = code & mask
            for function in range(functions):
                scores[function] = 0 if allowed[category, function] else -1e9
            for feature in features:
                for function in range(functions):
                    scores[function] += weights[np.uint64(feature) + np.uint64(function)]
            best = 0
            for function in range(functions):
                if scores[function] > scores[best]:
                    best = function
            if best:
                nodes[node, FUNCTION] = best
                nodes[nodes[node, PARENT], FUNCTIONS_BELOW] |= 1 << min(best, 30)
            if len(gold) and gold[node] != UNLEARNED:
                _learn(weights, squares, features, scores, gold[node], rate)
