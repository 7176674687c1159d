"""The raw text that the normaliser learns from, and the choice of the lines that its n-gram models count."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recipes.labels import LabelledPost
from recipes.normalizer_ngrams import build_ngrams, encode_lines
from recipes.normalizer_sources import Options, RawText
from recipes.normalizer_words import cut_line
from verlan.normalize.orthography import Orthography, bare
from verlan.normalize.part import untrained_arrays
from verlan.normalize.rules import Rules
from verlan.normalize.vocabulary import Vocabulary


class Text(NamedTuple):
    corpus: RawText
    lines: list[str]
    """The first `corpus.examples` lines, whose misspelt copies the ranker learns from."""
    words: list[list[str]]
    """The words of every line."""


class Texts:
    """The corpora without their labelled posts, which the ranker must meet as it will meet new ones."""

    def __init__(
        self, options: Options, orthography: Orthography, rules: Rules, labelled: Iterable[LabelledPost]
    ) -> None:
        self.dictionary, self._orthography, self._rules = options.dictionary(), orthography, rules
        left_out, self._texts = {post.text for post in labelled}, list[Text]()
        for corpus in options.corpora.values():
            lines = [line for line in corpus.lines() if line not in left_out]
            words = [cut_line(line, orthography) for line in lines]
            self._texts.append(Text(corpus, lines[: corpus.examples], words))

    def __iter__(self) -> Iterator[Text]:
        return iter(self._texts)

    def words(self) -> Iterator[list[str]]:
        return (line for text in self for line in text.words)

    @cached_property
    def social_counts(self) -> Counter[str]:
        """How often people type each spelling, in lower case."""
        lines = (line for text in self if text.corpus.social for line in text.words)
        return Counter(word.lower() for line in lines for word in line)

    def ngrams(self, words: dict[str, Any], standard: Sequence[str] | None = None) -> dict[str, Any]:
        """Models that leave the ranker's lines out; or, given `standard` posts, those of all there is."""
        vocabulary = Vocabulary(untrained_arrays() | words, self._orthography)
        errors = self._plain_errors(vocabulary, {word for line in self.words() for word in line})

        def careful(lines: Iterable[list[str]]) -> NDArray[np.int32]:
            plain = filter(errors.isdisjoint, lines)
            return encode_lines((line for line in plain if not self._has_wrong_homophone(line)), vocabulary)

        parts = [careful(text.words[len(text.lines) if standard is None else 0 :]) for text in self]
        parts.append(careful(cut_line(line, self._orthography) for line in standard or ()))
        grammatical = compress(parts, [*(text.corpus.grammatical for text in self), True])
        everything, edited = np.concatenate(parts), np.concatenate(list(grammatical))
        return build_ngrams(everything, edited, vocabulary, self.dictionary, self._orthography)

    def _plain_errors(self, vocabulary: Vocabulary, spellings: Iterable[str]) -> set[str]:
        """Spellings that give a careless line away. Such a line hides errors that look like words, too."""
        unaccented = {bare(word) for word in vocabulary.words if word.isalpha()}
        lone = {prefix for prefix in self._orthography.prefixes if len(prefix) == 1}

        def lacks_accents(spelling: str) -> bool:
            is_unknown = spelling.islower() and spelling.isalpha() and spelling not in vocabulary.numbers
            return is_unknown and bare(spelling) in unaccented

        return {
            one
            for one in spellings
            if self._rules.is_sure((one.lower(),)) or one in lone or lacks_accents(one)
        }

    def _has_wrong_homophone(self, words: list[str]) -> bool:
        """Whether a rule that names a word's neighbours would change it."""
        keys, rules = ["", *map(str.lower, words), ""], self._rules
        return not rules.contexts.keys().isdisjoint(keys) and any(
            map(rules.in_context, keys, keys[1:], keys[2:])
        )
