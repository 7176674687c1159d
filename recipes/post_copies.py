"""Sentences of a dependency treebank, dressed up as posts.

No French treebank of dependencies has a mention, a hashtag, a link or a smiley, so a model would guess at
their relations. The copies have them where people write them, attached as docs/dependencies.md says.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from verlan.engine import Analysis, Dependencies, Morphology, Request
from verlan.engine.protocol import UNKNOWN_FEATURES
from verlan.neural.heads import Example

_UNIVERSAL = {
    "mention": ("PROPN", "vocative"),
    "hashtag": ("X", "parataxis"),
    "url": ("SYM", "parataxis"),
    "smiley": ("SYM", "discourse"),
    "word": ("INTJ", "discourse"),
}
"""By kind of token, the tag and relation of one that is added. A word is an interjection."""
_OPENING = ("hashtag", "hashtag", "word", "smiley")
_CLOSING = ("hashtag", "hashtag", "url", "mention", "smiley", "word", "word")
_SMILEYS = (":)", ":(", ";)", ":D", "xD", "^^", "<3", "😂", "😭", "😍", "🙄", "👍")
_LONGEST = 25
"""In words. Longer sentences do not look like posts."""


@dataclass(eq=False)
class _Word:
    text: str
    typed: str
    upos: str
    features: str
    relation: str
    tag: str | None = None
    head: "_Word | None" = None


class PostCopier:
    """`kind_tags` are the tags that the pipeline imposes on each kind of token."""

    def __init__(self, kind_tags: Mapping[str, str], interjections: Sequence[str]) -> None:
        self._kind_tags, self._interjections, self._random = kind_tags, interjections, Random(0)
        self._topics: list[str] = []

    def copies(self, examples: Iterable[Example]) -> Iterator[Example]:
        """One for each short sentence whose every arc is known."""
        for request, gold, _ in examples:
            if gold.morphology and gold.dependencies and all(gold.dependencies.relations):
                words = _words_of(request, gold.morphology, gold.dependencies)
                self._topics += [
                    word.text for word in words if word.upos in ("NOUN", "PROPN") and word.text.isalpha()
                ]
                if self._topics and len(words) <= _LONGEST:
                    yield _example_of(self._dressed(words))

    def _dressed(self, words: list[_Word]) -> list[_Word]:
        chance, root = self._random.random, next(word for word in words if word.head is None)
        heads = {word.head for word in words}
        for at, word in enumerate(words):
            if word.upos == "PROPN" and word.text.isalpha() and not word.relation.startswith("flat"):
                if chance() < 0.5 and not any(one.head is word and one.upos == "PROPN" for one in words):
                    self._mark(word, self._random.choice(["mention", "hashtag"]))
            elif word.upos == "NOUN" and word.text.isalpha() and chance() < 0.08:
                self._mark(word, "hashtag")
            elif _parts_clauses(word, root) and word not in heads and chance() < 0.4:
                words[at] = self._added(("smiley", "word", "url"), root)
        if chance() < 0.4:
            words = [word for word in words if word.relation != "punct" or word in heads]
        if chance() < 0.4:
            words[:0] = [self._added(_OPENING, root) for _ in range(1 + (chance() < 0.2))]
        if chance() < 0.6:
            end = len(words) - (words[-1].relation == "punct" and words[-1].head is root and chance() < 0.7)
            words[end:end] = [self._added(_CLOSING, root) for _ in range(1 + (chance() < 0.3))]
        return words

    def _mark(self, word: _Word, kind: str) -> None:
        word.text = word.typed = {"mention": "@", "hashtag": "#"}[kind] + word.text
        word.features, word.tag = UNKNOWN_FEATURES, self._kind_tags.get(kind)

    def _added(self, kinds: Sequence[str], root: _Word) -> _Word:
        choice = self._random.choice
        kind, topic = choice(kinds), choice(self._topics)
        text = {
            "mention": f"@{topic}",
            "hashtag": f"#{topic}",
            "url": f"https://t.co/{self._random.getrandbits(32):x}",
            "smiley": choice(_SMILEYS),
            "word": choice(self._interjections),
        }[kind]
        upos, relation = _UNIVERSAL[kind]
        return _Word(text, text, upos, "", relation, self._kind_tags.get(kind), root)


def _parts_clauses(word: _Word, root: _Word) -> bool:
    """Whether it is a comma before a second main clause."""
    clause = word.head
    if not (word.text == "," and clause and clause.head is root):
        return False
    return clause.upos == "VERB" and clause.relation in ("conj", "parataxis")


def _words_of(request: Request, morphology: Morphology, dependencies: Dependencies) -> list[_Word]:
    columns = request.words, request.typed or request.words, *morphology, dependencies.relations
    words = [_Word(*row) for row in zip(*columns, strict=True)]
    for at, (word, head) in enumerate(zip(words, dependencies.heads, strict=True)):
        word.tag, word.head = (request.tags or {}).get(at), words[head - 1] if head else None
    return words


def _example_of(words: Sequence[_Word]) -> Example:
    numbers = {None: 0} | {word: number for number, word in enumerate(words, 1)}
    tags = {at: word.tag for at, word in enumerate(words) if word.tag}
    return Example(
        Request([word.text for word in words], tags, typed=[word.typed for word in words]),
        Analysis(
            morphology=Morphology([word.upos for word in words], [word.features for word in words]),
            dependencies=Dependencies(
                [numbers[word.head] for word in words], [word.relation for word in words]
            ),
        ),
    )
