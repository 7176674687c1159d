"""The phrase trees of a batch of posts, whose leaves have the attributes of the words read from them."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pyarrow as pa

from verlan.formats.brackets import parse_tree
from verlan.search.posts import Posts
from verlan.search.words import WordForest
from verlan.treebank.forest import Array
from verlan.treebank.pattern_parts import Description
from verlan.treebank.phrase_forest import OtherLayoutError, PhraseForest

WORDS_OF_LEAVES = {"tree": "ud_tokens", "normalized_tree": "ud_leaves"}
"""For each column of trees, the one that says where the UD words stand among its leaves."""


class PhrasesOfPosts(PhraseForest):
    def __init__(self, trees: pa.Array, posts: Posts, column: str, language: str | None) -> None:
        super().__init__(trees, language)
        self._posts, self._column = posts, column

    @cached_property
    def words(self) -> WordForest:
        return WordForest(self._posts)

    @cached_property
    def leaves_of_words(self) -> tuple[Array, Array]:
        """The first leaf of each UD word, and the leaf after its last."""
        return self.words.places(WORDS_OF_LEAVES[self._column], self.first_leaves)

    def fitting_leaves(self, description: Description) -> Array:
        """A leaf fits if one of the words that are read from it does."""
        fits, size = self.words.fitting(description)[:-1], self.first_leaves[-1] + 1
        opened, closed = (np.bincount(places[fits], minlength=size) for places in self.leaves_of_words)
        return np.cumsum(opened - closed)[:-1] > 0


def phrases_of(posts: Posts, column: str, language: str | None) -> PhrasesOfPosts:
    """Trees in another layout, from a table that was edited or written elsewhere, are read one by one."""
    trees = posts.sentences(column)
    try:
        return PhrasesOfPosts(trees, posts, column, language)
    except OtherLayoutError:
        rows = posts.texts("row", np.repeat(np.arange(len(posts)), np.diff(posts.first_sentences(column))))
        written = [
            str(parse_tree(tree, source=f"{posts.source}, row {row}"))
            for tree, row in zip(trees.to_pylist(), rows, strict=True)
        ]
        return PhrasesOfPosts(pa.array(written, pa.string()), posts, column, language)
