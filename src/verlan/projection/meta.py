"""Prepares a sentence for an engine, by setting aside the meta-text at its ends.

Meta-text is ``RT @name :`` and trailing links, hashtags and smileys. It is not part of the sentence's syntax,
so the engine does not see it, and it is attached to the top of the finished tree.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from verlan.document import Sentence
from verlan.engine import Analysis, Request
from verlan.languages.spelling import canonical
from verlan.projection.rules import MetaRules, ProjectionRules
from verlan.tree import Bracket, Tree, shared_bracket, split_label

_FACES = ("smiley", "emoji")
_REFERENCES = ("url", "email", "hashtag", "mention")
_HEARTS = ("<3", "♥", "❤", "♡")
_NEED_A_SUBJECT, _NEED_AN_OBJECT = ("AUX", "VERB"), ("ADP", "DET", "CCONJ", "SCONJ")
"""The universal tags that stand in for the language's lists, for a model that has no tags of its own."""


class Framed(NamedTuple):
    """All the words of a sentence, with the frame ``start:end`` of those that the engine analyses."""

    words: list[str]
    typed: list[str]
    kinds: list[str]
    tags: dict[int, str]
    """The tags that follow from the kinds of tokens, and those of all the meta-text."""
    start: int
    end: int

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == len(self.words)

    @property
    def request(self) -> Request:
        if self.is_whole:
            return Request(self.words, self.tags, typed=self.typed)
        tags = {at - self.start: tag for at, tag in self.tags.items() if self.start <= at < self.end}
        return Request(self.words[self.start : self.end], tags, typed=self.typed[self.start : self.end])

    def all_tags(self, inner: Sequence[str]) -> list[str]:
        """The tags of all the words, from those that the engine gave."""
        before, after = range(self.start), range(self.end, len(self.words))
        return [*(self.tags[at] for at in before), *inner, *(self.tags[at] for at in after)]


def with_arguments_restored(
    first: Sequence[tuple[Framed, Analysis]],
    rules: ProjectionRules,
    analyse: Callable[[Sequence[Request]], list[Analysis]],
    lemma: Callable[[str, str], str],
) -> list[tuple[Framed, Analysis]]:
    """The final analyses of sentences, from the `first` ones, which are of their `narrowest` frames.

    If the tags show that a sentence has lost its subject (``@zoe is here``) or an object (``look at #this``),
    that token is put back and the sentence is analysed again.
    """
    results = list(first)
    widened = {
        index: wider
        for index, (cut, analysis) in enumerate(results)
        if (wider := _with_arguments(cut, analysis, rules.meta, lemma))
    }
    again = analyse([one.request for one in widened.values()]) if widened else []
    for (index, wider), analysis in zip(widened.items(), again, strict=True):
        results[index] = wider, analysis
    return results


def frames(
    sentences: Sequence[Sentence],
    rules: ProjectionRules,
    tag: Callable[[Sequence[Request]], list[Analysis]],
    lemma: Callable[[str, str], str],
) -> list[Framed]:
    """The frames that `with_arguments_restored` would end with. Only sentences with meta-text are tagged."""
    framed = [narrowest(sentence, rules) for sentence in sentences]
    cut = {index: one for index, one in enumerate(framed) if not one.is_whole}
    for (index, one), analysis in zip(cut.items(), tag([one.request for one in cut.values()]), strict=True):
        framed[index] = _with_arguments(one, analysis, rules.meta, lemma) or one
    return framed


def whole(sentence: Sentence, rules: ProjectionRules) -> Framed:
    """A sentence with nothing set aside."""
    tokens, runs = sentence.tokens, [word.tokens for word in sentence.words]
    words = [word.text for word in sentence.words]
    typed = [
        tokens[run.start].text if len(run) == 1 else " ".join(tokens[at].text for at in run) for run in runs
    ]
    kinds = [tokens[run.start].kind for run in runs]
    tags = {at: rules.kind_tags[kind] for at, kind in enumerate(kinds) if kind in rules.kind_tags}
    heart = rules.heart
    for at in tags:
        if heart and at and words[at].startswith(_HEARTS) and canonical(words[at - 1]).lower() in heart.after:
            words[at], kinds[at], tags[at] = heart.word, "word", heart.tag
    return Framed(words, typed, kinds, tags, 0, len(words))


