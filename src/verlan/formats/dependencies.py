"""The heads that CoNLL-U requires, read off a phrase-structure tree with content words on top."""

from collections.abc import Sequence
from typing import NamedTuple

from verlan.formats.universal import UniversalTable, universal_table
from verlan.languages import load_language
from verlan.tree import Tree, split_label
from verlan.treebank.heads import head_children

NO_HEAD = -1

_FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "PART", "SCONJ"})
_NEVER_PROMOTED = _FUNCTION_WORDS | {"DET", "INTJ", "PUNCT", "SYM"}
_RELATIONS = {"ADP": "case", "AUX": "cop", "CCONJ": "cc", "DET": "det", "INTJ": "discourse"}
_RELATIONS |= {"PUNCT": "punct", "SCONJ": "mark"}
_RELATIONS_TO_A_VERB = _RELATIONS | {"ADP": "mark", "AUX": "aux"}


class Dependency(NamedTuple):
    head: int
    relation: str


class _Child(NamedTuple):
    start: int
    head: int
    function: str


def dependencies(tree: Tree, upos: Sequence[str], language: str) -> list[Dependency]:
    """The head of each leaf. A relation is ``dep`` unless a function word's universal tag implies it."""
    table = universal_table(language)
    of_brackets, of_leaves = tree.parents()
    children: list[list[_Child]] = [[] for _ in range(len(tree.brackets) + 1)]  # the root's come last
    for position, parent in enumerate(of_leaves):
        children[parent].append(_Child(position, position, split_label(tree.tags[position])[1]))
    choices = head_children(tree, load_language(language))
    heads = [NO_HEAD] * len(tree)
    for node in range(len(tree.brackets) - 1, -2, -1):
        siblings = sorted(children[node])
        head = _content_head(siblings[choices[node] if node >= 0 else 0 :], upos, table)
        for child in siblings:
            heads[child.head] = NO_HEAD if child.head == head else head
        if node >= 0:
            label, start, _ = tree.brackets[node]
            children[of_brackets[node]].append(_Child(start, head, split_label(label)[1]))
    relations = [_relation(position, head, upos) for position, head in enumerate(heads)]
    copulas = {heads[position]: position for position, name in enumerate(relations) if name == "cop"}
    return [
        Dependency(head, "aux" if name == "cop" and copulas[head] != position else name)  # "has been ill"
        for position, (head, name) in enumerate(zip(heads, relations, strict=True))
    ]


def _content_head(children: Sequence[_Child], upos: Sequence[str], table: UniversalTable) -> int:
    """The head of the first child, unless it is a function word with a content word after it."""
    if upos[children[0].head] not in _FUNCTION_WORDS:
        return children[0].head
    content = [
        child
        for child in children[1:]
        if upos[child.head] not in _NEVER_PROMOTED and child.function not in table.subjects
    ]
    content.sort(key=lambda child: (child.function not in table.predicates, upos[child.head] == "ADV"))
    return (content or children)[0].head


def _relation(position: int, head: int, upos: Sequence[str]) -> str:
    if head == NO_HEAD:
        return "root"
    if position > head and upos[position] != "PUNCT":
        return "dep"
    return (_RELATIONS_TO_A_VERB if upos[head] == "VERB" else _RELATIONS).get(upos[position], "dep")
