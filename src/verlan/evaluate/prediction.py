"""What a model makes of the tokens of a gold file."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from verlan.document import Document, Sentence
from verlan.evaluate.packed import PackedTrees
from verlan.formats.readers import tree_of
from verlan.tree import ROOT, Bracket, escape_leaf
from verlan.ud.upos import universal_tags


class Predictor(Protocol):
    """The part of a pipeline that scoring uses."""

    @property
    def vocabulary(self) -> Container[str]: ...

    @property
    def layers(self) -> frozenset[str]: ...

    def pipe(
        self, texts: Iterable[str], *, until: Any, tokenized: bool, layers: Iterable[str] | None = None
    ) -> Iterable[Document]: ...


def predict_trees(
    nlp: Predictor, gold: PackedTrees, *, universal: bool = False, wrappers: bool = False
) -> PackedTrees:
    """A tree over the leaves of each gold tree; only tags if gold has only tags.

    With `universal`, the tags are UPOS. With `wrappers`, ``ROOT`` is a bracket, as EVALB sees it.
    """
    until = "parse" if len(gold.labels) else "tag"
    trees = []
    for document in _analyse(nlp, map(gold.without_traces().leaves_of, range(len(gold))), until):
        tree = tree_of(document.sentences[0]) if document.sentences else None
        if tree and universal:
            tree = replace(tree, tags=_universal_token_tags(document.sentences[0], document.language))
        if tree and wrappers and tree.brackets:
            tree = replace(tree, brackets=(Bracket(ROOT, 0, len(tree)), *tree.brackets))
        trees.append(tree)
    return PackedTrees.of(trees)


def predict_spellings(nlp: Predictor, posts: Sequence[Sequence[str]]) -> list[list[str]]:
    """The standard spelling of each token of each post."""
    return [
        [
            token.text if token.norm is None else token.norm
            for one in document.sentences
            for token in one.tokens
        ]
        for document in _analyse(nlp, posts, "normalize")
    ]


def _analyse(nlp: Predictor, sentences: Iterable[Sequence[str]], until: str) -> Iterable[Document]:
    # A leaf of nothing but white space would vanish from the line.
    lines = (" ".join(escape_leaf(leaf) or "_" for leaf in leaves) for leaves in sentences)
    return nlp.pipe(lines, until=until, tokenized=True)


def _universal_token_tags(sentence: Sentence, language: str | None) -> tuple[str, ...]:
    """As in UD, the first piece of a split word has the word's tag and the others have ``X``."""
    word_tags = universal_tags(sentence, language)
    tags = ["X"] * len(sentence.tokens)
    for tokens, words in sentence.alignment:
        for token, word in zip(tokens, words, strict=False):
            tags[token] = word_tags[word] or "X"
    return tuple(tags)
