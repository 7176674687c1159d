"""Kernels that score the arcs of sentences, and choose the best dependency tree of each.

In an array of [sentence, dependent, head], the diagonal says how well each word does as the root.
"""

import numpy as np
from numpy.typing import NDArray

from verlan.neural.classifiers import Doubles, Floats, Integers
from verlan.runtime.kernels import kernel, step, summing_kernel

FURTHEST = 12
"""The heads tell apart the lengths of arcs up to this one."""

_EXTRA_ROOT = 1e7
"""A cost that no tree can make up for, so that the best tree has one root (Stanojević and Cohen, 2021)."""


def head_logits(dependents: Floats, governors: Floats, reaches: Floats, lengths: Integers) -> Floats:
    """[sentence, dependent, head]. Only the second half of a word's vector takes part."""
    sentences, longest, _ = dependents.shape
    logits = np.empty((sentences, longest, longest), np.float32)
    logits.fill(-np.inf)
    _score_arcs(dependents, governors, reaches, lengths, logits)
    return logits


@summing_kernel
def _score_arcs(
    dependents: Floats, governors: Floats, reaches: Floats, lengths: Integers, logits: Floats
) -> None:
    half, units = np.uint64(dependents.shape[2] // 2), np.uint64(dependents.shape[2])
    for row in range(len(lengths)):
        for word in range(lengths[row]):
            for head in range(lengths[row]):
                reach = head - word + FURTHEST
                logit = reaches[
                    row, word, 0 if reach < 0 else 2 * FURTHEST if reach > 2 * FURTHEST else reach
                ]
                for unit in range(half, units):
                    logit += dependents[row, word, unit] * governors[row, head, unit]
                logits[row, word, head] = logit


def best_heads(logits: Floats, lengths: Integers) -> Integers:
    """As [sentence, word], the tree of highest score that has one root, which is its own head.

    Arcs may cross. In most sentences the best head of each word already gives a tree.
    """
    heads, faulty = logits.argmax(axis=2), np.empty_like(lengths)
    for row in faulty[: _find_faulty(heads, lengths, faulty)].tolist():
        words = lengths.item(row)
        most = 2 * words + 1
        scores, origins = np.full((most, most), -np.inf), np.zeros((most, most), np.int64)
        merged_into, best = np.full((2, most), -1)
        _spanning_tree(logits[row], words, scores, origins, merged_into, best, heads[row])
    return heads


@kernel
def _find_faulty(heads: Integers, lengths: Integers, faulty: Integers) -> int:
    """List the sentences that are no tree: one word must be its own head, and all the others lead to it."""
    count = 0
    for row in range(len(lengths)):
        roots = cycles = 0
        for word in range(lengths[row]):
            reached, steps = word, 0
            while heads[row, reached] != reached and steps < lengths[row]:
                reached, steps = heads[row, reached], steps + 1
            roots, cycles = roots + (steps == 0), cycles + (steps == lengths[row])
        faulty[count] = row
        count += roots != 1 or cycles > 0
    return count


@kernel
def _spanning_tree(
    logits: Floats,
    words: int,
    scores: Doubles,
    origins: Integers,
    merged_into: Integers,
    best: Integers,
    heads: Integers,
) -> None:
    """The algorithm of Chu and Liu (1965) and Edmonds (1967), without recursion.

    Nodes are the words, then the root, then each cycle of best arcs, merged into a node of its own. `origins`
    has the arc between words behind each score, as one number.
    """
    root, count = words, words + 1
    for word in range(words):
        for head in range(words):
            node = root if head == word else head
            scores[word, node] = logits[word, head] - _EXTRA_ROOT * (head == word)
            origins[word, node] = word * words + head

    for node in range(len(best)):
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
    for node in range(count - 1, -1, -1):
        if best[node] >= 0:
            word, head = origins[node, best[node]] // words, origins[node, best[node]] % words
            heads[word] = head
            while word != node:
                best[word], word = -1, merged_into[word]


@step
def _outermost(merged_into: Integers, node: int) -> int:
    while merged_into[node] >= 0:
        node = merged_into[node]
    return node


@step
def _merge(scores: NDArray[np.float64], origins: Integers, member: int, head: int, cycle: int) -> None:
    """Give a cycle the arcs of a member. One that leaves it costs the member its arc to `head`."""
    for other in range(cycle):
        gain = scores[member, other] - scores[member, head]
        if gain > scores[cycle, other]:
            scores[cycle, other], origins[cycle, other] = gain, origins[member, other]
        if scores[other, member] > scores[other, cycle]:
            scores[other, cycle], origins[other, cycle] = scores[other, member], origins[other, member]
