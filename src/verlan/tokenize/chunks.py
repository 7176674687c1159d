"""Cuts a chunk, the text between two spaces, into tokens. No context is used, so results are cached."""

import re

from verlan.tokenize.characters import decoded_spelling, lookup_form, read_plainly
from verlan.tokenize.patterns import token_pattern
from verlan.tokenize.tables import Tables
from verlan.tokenize.words import WordCutter

Cut = tuple[str, str, str | None, str]
"""The text, kind, norm and key of a token. The kind ``quote`` awaits context.

The key is what compounds are matched against: a word's plain spelling in lower case, ``0`` for a number,
`QUOTE` or `EDGE`.
"""
EDGE = "|"
"""The key of what is neither a word, a number nor a quote, and of either end of a line."""
QUOTE = '"'

_CACHED_CHUNKS = 50_000
"""About 20 MB at most. Chunks follow Zipf's law, so emptying a full cache costs little."""
_LONGEST_CACHED = 24
"""Longer chunks, links above all, seldom come twice."""

_COMMON = re.compile(r"([@#]|[A-Za-z]{1,2}['’])?([A-Za-zÀ-ÖØ-öø-ÿ][0-9A-Za-zÀ-ÖØ-öø-ÿ]*+)([.!?…]++|[,:)])?")
_SIGNS = {"@": "mention", "#": "hashtag"}
_KEYS = {"number": "0", "quote": QUOTE}
_LOCKED = ("url", "email", "mention", "hashtag")
_MOST_TELLING_FIRST = ("number", "smiley", "emoji", "punct_run", "symbol")
_KINDS = {"listed_smiley": "smiley", "decade": "number"} | dict.fromkeys(
    ("listed_word", "file", "initials"), "word"
)


class ChunkCutter:
    """Recognises links, smileys and the like, and hands what is left to the rules for words."""

    def __init__(self, tables: Tables) -> None:
        self._pattern = token_pattern(tables)
        self._words = WordCutter(tables)
        self._meta = tables.meta
        listed = tables.meta | tables.smileys | tables.words | tables.abbreviations | tables.titles
        self._listed = self._words.split_words | set(map(lookup_form, listed))
        self.cache: dict[str, tuple[Cut, ...]] = {}
        """What `cut` has returned lately, for callers to whom a call is too slow."""

    def cut(self, chunk: str) -> tuple[Cut, ...]:
        """Tokens whose texts, joined, spell `chunk`."""
        key = chunk.lower()
        if chunk.isalpha() and key not in self._listed and _is_latin_word(key):
            cuts: tuple[Cut, ...] = ((chunk, "word", None, key),)
        else:
            cuts = self._cut_common(chunk, key) or self.cut_by_pattern(chunk)
        if len(chunk) <= _LONGEST_CACHED:
            if len(self.cache) >= _CACHED_CHUNKS:
                self.cache.clear()
            self.cache[chunk] = cuts
        return cuts

    def keys(self, text: str) -> list[str]:
        """The key of each token of `text`."""
        return [key for chunk in text.split() for *_, key in self.cache.get(chunk) or self.cut(chunk)]

    def kind_of(self, token: str) -> str:
        """The kind of a token that someone else cut."""
        cuts = self.cache.get(token) or self.cut(token)
        first = cuts[0][1]
        if len(cuts) == 1 or first in _LOCKED:
            return first
        kinds = {kind for _, kind, _, _ in cuts}
        if len(kinds) == 1:
            return first
        if kinds.intersection(("word", "meta", *_LOCKED)):
            return "word"
        return next((kind for kind in _MOST_TELLING_FIRST if kind in kinds), "punct")

    def _cut_common(self, chunk: str, key: str) -> tuple[Cut, ...]:
        """A short cut for the shapes of most chunks that are not plain words; empty for any other."""
        match = _COMMON.fullmatch(chunk)
        if not match or key in self._listed:
            return ()
        sign, word, marks = match.groups("")
        key = word.lower()
        ending: tuple[Cut, ...] = ((marks, "punct", None, EDGE),) if marks else ()
        if sign in _SIGNS:
            return ((sign + word, _SIGNS[sign], None, EDGE), *ending)
        if key in self._listed or key == "x" or not (word.isalpha() and _is_latin_word(key)):
            return ()
        if marks[:1] == "." and self._words.keeps_period(word):
            return ()
        if not sign:
            return ((word, "word", None, key), *ending)
        elision = sign[:-1].lower() + "'"
        if not self._words.is_elision(elision) or elision + key in self._listed:
            return ()
        return ((sign, "word", None, elision), (word, "word", None, key), *ending)

    def cut_by_pattern(self, chunk: str) -> tuple[Cut, ...]:
        """What `cut` returns, without its short cuts."""
        plain, origins = read_plainly(chunk)
        cuts = []
        end = len(chunk)
        # Tokens tile the chunk: what reads as nothing goes with the token before it, or with the first.
        found = self._scan(plain)
        while found:
            place, reading, kind = found.pop()
            start = origins[place] if found else 0
            text, end = chunk[start:end], start
            key = reading.lower() if kind == "word" else _KEYS.get(kind, EDGE)
            cuts.append((text, kind, decoded_spelling(text), key))
        return tuple(cuts[::-1]) or ((chunk, "symbol", None, EDGE),)

    def _scan(self, plain: str) -> list[tuple[int, str, str]]:
        """The start, text and kind of each token of a plain reading."""
        found = []
        position, length = 0, len(plain)
        while position < length and (match := self._pattern.search(plain, position)):
            start, text, group = match.start(), match[0], match.lastgroup or "symbol"
            if group == "word":
                for text in self._cut_word(match):
                    kind = "number" if text.isdecimal() else "punct" if text == "-" else "word"
                    found.append((start, text, "meta" if text in self._meta else kind))
                    start += len(text)
                position = start
                continue
            if text in ("'", "-") and (clitic := self._detached_clitic(plain, start, found)):
                text, group = clitic, "word"
            found.append((start, text, "meta" if text in self._meta else _KINDS.get(group, group)))
            position = start + len(text)
        return found

    def _detached_clitic(self, plain: str, start: int, found: list[tuple[int, str, str]]) -> str:
        """A clitic after a space or after a token that is no word, as in ``@zoe's``."""
        if found and found[-1][2] in ("punct", "quote") and found[-1][1] not in ")]":
            return ""
        clitic = self._words.clitic_at(plain, start)
        is_whole = found or not plain[len(clitic) :].strip(".,;:!?")
        return clitic if is_whole else ""

    def _cut_word(self, match: re.Match[str]) -> list[str]:
        """The words in a run of letters. The last takes the next period or apostrophe if that is its own."""
        words = self._words.cut(match[0])
        following = match.string[match.end() : match.end() + 2]
        if following[:1] == "." and following != "..":
            if words[-2:-1] != ["-"] and self._words.keeps_period(words[-1]):
                words[-1] += "."
        elif following[:1] == "'" and self._words.is_elision(f"{words[-1]}'"):
            words[-1] += "'"
        return words


def _is_latin_word(key: str) -> bool:
    """False for letters that may not be a plain word: the smiley ``xD``, and those past the Latin blocks."""
    return (key.isascii() or max(key) < "\u0250") and key[:2] != "xd"
