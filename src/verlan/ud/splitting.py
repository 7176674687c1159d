"""Cutting standard words into UD's: compounds such as ``au cours de``, then contractions such as ``du``.

The standard word's node stays in the tree as the first of its parts whose head lies outside it, and the
other parts are attached around it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from verlan.ud.morphology import Dictionary
from verlan.ud.nodes import Node, folded, line_up, without_subtype
from verlan.ud.tables import Compounds, WordTable

_INNER_RELATIONS = {
    "ADP": "case",
    "DET": "det",
    "ADJ": "amod",
    "ADV": "advmod",
    "NUM": "nummod",
    "CCONJ": "cc",
}
_NOMINAL = ("NOUN", "PROPN", "PRON")
_MARKERS = ("ADP", "SCONJ", "ADV")
_COMPLEMENTS = ("nmod", "obl", "acl", "ccomp", "xcomp", "advcl", "dep")
_SEPARATOR = re.compile(r"\s+|(?<=[^\W\d])_(?=[^\W\d])|(?<=['’])_")
_LONGEST_COMPOUND = 60


class _Part(NamedTuple):
    text: str
    tag: str
    upos: str
    lemma: str
    fused: bool = False
    contraction: str | None = None


class Splitter:
    """Cuts the words of one language."""

    def __init__(self, table: WordTable, dictionary: Dictionary) -> None:
        self._table, self._dictionary = table, dictionary
        self._compounds = table.compounds or Compounds()
        self._tags = {word: tag for tag, words in self._compounds.parts.items() for word in words.split()}
        self._contractions = {key.rpartition("/")[0]: parts for key, parts in table.contractions.items()}
        self._parts_of = lru_cache(1 << 15)(self._cut)

    def __call__(self, nodes: Sequence[Node]) -> list[Node]:
        """The UD words of a sentence, in order."""
        result: list[Node] = []
        for node in nodes:
            is_plain = node.text.isalpha() and node.word not in self._contractions
            parts = () if is_plain or node.kind != "word" else self._parts_of(node.text)
            if not parts:
                result.append(node)
            elif node.word in self._contractions:
                result += _contraction(node, parts)
            else:
                result += self._compound(node, parts)
        if len(result) > len(nodes):
            line_up(result)
            for node in result:
                node.side = "before" if node.head and node.at < node.head.at else "after"
        return result

    def _cut(self, text: str) -> tuple[_Part, ...]:
        """Nothing for a word that is never cut."""
        words = [text]
        if self._table.compounds and len(text) <= _LONGEST_COMPOUND and text[0].isalpha():
            words = [word for spaced in _SEPARATOR.split(text) if spaced for word in self._unelided(spaced)]
            if "_" in text and not any(folded(word) in self._tags for word in words):
                return ()  # A nickname, and not a treebank's spelling of a compound.
        if len(words) < 2 and folded(text) not in self._contractions:
            return ()
        tags = self._compounds.tags.get(folded(text).replace("_", " "), "").split()
        tagged = zip_longest(words, tags[: len(words)])
        return tuple(part for word, tag in tagged for part in self._word_parts(word, tag))

    def _unelided(self, text: str) -> list[str]:
        word = folded(text)
        for elided in () if word in self._compounds.whole else self._compounds.elided:
            if word.startswith(elided) and text[len(elided) : len(elided) + 1].isalpha():
                return [text[: len(elided)], text[len(elided) :]]
        return [text]

    def _word_parts(self, text: str, tag: str | None) -> list[_Part]:
        if contracted := self._contractions.get(folded(text)):
            return [
                _Part(form, tag, self._table.tag(tag), lemma, at > 0, None if at else text)
                for at, (form, lemma, tag) in enumerate(contracted)
            ]
        listed = self._dictionary.tags(text)
        nouns = (tag for tag in listed if self._table.tag(tag) == "NOUN")
        tag = tag or self._tags.get(folded(text)) or next(nouns, listed[0] if listed else "X")
        return [_Part(text, tag, self._table.tag(tag), self._dictionary.lemma(text, tag))]

    def _compound(self, node: Node, parts: Sequence[_Part]) -> list[Node]:
        compounds = self._compounds
        is_name = node.upos == "PROPN"
        link = len(parts) - 1 - parts[-1].fused
        # A determiner fused with the last word belongs to what follows, unless the whole is an adverb.
        if not (link and folded(parts[link].lemma) in compounds.links):
            link = len(parts)
        core = _spelled(parts[:link])
        if is_name or (link < len(parts) and f"{core} {parts[link].lemma}" in compounds.fixed):
            link += 1
        elif core in compounds.side_by_side:
            return _side_by_side(node, parts)
        elif core not in compounds.fixed and link > 1 and not is_name:
            return _linked(node, _phrase(node, parts[:link]), parts[link:])
        elif link < len(parts):
            return _linked(node, _chain(node, parts[:link], "fixed"), parts[link:])
        if is_name:
            return _chain(node, [part._replace(upos="PROPN", lemma=part.text) for part in parts], "flat")
        return _chain(node, parts[:link], "fixed") + [_beside(node, part, "det") for part in parts[link:]]


def _spelled(parts: Sequence[_Part]) -> str:
    """The spelling under which the table lists a compound."""
    words = [folded(part.contraction or part.text) for part in parts if not part.fused]
    return " ".join(words).replace("' ", "'")


def _become(node: Node, part: _Part) -> Node:
    """Make a word into one of its parts. It keeps an engine's features only if the UPOS is the same."""
    if node.upos != part.upos:
        node.feats = None
    node.text, node.word, node.upos, node.lemma = part.text, folded(part.text), part.upos, part.lemma
    node.tag, node.fused, node.contraction = part.tag, part.fused, part.contraction
    return node


