"""NLTK's trees, both ways."""

from verlan.errors import InputError, MissingExtraError
from verlan.formats.brackets import WRAPPERS
from verlan.tree import ROOT, Bracket, Tree, escape_leaf, unescape_leaf

try:
    import nltk
except ModuleNotFoundError as error:
    raise MissingExtraError("converting trees needs NLTK; run: pip install nltk") from error


def to_nltk(tree: Tree, *, escaped: bool = False) -> nltk.Tree:
    """The tree under a ``ROOT``. With `escaped`, leaves are as bracketed text needs them: ``-LRB-``."""
    bracket_parents, leaf_parents = tree.parents()
    nodes = [nltk.Tree(bracket.label, []) for bracket in tree.brackets]
    nodes.append(nltk.Tree(ROOT, []))  # where a parent of -1 points
    children = [
        (bracket.start, parent, node)
        for bracket, parent, node in zip(tree.brackets, bracket_parents, nodes, strict=False)
    ]
    for position, (leaf, tag, parent) in enumerate(zip(tree.leaves, tree.tags, leaf_parents, strict=True)):
        children.append((position, parent, nltk.Tree(tag, [escape_leaf(leaf) if escaped else leaf])))
    for _, parent, node in sorted(children, key=lambda child: child[0]):
        nodes[parent].append(node)
    return nodes[-1]


def from_nltk(tree: nltk.Tree) -> Tree:
    """An NLTK tree whose words are each under a tag, or are ``(word, tag)`` pairs as a chunker gives them.

    A ``ROOT``, ``TOP`` or unlabelled wrapper is dropped, and ``-LRB-`` and its kin are read as brackets.
    """
    if not isinstance(tree, nltk.Tree):
        raise InputError(f"expected an nltk.Tree, found {type(tree).__name__}")
    leaves: list[str] = []
    tags: list[str] = []
    brackets: list[Bracket] = []
    pending: list[tuple[object, int | None]] = [(tree, None)]
    while pending:
        node, opened = pending.pop()
        if opened is not None:
            brackets[opened] = brackets[opened]._replace(end=len(leaves))
        elif tagged := _tagged_word(node):
            leaves.append(unescape_leaf(tagged[0]))
            tags.append(tagged[1])
        elif not isinstance(node, nltk.Tree):
            raise InputError(f"the leaf {node!r:.40} has no tag of its own")
        elif not node:
            raise InputError(f"({node.label()} has no word or phrase under it")
        else:
            if str(node.label()) not in WRAPPERS:
                pending.append((node, len(brackets)))
                brackets.append(Bracket(str(node.label()), len(leaves), len(leaves)))
            pending += [(child, None) for child in reversed(node)]
    return Tree(tuple(leaves), tuple(tags), tuple(brackets))


def _tagged_word(node: object) -> tuple[str, str] | None:
    match node:
        case nltk.Tree([str(word)]):
            return word, str(node.label())
        case tuple([str(word), str(tag)]):
            return word, tag
    return None
