"""The matches of a pattern in one batch, and the texts that stand for them."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from verlan.search.phrases import PhrasesOfPosts, phrases_of
from verlan.search.posts import EXACT_TOKENS, Posts
from verlan.search.words import WordForest
from verlan.treebank.forest import NO_NODE, Array, Forest, starts_of
from verlan.treebank.pattern_parts import nodes_in
from verlan.treebank.search import Pattern

LAYERS = {"standard": "ud_words", "lemma": "ud_lemmas", "upos": "upos", "feats": "feats", "deprel": "deprels"}
"""What can be shown of a node's words, and the column that has it."""

Spans = tuple[Array, Array]
"""Starts and ends."""


class Hits:
    """The matches in some posts, found when they are first asked for.

    `searched` is the column that holds the structure, which every post must have: ``heads``, ``tree`` or
    ``normalized_tree``. A node's span counts UD words in the first, and leaves in the other two.
    """

    def __init__(self, posts: Posts, pattern: Pattern, searched: str, language: str | None = None) -> None:
        self.posts, self.pattern, self.searched, self._language = posts, pattern, searched, language

    @cached_property
    def forest(self) -> Forest:
        return self._words if self.pattern.is_over_words else self._phrases

    @cached_property
    def found(self) -> dict[str | None, Array]:
        """The nodes that match, under ``None``, and those that have each name."""
        nodes, named = self.pattern.find(self.forest)
        return {None: nodes} | dict(named.items())

    def __len__(self) -> int:
        return len(self.found[None])

    @cached_property
    def sentences(self) -> Array:
        """The index of each match's sentence in the batch."""
        return self.forest.trees_of(self.found[None])

    @cached_property
    def first_sentences(self) -> Array:
        return self.posts.first_sentences(self.searched)

    @cached_property
    def rows(self) -> Array:
        """The index of each match's post in the batch."""
        return np.searchsorted(self.first_sentences, self.sentences, side="right") - 1

    def forest_of(self, *, words: bool) -> Forest:
        return self._words if words else self.forest

    def shown(self, name: str | None, layer: str, *, subtree: bool = False) -> list[str]:
        """A node of each match as ``brackets``, ``text``, ``typed`` or one of `LAYERS`."""
        if layer == "brackets":
            return self._brackets(self.found[name])
        spans = self._spans(name, subtree)
        if layer in LAYERS:
            return _texts(self._words.items(LAYERS[layer]).values, *self._over_words(spans))
        if layer == "typed" and self.searched == "normalized_tree":
            return self._typed(*self._over_tokens(self._over_words(spans)))
        return self._text(*self._in_text(spans))

    def in_context(self, name: str | None, width: int, *, subtree: bool = False) -> list[list[str]]:
        """The text before each node within its post, the node's own, and that after it."""
        starts, ends = self._in_text(self._spans(name, subtree))
        sentence_starts = (
            self.posts.items("tokens").starts if self.pattern.is_over_words else self._phrases.first_leaves
        )
        first, last = (sentence_starts.take(self.first_sentences.take(self.rows + one)) for one in (0, 1))
        starts, ends = (np.where(starts < ends, one, first) for one in (starts, ends))
        before, after = np.maximum(first, starts - width), np.minimum(last, ends + width)
        return [self._text(*spans) for spans in ((before, starts), (starts, ends), (ends, after))]

    @cached_property
    def _words(self) -> WordForest:
        return WordForest(self.posts) if self.pattern.is_over_words else self._phrases.words

    @cached_property
    def _phrases(self) -> PhrasesOfPosts:
        return phrases_of(self.posts, self.searched, self._language)

    def _spans(self, name: str | None, subtree: bool) -> Spans:
        """Empty where an optional node is absent."""
        there = self.found[name] != NO_NODE
        nodes, spans = self.found[name][there], np.zeros((2, len(there)), np.int64)
        if not self.pattern.is_over_words:
            before = self._phrases.leaves_before
            spans[:, there] = before.take(nodes), before.take(self._phrases.last_nodes.take(nodes) + 1)
        elif subtree:
            spans[:, there] = self._words.subtrees(nodes)
        else:
            spans[:, there] = self._words.entities(nodes) if self._is_entity(name) else (nodes, nodes + 1)
        return spans[0], spans[1]

    def _is_entity(self, name: str | None) -> bool:
        first = self.pattern.first
        nodes = [node for node in nodes_in(first) if node.name == name] if name else [first]
        return all(
            not node.description.negated
            and any(test.attribute == "entity" and not test.negated for test in node.description.tests)
            for node in nodes
        )

    def _over_words(self, spans: Spans) -> Spans:
        if self.pattern.is_over_words:
            return spans
        starts, ends = self._phrases.leaves_of_words
        return np.searchsorted(ends, spans[0], side="right"), np.searchsorted(starts, spans[1])

    def _over_tokens(self, words: Spans) -> Spans:
        (starts, ends), there = self._words.tokens, words[0] < words[1]
        return starts.take(words[0], mode="clip") * there, ends.take(words[1] - 1) * there

    def _in_text(self, spans: Spans) -> Spans:
        return self._over_tokens(spans) if self.pattern.is_over_words else spans

    def _text(self, starts: Array, ends: Array) -> list[str]:
        """Of tokens, or of the leaves of a tree that has none."""
        if self.searched == "normalized_tree" or not self.posts.has("tokens"):
            return _texts(self._phrases.leaves, starts, ends)
        if self.searched == "tree":
            self.posts.items("tokens", self._phrases.first_leaves)
        return self._typed(starts, ends)

    def _typed(self, starts: Array, ends: Array) -> list[str]:
        like = self.posts.items("tokens").starts
        spaces = self.posts.items("spaces", like).values if self.posts.has("spaces") else None
        if not self.posts.has(EXACT_TOKENS):
            return _texts(self.posts.items("tokens").values, starts, ends, spaces)
        tokens = pc.replace_substring(self.posts.items(EXACT_TOKENS, like).values, "\xa0", " ")
        return _texts(tokens, starts, ends, spaces)

    def _brackets(self, nodes: Array) -> list[str]:
        forest, there = self._phrases, nodes != NO_NODE
        nodes = nodes * there
        nodes -= forest.is_leaf.take(nodes)  # A word comes under its tag.
        ends = forest.last_nodes.take(nodes) + 1
        texts = _texts(forest.node_texts.values, nodes, ends * there)
        closing_others = (forest.depths.take(nodes) - forest.depths.take(ends)).tolist()
        return [
            text[: len(text) - others].replace("\\)", "\\ )")
            for text, others in zip(texts, closing_others, strict=True)
        ]


def _texts(items: pa.Array, starts: Array, ends: Array, spaces: pa.Array | None = None) -> list[str]:
    """Runs of items, with a space after each but those for which `spaces` has 0."""
    lengths = np.maximum(ends - starts, 0)
    offsets = starts_of(lengths)
    indices = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
    taken, gap = items.take(indices), " "
    if spaces is not None:
        gaps = pc.if_else(pc.equal(spaces.take(indices), "0"), "", " ")
        taken, gap = pc.binary_join_element_wise(taken, gaps, ""), ""
    joined = pc.binary_join(pa.ListArray.from_arrays(offsets, taken), gap)
    return pc.ascii_rtrim(joined, " ").to_pylist()
