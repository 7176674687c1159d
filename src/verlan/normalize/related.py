"""The words that a writer may have meant by a correctly spelt word, for a scorer that reads the sentence."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache

from verlan.languages.lexicon import Lexicon
from verlan.normalize.orthography import lookup_key
from verlan.normalize.speller import Speller
from verlan.normalize.vocabulary import PLACEHOLDERS, STANDARD, Vocabulary


def related_words(word: str, speller: Speller, lexicon: Lexicon) -> list[str]:
    """A word's homophones and the other inflections of its lemmas, in lower case, the most frequent first.

    They include what the rules let it stand for, which may be two words (``ma``, ``m'a``). No slur has
    related words or is among them. The first call indexes the vocabulary by lemma, which is slow.
    """
    key, vocabulary = lookup_key(word), speller.vocabulary
    if (key,) in speller.rules.keep or speller.orthography.has_slur(key):
        return []
    inflections = _inflections(vocabulary, lexicon)
    found = {
        *speller.rules.readings.get((key,), ()),
        *speller.by_sound(key),
        *(form for lemma in _lemmas(key, lexicon) for form in inflections.get(lemma, ())),
    }
    allowed = [text for text in found - {key} if not speller.orthography.has_slur(text)]
    return sorted(allowed, key=lambda text: (vocabulary.cost(vocabulary.encode(text)), text))


def _lemmas(word: str, lexicon: Lexicon) -> set[str]:
    return {lexicon.lemma(word, tag) for tag in lexicon.tags(word)}


@lru_cache(maxsize=2)
def _inflections(vocabulary: Vocabulary, lexicon: Lexicon) -> dict[str, list[str]]:
    forms = defaultdict(list)
    for word in vocabulary.words[len(PLACEHOLDERS) :]:
        if vocabulary.facts(word).status & STANDARD:
            for lemma in _lemmas(word, lexicon):
                forms[lemma].append(word)
    return forms
