"""Trees on spaCy's spans and tokens, under the names that benepar gives them.

A document carries its analysis in ``user_data``. It leaves the process as a JSON string, which ``DocBin`` and
``n_process`` can move. A constituent is a run of tokens, with every phrase over exactly that run.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import lru_cache, partial
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span, Token

import verlan
from verlan.clauses import Clause, clauses_of
from verlan.document import Document, Sentence, UdWord
from verlan.errors import InputError
from verlan.formats.jsonl import from_json, json_line, to_json
from verlan.tree import Tree
from verlan.tree.phrase import Nodes, Phrase

_KEY = "verlan"


class _Index(NamedTuple):
    """A stored document, unpacked."""

    document: Document
    starts: list[int]
    """The first character of each sentence."""
    chains: dict[tuple[int, int], list[Phrase]]
    """The nodes over each constituent's characters, from the top down."""
    tokens: dict[int, verlan.Token]
    """By their first character."""
    ends: set[int]


class _Stored:
    """An analysis that becomes JSON when it is first read or sent. Most programs do neither."""

    def __init__(self, document: Document) -> None:
        self._content: Document | str = document

    def __str__(self) -> str:
        if isinstance(content := self._content, Document):
            self._content = content = json_line({**to_json(content), "language": content.language})
        return content

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


@srsly.msgpack_encoders("verlan")
def _encode(value: Any, chain: Callable[[Any], Any] | None = None) -> Any:
    return str(value) if isinstance(value, _Stored) else chain(value) if chain else value


def store(doc: Doc, document: Document) -> None:
    """Keep the analysis of a document whose tokens are those of `doc`, white space and HTML tags aside."""
    doc.user_data[_KEY] = _Stored(document)


def register_extensions() -> None:
    """Define the ``._`` attributes. The component does so; call this to read a ``DocBin`` without it."""
    for getter in (parse_string, labels, functions, constituents, children, parent):
        Span.set_extension(getter.__name__, getter=getter, force=True)
    for getter in (parse_string, labels, parent):
        Token.set_extension(getter.__name__, getter=partial(_of_token, getter.__name__), force=True)
    Span.set_extension("tree", getter=tree, force=True)
    Token.set_extension("normalized", getter=_normalized_token, force=True)
    Token.set_extension("verlan", getter=_own_token, force=True)
    Token.set_extension("ud_words", getter=_ud_words, force=True)
    Doc.set_extension("clauses", getter=_clauses, force=True)
    Doc.set_extension("normalized", getter=_normalized_doc, force=True)
    Doc.set_extension("verlan", getter=_document, force=True)


def parse_string(span: Span) -> str:
    """The constituent as brackets, with no ``ROOT`` unless nothing else holds a sentence together."""
    chain = _chain(span)
    return str(next((node for node in chain if node.index), chain[0])) if chain else ""


def labels(span: Span) -> tuple[str, ...]:
    """The categories of the constituent's phrases, from the top down; none for a bare word."""
    return tuple(node.label for node in _chain(span) if node.index and node.children)


def functions(span: Span) -> tuple[str, ...]:
    """The functions of the constituent's phrases and tag, from the top down."""
    return tuple(node.function for node in _chain(span) if node.function)


def children(span: Span) -> Iterator[Span]:
    """The constituents just below."""
    chain = _chain(span)
    return (_span_of(span.doc, child) for child in (chain[-1].children if chain else ()))


def constituents(span: Span) -> Iterator[Span]:
    """The constituent and all those below it, single words included, in pre-order."""
    pending = [_span_of(span.doc, node) for node in _chain(span)[:1]]
    while pending:
        yield (constituent := pending.pop())
        pending += reversed(list(children(constituent)))


def parent(span: Span) -> Span | None:
    """The constituent just above; ``None`` for a sentence."""
    chain = _chain(span)
    if not chain or chain[0].index == 0:
        return None
    nodes = chain[0].nodes
    return _span_of(span.doc, Phrase(nodes, nodes.parents[chain[0].index]))


def tree(span: Span) -> Tree | None:
    """The whole tree of the sentence in which the span starts; ``None`` for white space."""
    characters = _characters(span)
    return _sentence_at(span.doc, characters[0]).tree if characters else None


def _of_token(name: str, token: Token) -> object:
    return token.doc[token.i : token.i + 1]._.get(name)


def _normalized_token(token: Token) -> str | None:
    own = _index_of(token.doc).tokens.get(token.idx)
    return own.norm if own else token.text


def _own_token(token: Token) -> verlan.Token | None:
    return deepcopy(_index_of(token.doc).tokens.get(token.idx))  # The caller may change it.


def _ud_words(token: Token) -> list[UdWord]:
    if not (characters := _characters(token.doc[token.i : token.i + 1])):
        return []
    words = _sentence_at(token.doc, token.idx).ud_words
    start, end = (bisect_left(words, edge, key=lambda word: word.start) for edge in characters)
    return deepcopy(words[start:end])


def _clauses(doc: Doc) -> list[Clause]:
    return clauses_of(_index_of(doc).document)


def _normalized_doc(doc: Doc) -> str | None:
    return _index_of(doc).document.normalized


def _document(doc: Doc) -> Document:
    return _unpack.__wrapped__(_stored(doc)).document  # a copy of the caller's own, since it can be changed


def _chain(span: Span) -> list[Phrase]:
    characters, chains = _characters(span), _index_of(span.doc).chains
    if characters and not chains:
        raise InputError("this Doc has no trees: the component's layers leave them out")
    if characters and characters not in chains:
        raise InputError(f"{span.text[:60]!r} is not a constituent")
    return chains[characters] if characters else []


def _characters(span: Span) -> tuple[int, int] | None:
    """Trees leave out white space and HTML tags, so a span counts without those at its ends."""
    index = _index_of(span.doc)
    kept = [token for token in span if token.idx in index.tokens or token.idx + len(token) in index.ends]
    return (kept[0].idx, kept[-1].idx + len(kept[-1])) if kept else None


def _span_of(doc: Doc, node: Phrase) -> Span:
    span = doc.char_span(*node.span) if node.span else None
    if span is None:
        raise InputError(
            f"the tokens of {node.text[:60]!r} have changed; add the component after any merging"
        )
    return span


def _sentence_at(doc: Doc, character: int) -> Sentence:
    index = _index_of(doc)
    return index.document.sentences[bisect_right(index.starts, character) - 1]


def _stored(doc: Doc) -> str:
    if _KEY not in doc.user_data:
        raise InputError(
            'this Doc has no analysis: add the "verlan" component, and give any DocBin store_user_data=True'
        )
    return str(doc.user_data[_KEY])


def _index_of(doc: Doc) -> _Index:
    return _unpack(_stored(doc))


@lru_cache(maxsize=16)
def _unpack(stored: str) -> _Index:
    post = json.loads(stored)
    document = from_json(post, language=post["language"])
    index = _Index(document, [sentence.tokens[0].start for sentence in document.sentences], {}, {}, set())
    for sentence in document.sentences:
        index.tokens.update((token.start, token) for token in sentence.tokens)
        index.ends.update(token.end for token in sentence.tokens)
        if sentence.tree is None:
            continue
        nodes = Nodes(sentence.tree)
        for number, (_, start, end) in enumerate(nodes.brackets):
            characters = sentence.tokens[start].start, sentence.tokens[end - 1].end
            index.chains.setdefault(characters, []).append(Phrase(nodes, number))
    return index
