"""Where sentences end inside a line.

Rules propose places and give each its odds; a model's weights, if there are any, then adjust the odds.
"""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, repeat

from verlan.document import Token
from verlan.tokenize.characters import lookup_form
from verlan.tokenize.tables import Tables
from verlan.tokenize.weights import Example, FitSettings, Weights, fit

_SURE, _LIKELY, _UNLIKELY, _RARE = 4.0, 1.0, -2.0, -4.0
"""The log odds that rules give."""
_UNPUNCTUATED_THRESHOLD = 0.5
"""The log odds needed where there is no punctuation: a wrong cut harms the parse more than a missed one."""
_FEWEST_OPENINGS = 2
"""A capitalised word may open a sentence after no punctuation if it opened this many in training."""
_FEWEST_INNER = 100
"""A word seen this often and never last ("and", "the") ends no sentence, which saves weighing it."""
_OPENER, _INNER = "opener ", "inner "
"""The two lists are kept among the weights, under these prefixes."""

_DECORATIONS = frozenset({"smiley", "emoji", "url", "hashtag"})
_CONTENT = frozenset({"word", "number", "email", "code"})
_ADDRESSES = frozenset({"mention", "hashtag", "meta"})
_ENDINGS = {".": ".", "!": "!", "?": "?", "…": "...", "。": ".", "！": "!", "？": "?", ":": ":", ";": ";"}
_CLOSERS = frozenset(")]}")

Place = tuple[int, int, str]
"""The index of the token that may end a sentence, of the one that would start the next, and the ending."""


class SentenceSplitter:
    """Finds the first token of each sentence of a line."""

    def __init__(self, tables: Tables, weights: Weights) -> None:
        self._titles = frozenset(map(lookup_form, tables.titles))
        self._sure_openers = frozenset(map(lookup_form, tables.openers))
        self._weights = weights
        openers = [name.removeprefix(_OPENER) for name in weights if name.startswith(_OPENER)]
        self._inner = frozenset(name.removeprefix(_INNER) for name in weights if name.startswith(_INNER))
        self._openers = frozenset(
            spelling
            for word in openers
            for spelling in (word, word.replace("'", "’"), unicodedata.normalize("NFD", word))
        )

    def starts(self, tokens: list[Token]) -> list[int]:
        """The index of the first token of each sentence."""
        starts = [0]
        for place in self._places(tokens):
            if place[2] == "abbreviation" and self._follows_letter(tokens, starts[-1], place):
                starts.append(place[1])
                continue
            odds = _prior(tokens, starts[-1], place)
            if self._weights and not (odds == _SURE and _is_plain_end(tokens, place)):
                odds += sum(map(self._weights.get, _features(tokens, starts[-1], place), repeat(0.0)))
            if odds > (_UNPUNCTUATED_THRESHOLD if place[2] == "none" else 0.0):
                starts.append(place[1])
        return starts

    def examples(self, tokens: list[Token], offsets: set[int]) -> Iterator[Example]:
        """One for each place proposed in a line whose sentences start at the characters `offsets`."""
        starts = [index for index, token in enumerate(tokens) if not index or token.start in offsets]
        for place in self._places(tokens):
            first = starts[bisect_right(starts, place[0]) - 1]
            # A sentence that the treebank opens with a link or a smiley is still a new sentence.
            outcome = any(token.start in offsets for token in tokens[place[0] + 1 : place[1] + 1])
            yield Example(_features(tokens, first, place), outcome, _prior(tokens, first, place))

    def _follows_letter(self, tokens: list[Token], first: int, place: Place) -> bool:
        """Whether a lone letter and its period come before a word that is no name: ``vitamine C. Ça va``."""
        end, start, _ = place
        if end == first or len(tokens[end].text) != 2 or start + 1 == len(tokens):
            return False
        opener, second = tokens[start].text, tokens[start + 1].text
        # The second word rules out a name with a particle, as in "J. Le Goff".
        return opener[0].isupper() and second.islower() and lookup_form(opener) in self._sure_openers

    def _places(self, tokens: list[Token]) -> list[Place]:
        # Every sentence holds a word, so decorations at either end of a line are never cut off.
        first, last = 0, len(tokens) - 1
        while first < last and tokens[first].kind not in _CONTENT:
            first += 1
        while last > first and tokens[last].kind not in _CONTENT:
            last -= 1
        places = []
        settled = first
        openers = self._openers
        for index, token in enumerate(tokens[: last + 1]):
            if token.kind == "word" and token.text not in openers and "." not in token.text:
                continue
            if settled < index and token.text in openers:
                if tokens[index - 1].text not in self._inner and _may_precede_opener(tokens[index - 1]):
                    places.append((index - 1, index, "none"))
            elif settled <= index < last and (ending := self._ending(token)):
                settled, ending = self._skip_trailers(tokens, index + 1, ending)
                introduces = ending == ":" and tokens[index - 1].kind in _ADDRESSES
                if settled <= last and tokens[settled].text[0] != "," and not introduces:
                    places.append((index, settled, ending))
        return places

    def _ending(self, token: Token) -> str:
        """The class of a token that can end a sentence; empty for any other."""
        kind, text = token.kind, token.text
        if kind == "punct":
            if token.norm or not text.isascii():
                text = lookup_form(text).strip() or text
            return "..." if text.strip(".") == "" and text != "." else _ENDINGS.get(text[-1], "")
        if kind == "word":
            return "abbreviation" if text[-1] == "." and text.lower() not in self._titles else ""
        return "smiley" if kind == "emoji" else kind if kind in ("smiley", "url", "punct_run") else ""

    def _skip_trailers(self, tokens: list[Token], start: int, ending: str) -> tuple[int, str]:
        """Pass what stays with a sentence after its end: closing marks, more punctuation, decorations."""
        index = start
        while index < len(tokens):
            token = tokens[index]
            if token.kind == "punct" and (further := self._ending(token)):
                ending = further
            elif not (token.kind in _DECORATIONS or token.kind == "close_quote" or token.text in _CLOSERS):
                break
            index += 1
        if index < len(tokens) and tokens[index].text.islower():  # Hashtags that are words of what follows.
            while index > start and tokens[index - 1].kind == "hashtag":
                index -= 1
        return index, ending


