"""Spelling errors as people make them, at rates that are estimated from labelled posts.

A common word has its own errors (``c'est`` typed ``c``, ``ces`` or ``cest``). A rare one has those of the
words with the same tags and ending, so that ``manger`` for ``mangé`` also gives ``bouffer`` for ``bouffé``.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from os.path import commonprefix
from random import Random

from recipes.labels import LabelledPost, Span
from verlan.languages.lexicon import Lexicon, without_accents

_WORD = re.compile(r"(?<![\w@#/.])[^\W\d_]+(?:['’-][^\W\d_]+)*(?![\w/@])")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?…:«\"“(—-])\s*$")
_LONGEST_ENDING = 5
_TRUSTED = 30
"""A word that was seen this often takes half of its errors from its own counts."""
_MOST_LIKELY = 0.6
"""However careless the writer, a word is left right often enough to tell what the right spelling is."""

Kind = tuple[tuple[str, ...], str]
"""The tags of a word, and an ending that it has."""


class WritingErrors:
    """Misspells text that is in standard spelling."""

    def __init__(self, posts: Iterable[LabelledPost], lexicon: Lexicon, *, seed: int = 0) -> None:
        self._lexicon, self._random, self.rates = lexicon, Random(seed), cache(self._rates)
        self._words = Counter[str]()
        self._of_word = defaultdict[str, Counter[str]](Counter)
        for post in posts:
            self._words.update(map(_plain, _WORD.findall(post.standard)))
            for standard, typed in _word_errors(post):
                self._of_word[standard][typed] += 1
        self._kinds = Counter[Kind]()
        self._of_kind = defaultdict[Kind, Counter[str]](Counter)
        accented = stripped = 0
        for word, count in self._words.items():
            self._kinds.update(dict.fromkeys(self._kinds_of(word), count))
            if (bare := without_accents(word)) != word:
                accented, stripped = accented + count, stripped + self._of_word[word][bare]
            for typed, times in self._of_word[word].items():
                stem = len(commonprefix([word, typed])) - 1  # noqa: RUF071
                if stem > 0 and typed != bare and max(len(word), len(typed)) - stem <= _LONGEST_ENDING:
                    # The last letter of the stem counts only where the error adds letters.
                    stem += stem + 1 < len(word)
                    self._of_kind[self._tags(word), word[stem:]][typed[stem:]] += times
        self._unaccented = stripped / max(accented, 1)

    def _tags(self, word: str) -> tuple[str, ...]:
        return self._lexicon.tags(word.rpartition("'")[2])

    def _kinds_of(self, word: str) -> list[Kind]:
        return [
            (self._tags(word), word[-size:]) for size in range(1, min(len(word) - 1, _LONGEST_ENDING) + 1)
        ]

    def _rates(self, word: str) -> dict[str, float]:
        """The probability of each wrong spelling of a word in small letters."""
        expected = Counter[str]({without_accents(word): self._unaccented})
        for kind in self._kinds_of(word):
            for ending, times in self._of_kind.get(kind, {}).items():
                if times > 1:
                    expected[word[: -len(kind[1])] + ending] += times / (self._kinds[kind] + _TRUSTED)
        counts = Counter({typed: rate * _TRUSTED for typed, rate in expected.items()})
        counts.update(self._of_word.get(word, {}))
        return {
            typed: count / (self._words[word] + _TRUSTED) for typed, count in counts.items() if typed != word
        }

    def __call__(self, text: str, carelessness: float = 1.0, *, capitals: bool = True) -> list[Span]:
        """Errors for a text, from a writer who makes so many times as many as the labelled posts have.

        Without `capitals`, the writer uses one only to open a sentence.
        """
        errors = []
        for match in _WORD.finditer(text):
            rates, typed = self.rates(_plain(match[0])), match[0]
            if self._random.random() < min(carelessness * sum(rates.values()), _MOST_LIKELY):
                typed = _in_case_of(typed, self._random.choices([*rates], [*rates.values()])[0])
            if not capitals and not _OPENS_SENTENCE.search(text, 0, match.start()):
                typed = typed.lower()
            if typed != match[0]:
                errors.append(Span(*match.span(), typed))
        return errors


def moved(spans: Iterable[Span], edits: Sequence[Span]) -> list[Span]:
    """Where some spans of a text are, once the edits are made."""

    def place(at: int) -> int:
        return at + sum(len(label) - (end - start) for start, end, label in edits if end <= at)

    return [Span(place(start), place(end), label) for start, end, label in spans]


def _word_errors(post: LabelledPost) -> Iterator[tuple[str, str]]:
    """Each standard word that was misspelt, with what was typed."""
    for start, end, spelling in post.edits:
        standard, typed = _plain(spelling).split(), _plain(post.text[start:end])
        if len(standard) == 1 or len(standard) == len(typed.split()):
            pairs = zip(standard, typed.split() if len(standard) > 1 else [typed], strict=True)
            yield from (pair for pair in pairs if pair[0] != pair[1])


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _in_case_of(word: str, typed: str) -> str:
    if word.isupper() and len(word) > 1:
        return typed.upper()
    return typed[:1].upper() + typed[1:] if word[0].isupper() else typed
