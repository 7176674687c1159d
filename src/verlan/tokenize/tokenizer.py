"""The tokenizer: lines to chunks, chunks to tokens, then the decisions that need context."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from verlan.document import Document, Sentence, Token
from verlan.languages import Language, load_language
from verlan.tokenize.characters import lookup_form
from verlan.tokenize.chunks import ChunkCutter, Piece, decoded_spelling
from verlan.tokenize.compounds import Compounds
from verlan.tokenize.context import face_quotes, join_matches, join_tokens
from verlan.tokenize.patterns import spaced_patterns
from verlan.tokenize.sentences import sentence_starts
from verlan.tokenize.tables import Tables
from verlan.tree import unescape_leaf

if TYPE_CHECKING:
    from verlan.store import Model


class Tokenizer:
    """Cuts text into sentences and tokens."""

    def __init__(self, language: Language, *, extra: Sequence[Path] = ()) -> None:
        self.language = language
        self._tables = Tables.read(language, extra)
        self._chunks = ChunkCutter(self._tables)
        self._spaced = spaced_patterns(self._tables)
        self._compounds = Compounds(tuple(lookup_form(entry).split()) for entry in self._tables.compounds)
        self._cache: dict[str, tuple[Piece, ...]] = {}

    @classmethod
    def load(cls, model: Model, *, extra: Sequence[Path] = ()) -> Tokenizer:
        return cls(load_language(model.language), extra=extra)

    def __call__(self, text: str) -> Document:
        sentences = []
        position = 0
        for line in text.splitlines(keepends=True):
            if tokens := self._tokens(text, line, position):
                bounds = [0, *sentence_starts(tokens), len(tokens)]
                sentences += [Sentence(tokens[start:end]) for start, end in pairwise(bounds)]
            position += len(line)
        return Document(text, sentences, None, self.language.name)

    def pretokenized(self, line: str) -> Document:
        text = unescape_leaf(line)
        tokens = []
        end = 0
        for typed in text.split():
            start = text.find(typed, end)
            end = start + len(typed)
            tokens.append(Token(typed, start, end, self._chunks.kind_of(typed), decoded_spelling(typed)))
        face_quotes(tokens, self._tables)
        return Document(text, [Sentence(tokens)] if tokens else [], None, self.language.name)

    def cut(self, text: str) -> list[str]:
        return [token.text for token in self._tokens(text, text, 0)]

    def _tokens(self, text: str, line: str, end: int) -> list[Token]:
        tokens = []
        for chunk in line.split():
            end = text.find(chunk, end)
            if chunk not in self._cache:
                if len(self._cache) > 50_000:
                    self._cache.clear()
                self._cache[chunk] = self._chunks.cut(chunk)
            for typed, kind, norm in self._cache[chunk]:
                tokens.append(Token(typed, end, end := end + len(typed), kind, norm))
        for pattern, kind in self._spaced:
            if pattern.search(line):
                tokens = join_matches(text, tokens, pattern, kind)
        tokens = join_tokens(text, tokens, face_quotes(tokens, self._tables))
        return join_tokens(text, tokens, self._compounds.find(tokens))
