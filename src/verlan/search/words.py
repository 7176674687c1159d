"""The UD words of a batch of posts as a `Forest`, with the tokens and leaves that they are read from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from verlan.search.posts import Items, Posts
from verlan.treebank.forest import NO_NODE, Array, Forest, previous_sisters, starts_of
from verlan.treebank.pattern_parts import Step, Test

_COLUMNS = {
    "word": "ud_words",
    "typed": "tokens",
    "lemma": "ud_lemmas",
    "upos": "upos",
    "tag": "tags",
    "deprel": "deprels",
    "entity": "ud_entities",
    "ner": "ud_entities",
}
OF_TOKENS = ("tokens", "tags")
_NUMBERS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


def column_of(test: Test) -> str:
    """Where an attribute of words is read."""
    return "feats" if test.is_feature else _COLUMNS[test.attribute]


class WordForest(Forest):
    def __init__(self, posts: Posts) -> None:
        self.posts = posts
        self.first_nodes = posts.items("heads").starts
        self._sources: dict[str | int, Array] = {}

    def items(self, column: str) -> Items:
        like = self.posts.items("tokens").starts if column in OF_TOKENS else self.first_nodes
        return self.posts.items(column, like)

    def cells(self, test: Test) -> Sequence[str]:
        return self.items(column_of(test)).distinct.to_pylist()

    def passing(self, test: Test) -> Array:
        column = column_of(test)
        mask = self.items(column).passing(test)
        if column in OF_TOKENS:
            passed, (starts, ends) = starts_of(mask), self.tokens
            return passed.take(ends) > passed.take(starts)
        if test.attribute == "entity":
            words = np.flatnonzero(mask)
            names = np.append(self._entity_numbers, 0)
            words = words[names.take(self.parents.take(words)) != names.take(words)]
            mask = np.zeros_like(mask)
            mask[words[np.unique(names.take(words), return_index=True)[1]]] = True
        return mask

    @cached_property
    def parents(self) -> Array:  # type: ignore[override]
        heads, _ = self._numbers("heads")
        if (heads > self._of_sentence(np.diff(self.first_nodes))).any():
            raise self.posts.damaged("heads")
        parents = np.where(heads, self._of_sentence(self.first_nodes[:-1]) + heads - 1, NO_NODE)
        return np.append(parents, NO_NODE)

    def sources(self, edge: str | int) -> Array:
        """An edge leads to ``any`` dependent or one on the ``left`` or ``right``, to the ``next`` word,
        to the following ``sister``, or to the ``next sister``, which is both."""
        if edge == "any":
            return self.parents
        if edge not in self._sources:
            parents, nodes = self.parents, np.arange(self.size + 1)
            if edge == "next":
                sources = nodes - 1
                sources[self.first_nodes] = NO_NODE
            elif edge == "sister":
                sources = previous_sisters(parents, np.argsort(parents[:-1], kind="stable"))
            elif edge == "next sister":
                sources = np.where(self.sources("sister") == nodes - 1, nodes - 1, NO_NODE)
            else:
                sources = np.where((parents < nodes) == (edge == "right"), parents, NO_NODE)
            self._sources[edge] = sources
        return self._sources[edge]

    @cached_property
    def tokens(self) -> tuple[Array, Array]:
        """For each word, where its tokens start and end among those of the batch."""
        return self.places("ud_tokens", self.posts.items("tokens").starts)

    def places(self, column: str, starts: Array) -> tuple[Array, Array]:
        """The same for the tokens or leaves that a column points at, given where their sentences start."""
        first, last = self._numbers(column)
        if (
            len(starts) != len(self.first_nodes)
            or ((first > last) | (last >= self._of_sentence(np.diff(starts)))).any()
        ):
            raise self.posts.damaged(column)
        before = self._of_sentence(starts[:-1])
        return before + first, before + last + 1

    def entities(self, words: Array) -> tuple[Array, Array]:
        """Where the entities of these words start and end."""
        numbers = self._entity_numbers
        inside = np.flatnonzero(numbers)
        first = np.searchsorted(numbers.take(inside), numbers.take(words))
        after = np.searchsorted(numbers.take(inside), numbers.take(words), side="right")
        return inside.take(first), inside.take(after - 1) + 1

    def subtrees(self, words: Array) -> tuple[Array, Array]:
        """From the first to the last of the words that depend on each of these, directly or not."""
        upwards = ((Step("any", "*", backwards=True),),)
        ends = self.reached(np.append(np.arange(1, self.size + 1), 0), upwards)
        from_end = self.reached(np.arange(self.size, -1, -1), upwards)
        return self.size - from_end.take(words), ends.take(words)

    @cached_property
    def _entity_numbers(self) -> Array:
        """For each word, the number of its entity, which grows along the text; 0 outside any."""
        tags = self.items("ud_entities")
        begins, goes_on = (tags.spread(pc.starts_with(tags.distinct, mark)) for mark in ("B-", "I-"))
        return (np.cumsum(begins) + 1) * (begins | goes_on)

    def _of_sentence(self, values: Array) -> Array:
        return np.repeat(values, np.diff(self.first_nodes))

    def _numbers(self, column: str) -> tuple[Array, Array]:
        """The two ends of each ``3-5``, or twice a single number."""
        items = self.items(column)
        found = [one for one in map(_NUMBERS.fullmatch, items.distinct.to_pylist()) if one]
        if len(found) < len(items.distinct):
            raise self.posts.damaged(column)
        first = np.array([int(one[1]) for one in found], np.int64)
        last = np.array([int(one[2] or one[1]) for one in found], np.int64)
        return items.spread(first), items.spread(last)
