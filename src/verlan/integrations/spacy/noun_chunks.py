"""``doc.noun_chunks`` over Universal Dependencies. spaCy's own rule for English expects other relations."""

from collections.abc import Iterator

from spacy.errors import Errors
from spacy.symbols import NOUN, PRON, PROPN
from spacy.tokens import Doc, Span, Token

_NOT_HEADS = frozenset({"amod", "case", "compound", "det", "fixed", "flat", "goeswith", "mark", "nmod:poss"})
_BEFORE = frozenset({"amod", "compound", "det", "nmod:poss", "nummod"})
_AFTER = frozenset({"amod", "compound", "fixed", "flat", "goeswith", "nummod"})


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each noun or pronoun with its determiners and adjectives, without its preposition and complements."""
    doc = doclike.doc
    if not doc.has_annotation("DEP"):
        raise ValueError(Errors.E029)
    label, done = doc.vocab.strings.add("NP"), 0
    for word in doclike:
        if word.i >= done and word.pos in (NOUN, PROPN, PRON) and not _is(word, _NOT_HEADS):
            start, end = word.i, word.i + 1
            for child in reversed(list(word.lefts)):
                if _is(child, _BEFORE) and child.left_edge.i >= done:
                    start = child.left_edge.i
                elif child.dep_ != "punct":
                    break
            for child in word.rights:
                if not _is(child, _AFTER) or child.left_edge.i != end:
                    break
                end = _end_of(child)
            yield start, (done := end), label


def _is(token: Token, relations: frozenset[str]) -> bool:
    return token.dep_ in relations or token.dep_.partition(":")[0] in relations


def _end_of(token: Token) -> int:
    """With the later pieces of a word that was typed as several tokens."""
    return max(piece.i for piece in (token, *token.rights) if piece is token or piece.dep_ == "goeswith") + 1