def learn_sentences(lines: Sequence[tuple[list[Token], set[int]]], tables: Tables) -> Weights:
    """Weights from lines of tokens, each with the characters at which its sentences start."""
    word_lists = dict.fromkeys(_word_lists(lines), 0.0)
    splitter = SentenceSplitter(tables, word_lists)
    examples = [example for tokens, offsets in lines for example in splitter.examples(tokens, offsets)]
    return fit(examples, FitSettings(penalty=1.0)) | word_lists


def _word_lists(lines: Iterable[tuple[list[Token], set[int]]]) -> list[str]:
    """Words that may open a sentence after no punctuation, and words that never come just before one."""
    opening: Counter[str] = Counter()
    inner: Counter[str] = Counter()
    final = set()
    for tokens, offsets in lines:
        opening.update(token.text for token in tokens if token.start in offsets and token.kind == "word")
        for token, following in pairwise(tokens):
            if following.start in offsets:
                final.add(token.text)
            elif token.kind == "word":
                inner[token.text] += 1
    openers = [word for word, count in opening.items() if count >= _FEWEST_OPENINGS]
    return sorted(
        [_OPENER + word for word in openers if word[0].isupper() and word[-1] != "."]
        + [_INNER + word for word, count in inner.items() if count >= _FEWEST_INNER and word not in final]
    )


def _may_precede_opener(token: Token) -> bool:
    """A capital is no sign of a new sentence after an address, an opening mark, or a letter of ``N U L``."""
    if token.kind == "word":
        return len(token.text) > 1
    return token.kind != "open_quote" and token.kind not in _ADDRESSES and token.text not in "(["


def _prior(tokens: list[Token], first: int, place: Place) -> float:
    end, start, ending = place
    if ending in ("none", ":", ";"):
        return _RARE
    following = tokens[start]
    fresh = following.text[0].isupper() or following.kind == "open_quote"
    if ending in (".", "!", "?"):
        is_list_number = end == first + 1 and tokens[first].kind == "number"
        is_quoted = tokens[start - 1].kind == "close_quote" or tokens[start - 1].text in _CLOSERS
        return _UNLIKELY if is_list_number or (is_quoted and not fresh) else _SURE
    return _LIKELY if fresh and ending in ("...", "smiley") else _UNLIKELY


def _is_plain_end(tokens: list[Token], place: Place) -> bool:
    """Most sentences end in a long word and a mark, before a capital. The model is not asked about those."""
    end, start, _ = place
    word, following = tokens[end - 1].text, tokens[start].text
    return start == end + 1 and len(word) > 3 and word.islower() and following[0].isupper()


def _features(tokens: list[Token], first: int, place: Place) -> list[str]:
    end, start, ending = place
    last = tokens[end if ending in ("none", "abbreviation") else max(end - 1, 0)]
    previous, following = tokens[start - 1], tokens[start]
    before, before_shape = _describe(last.text, last.kind)
    after, after_shape = _describe(following.text, following.kind)
    second = tokens[start + 1] if start + 1 < len(tokens) else None
    second_word, second_shape = _describe(second.text, second.kind) if second else ("", "")
    opening, opening_shape = _describe(tokens[first].text, tokens[first].kind)
    trailer = _describe(previous.text, previous.kind)[1] if start > end + 1 else ""
    length = (start - first).bit_length()
    gap = min(following.start - previous.end, 2)
    return [
        ending,
        f"{ending} a {after} {after_shape}",
        f"{ending} b {before}",
        f"{ending} c {before_shape} {after_shape}",
        f"{ending} d {trailer} {after_shape} {gap}",
        f"{ending} e {length} {before_shape}",
        f"{ending} f {after_shape} {second_shape}",
        f"{ending} g {opening} {min(length, 3)}",
        f"{ending} h {second_word}",
        f"{ending} i {after} {before_shape}",
        f"{ending} j {opening_shape} {length}",
        f"{ending} m {min(len(tokens).bit_length(), 8)}",
        f"{ending} n {min(len(tokens) - start, 5)} {after_shape}",
        f"k {after} {after_shape}",
        f"l {before}",
    ]


@lru_cache(maxsize=8192)
def _describe(text: str, kind: str) -> tuple[str, str]:
    """A token's word and its shape. Links, names of accounts and numbers are known by their kind alone."""
    if kind == "word":
        shape = "x" if text.islower() else "X" if text.isupper() else "Xx" if text[0].isupper() else "xX"
        return lookup_form(text), shape + "1" * (len(text.rstrip(".")) == 1)
    if kind == "punct":
        return text[:2], text[:2]
    return kind, kind
