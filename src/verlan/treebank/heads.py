"""The heads of a tree's brackets, by the rules of a language."""

from dataclasses import replace

from verlan.languages import Language
from verlan.tree import Tree


def head_leaves(tree: Tree, language: Language) -> list[int]:
    """For each bracket, the index of its head word."""
    return [phrase.head.start for phrase in replace(tree, language=language.name).phrases()]