def narrowest(sentence: Sentence, rules: ProjectionRules) -> Framed:
    """A sentence with all that may be meta-text set aside."""
    uncut, meta = whole(sentence, rules), rules.meta
    if not (meta and uncut.tags):
        return uncut
    words, kinds, tags = uncut.words, uncut.kinds, dict(uncut.tags)
    start, end = 0, len(words)
    while start < end:
        if start and words[start] == ":":
            tags[start] = meta.colon_tag
        elif kinds[start] not in ("meta", "mention") or start not in tags:
            break
        start += 1
    while end > start:
        credit = meta.credit.get(words[end - 1].lower())
        if credit and end < len(words) and kinds[end] == "mention":
            tags[end - 1] = credit
        elif kinds[end - 1] not in _FACES + _REFERENCES or end - 1 not in tags:
            break
        end -= 1
    return Framed(words, uncut.typed, kinds, tags, start, end) if start < end else uncut


def _with_arguments(
    cut: Framed, analysis: Analysis, meta: MetaRules | None, lemma: Callable[[str, str], str]
) -> Framed | None:
    """A wider frame if the words that were analysed miss their subject or their object; else ``None``."""
    if meta is None or cut.is_whole:
        return None
    words, _, kinds, _, start, end = cut
    if analysis.tree:
        first, last = (split_label(analysis.tree.tags[at])[0] for at in (0, -1))
        lacks_subject = first in meta.subject_before
        lacks_object = (
            last in meta.object_after or lemma(words[end - 1], last).lower() in meta.object_after_lemmas
        )
    else:
        upos = analysis.morphology.upos if analysis.morphology else [""]
        lacks_subject, lacks_object = upos[0] in _NEED_A_SUBJECT, upos[-1] in _NEED_AN_OBJECT
    addressee = kinds[start - 1 : start] == ["mention"] and kinds[start - 2 : start - 1] != ["meta"]
    if start and addressee and lacks_subject:
        start -= 1
        words = [*words[:start], meta.subject_word or words[start], *words[start + 1 :]]
    if end < len(words) and kinds[end] in _REFERENCES and lacks_object:
        end += 1
    return cut._replace(words=words, start=start, end=end) if end - start > cut.end - cut.start else None


def with_meta(framed: Framed, inner: Analysis, words: Sequence[str], meta: MetaRules | None) -> Analysis:
    """The analysis of all a sentence's `words`, from the engine's of those between its meta-text."""
    sure = inner.tag_confidences
    sure = sure and [*[1.0] * framed.start, *sure, *[1.0] * (len(words) - framed.end)]
    return Analysis(
        _tree_with_meta(framed, inner.tagged, words, meta), inner.confidence, inner.fallback, sure
    )


def _tree_with_meta(framed: Framed, inner: Tree, words: Sequence[str], meta: MetaRules | None) -> Tree:
    if meta is None or len(inner) == len(words):
        return Tree(tuple(words), inner.tags, inner.brackets)
    shift = framed.start
    brackets = list(inner.brackets)
    if shift:
        brackets = [shared_bracket(label, start + shift, end + shift) for label, start, end in brackets]
    top = meta.wrapper
    if brackets and brackets[0][1:] == (shift, framed.end) and split_label(brackets[0].label)[0] in meta.tops:
        top = brackets.pop(0).label
    before, after = _phrases(framed, 0, shift, meta), _phrases(framed, framed.end, len(words), meta)
    tops = [Bracket(top, 0, len(words))] if top else []
    return Tree(tuple(words), tuple(framed.all_tags(inner.tags)), (*tops, *before, *brackets, *after))


def _phrases(framed: Framed, start: int, end: int, meta: MetaRules) -> list[Bracket]:
    brackets = []
    for index, run in groupby(map(meta.phrase_of_kind.get, framed.kinds[start:end])):
        length = len(list(run))
        if index is not None:
            brackets.append(Bracket(meta.phrases[index].label, start, start + length))
        start += length
    return brackets
