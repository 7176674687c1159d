"""Kernels that score the arcs of a sentence, choose the best dependency tree, and label its arcs.

In a matrix of [dependent, head], the diagonal says how well each word does as the root.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.runtime.kernels import njit

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

FURTHEST = 12
"""The heads tell apart the lengths of arcs up to this one."""

_EXTRA_ROOT = 1e7
"""A cost that no tree can make up for, so that the best tree has one root (Stanojević and Cohen, 2021)."""

# Sums may be reordered, so that they become vectors; the order depends on the model's sizes alone.
_summing = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


class ArcWeights(NamedTuple):
    """The layers that label an arc."""

    arc_lengths: Floats
    """[distance from the dependent to its head + FURTHEST, hidden]"""
    relation_classifier: Floats
    """A row for each relation, ending in its bias. The first is the root's."""


@njit(cache=True, nogil=True)
def _distance_row(dependent: int, head: int) -> int:
    return min(max(head - dependent, -FURTHEST), FURTHEST) + FURTHEST


@_summing
def head_logits(dependents: Floats, governors: Floats, reaches: Floats) -> Floats:
    """[dependent, head]. Only the second half of a word's vector takes part."""
    length, half = len(dependents), dependents.shape[1] // 2
    logits = np.empty((length, length), np.float32)
    for dependent in range(length):
        query = dependents[dependent, half:]
        for head in range(length):
            logit, key = reaches[dependent, _distance_row(dependent, head)], governors[head, half:]
            for unit in range(half):
                logit += query[unit] * key[unit]
            logits[dependent, head] = logit
    return logits


@njit(cache=True, nogil=True)
def _is_tree(heads: Integers) -> bool:
    """Whether one word is its own head, and all the others lead to it."""
    roots = 0
    for word in range(len(heads)):
        roots += heads[word] == word
        reached, steps = word, 0
        while heads[reached] != reached:
            reached, steps = heads[reached], steps + 1
            if steps > len(heads):
                return False
    return roots == 1


@njit(cache=True, nogil=True)
def _outermost(merged_into: Integers, node: int) -> int:
    while merged_into[node] >= 0:
        node = merged_into[node]
    return node


@njit(cache=True, nogil=True)
def _spanning_tree(logits: Floats) -> Integers:
    """The algorithm of Chu and Liu (1965) and Edmonds (1967), without recursion.

    Nodes are the words, then the root, then each cycle of best arcs, merged into a node of its own.
    """
    words = root = len(logits)
    most, count = 2 * words + 1, words + 1
    scores = np.full((most, most), -np.inf)
    origins = np.zeros((most, most), np.int64)  # The arc between words behind each score, as one number.
    merged_into, best = np.full(most, -1), np.full(most, -1)
    for word in range(words):
        for head in range(words):
            node = root if head == word else head
            scores[word, node] = logits[word, head] - _EXTRA_ROOT * (head == word)
            origins[word, node] = word * words + head

    for node in range(most):
        if node == root or node >= count:
            continue
        best[node] = root
        for head in range(count):
            if merged_into[head] < 0 and head != node and scores[node, head] > scores[node, best[node]]:
                best[node] = head
        reached = best[node]
        while reached != node and best[reached] >= 0:
            reached = _outermost(merged_into, best[reached])
        while reached == node or (merged_into[node] == count and reached != count):
            following = _outermost(merged_into, best[reached])
            _merge(scores, origins, reached, best[reached], count)
            merged_into[reached], reached = count, following
        count += merged_into[node] >= 0

    # An arc into a cycle replaces the best arc of each node that it enters.
    heads, replaced = np.arange(words), np.zeros(most, np.bool_)
    for node in range(count - 1, -1, -1):
        if node != root and not replaced[node]:
            word, head = divmod(origins[node, best[node]], words)
            heads[word] = head
            while word != node:
                replaced[word], word = True, merged_into[word]
    return heads


@njit(cache=True, nogil=True)
def _merge(scores: NDArray[np.float64], origins: Integers, member: int, head: int, cycle: int) -> None:
    """Give a cycle the arcs of a member. One that leaves it costs the member its arc to `head`."""
    for other in range(cycle):
        gain = scores[member, other] - scores[member, head]
        if gain > scores[cycle, other]:
            scores[cycle, other], origins[cycle, other] = gain, origins[member, other]
        if scores[other, member] > scores[other, cycle]:
            scores[other, cycle], origins[other, cycle] = scores[other, member], origins[other, member]


@njit(cache=True, nogil=True)
def best_heads(logits: Floats) -> Integers:
    """The tree of highest score that has one root, which is its own head. Arcs may cross."""
    heads = np.empty(len(logits), np.int64)
    for word in range(len(logits)):
        heads[word] = np.argmax(logits[word])
    return heads if _is_tree(heads) else _spanning_tree(logits)


@_summing
def _relation_logits(dependent: Floats, governor: Floats, length: Floats, classifier: Floats) -> Floats:
    hidden, logits = np.empty_like(length), np.empty(len(classifier), np.float32)
    for unit in range(len(hidden)):
        hidden[unit] = max(dependent[unit] + governor[unit] + length[unit], np.float32(0))
    for relation in range(len(classifier)):
        logit = classifier[relation, -1]
        for unit in range(len(hidden)):
            logit += classifier[relation, unit] * hidden[unit]
        logits[relation] = logit
    return logits


@njit(cache=True, nogil=True, error_model="numpy")
def _probability(logits: Floats, chosen: int) -> float:
    total = 0.0
    for logit in logits:
        total += np.exp(logit - logits[chosen])
    return 1 / total


@njit(cache=True, nogil=True)
def parse(
    dependents: Floats, governors: Floats, reaches: Floats, lengths: Integers, weights: ArcWeights
) -> tuple[Integers, Integers, NDArray[np.float64]]:
    """As [sentence, word]: heads, from 1 and 0 for the root; relations; and the probability of both."""
    shape = dependents.shape[:2]
    heads, relations, sure = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape)
    for row, length in enumerate(lengths):
        logits = head_logits(dependents[row, :length], governors[row, :length], reaches[row, :length])
        for word, head in enumerate(best_heads(logits)):
            sure[row, word] = _probability(logits[word], head)
            if head != word:
                arc_length = weights.arc_lengths[_distance_row(word, head)]
                ends = dependents[row, word], governors[row, head]
                labels = _relation_logits(*ends, arc_length, weights.relation_classifier)[1:]
                relation = np.argmax(labels)
                heads[row, word], relations[row, word] = head + 1, relation + 1
                sure[row, word] *= _probability(labels, relation)
    return heads, relations, sure
