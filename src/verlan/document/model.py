"""A post and what each stage learns about it. Stages add to a document and never alter its text."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from verlan.document.notebook import in_notebook
from verlan.tree import Tree


class Change(NamedTuple):
    """Why the normaliser rewrote a run of tokens, and how sure it is, from 0 to 1."""

    kind: str
    confidence: float


@dataclass(slots=True)
class Token:
    """A slice of the input: ``text[token.start:token.end] == token.text``, in code points."""

    text: str
    start: int
    end: int
    kind: str = "word"
    """``word``, ``number``, ``punct``, ``open_quote``, ``close_quote``, ``punct_run``, ``symbol``, ``url``,
    ``email``, ``mention``, ``hashtag``, ``smiley``, ``emoji`` or ``meta``."""
    norm: str | None = None
    """The ordinary spelling. In a run of tokens read together, the first holds it and the others ``""``."""
    change: Change | None = None
    """Set on the first token of a run that the normaliser rewrote."""
    tag: str | None = None


@dataclass(slots=True)
class Word:
    """A unit of the standard language, cut as the treebank cuts it: ``qu'``, ``parce que``, ``n't``."""

    text: str
    tokens: range
    """The indices in ``Sentence.tokens`` of the run of tokens that this word is read from."""
    tag: str | None = None
    lemma: str | None = None
    tag_confidence: float | None = None
    """The probability that the tag is right; only the neural engine gives it."""


class Link(NamedTuple):
    """A run of tokens and the run of words it stands for, as indices in a sentence."""

    tokens: range
    words: range


@dataclass(slots=True)
class Sentence:
    """Tokens as typed, standard words, and a tree over each. A stage that did not run leaves its default."""

    tokens: list[Token]
    words: list[Word] = field(default_factory=list)
    tree: Tree | None = None
    normalized_tree: Tree | None = None
    confidence: float | None = None
    fallback: str | None = None
    """What the parser had to give up to reach a tree; ``None`` when it gave up nothing."""

    @property
    def alignment(self) -> list[Link]:
        """Links that cover every token and every word once, in order."""
        links = []
        start = 0
        for tokens, words in groupby(self.words, key=lambda word: word.tokens):
            end = start + sum(1 for _ in words)
            links.append(Link(tokens, range(start, end)))
            start = end
        return links

    def to_svg(self) -> str:
        """The tree over the tokens, or what earlier stages found, with each standard form under its token."""
        from verlan.tree.drawing import draw

        tokens = self.tokens
        if self.tree is None and self.normalized_tree is not None:
            return draw(self.normalized_tree)
        tree = self.tree or Tree(
            tuple(token.text for token in tokens),
            tuple(token.tag or "" for token in tokens),
            offsets=tuple((token.start, token.end) for token in tokens),
        )
        return draw(tree, glosses=["" if token.norm == token.text else token.norm or "" for token in tokens])

    def _repr_html_(self) -> str:
        return in_notebook([self.to_svg()], 1)


@dataclass(slots=True)
class Document:
    """One post."""

    text: str
    sentences: list[Sentence] = field(default_factory=list)
    normalized: str | None = None
    """The post in ordinary spelling."""
    language: str | None = None
    """What ``load_language`` takes."""

    def _repr_html_(self) -> str:
        return in_notebook(map(Sentence.to_svg, self.sentences), len(self.sentences))