def _new(whole: Node, part: _Part, head: Node | None, rel: str) -> Node:
    node = Node(whole.source, part.text, part.tag, part.upos, part.lemma, whole.kind)
    node.fused, node.contraction, node.confidence = part.fused, part.contraction, whole.confidence
    node.attach(head, rel)
    return node


def _beside(node: Node, part: _Part, rel: str) -> Node:
    """A part with the same head as the node, if that head comes later; else it is fixed to the node."""
    if node.head and node.head.source > node.source:
        return _new(node, part, node.head, rel)
    return _new(node, part, node, "fixed")


def _contraction(node: Node, parts: Sequence[_Part]) -> list[Node]:
    """``des`` is cut as a preposition, and not as a determiner."""
    kept = next((at for at, part in enumerate(parts) if part.upos == node.upos != "DET"), None)
    if kept is None:
        return [node]
    before = [_new(node, part, node, "case") for part in parts[:kept]]
    return [*before, _become(node, parts[kept]), *(_beside(node, part, "det") for part in parts[kept + 1 :])]


def _chain(node: Node, parts: Sequence[_Part], rel: str) -> list[Node]:
    return [_become(node, parts[0]), *(_new(node, part, node, rel) for part in parts[1:])]


def _side_by_side(node: Node, parts: Sequence[_Part]) -> list[Node]:
    head = node.head or node
    rels = [
        node.rel if part.upos in _MARKERS and node.head else _INNER_RELATIONS.get(part.upos, "dep")
        for part in parts
    ]
    others = [_new(node, part, head, rel) for part, rel in zip(parts[1:], rels[1:], strict=True)]
    return [_become(node, parts[0]), *others]


def _phrase(node: Node, parts: Sequence[_Part]) -> list[Node]:
    """An ordinary phrase. Its first noun is its head, or else its last word, and later nouns modify that."""
    ends = [at for at, part in enumerate(parts) if part.upos in _NOMINAL or at == len(parts) - 1]
    nodes: list[Node] = []
    for end in ends:
        rel = "amod" if parts[end].upos == "ADJ" else "nmod"
        head = _new(node, parts[end], node, rel) if nodes else _become(node, parts[end])
        modifiers = parts[len(nodes) : end]
        nodes += [_new(node, part, head, _INNER_RELATIONS.get(part.upos, "dep")) for part in modifiers]
        nodes.append(head)
    return nodes


def _linked(node: Node, core: list[Node], link: Sequence[_Part]) -> list[Node]:
    """In ``au cours de la nuit``, ``cours`` takes the place of ``nuit``, which keeps only ``de``."""
    if not link:
        return core
    governed = node.head
    if governed and governed.source > node.source and without_subtype(node.rel) in ("case", "mark"):
        is_clause, is_noun = without_subtype(node.rel) == "mark", node.upos in _NOMINAL
        node.promote(("acl" if is_noun else "ccomp") if is_clause else "nmod" if is_noun else "obl")
        for child in [child for child in governed.children if child.source < node.source]:
            child.attach(node, child.rel)
        if without_subtype(node.rel) in ("obl", "nmod", "advcl", "acl"):
            node.rel = "advmod"  # The rules that follow make it oblique if it is a noun.
    later = [
        child
        for child in node.children
        if child.source > node.source and without_subtype(child.rel) in _COMPLEMENTS
    ]
    if later:
        complement = min(later, key=lambda child: child.source)
    elif node.head and node.head.source > node.source:  # It is an adverb, as in "près de 500 euros".
        complement = node.head
    else:
        return core + [_new(node, part, node, "dep") for part in link]
    is_nominal = without_subtype(complement.rel) in ("nmod", "obl") if later else complement.upos != "VERB"
    marker = "case" if is_nominal else "mark"
    return core + [_new(node, part, complement, "det" if part.fused else marker) for part in link]
