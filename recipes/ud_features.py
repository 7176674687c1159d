"""The features of one UD treebank, rewritten in the conventions of another.

Treebanks of one language agree on universal tags, and much less on features: one marks the case of pronouns,
another leaves out gender where it is not heard. A model must follow one of them, yet that one may lack whole
paradigms: Sequoia has almost no second person singular, and three interjections.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from verlan.engine import Morphology
from verlan.engine.protocol import UNKNOWN_FEATURES
from verlan.neural.heads import Example

_OPEN_CLASSES = ("ADJ", "NOUN", "NUM", "PROPN", "SYM", "VERB", "X")
_ENOUGH_AGREEMENT = 0.9
_EXTERNAL_TAG = "ExtPos="
"""It depends on the expression that a word starts, and not on the word."""

Kind = tuple[str, str]
"""A universal tag and a verb form, if any."""


class FeatureConventions:
    """What the treebank that a model follows does with each word."""

    def __init__(self, followed: Sequence[Example]) -> None:
        self._seen = defaultdict[tuple[str, str], Counter[str]](Counter)
        for word, upos, features in _words(followed):
            self._seen[word, upos][features] += 1
        self._used = {
            (upos, feature)
            for (_, upos), seen in self._seen.items()
            for one in seen
            for feature in one.split("|")
        }

    def converted(self, examples: Sequence[Example]) -> Iterator[Example]:
        """The examples of one other treebank. Features that cannot be trusted become unknown."""
        trusted = self._trusted_kinds(examples)
        for request, gold, foreign in examples:
            if gold.morphology:
                words = zip(request.words, *gold.morphology, strict=True)
                features = [self._features(word.lower(), upos, own, trusted) for word, upos, own in words]
                gold = gold._replace(morphology=Morphology(gold.morphology.upos, features))
            yield Example(request, gold, foreign)

    def _trusted_kinds(self, examples: Sequence[Example]) -> set[Kind]:
        """The kinds of word on which the two treebanks nearly always agree."""
        agreements = defaultdict[Kind, list[bool]](list)
        for word, upos, features in _words(examples):
            if seen := self._seen.get((word, upos)):
                agreements[_kind(upos, features)].append(self._in_use(upos, features) in seen)
        return {kind for kind, own in agreements.items() if sum(own) >= _ENOUGH_AGREEMENT * len(own)}

    def _features(self, word: str, upos: str, features: str, trusted: set[Kind]) -> str:
        kept, seen, kind = self._in_use(upos, features), self._seen.get((word, upos)), _kind(upos, features)
        if _EXTERNAL_TAG in features:
            return kept if seen and kept in seen else UNKNOWN_FEATURES
        if upos in _OPEN_CLASSES and kind[1] != "Fin" and kind not in trusted:
            return UNKNOWN_FEATURES
        if kind[1] == "Fin" or not seen or kept in seen:
            return kept
        usual, count = seen.most_common(1)[0]
        is_settled = count >= _ENOUGH_AGREEMENT * seen.total() and _EXTERNAL_TAG not in usual
        return usual if is_settled else UNKNOWN_FEATURES

    def _in_use(self, upos: str, features: str) -> str:
        """Without the features that the followed treebank never gives to this tag."""
        return "|".join(feature for feature in features.split("|") if (upos, feature) in self._used)


def _words(examples: Sequence[Example]) -> Iterator[tuple[str, str, str]]:
    for request, gold, _ in examples:
        if gold.morphology:
            yield from zip(map(str.lower, request.words), *gold.morphology, strict=True)


def _kind(upos: str, features: str) -> Kind:
    return upos, features.partition("VerbForm=")[2].partition("|")[0]
