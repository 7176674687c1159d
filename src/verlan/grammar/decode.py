"""Pruning a forest by its posteriors, and max-rule-product decoding (Petrov and Klein 2007; Petrov 2010)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from verlan.grammar.forest import TOP, UNIT
from verlan.runtime.kernels import kernel, step

Records = NDArray[Any]

FLOOR = 1e-6
"""The least that one grammar of a product can think of an edge, so that none has a veto."""


@step
def _keep_edges(item: Any, items: Records, edges: Records, kept: int, threshold: float, vote: bool) -> int:
    """Move an item's likely edges, and at least its best, down to position `kept`."""
    best = np.float32(0)
    for edge in edges[item.first_edge : item.last_edge]:
        best = max(best, edge.posterior)
    first = kept
    for index in range(item.first_edge, item.last_edge):
        if edges[index].posterior >= min(best, threshold):
            edges[kept] = edges[index]
            edge = edges[kept]
            if vote:
                edge.score += np.log(max(edge.posterior, np.float32(FLOOR)))
            items[edge.left].choice = items[edge.right].choice = 1
            kept += 1
    item.first_edge, item.last_edge = first, kept
    return kept


@kernel
def prune(
    items: Records, edges: Records, threshold: float, vote: bool, renamed: NDArray[np.int32]
) -> tuple[int, int]:
    """Drop unlikely edges and the items that only they reach, in place; return how many of each are left.

    With `vote`, the posteriors also join the product that `best_derivation` maximises.
    """
    for index in range(len(items)):
        items[index].choice = index == TOP
    renamed[UNIT] = UNIT
    item_count, edge_count = TOP, 0
    for index in range(TOP, len(items)):
        item = items[index]
        if item.choice:
            edge_count = _keep_edges(item, items, edges, edge_count, threshold, vote)
            if vote:
                item.belief += item.posterior
                item.score += np.log(max(item.posterior, np.float32(FLOOR)))
            items[item_count] = item
            renamed[index] = item_count
            item_count += 1
    for edge in edges[:edge_count]:
        edge.left, edge.right = renamed[edge.left], renamed[edge.right]
    return item_count, edge_count


@kernel
def best_derivation(
    items: Records, edges: Records, scored: NDArray[np.bool_], nodes: NDArray[np.int32]
) -> tuple[int, float]:
    """The derivation of highest summed score, as rows of `nodes`: (symbol, rule or -1, start, end).

    Parents come before their children. Only `scored` rules count: a chain of no rule is no decision.
    Also returns the mean belief in the derivation's items. The tail of `nodes` serves as the queue.
    """
    items[UNIT].score = 0
    for index in range(len(items) - 1, UNIT, -1):
        item = items[index]
        if item.leaf < 0:
            item.score = -np.inf
            for candidate in range(item.first_edge, item.last_edge):
                edge = edges[candidate]
                score = items[edge.left].score + items[edge.right].score + edge.score * scored[edge.rule]
                if candidate == item.first_edge or score > item.score:
                    item.score, item.choice = score, candidate
    nodes[0, 0] = TOP
    done, count, belief = 0, 1, 0.0
    while done < count:
        item, rule = items[nodes[done, 0]], -1
        if item.leaf < 0:
            edge = edges[item.choice]
            rule = edge.rule
            for child in (edge.left, edge.right):
                nodes[count, 0] = child
                count += child != UNIT
        nodes[done, 0], nodes[done, 1], nodes[done, 2], nodes[done, 3] = (
            item.symbol,
            rule,
            item.start,
            item.end,
        )
        belief += item.belief
        done += 1
    return count, belief / count
