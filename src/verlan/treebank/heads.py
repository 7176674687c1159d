"""The heads of a tree's brackets, by the rules of a language."""

from dataclasses import replace

from verlan.languages import Language
from verlan.phrase import Nodes
from verlan.tree import Tree


def head_children(tree: Tree, language: Language) -> list[int]:
    """For each bracket, the position of its head among its children, phrases and words alike."""
    nodes, brackets = _nodes(tree, language)
    return [nodes.children[node].index(nodes.head_children[node]) for node in brackets]


def head_leaves(tree: Tree, language: Language) -> list[int]:
    """For each bracket, the index of its head word."""
    nodes, brackets = _nodes(tree, language)
    return [nodes.brackets[nodes.head_tags[node]].start for node in brackets]


def _nodes(tree: Tree, language: Language) -> tuple[Nodes, list[int]]:
    nodes = Nodes(replace(tree, language=language.name))
    return nodes, [node for node, children in enumerate(nodes.children) if node and children]
