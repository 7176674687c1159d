"""Verlan's tokenizer in the place of spaCy's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

import verlan
from verlan.document import Document
from verlan.document.cleaning import clean, restore
from verlan.integrations.spacy.component import Component

_UNSPACED = re.compile(r"\S+")
_BETWEEN_TOKENS = re.compile(r"<[^<>]*>|\S+")
"""Only HTML tags stand between Verlan's tokens, apart from white space."""


class Tokenizer:
    """Makes a `Doc` with the exact text. It uses the component's tables, so it has nothing to save."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    @property
    def vocab(self) -> Vocab:
        return self._nlp.vocab

    @cached_property
    def _component(self) -> Component:
        own = (component for _, component in self._nlp.components if isinstance(component, Component))
        return next(own, None) or Component(verlan.load(str(self._nlp.lang)))

    def __call__(self, text: str) -> Doc:
        component, post = self._component, clean(text)
        document = component.pipeline.tokenizer(post.text)
        restore(document, post)
        words, spaces, done = list[str](), list[bool](), 0
        for start, end in _spans(document):
            if start > done:
                _add_space(text[done:start], words, spaces)
            words.append(text[start:end])
            spaces.append(False)
            done = end
        if done < len(text):
            _add_space(text[done:], words, spaces)
        doc = Doc(self.vocab, words, spaces)
        if post.text is text:
            component.tokenized[doc] = document
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return b""

    def from_bytes(self, saved: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        pass

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self


def _spans(document: Document) -> list[tuple[int, int]]:
    """A compound such as ``parce que`` is cut at its spaces, as spaCy and Universal Dependencies cut it."""
    text, spans, done = document.text, [], 0
    for sentence in document.sentences:
        for token in sentence.tokens:
            if token.start > done + 1:
                spans += [tag.span() for tag in _BETWEEN_TOKENS.finditer(text, done, token.start)]
            if " " in token.text and token.kind == "word":
                spans += [found.span() for found in _UNSPACED.finditer(text, token.start, token.end)]
            else:
                spans.append((token.start, token.end))
            done = token.end
    return spans + [tag.span() for tag in _BETWEEN_TOKENS.finditer(text, done)]


def _add_space(gap: str, words: list[str], spaces: list[bool]) -> None:
    """As in spaCy, one space belongs to the token before it, and any other white space is a token."""
    if words and gap[0] == " ":
        spaces[-1], gap = True, gap[1:]
    if gap:
        words.append(gap)
        spaces.append(False)
