"""Drawing trees at random from a product of grammars.

A model keeps none of the trees that it learned from. Trees drawn from its grammars stand in for them: their
words mean nothing together, but they have the same rules and words in about the same numbers. Grammars that
learn from them and from new trees so keep what the old ones knew.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from random import Random
from typing import Any, Generic, TypeVar

import numpy as np

from verlan.grammar.product import Member, Product
from verlan.store import unpack_strings
from verlan.tree import Bracket, Tree

_LONGEST = 80
"""In words. A longer tree is abandoned, since a random one need never end."""

State = tuple[int, int]
"""A symbol and one of its substates."""
_Outcome = TypeVar("_Outcome")


def sample_trees(product: Product, words: int, random: Random) -> list[Tree]:
    """Trees with about so many words in all, from each grammar in equal shares."""
    trees: list[Tree] = []
    for member in product.members:
        sampler, left = _Sampler(product, member, random), words // len(product.members)
        while left > 0:
            if tree := sampler.tree():
                trees.append(tree)
                left -= len(tree)
    return trees


class _Choices(Generic[_Outcome]):
    """For each state, some outcomes with weights."""

    def __init__(self, entries: Iterable[tuple[State, _Outcome, float]]) -> None:
        self._outcomes: dict[State, list[_Outcome]] = defaultdict(list)
        weights = defaultdict(list)
        for state, outcome, weight in entries:
            if weight > 0:
                self._outcomes[state].append(outcome)
                weights[state].append(weight)
        self._bounds = {state: list(accumulate(own)) for state, own in weights.items()}

    def total(self, state: State) -> float:
        return self._bounds[state][-1] if state in self._bounds else 0.0

    def draw(self, state: State, random: Random) -> _Outcome:
        bounds = self._bounds[state]
        return self._outcomes[state][bisect(bounds, random.random() * bounds[-1], hi=len(bounds) - 1)]


class _Sampler:
    """Each step of a derivation is a chain of unary rules, maybe empty, then a binary rule or a word."""

    def __init__(self, product: Product, member: Member, random: Random) -> None:
        self._backbone, self._random = product.backbone, random
        backbone, binary = product.backbone, product.backbone.binary_count
        rule, substates, values = member.rules(backbone).entries()
        symbols = backbone.parsing_rules.tolist()
        entries: list[tuple[Any, ...]] = [
            (number, *zip(symbols[number], own, strict=True), value)
            for number, own, value in zip(rule.tolist(), substates.T.tolist(), values.tolist(), strict=True)
        ]
        self._words = _Choices(_emissions(product, member))
        self._children = _Choices(
            (parent, (left, right), value)
            for number, parent, left, right, value in entries
            if number < binary
        )
        self._chains = _Choices(
            (top, (backbone.chain_symbols[number - binary], bottom), value * self._ends_chain(bottom))
            for number, top, _, bottom, value in entries
            if number >= binary
        )

    def _ends_chain(self, state: State) -> float:
        """The probability that no unary rule comes next."""
        return 1.0 if self._words.total(state) else self._children.total(state)

    def tree(self) -> Tree | None:
        backbone, random = self._backbone, self._random
        leaves, tags, phrases = list[str](), list[str](), list[Bracket]()
        pending: list[State | int] = [(0, 0)]  # States to expand, and the indices of phrases to close.
        while pending:
            step = pending.pop()
            if isinstance(step, int):
                phrases[step] = phrases[step]._replace(end=len(leaves))
                continue
            if len(leaves) == _LONGEST or len(pending) > 4 * _LONGEST or not self._chains.total(step):
                return None
            chain, bottom = self._chains.draw(step, random)
            for symbol in chain:
                if 0 < symbol < backbone.first_tag:
                    pending.append(len(phrases))
                    phrases.append(Bracket(backbone.phrases[symbol], len(leaves), len(leaves)))
            if self._words.total(bottom):
                leaves.append(self._words.draw(bottom, random))
                tags.append(backbone.tags[bottom[0] - backbone.first_tag])
            else:
                pending += reversed(self._children.draw(bottom, random))
        return Tree(tuple(leaves), tuple(tags), tuple(phrases))


def _emissions(product: Product, member: Member) -> Iterator[tuple[State, str, float]]:
    """How often each word was seen under each tag and substate.

    The counts ignore case. They go to the spelling in lower case, or else to the first, less one occurrence
    for each other spelling.
    """
    terminals = product.terminals
    words, tags = unpack_strings(terminals.arrays["words"]), terminals.arrays["word_tags"]
    rows = terminals.rows(terminals.keys(words), tags)[-1]
    lower_first = np.argsort([not word.islower() for word in words], kind="stable")
    distinct, firsts, spellings = np.unique(rows[lower_first], return_index=True, return_counts=True)
    counts = np.ones(len(words))
    counts[lower_first[firsts]] = np.maximum(terminals.totals[distinct] - spellings + 1, 1)
    weights = (member.shares[rows] / 255) ** 2 * counts[:, None]
    for pair, substate in np.argwhere(weights).tolist():
        yield (
            (product.backbone.first_tag + int(tags[pair]), substate),
            words[pair],
            float(weights[pair, substate]),
        )
