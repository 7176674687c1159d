"""The tokenizer: lines to chunks, chunks to tokens, then the decisions that need context."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from verlan.document import Document, Sentence, Token
from verlan.languages import Language, load_language
from verlan.tokenize.characters import decoded_spelling, may_be_encoded
from verlan.tokenize.chunks import QUOTE, ChunkCutter
from verlan.tokenize.compounds import Compounds
from verlan.tokenize.context import face_quotes, join_matches, join_tokens
from verlan.tokenize.patterns import spaced_patterns
from verlan.tokenize.sentences import SentenceSplitter
from verlan.tokenize.tables import Tables
from verlan.tokenize.weights import unpack_weights
from verlan.tree import unescape_leaf

if TYPE_CHECKING:
    from verlan.store import Arrays, Model

PART = "tokenizer"

_SEPARATOR = re.compile(r"[^\S\xa0\u202f]+")


class Tokenizer:
    """Cuts text into sentences and tokens, by a language's tables and what a model learned.

    `extra` are users' own data files; `learned` is the ``tokenizer`` part of a model.
    """

    def __init__(
        self, language: Language, *, extra: Sequence[Path] = (), learned: Arrays | None = None
    ) -> None:
        self.language = language
        self.tables = Tables.read(language, extra)
        self._name = language.name
        self._chunks = ChunkCutter(self.tables)
        self._spaced = spaced_patterns(self.tables)
        compounds, sentences = (
            unpack_weights(name, learned) if learned is not None else {} for name in ("compound", "sentence")
        )
        self._compounds = Compounds(self.tables, self._chunks, compounds)
        self._splitter = SentenceSplitter(self.tables, sentences)

    @classmethod
    def load(cls, model: Model, *, extra: Sequence[Path] = ()) -> Tokenizer:
        """The tokenizer of a model; by the tables alone if the model has no ``tokenizer`` part."""
        language = load_language(model.language)
        if PART not in model:
            return cls(language, extra=extra)
        return model.build(PART, lambda learned: cls(language, extra=extra, learned=learned))

    def __call__(self, text: str) -> Document:
        """The sentences and tokens of a post. A line break always ends a sentence."""
        sentences = []
        position = 0
        for line in text.splitlines(keepends=True):
            if tokens := self.tokens(text, position, position + len(line)):
                starts = self._splitter.starts(tokens)
                for start, end in pairwise([*starts, len(tokens)]):
                    sentence = self._with_final_period(tokens[start:end], ends_line=end == len(tokens))
                    sentences.append(Sentence(sentence, []))
            position += len(line)
        return Document(text, sentences, None, self._name)

    def pretokenized(self, line: str) -> Document:
        """One sentence whose tokens are given between spaces. ``-LRB-`` and its kin are read as brackets.

        A no-break space inside a token is kept.
        """
        text = unescape_leaf(line)
        tokens = []
        end, encoded = 0, may_be_encoded(text)
        for typed in filter(None, map(str.strip, _SEPARATOR.split(text))):
            start = text.find(typed, end)
            end = start + len(typed)
            norm = decoded_spelling(typed) if encoded else None
            tokens.append(Token(typed, start, end, self._kind_of_given(typed), norm))
        face_quotes(tokens, self.tables)
        return Document(text, [Sentence(tokens)] if tokens else [], None, self._name)

    def cut(self, text: str) -> list[str]:
        """A short string in standard spelling as the treebank's words: ``qu'il`` gives ``qu'``, ``il``."""
        return [token.text for token in self.tokens(text, 0, len(text))]

    def parts(self, token: Token) -> list[Token]:
        """The words of a compound; any other token alone."""
        if token.kind == "word" and self._chunks.keys(token.text) in self._compounds:
            parts = self._cut_chunks(token.text, 0, len(token.text))[0]
            return [
                replace(part, start=token.start + part.start, end=token.start + part.end) for part in parts
            ]
        return [token]

    def tokens(self, text: str, start: int, end: int) -> list[Token]:
        """The tokens of the line ``text[start:end]``, before it is cut into sentences."""
        tokens, keys = self._cut_chunks(text, start, end)
        if compounds := self._compounds.find(keys):
            tokens = join_tokens(text, tokens, compounds)
        for hint, pattern, kind in self._spaced:
            if hint.search(text, start, end):
                tokens = join_matches(text, tokens, pattern, kind)
        if QUOTE in keys:
            tokens = join_tokens(text, tokens, face_quotes(tokens, self.tables))
        return tokens

    def _cut_chunks(self, text: str, start: int, end: int) -> tuple[list[Token], list[str]]:
        tokens, keys = [], []
        cached, cut = self._chunks.cache.get, self._chunks.cut
        for chunk in text[start:end].split():
            start = text.find(chunk, start)
            for typed, kind, norm, key in cached(chunk) or cut(chunk):
                tokens.append(Token(typed, start, start := start + len(typed), kind, norm))
                keys.append(key)
        return tokens, keys

    def _kind_of_given(self, token: str) -> str:
        # Bracketed and tagged text write the spaces inside a token as underscores.
        spaced = token.replace("_", " ")
        if not spaced.isalnum():
            for _, pattern, kind in self._spaced:
                if pattern.fullmatch(spaced):
                    return kind
        return self._chunks.kind_of(token)

    def _with_final_period(self, tokens: list[Token], *, ends_line: bool) -> list[Token]:
        """Cut the period off an abbreviation that ends a sentence, where the treebank does.

        A lone letter before another sentence (``vitamine C.``) is no abbreviation, in any language.
        """
        last = tokens[-1]
        splits = self.tables.split_final_period or (len(last.text) == 2 and not ends_line)
        if splits and last.kind == "word" and last.text[1:].endswith("."):
            stem = last.text[:-1]
            tokens[-1] = Token(stem, last.start, last.end - 1, "word", decoded_spelling(stem))
            tokens.append(Token(".", last.end - 1, last.end, "punct"))
        return tokens
