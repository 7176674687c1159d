"""Heads and relations read off a phrase-structure tree, for a model that did not learn dependencies."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from verlan.tree import Tree, split_label
from verlan.tree.head_rules import head_rules
from verlan.ud.nodes import Node, without_subtype
from verlan.ud.rules import apply
from verlan.ud.tables import RuleBook

_MOST_CHILDREN = 40
"""Rules look at a word's sisters, so a wider phrase is taken in groups, to stay in linear time."""
_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PUNCT", "SCONJ"})
_STAY_ON_AN_AUXILIARY = ("fixed", "reparandum")


@lru_cache(maxsize=4096)
def _category_and_functions(label: str) -> tuple[str, frozenset[str]]:
    category, functions = split_label(label)
    return category, frozenset(filter(None, functions.split("-")))


def derive(nodes: Sequence[Node], tree: Tree, rules: RuleBook) -> None:
    """Join the nodes, which are the leaves of the tree, into one dependency tree."""
    open_phrases: list[tuple[str, int, list[Node]]] = [("ROOT", -1, [])]
    brackets, upcoming = tree.brackets, 0
    for at, (node, tag) in enumerate(zip(nodes, tree.tags, strict=True)):
        while upcoming < len(brackets) and brackets[upcoming].start == at:
            open_phrases.append((brackets[upcoming].label, brackets[upcoming].end, []))
            upcoming += 1
        if tag != node.tag:
            node.functions = _category_and_functions(tag)[1]
        open_phrases[-1][2].append(node)
        while open_phrases[-1][1] == at + 1:
            label, _, children = open_phrases.pop()
            open_phrases[-1][2].append(_join(label, children, rules))
    top = open_phrases[0][2]
    (top[0] if len(top) == 1 else _join("ROOT", top, rules)).rel = "root"
    for corrections in rules.corrections:
        for node in nodes:
            if rule := corrections.first(node):
                head = node.head
                apply(rule, node)
                _release_dependents(node)
                if head and head.head is node:
                    _release_dependents(head)


def _join(label: str, children: list[Node], rules: RuleBook) -> Node:
    """Attach the children of a phrase to its head, which then stands for the phrase."""
    category, functions = _category_and_functions(label)
    while len(children) > _MOST_CHILDREN:
        groups = range(0, len(children), _MOST_CHILDREN)
        children = [_join(category, children[at : at + _MOST_CHILDREN], rules) for at in groups]
    if len(children) == 1:
        head = children[0]
        head.phrase, head.functions = category, functions or head.functions
        return head
    for child in children:
        child.within, child.sisters = category, children
    if len(children) > 2 and rules.separators:
        children = _grouped(children, category, rules)
    head = _head_among(children, category, rules)
    dependents = [child for child in children if child is not head]
    for child in dependents:
        child.attach(head, "")
    for child in dependents:
        if rule := rules.relations.first(child):
            apply(rule, child)
            if child.children:
                _release_dependents(child)
    while head.head:  # A rule promoted another child.
        head = head.head
    head.phrase, head.functions = category, functions
    return head


def _grouped(children: list[Node], category: str, rules: RuleBook) -> list[Node]:
    """Make a phrase of each run between separators, in a flat phrase: ``Ann Lee and Bo Li``."""
    separators = [child for child in children if rules.separators.first(child)]
    if not separators:
        return children
    grouped: list[Node] = []
    for separates, run in groupby(children, key=separators.__contains__):
        nodes = list(run)
        grouped += nodes if separates else [_join(category, nodes, rules)]
    for child in grouped:
        child.sisters = grouped
    return grouped


def _head_among(children: list[Node], category: str, rules: RuleBook) -> Node:
    """The first or the last of the children that fit the earliest rule."""
    if rules.language and not rules.has_head_rules:
        head = children[head_rules(rules.language).choose(category, [child.phrase for child in children])]
        if head.upos not in _FUNCTION_TAGS:
            return head
    head, best = children[0], None
    for child in children:
        rule = rules.heads.first(child)
        if rule and (best is None or rule.rank < best.rank or (rule is best and rule.value == "last")):
            head, best = child, rule
    return head


def _release_dependents(node: Node) -> None:
    """What depended on a verb that turns out to be an auxiliary depends on the word that it helps."""
    if node.head and without_subtype(node.rel) in ("aux", "cop"):
        for child in [child for child in node.children if child.rel not in _STAY_ON_AN_AUXILIARY]:
            child.attach(node.head, child.rel)
