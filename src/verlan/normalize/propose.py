"""The first step: from the tokens of a batch of posts to the candidates of each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from verlan.document import Document, Token
from verlan.normalize.foreign import evidence_of, find_foreign
from verlan.normalize.lattice import Candidate, Lattice, Placed, Position, as_edges
from verlan.normalize.orthography import lookup_key
from verlan.normalize.protect import protected_positions
from verlan.normalize.rewrite import as_typed
from verlan.normalize.rules import LONGEST_SIDE
from verlan.normalize.shortlists import Shortlists, constant_weights
from verlan.normalize.situation import (
    CAPITALISED,
    CLITIC,
    EDGE,
    FOREIGN_RUN,
    LACKS_CAPITAL,
    LOCKED,
    OPENS,
    PROTECTED,
    SETTLED,
    SOCIAL,
    SUSPECT,
    UNKNOWN,
    UPPER,
    WORD,
    case_flags,
    situations,
)
from verlan.normalize.vocabulary import BOUNDARY, ENTITY, SYMBOL
from verlan.tokenize.characters import may_be_encoded

LONGEST_TOKEN = 200
"""Characters. Longer tokens are left as typed and never enter a cache."""
_SPACED_LETTERS = range(3, 25)
_SPACED_ODDS = 8
"""Log odds for each letter of a spaced word, enough to win over reading the letters one by one."""
_SPACED_FREQUENCY = 3.5
"""Letters that spell a rarer word, on the Zipf scale, are likelier to be initials or a list."""
_UNKNOWN_OR_LOCKED = UNKNOWN | LOCKED
_BULLET = "o"
"""What the hollow bullet of a word processor becomes in plain text."""


def _placeholder(word: int, flags: int) -> Position:
    """A position that is never changed, and that the n-gram models see as a placeholder word."""
    return Position.of("", flags | LOCKED, [Candidate("", "", 1, [word])])


_BOUNDARY = _placeholder(BOUNDARY, EDGE | OPENS)
_TOO_LONG = _placeholder(SYMBOL, 0)
_LIST_BULLET = _placeholder(SYMBOL, OPENS)
_ENTITIES = {
    **dict.fromkeys(("url", "email", "code"), _placeholder(ENTITY, OPENS)),
    **dict.fromkeys(("mention", "hashtag", "smiley", "emoji", "meta"), _placeholder(ENTITY, OPENS | SOCIAL)),
}


class Proposer:
    """Looks up the shortlist of each token, and adds the candidates that depend on its neighbours."""

    def __init__(self, shortlists: Shortlists) -> None:
        self.shortlists = shortlists
        self._vocabulary, self._orthography = shortlists.speller.vocabulary, shortlists.speller.orthography
        built_in, user = shortlists.speller.rules, shortlists.user_rules
        seen = (tuple(typed.split()) for typed in shortlists.speller.seen if " " in typed)
        self._phrases = {one for one in (*built_in.readings, *seen, *user.readings, *user.keep) if one[1:]}
        self._openings = {phrase[:end] for phrase in self._phrases for end in range(2, len(phrase) + 1)}
        self._followers: dict[str, set[str]] = {}
        for phrase in self._phrases:
            self._followers.setdefault(phrase[0], set()).add(phrase[1])
        self._contextual = {*built_in.contexts, *user.contexts}
        self.position = lru_cache(shortlists.settings.remembered)(self._position)

    def __call__(self, documents: Iterable[Document], *, pretokenized: bool) -> Lattice:
        positions, placed, protected = [_BOUNDARY], list[Placed](), list[int]()
        for document in documents:
            encoded, first = bool(may_be_encoded(document.text)), len(placed)
            for sentence in document.sentences:
                found, bounds = self._look_up(sentence.tokens, glue=not pretokenized, encoded=encoded)
                self._add_runs(found)
                placed.append(Placed(sentence, len(positions), bounds))
                positions += found
            positions.append(_BOUNDARY)
            protected += protected_positions(
                document.text, placed[first:], self._orthography, pretokenized=pretokenized
            )
        flags = np.array([position.flags for position in positions], dtype=np.int32)
        flags[protected] = flags[protected] & ~SUSPECT | PROTECTED
        foreignness = np.array([position.foreignness for position in positions], dtype=np.int32)
        flags[find_foreign(flags, foreignness, round(10 * self._orthography.foreign_caution))] |= FOREIGN_RUN
        return Lattice.of(positions, placed, flags, situations(flags))

    def _look_up(
        self, tokens: list[Token], *, glue: bool, encoded: bool
    ) -> tuple[list[Position], Sequence[int]]:
        """The positions of a sentence, and the index of the first token of each.

        With `glue`, what the tokenizer cut from one run of letters (``do`` ``nt``) is one position.
        """
        found: list[Position] = []
        glued: set[int] = set()
        position, user_readings = self.position, self.shortlists.user_rules.readings
        end, text, last = -1, "", _BOUNDARY
        for token in tokens:
            typed = as_typed(token) if encoded else token.text
            if token.kind in _ENTITIES:
                ruled = (
                    user_readings and len(typed) <= LONGEST_TOKEN and (lookup_key(typed),) in user_readings
                )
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
                last = position(text, True)  # A capital inside a sentence marks a name.
            else:
                last = position(text)
            found.append(last)
            end = token.end
        if len(found) > 1 and tokens[0].text == _BULLET and self._opens_item(found[1]):
            found[0] = _LIST_BULLET
        bounds = range(len(tokens) + 1)
        return found, [bound for bound in bounds if bound not in glued] if glued else bounds

    def _opens_item(self, position: Position) -> bool:
        return bool(position.flags & (CAPITALISED | UPPER)) or position.key in self._orthography.determiners

    def _position(self, text: str, name: bool = False) -> Position:
        key = lookup_key(text)
        flags, candidates, edges = self.shortlists.of_token(key, name=name)
        flags |= case_flags(text)
        if text.islower() and self._vocabulary.cased(key) != key:
            flags |= LACKS_CAPITAL
        if "'" in key and "_" not in key and len(self._orthography.split(key)) > 1:
            flags |= CLITIC
        foreignness = evidence_of(key, self.shortlists.speller) if flags & WORD else 0
        edges = edges or as_edges(candidates)
        return Position(key, flags, candidates, edges, self._followers.get(key), foreignness)

    def _add_runs(self, found: list[Position]) -> None:
        """Add the candidates of rules about several words, of a word cut in two, and of spaced letters."""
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
                found[start] = found[start].extended(self.shortlists.of_run((key, following.key)).candidates)
            if len(key) == 1 and key.isalpha():
                letters += 1
                if letters in _SPACED_LETTERS and not (len(following.key) == 1 and following.key.isalpha()):
                    self._add_spaced(found, start + 1 - letters, start + 1)
            else:
                letters = 0
            this = following

    def _add_in_context(self, found: list[Position], place: int) -> None:
        """No rule fits before a name (``its A rating``) or a compound (``its so-called``)."""
        following, beyond = (*found[place + 1 : place + 3], _BOUNDARY, _BOUNDARY)[:2]
        named = following.flags & CAPITALISED and not found[place].flags & UPPER
        before = found[place - 1].key if place else ""
        after = "-" if named or beyond.key == "-" else following.key
        position = found[place]
        candidates = self.shortlists.in_context(before, position.key, after)
        if candidates is None:
            found[place] = Position.of(position.key, position.flags | SETTLED, [position.candidates[0]])
        elif candidates:
            found[place] = position.extended(candidates)

    def _add_phrases(self, found: list[Position], start: int) -> None:
        keys = tuple(position.key for position in found[start : start + LONGEST_SIDE])
        for length in range(2, len(keys) + 1):
            phrase = keys[:length]
            if phrase not in self._openings:
                return
            if phrase in self.shortlists.user_rules.keep:
                found[start : start + length] = map(self._locked, phrase)
            elif phrase in self._phrases:
                found[start] = found[start].extended(self.shortlists.of_run(phrase).candidates)

    def _locked(self, key: str) -> Position:
        shortlist = self.shortlists.locked(key)
        return Position.of(key, shortlist.flags, shortlist.candidates)

    def _add_spaced(self, found: list[Position], start: int, end: int) -> None:
        """``N U L``. The run may begin with a real word of one letter, as in ``a B I G deal``."""
        for first in (start, start + 1):
            word = "".join(position.key for position in found[first:end])
            if len(word) in _SPACED_LETTERS and self._is_common(word):
                weights = constant_weights(_SPACED_ODDS * len(word))
                candidate = Candidate(word, "spaced", len(word), self._vocabulary.encode(word), weights)
                found[first] = found[first].extended([candidate])
                return

    def _is_common(self, word: str) -> bool:
        facts = self._vocabulary.facts(word)
        is_name = self._vocabulary.cased(word) != word
        is_frequent = facts.status > 0 and facts.frequency >= _SPACED_FREQUENCY
        return is_frequent and not is_name and not self._orthography.has_slur(word)
