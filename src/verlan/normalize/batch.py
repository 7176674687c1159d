"""From the tokens of a batch of posts to their lattice."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verlan.document import Document, Sentence, Token
from verlan.normalize.entries import Entries, Entry, pack_edge
from verlan.normalize.lattice import EDGE_SIZE, STEPS
from verlan.normalize.orthography import lookup_key
from verlan.normalize.rewrite import as_typed
from verlan.normalize.rules import LONGEST_SIDE
from verlan.normalize.situation import (
    CAPITALISED,
    CLITIC,
    EDGE,
    LACKS_CAPITAL,
    LOCKED,
    OPENS,
    SITUATIONS,
    SOCIAL,
    UNKNOWN,
    UPPER,
    case_flags,
    situations,
)
from verlan.normalize.vocabulary import BOUNDARY, ENTITY, SYMBOL

LONGEST_TOKEN = 200
"""Characters. Longer tokens are left as typed and never enter a cache."""
_SPACED_LETTERS = range(3, 25)
_SPACED_ODDS = 8
_UNKNOWN_OR_LOCKED = UNKNOWN | LOCKED
_BULLET = "o"
"""What the hollow bullet of a word processor becomes in plain text."""


@dataclass(slots=True)
class Position:
    """A token, or tokens cut from one typed word, with the edges that start there."""

    key: str
    flags: int
    edges: bytes
    labels: Sequence[str]
    followers: set[str] | None = None
    """The keys that follow this one in a rule."""


def _fixed(word: int, flags: int) -> Position:
    return Position("", flags | LOCKED, pack_edge(1, [word]), [""])


_BOUNDARY = _fixed(BOUNDARY, EDGE | OPENS)
_TOO_LONG = _fixed(SYMBOL, 0)
_ENTITIES = {
    **dict.fromkeys(("url", "email"), _fixed(ENTITY, OPENS)),
    **dict.fromkeys(("mention", "hashtag", "smiley", "emoji", "meta"), _fixed(ENTITY, OPENS | SOCIAL)),
}


class Placed(NamedTuple):
    """Where a sentence lies in a lattice."""

    sentence: Sentence
    start: int
    bounds: Sequence[int]
    """Position ``start + n`` holds tokens ``bounds[n]`` to ``bounds[n + 1]``."""


class Lattice(NamedTuple):
    positions: list[Position]
    placed: list[Placed]
    flags: NDArray[np.int32]
    situations: NDArray[np.float32]
    edges: NDArray[np.int32]
    first: NDArray[np.int64]


class LatticeBuilder:
    """Looks each token up, and adds the edges that span several."""

    def __init__(self, entries: Entries) -> None:
        self._entries, self._vocabulary = entries, entries.candidates.vocabulary
        built_in, own = entries.candidates.rules, entries.own
        self._phrases = {phrase for phrase in (*built_in.readings, *own.readings, *own.keep) if phrase[1:]}
        self._openings = {phrase[:end] for phrase in self._phrases for end in range(2, len(phrase) + 1)}
        self._followers: dict[str, set[str]] = {}
        for phrase in self._phrases:
            self._followers.setdefault(phrase[0], set()).add(phrase[1])
        self._contextual = {*built_in.contexts, *own.contexts}
        self.position = lru_cache(entries.settings.remembered)(self._position)

    def __call__(self, documents: Iterable[Document], *, pretokenized: bool) -> Lattice:
        positions, placed = [_BOUNDARY], []
        for document in documents:
            for sentence in document.sentences:
                found, bounds = self._look_up(sentence.tokens, glue=not pretokenized)
                self._add_runs(found)
                placed.append(Placed(sentence, len(positions), bounds))
                positions += found
            positions.append(_BOUNDARY)
        flags = np.array([position.flags for position in positions], dtype=np.int32)
        first = np.array([0, *accumulate([len(position.labels) for position in positions])])
        edges = np.frombuffer(b"".join([position.edges for position in positions]), dtype=np.int32)
        return Lattice(positions, placed, flags, situations(flags), edges.reshape(-1, EDGE_SIZE), first)

    def _look_up(self, tokens: list[Token], *, glue: bool) -> tuple[list[Position], Sequence[int]]:
        """With `glue`, what the tokenizer cut from one run of letters (``do`` ``nt``) is one position."""
        found: list[Position] = []
        glued: set[int] = set()
        position, own = self.position, self._entries.own.readings
        end, text, last = -1, "", _BOUNDARY
        for token in tokens:
            typed = as_typed(token) if "&" in token.text else token.text
            if token.kind in _ENTITIES:
                ruled = own and len(typed) <= LONGEST_TOKEN and (lookup_key(typed),) in own
                end, last = -1, position(typed) if ruled else _ENTITIES[token.kind]
                found.append(last)
                continue
            if token.start == end and glue and text.isalpha() and typed.isalpha():
                glued.add(len(found) + len(glued))
                text = (text + typed)[: LONGEST_TOKEN + 1]
                found.pop()
                last = found[-1] if found else _BOUNDARY
            else:
                text = typed
            if not 0 < len(text) <= LONGEST_TOKEN:
                last = _TOO_LONG
            elif text.istitle() and not last.flags & OPENS and len(text) > 2:
                last = position(text, True)
            else:
                last = position(text)
            found.append(last)
            end = token.end
        if len(found) > 1 and tokens[0].text == _BULLET and self._opens_item(found[1]):
            found[0] = _fixed(SYMBOL, OPENS)
        bounds = range(len(tokens) + 1)
        return found, [bound for bound in bounds if bound not in glued] if glued else bounds

    def _opens_item(self, position: Position) -> bool:
        determiners = self._entries.candidates.orthography.determiners
        return bool(position.flags & (CAPITALISED | UPPER)) or position.key in determiners

    def _position(self, text: str, name: bool = False) -> Position:
        key = lookup_key(text)
        entry = self._entries.of_token(key, name=name)
        flags = entry.flags | case_flags(text)
        if text.islower() and self._vocabulary.cased(key) != key:
            flags |= LACKS_CAPITAL
        if "'" in key and "_" not in key and len(self._entries.candidates.orthography.pieces(key)) > 1:
            flags |= CLITIC
        return Position(key, flags, entry.edges, entry.labels, self._followers.get(key))

    def _add_runs(self, found: list[Position]) -> None:
        """Edges over several positions: rules, a word cut in two, and spaced letters."""
        numbers, contextual, letters = self._vocabulary.numbers, self._contextual, 0
        this, *others = *found, _BOUNDARY
        for start, following in enumerate(others):
            key = this.key
            if key in contextual and not this.flags & LOCKED:
                self._add_in_context(found, start)
            if this.followers and following.key in this.followers:
                self._add_phrases(found, start)
            elif (
                (this.flags | following.flags) & _UNKNOWN_OR_LOCKED == UNKNOWN
                and key + following.key in numbers
                and (key + following.key).isalpha()
            ):
                _extend(found, start, self._entries.of_run((key, following.key)))
            if len(key) == 1 and key.isalpha():
                letters += 1
                if letters in _SPACED_LETTERS and not (len(following.key) == 1 and following.key.isalpha()):
                    self._add_spaced(found, start + 1 - letters, start + 1)
            else:
                letters = 0
            this = following

    def _add_in_context(self, found: list[Position], place: int) -> None:
        """The start of a name (``its A rating``) or of a compound (``its so-called``) is no neighbour."""
        following, beyond = (*found[place + 1 : place + 3], _BOUNDARY, _BOUNDARY)[:2]
        named = following.flags & CAPITALISED and not found[place].flags & UPPER
        after = "-" if named or beyond.key == "-" else following.key
        if entry := self._entries.in_context(found[place - 1].key if place else "", found[place].key, after):
            _extend(found, place, entry)

    def _add_phrases(self, found: list[Position], start: int) -> None:
        keys = tuple(position.key for position in found[start : start + LONGEST_SIDE])
        for length in range(2, len(keys) + 1):
            phrase = keys[:length]
            if phrase not in self._openings:
                return
            if phrase in self._entries.own.keep:
                found[start : start + length] = map(self._locked, phrase)
            elif phrase in self._phrases:
                _extend(found, start, self._entries.of_run(phrase))

    def _locked(self, key: str) -> Position:
        entry = self._entries.locked(key)
        return Position(key, entry.flags, entry.edges, entry.labels)

    def _add_spaced(self, found: list[Position], start: int, end: int) -> None:
        """``N U L``. The run may begin with a real word of one letter, as in ``a B I G deal``."""
        for first in (start, start + 1):
            word = "".join(position.key for position in found[first:end])
            if len(word) in _SPACED_LETTERS and self._is_common(word):
                weights = [_SPACED_ODDS * STEPS * len(word)] + [0] * (SITUATIONS - 1)
                edge = pack_edge(len(word), self._vocabulary.encode(word), weights)
                _extend(found, first, Entry(0, edge, [f"spaced\t{word}"]))
                return

    def _is_common(self, word: str) -> bool:
        facts = self._vocabulary.facts(word)
        allowed = not self._entries.candidates.orthography.has_slur(word)
        return (
            allowed and facts.status > 0 and facts.frequency >= 3.5 and self._vocabulary.cased(word) == word
        )


def _extend(found: list[Position], start: int, entry: Entry) -> None:
    """Positions are shared through the cache, so this makes a new one."""
    old = found[start]
    labels = [*old.labels, *entry.labels]
    found[start] = Position(old.key, old.flags, old.edges + entry.edges, labels, old.followers)
