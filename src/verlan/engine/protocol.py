"""What the pipeline asks of an engine, and what it gets back."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, get_args

from verlan.errors import InputError
from verlan.tree import Bracket, Tree

Layer = Literal["spelling", "tags", "trees", "dependencies", "entities"]
"""What an engine can find. Trees come with tags, and dependencies with morphology."""

LAYERS: tuple[Layer, ...] = get_args(Layer)[1:]
"""Those that users choose among. Spelling belongs to the normaliser's stage, which has its own options."""


class Request(NamedTuple):
    """One sentence of standard words, with what is already known about it."""

    words: Sequence[str]
    tags: Mapping[int, str] | None = None
    """The tags that some words must have, by position."""
    brackets: Sequence[Bracket] = ()
    """Phrases that the tree must hold."""
    typed: Sequence[str] = ()
    """What was typed for each word; empty if the words themselves were."""

    def check(self) -> None:
        """Refuse constraints that point outside the sentence."""
        length = len(self.words)
        fits = len(self.typed) in (0, length)
        for at in self.tags or ():
            fits &= 0 <= at < length
        for _, start, end in self.brackets:
            fits &= 0 <= start < end <= length
        if not fits:
            raise InputError(f"a request's tags, phrases and typed forms must fit its {length} words")


UNKNOWN_FEATURES = "?"
"""In a gold analysis, the features of a word that teaches only its universal tag."""


class Morphology(NamedTuple):
    """For each word, its universal tag and its features (``Gender=Fem|Number=Sing``, or ``""``)."""

    upos: Sequence[str]
    features: Sequence[str]


class Dependencies(NamedTuple):
    """One tree over the words. A head counts from 1, and is 0 for the root."""

    heads: Sequence[int]
    relations: Sequence[str]
    confidences: Sequence[float] = ()
    """The probability that each head and relation are both right, from an engine that knows it."""


class Correction(NamedTuple):
    """An edit to the word at some position, as `verlan.engine.edits` writes it."""

    word: int
    edit: str
    confidence: float = 1.0


class Analysis(NamedTuple):
    """What is known of the words of a request. A layer that is absent, or was not asked for, is ``None``.

    Where a word is several words of Universal Dependencies (``du``, ``parce que``), it has the morphology
    and the relation of the first of them whose head lies outside it.
    """

    tree: Tree | None = None
    """The tags and, with the layer of trees, the phrases and their function labels."""
    confidence: float = 1.0
    """That of the phrases."""
    fallback: str | None = None
    """What had to be given up to reach a tree."""
    tag_confidences: Sequence[float] = ()
    """The probability that each tag is right, from an engine that knows it."""
    morphology: Morphology | None = None
    dependencies: Dependencies | None = None
    entities: Sequence[Bracket] | None = None
    entity_confidences: Sequence[float] = ()
    """The probability that each entity is right, from an engine that knows it."""
    corrections: Sequence[Correction] | None = None
    """The plausible ones, of which a word may have several. The other layers are of the words as given."""

    @property
    def tagged(self) -> Tree:
        """`tree`, for a caller that cannot work without it."""
        if self.tree is None:
            raise InputError("this model learned neither tags nor phrase-structure trees")
        return self.tree


class Engine(Protocol):
    """Analyses batches. A sentence's result never depends on its neighbours in the batch."""

    layers: frozenset[Layer]
    """Those that it can find."""

    def analyse(self, requests: Sequence[Request], layers: Collection[Layer]) -> list[Analysis]:
        """Those of `layers` that it can find."""

    def tag(self, requests: Sequence[Request]) -> list[Analysis]:
        """Trees with tags and no phrase."""
        return self.analyse(requests, ["tags"])

    def parse(self, requests: Sequence[Request]) -> list[Analysis]:
        """Trees with tags, phrases and function labels."""
        return self.analyse(requests, ["tags", "trees"])
