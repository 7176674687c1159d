"""Treebanks as users have them, made into trees over standard words."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from verlan.errors import InputError
from verlan.evaluate.pairing import annotated_files
from verlan.formats import read_treebank
from verlan.formats.files import Source
from verlan.languages import Language
from verlan.normalize import keep_as_typed
from verlan.pipeline import Pipeline
from verlan.projection.onto_words import is_projected, word_tree
from verlan.projection.rules import ProjectionRules
from verlan.tokenize import Tokenizer
from verlan.tree import Tree, escape_leaf
from verlan.treebank.clean import clean


def read_training_trees(paths: Iterable[Path]) -> list[Tree]:
    """The trees of files in any treebank format, and of folders of them, without traces."""
    trees = []
    for path in annotated_files(list(paths)):
        found = trees_in(path)
        if not found:
            raise InputError.at(path, "there is no tree or tagged sentence in this file")
        trees += found
    return trees


def trees_in(source: Source, format: str | None = None) -> list[Tree]:
    """The trees of one file, without traces."""
    return [cleaned for tree in read_treebank(source, format=format) if tree and (cleaned := clean(tree))]


def token_line(tree: Tree) -> str:
    """A tree's leaves as a pipeline reads a tokenized sentence."""
    return " ".join(map(escape_leaf, tree.leaves))


def over_words(trees: Sequence[Tree], language: Language, reader: Pipeline | None) -> list[Tree]:
    """Undo the contractions and split words of a treebank annotated on tokens as typed.

    If it has any, it is a treebank of noisy text, and all of it goes through `reader`'s normaliser, so that
    the engine learns from the words it will be given.
    """
    rules = ProjectionRules.of(language)
    if not any(is_projected(tree, rules) for tree in trees):
        return list(trees)
    lines = map(token_line, trees)
    if reader:
        documents = list(reader.pipe(lines, until="tag", tokenized=True))
    else:
        documents = list(map(Tokenizer(language).pretokenized, lines))
        for document in documents:
            keep_as_typed(document)
    return [
        word_tree(tree, document.sentences[0], rules) for tree, document in zip(trees, documents, strict=True)
    ]
