"""The heads that CoNLL-U requires, read off a phrase-structure tree with content words on top."""

from collections.abc import Sequence
from dataclasses import replace

from verlan.formats.universal import UniversalTable, universal_table
from verlan.tree import Tree, split_label
from verlan.tree.phrase import Nodes

NO_HEAD = -1

_FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "PART", "SCONJ"})
_NEVER_PROMOTED = _FUNCTION_WORDS | {"DET", "INTJ", "PUNCT", "SYM"}
_RELATIONS = {"ADP": "case", "AUX": "cop", "CCONJ": "cc", "DET": "det", "INTJ": "discourse"}
_RELATIONS |= {"PUNCT": "punct", "SCONJ": "mark"}
_RELATIONS_TO_A_VERB = _RELATIONS | {"ADP": "mark", "AUX": "aux"}


def dependencies(tree: Tree, upos: Sequence[str], language: str) -> list[tuple[int, str]]:
    """The head of each leaf and its relation, which is ``dep`` unless a function word's tag implies it."""
    table = universal_table(language)
    nodes = Nodes(tree if tree.language == language else replace(tree, language=language))
    words = [start for _, start, _ in nodes.brackets]  # the head word of each node, once it is known
    heads = [NO_HEAD] * len(tree)
    for node in reversed(range(len(words))):
        if len(children := nodes.children[node]) < 2:
            words[node] = words[children[0] if children else node]
            continue
        chosen = nodes.head_child(node) if node else children[0]
        head = words[chosen]
        if upos[head] in _FUNCTION_WORDS:
            later = [(words[one], nodes.brackets[one].label) for one in children if one > chosen]
            head = _content_head(head, later, upos, table)
        words[node] = head
        for child in children:
            heads[words[child]] = head
        heads[head] = NO_HEAD
    relations = [_relation(position, head, upos) for position, head in enumerate(heads)]
    copulas = {heads[position]: position for position, name in enumerate(relations) if name == "cop"}
    return [
        (head, "aux" if name == "cop" and copulas[head] != position else name)  # "has been ill"
        for position, (head, name) in enumerate(zip(heads, relations, strict=True))
    ]


def _content_head(
    function_word: int, later: Sequence[tuple[int, str]], upos: Sequence[str], table: UniversalTable
) -> int:
    """Of the head words and labels of a function word's `later` sisters, the one to put above it."""
    content = [
        (function not in table.predicates, upos[word] == "ADV", word)
        for word, label in later
        if upos[word] not in _NEVER_PROMOTED and (function := split_label(label)[1]) not in table.subjects
    ]
    return min(content)[2] if content else function_word


def _relation(position: int, head: int, upos: Sequence[str]) -> str:
    if head == NO_HEAD:
        return "root"
    if position > head and upos[position] != "PUNCT":
        return "dep"
    return (_RELATIONS_TO_A_VERB if upos[head] == "VERB" else _RELATIONS).get(upos[position], "dep")
