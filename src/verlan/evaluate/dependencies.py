"""The measures of the CoNLL 2018 shared task on Universal Dependencies (Zeman et al., 2018)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from verlan.evaluate.ruler import Span, moved, squeezed
from verlan.evaluate.scores import LabelCounts, Matches
from verlan.evaluate.word_alignment import PlacedWord, Side, matched_words
from verlan.formats.conllu import EMPTY, ConlluSentence

Sentences = Sequence[ConlluSentence]

_OF_FUNCTION_WORDS = {"aux", "case", "cc", "clf", "cop", "det", "mark"}
_OF_CONTENT_WORDS = set(
    """acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat goeswith
    iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp""".split()  # noqa: SIM905
)
_SCORED_FEATURES = set(
    """Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person Polarity
    Polite Poss PronType Reflex Tense VerbForm Voice""".split()  # noqa: SIM905
)
_OVER_CONTENT_WORDS = ("clas", "mlas", "blex")


@dataclass
class DependencyScores:
    """Counts that add up over files with ``+``."""

    measures: dict[str, Matches] = field(default_factory=dict)
    """By the names that ``verlan eval --json`` gives to their F1, such as ``las``."""
    relations: LabelCounts = field(default_factory=LabelCounts)
    different_text: int = 0
    """How many sentences or posts were spelled differently on the two sides."""

    def __add__(self, other: DependencyScores) -> DependencyScores:
        measures = self.measures | other.measures
        for name in self.measures.keys() & other.measures.keys():
            measures[name] = Matches(*map(sum, zip(self.measures[name], other.measures[name], strict=True)))
        return DependencyScores(
            measures, self.relations + other.relations, self.different_text + other.different_text
        )


def spelled(sentence: ConlluSentence) -> str:
    """Its characters, less white space."""
    return squeezed("".join(row.form for row, _ in sentence.tokens))


def score_dependencies(pairs: Iterable[tuple[Sentences, Sentences]]) -> DependencyScores:
    """Each pair is some gold sentences and the predicted ones for their text. All must have trees."""
    gold, found, scores, start = Side(), Side(), DependencyScores(), 0
    for wanted, given in pairs:
        text, other = ("".join(map(spelled, side)) for side in (wanted, given))
        _place(gold, wanted, _token_spans(wanted), start)
        _place(found, given, moved(_token_spans(given), other, text), start)
        scores.different_text += text != other
        start += len(text)
    matches = matched_words(gold.words, found.words)
    tests = _Agreement(matches).tests()
    scores.measures = {
        "sentence_f1": _same_spans(gold.sentences, found.sentences),
        "token_f1": _same_spans(gold.tokens, found.tokens),
    }
    for name, agree in tests.items():
        counted = _OF_CONTENT_WORDS if name in _OVER_CONTENT_WORDS else None
        sizes = (sum(not counted or one.relation in counted for one in side.words) for side in (gold, found))
        right = (
            agree(one, other) for other, one in matches.items() if not counted or one.relation in counted
        )
        scores.measures[name] = Matches(next(sizes), next(sizes), sum(right))
    scores.relations.gold.update(word.relation for word in gold.words)
    scores.relations.predicted.update(word.relation for word in found.words)
    scores.relations.matched.update(
        one.relation for other, one in matches.items() if tests["las"](one, other)
    )
    return scores


def _token_spans(sentences: Sentences) -> Iterable[Span]:
    lengths = (len(squeezed(row.form)) for sentence in sentences for row, _ in sentence.tokens)
    return pairwise(accumulate(lengths, initial=0))


def _place(side: Side, sentences: Sentences, spans: Iterable[Span], done: int) -> None:
    shifted = ((done + start, done + end) for start, end in spans)
    for sentence in sentences:
        side.add(sentence, shifted)


def _same_spans(gold: Sequence[Span], found: Sequence[Span]) -> Matches:
    return Matches(len(gold), len(found), len(set(gold).intersection(found)))


class _Agreement:
    """In what a gold word and the predicted word that matches it agree."""

    def __init__(self, matches: dict[PlacedWord, PlacedWord]) -> None:
        self._gold_of = matches

    def tests(self) -> dict[str, Callable[[PlacedWord, PlacedWord], bool]]:
        return {
            "word_f1": lambda gold, found: True,
            "upos": lambda gold, found: gold.row.upos == found.row.upos,
            "xpos": lambda gold, found: gold.row.xpos == found.row.xpos,
            "features": lambda gold, found: _features(gold) == _features(found),
            "all_tags": lambda gold, found: _same_morphology(gold, found) and gold.row.xpos == found.row.xpos,
            "lemmas": _same_lemma,
            "uas": self._same_head,
            "las": self._same_arc,
            "clas": self._same_arc,
            "mlas": self._same_with_function_words,
            "blex": lambda gold, found: self._same_arc(gold, found) and _same_lemma(gold, found),
        }

    def _same_head(self, gold: PlacedWord, found: PlacedWord) -> bool:
        return gold.head is (found.head and self._gold_of.get(found.head, found.head))

    def _same_arc(self, gold: PlacedWord, found: PlacedWord) -> bool:
        return gold.relation == found.relation and self._same_head(gold, found)

    def _same_with_function_words(self, gold: PlacedWord, found: PlacedWord) -> bool:
        wanted, given = (
            [word, *(child for child in word.children if child.relation in _OF_FUNCTION_WORDS)]
            for word in (gold, found)
        )
        return wanted == list(map(self._gold_of.get, given)) and all(
            self._same_arc(*both) and _same_morphology(*both) for both in zip(wanted, given, strict=True)
        )


def _same_lemma(gold: PlacedWord, found: PlacedWord) -> bool:
    return gold.row.lemma in (EMPTY, found.row.lemma)


def _same_morphology(gold: PlacedWord, found: PlacedWord) -> bool:
    return gold.row.upos == found.row.upos and _features(gold) == _features(found)


def _features(word: PlacedWord) -> list[str]:
    return sorted(one for one in word.row.feats.split("|") if one.partition("=")[0] in _SCORED_FEATURES)
