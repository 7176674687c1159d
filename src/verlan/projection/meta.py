"""What an engine is asked: a sentence's words, less the meta-text at its ends, with the tags already known.

``RT @name :`` and trailing links, hashtags and smileys are no part of the sentence. They are set aside, so
that they cannot disturb its parse, and hung from the top of the finished tree.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from verlan.document import Sentence
from verlan.engine import Engine, Request
from verlan.projection.conventions import Conventions, MetaConventions
from verlan.spelling import canonical
from verlan.tree import Bracket, Tree, split_label

_FACES = ("smiley", "emoji")
_ENTITIES = ("url", "email", "hashtag", "mention")
_HEARTS = ("<3", "♥", "❤", "♡")


class Framed(NamedTuple):
    """A sentence's words, of which ``start:end`` are for the engine."""

    words: list[str]
    kinds: list[str]
    tags: dict[int, str]
    """The tags that follow from the kinds of tokens, and those of all the meta-text."""
    start: int
    end: int

    @property
    def request(self) -> Request:
        if self.end - self.start == len(self.words):
            return Request(self.words, self.tags)
        tags = {at - self.start: tag for at, tag in self.tags.items() if self.start <= at < self.end}
        return Request(self.words[self.start : self.end], tags)

    def all_tags(self, inner: Sequence[str]) -> list[str]:
        """The tags of all the words, from those that the engine gave."""
        before, after = range(self.start), range(self.end, len(self.words))
        return [*(self.tags[at] for at in before), *inner, *(self.tags[at] for at in after)]


def frame(
    sentences: Sequence[Sentence], conventions: Conventions, engine: Engine, lemma: Callable[[str, str], str]
) -> list[Framed]:
    """Find the meta-text of each sentence. The engine's tags tell a subject or an object from meta-text."""
    framed = [_whole(sentence, conventions) for sentence in sentences]
    if meta := conventions.meta:
        widest = {index: _widest_meta(whole, meta) for index, whole in enumerate(framed) if whole.tags}
        found = {index: cut for index, cut in widest.items() if 0 < cut.end - cut.start < len(cut.words)}
        for (index, cut), tags in zip(
            found.items(), engine.tag([framed[at].request for at in found]), strict=True
        ):
            framed[index] = _keep_arguments(cut, tags, meta, lemma)
    return framed


def _whole(sentence: Sentence, conventions: Conventions) -> Framed:
    words = [word.text for word in sentence.words]
    kinds = [sentence.tokens[word.tokens.start].kind for word in sentence.words]
    tags = {at: conventions.kind_tags[kind] for at, kind in enumerate(kinds) if kind in conventions.kind_tags}
    heart = conventions.heart
    for at in tags if heart else ():
        if at and words[at].startswith(_HEARTS) and canonical(words[at - 1]).lower() in heart["after"]:
            words[at], kinds[at], tags[at] = heart["word"], "word", heart["tag"]
    return Framed(words, kinds, tags, 0, len(words))


def _widest_meta(whole: Framed, meta: MetaConventions) -> Framed:
    words, kinds, tags = whole.words, whole.kinds, dict(whole.tags)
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
        elif kinds[end - 1] not in _FACES + _ENTITIES or end - 1 not in tags:
            break
        end -= 1
    return Framed(words, kinds, tags, start, end)


def _keep_arguments(
    cut: Framed, tags: Sequence[str], meta: MetaConventions, lemma: Callable[[str, str], str]
) -> Framed:
    words, kinds, _, start, end = cut
    addressee = kinds[start - 1 : start] == ["mention"] and kinds[start - 2 : start - 1] != ["meta"]
    if start and addressee and tags[start] in meta.subject_before:
        start -= 1
        words = [*words[:start], meta.subject_word or words[start], *words[start + 1 :]]
    if end < len(words) and kinds[end] in _ENTITIES:
        last, tag = words[end - 1], tags[end - 1]
        end += tag in meta.object_after or lemma(last, tag).lower() in meta.object_after_lemmas
    return cut._replace(words=words, start=start, end=end)


def with_meta(framed: Framed, inner: Tree, words: Sequence[str], meta: MetaConventions | None) -> Tree:
    """The tree of all a sentence's `words`, from the engine's tree of those between its meta-text."""
    if meta is None or len(inner) == len(words):
        return Tree(tuple(words), inner.tags, inner.brackets)
    shift = framed.start
    brackets = [Bracket(label, start + shift, end + shift) for label, start, end in inner.brackets]
    top = meta.wrapper
    if brackets and brackets[0][1:] == (shift, framed.end) and split_label(brackets[0].label)[0] in meta.tops:
        top = brackets.pop(0).label
    before, after = _phrases(framed, 0, shift, meta), _phrases(framed, framed.end, len(words), meta)
    tops = [Bracket(top, 0, len(words))] if top else []
    return Tree(tuple(words), tuple(framed.all_tags(inner.tags)), (*tops, *before, *brackets, *after))


def _phrases(framed: Framed, start: int, end: int, meta: MetaConventions) -> list[Bracket]:
    def phrase_of(kind: str) -> int | None:
        return next((index for index, phrase in enumerate(meta.phrases) if kind in phrase["kinds"]), None)

    brackets = []
    for index, run in groupby(framed.kinds[start:end], key=phrase_of):
        length = len(list(run))
        if index is not None:
            brackets.append(Bracket(meta.phrases[index]["label"], start, start + length))
        start += length
    return brackets
