"""The constraints that UD puts on any tree, imposed on whatever an engine or the rules gave.

They are those of https://universaldependencies.org/contributing/validation-rules.html, which hold in every
language. A tag is trusted above a relation, and a word that may not depend on its head goes up a level.
"""

from collections.abc import Sequence

from verlan.ud.nodes import Node, without_subtype
from verlan.ud.rules import apply
from verlan.ud.tables import UPOS, RuleBook

_WORDS = UPOS - {"PUNCT"}
_NAMES = {"PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"}
_TAGS_OF_RELATION = {
    "det": {"DET", "PRON"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "expl": {"PRON", "DET", "PART"},
    "aux": {"AUX"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "case": _WORDS - _NAMES,
    "mark": _WORDS - _NAMES - {"NOUN", "INTJ"},
    "cc": _WORDS - _NAMES - {"NOUN", "INTJ", "VERB"},
    "fixed": _WORDS - {"PROPN"},
    "punct": {"PUNCT"},
    # Standard words are whole, so only CoNLL-U has `goeswith`. The one word with no head is the only root.
    "goeswith": set(),
    "root": set(),
}
_ANYWHERE = {"reparandum", "conj", "punct"}
_ON_A_MARKER = _ANYWHERE | {"fixed", "cc", "advmod", "obl"}
_DEPENDENTS_OF_RELATION = {
    "case": _ON_A_MARKER,
    "mark": _ON_A_MARKER,
    "clf": _ON_A_MARKER,
    "aux": _ANYWHERE | {"fixed", "cc"},
    "cop": _ANYWHERE | {"fixed", "cc"},
    "det": _ON_A_MARKER | {"det", "case", "clf", "flat", "compound", "discourse", "parataxis"},
    "cc": _ANYWHERE | {"fixed"},
    "fixed": _ANYWHERE,
    "punct": set(),
}
_IF_BEFORE_ITS_HEAD = {"conj": "parataxis", "flat": "compound", "appos": "nmod", "fixed": "dep"}
_NOMINAL_RELATIONS = {"nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"}


class _Relation:
    """What the tables above say of one relation, whatever its subtype."""

    __slots__ = ("dependents", "if_before", "is_argument", "name", "tags")

    def __init__(self, relation: str) -> None:
        self.name = name = without_subtype(relation)
        self.tags, self.dependents = _TAGS_OF_RELATION.get(name, _WORDS), _DEPENDENTS_OF_RELATION.get(name)
        self.if_before = _IF_BEFORE_ITS_HEAD.get(name)
        self.is_argument = name.startswith(("nsubj", "csubj", "obj", "obl"))


class _Relations(dict[str, _Relation]):
    def __missing__(self, relation: str) -> _Relation:
        return self.setdefault(relation, _Relation(relation))


_RELATIONS = _Relations()


def repair_auxiliaries(nodes: Sequence[Node], rules: RuleBook) -> None:
    """A verb is ``AUX`` where it serves as one, if the language's table lists its lemma."""
    auxiliaries, copulas = rules.words.auxiliaries, rules.words.copulas
    for node in nodes:
        if node.upos in ("AUX", "VERB"):
            if auxiliaries and node.lemma not in auxiliaries:
                node.upos = "VERB"
            elif without_subtype(node.rel) in ("aux", "cop"):
                node.upos = "AUX"
        if node.rel == "cop" and copulas and node.lemma not in copulas:
            node.rel = "aux"


def repair_tree(nodes: Sequence[Node], rules: RuleBook) -> None:
    """Make the relations fit the tags, the features and each other."""
    _root_on_a_word(nodes)
    for node in nodes:
        if node.head is None:
            continue
        upos = _external_tag(node) if node.feats and "ExtPos" in node.feats else node.upos
        relation = _RELATIONS[node.rel]
        if relation.name == "fixed" and "PROPN" in (upos, _external_tag(node.head)):
            node.rel = "flat"
        elif upos not in relation.tags:
            _relabel(node, rules)
    for node in nodes:
        while head := node.head:
            relation = _RELATIONS[node.rel]
            if relation.if_before and node.at < head.at:
                node.rel = relation.if_before
                relation = _RELATIONS[node.rel]
            accepted = _RELATIONS[head.rel].dependents
            if accepted is None or relation.name in accepted:
                break
            node.attach(head.head, "dep" if relation.name == "fixed" else node.rel)
    core = [node for node in nodes if _RELATIONS[node.rel].is_argument]
    roles = [(node.head, node.rel.startswith("obj")) for node in core if not node.rel.startswith("obl")]
    if len(set(roles)) < len(roles):
        for shared in {head for head, _ in roles if head}:
            _one_subject_and_object(shared)
    for node in core:
        if node.rel.startswith("obl") and node.head and _is_nominal(node.head):
            node.rel = "nmod"


def _root_on_a_word(nodes: Sequence[Node]) -> None:
    """A punctuation mark is the root only of a sentence of marks."""
    root = next(node for node in nodes if node.head is None)
    root.rel = "root"
    if root.upos == "PUNCT" and (word := next((node for node in nodes if node.upos != "PUNCT"), None)):
        while word.head and word.head.upos != "PUNCT":
            word = word.head
        word.attach(None, "root")
        root.attach(word, "punct")


def _external_tag(node: Node) -> str:
    """The tag of the fixed expression that a word starts, else its own."""
    return (node.feats or "").partition("ExtPos=")[2].partition("|")[0] or node.upos


def _relabel(node: Node, rules: RuleBook) -> None:
    """Give a word the usual relation of its tag. The engine's confidence was in another one."""
    node.rel = "dep"
    node.confidence = node.confidence and 0.0
    if rule := rules.usual_relations.first(node):
        apply(rule, node)
    if _external_tag(node) not in _TAGS_OF_RELATION.get(node.rel, _WORDS):
        node.rel = "dep"


def _one_subject_and_object(head: Node) -> None:
    """Of several subjects or objects, keep the one that the engine is surest of, or else the nearest."""
    subjects = [
        one
        for one in head.children
        if one.rel.startswith(("nsubj", "csubj")) and not one.rel.endswith(":outer")
    ]
    objects = [one for one in head.children if one.rel.startswith("obj")]
    for rivals, other in ((subjects, "dislocated"), (objects, "obl")):
        if len(rivals) > 1:
            rivals.sort(key=lambda one: (-(one.confidence or 0), abs(one.at - head.at)))
            for loser in rivals[1:]:
                loser.rel = other


def _is_nominal(node: Node) -> bool:
    return (
        node.upos in ("NOUN", "PROPN", "PRON")
        and without_subtype(node.rel) in _NOMINAL_RELATIONS
        and not any(without_subtype(child.rel) in ("cop", "nsubj", "csubj") for child in node.children)
    )
