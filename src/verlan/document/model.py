"""A post and what each stage learns about it. Stages add to a document and never alter its text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, NamedTuple

from verlan.document.fields import Key
from verlan.document.notebook import in_notebook
from verlan.tree import Tree


class Change(NamedTuple):
    """Why the normaliser rewrote a run of tokens, and how sure it is."""

    kind: Annotated[str, Key("Why the token was rewritten.", "normalize")]
    confidence: Annotated[float, Key("The probability that the rewriting is right.", "normalize")]


@dataclass(slots=True)
class Alternative:
    """A reading that the normaliser weighed and did not write."""

    text: Annotated[str, Key("In standard spelling.")]
    kind: Annotated[str, Key("The kind of change that it would be; empty for the text as typed.")]
    confidence: Annotated[float, Key("The probability that it is right.")]
    tokens: Annotated[range, Key("The indices of the sentence's tokens that it is read from.")]


@dataclass(slots=True)
class Token:
    """A slice of the post: `text[start:end]` is its text."""

    text: Annotated[str, Key("As typed.")]
    start: Annotated[
        int, Key("In Unicode code points. JavaScript and Java count an emoji as two units; here it is one.")
    ]
    end: Annotated[int, Key("Just after the last character.")]
    kind: Annotated[
        str,
        Key(
            "word, number, punct, open_quote, close_quote, punct_run, symbol, url, email, mention, hashtag, "
            "smiley, emoji, code or meta."
        ),
    ] = "word"
    norm: Annotated[
        str | None,
        Key(
            "The ordinary spelling. Of tokens read together, the first holds it and the others are empty.",
            "normalize",
            after="end",
        ),
    ] = None
    change: Annotated[
        Change | None, Key("Set on the first token of a run that the normaliser rewrote.", "normalize")
    ] = None
    tag: Annotated[
        str | None,
        Key("The part of speech. A contraction joins several with +.", "tags", after="end", is_label=True),
    ] = None
    language: Annotated[
        str | None,
        Key(
            "The code of its language, which may differ from the post's; und for an unknown one.",
            "normalize",
            column="token_language",
        ),
    ] = None
    alternatives: Annotated[
        list[Alternative] | None, Key("On request, its next best readings, the likeliest first.", "normalize")
    ] = None


@dataclass(slots=True)
class Word:
    """A unit of the standard language, cut as the phrase treebank cuts it: `qu'`, `parce que`, `n't`."""

    text: Annotated[str, Key("In standard spelling.")]
    tokens: Annotated[range, Key("The indices of the sentence's tokens that it is read from.")]
    tag: Annotated[str | None, Key("The part of speech.", "tags", is_label=True)] = None
    lemma: Annotated[str | None, Key("The dictionary form.", "tags")] = None
    tag_confidence: Annotated[
        float | None, Key("The probability that the tag is right, from the neural engine.", "tags")
    ] = None


@dataclass(slots=True)
class UdWord:
    """A standard word, cut as Universal Dependencies cuts it: `du` is `de` and `le`."""

    text: Annotated[str, Key("In standard spelling.")]
    lemma: Annotated[str, Key("The dictionary form.")]
    upos: Annotated[str, Key("The universal part of speech.", is_label=True)]
    feats: Annotated[str, Key("Its features, such as `Gender=Fem|Number=Sing`; empty if it has none.")]
    head: Annotated[
        int, Key("The rank in `ud_words` of the word that it depends on, from 1; 0 for the root.")
    ]
    deprel: Annotated[str, Key("Its relation to that word, such as `nsubj`.", is_label=True)]
    tokens: Annotated[range, Key("The indices of the sentence's tokens that it is read from.")]
    word: Annotated[int, Key("The index in `words` of the word that it is, or is a part of.")]
    start: Annotated[int, Key("Of what was typed for it. Words typed as one, as in `du`, share their place.")]
    end: Annotated[int, Key("Just after the last character.")]
    confidence: Annotated[
        float | None, Key("The probability that head and relation are right, from a model that learned them.")
    ] = None

    @property
    def features(self) -> dict[str, str]:
        """`feats` by name."""
        return dict(feature.partition("=")[::2] for feature in self.feats.split("|") if feature)


@dataclass(slots=True)
class Entity:
    """A name in the post: `text[start:end]` is its text."""

    label: Annotated[str, Key("PER, LOC, ORG or MISC.", is_label=True)]
    start: Annotated[int, Key("In Unicode code points.")]
    end: Annotated[int, Key("Just after the last character.")]
    text: Annotated[str, Key("As typed.")]
    normalized: Annotated[str, Key("In ordinary spelling.")]
    tokens: Annotated[range, Key("The indices of the sentence's tokens that it is read from.")]
    confidence: Annotated[float | None, Key("The probability that span and label are right.")] = None


class Link(NamedTuple):
    """A run of tokens and the run of words it stands for, as indices in a sentence."""

    tokens: range
    words: range


@dataclass(slots=True)
class Sentence:
    """Tokens as typed, standard words, and each layer of analysis that was asked for."""

    tokens: Annotated[list[Token], Key("As typed.", may_be_empty=False)]
    words: Annotated[list[Word], Key("The standard words.", "normalize")] = field(default_factory=list)
    tree: Annotated[Tree | None, Key("Brackets over the tokens as typed.", "trees")] = None
    normalized_tree: Annotated[Tree | None, Key("Brackets over the standard words.", "trees")] = None
    confidence: Annotated[float | None, Key("In the tree, from 0 to 1.", "trees")] = None
    fallback: Annotated[
        str | None, Key("What the parser had to give up to reach a tree.", "trees", null_beside="confidence")
    ] = None
    ud_words: Annotated[
        list[UdWord], Key("The words of Universal Dependencies, which form one tree.", "dependencies")
    ] = field(default_factory=list)
    entities: Annotated[
        list[Entity] | None, Key("The named entities, from a model that learned to find them.", "entities")
    ] = None
    _make_ud_words: Callable[[Sentence], list[UdWord]] | None = field(
        default=None, init=False, repr=False, compare=False
    )

    def defer_ud_words(self, make: Callable[[Sentence], list[UdWord]]) -> None:
        """Leave `ud_words` to be made when first read, so that it costs nothing to those who never read it.

        Comparing, copying or pickling the sentence reads it.
        """
        self._make_ud_words = make
        self.ud_words = []  # It may have been deleted already.
        del self.ud_words

    if not TYPE_CHECKING:  # A type checker would take any misspelt attribute for a valid one.

        def __getattr__(self, name):
            # Python calls this only for an attribute that is not set.
            if name == "ud_words" and (make := self._make_ud_words):
                self.ud_words = make(self)
                self._make_ud_words = None
            return object.__getattribute__(self, name)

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

    def to_dependency_svg(self) -> str:
        """The arcs between `ud_words`, with a band under each entity; failing those, the tokens."""
        from verlan.tree.arcs import DrawnName, DrawnWord, draw_arcs

        words = [
            DrawnWord(
                one.text, one.start, one.end, one.upos, one.head, one.deprel, f"{one.lemma} {one.feats}"
            )
            for one in self.ud_words
        ] or [DrawnWord(token.text, token.start, token.end) for token in self.tokens]
        return draw_arcs(words, [DrawnName(one.label, one.start, one.end) for one in self.entities or ()])

    def drawings(self) -> list[str]:
        """One of the tree or the tags, and one of the dependencies and entities, for the layers it has."""
        arcs = [self.to_dependency_svg()] if self.ud_words or self.entities else []
        return arcs if arcs and not (self.tree or self.normalized_tree) else [self.to_svg(), *arcs]

    def _repr_html_(self) -> str:
        return in_notebook([self.drawings()], 1)


@dataclass(slots=True)
class Document:
    """One post."""

    text: Annotated[str, Key("The post as given.")]
    sentences: Annotated[list[Sentence], Key("In order. A blank post has none.")] = field(
        default_factory=list
    )
    normalized: Annotated[str | None, Key("The post in ordinary spelling.", "normalize", after="text")] = None
    language: str | None = None
    """What ``load_language`` takes."""

    def _repr_html_(self) -> str:
        return in_notebook(map(Sentence.drawings, self.sentences), len(self.sentences))
