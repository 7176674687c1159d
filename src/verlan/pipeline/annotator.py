"""Running an engine on sentences that have their words, and putting each layer that it finds on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from verlan.document import Entity, Link, Sentence, UdWord
from verlan.engine import Analysis, Engine
from verlan.engine.protocol import Layer
from verlan.languages import load_language
from verlan.pipeline.first_pass import FirstPass
from verlan.pipeline.layers import Layers
from verlan.pipeline.options import Options
from verlan.projection.meta import Framed, frames, with_arguments_restored, with_meta
from verlan.projection.onto_tokens import placed_trees, token_tags, uneven_links
from verlan.projection.register import PART as REGISTER
from verlan.projection.register import POST_ODDS, Register, doubted
from verlan.projection.rules import ProjectionRules
from verlan.store import Model
from verlan.tree import Bracket, Tree, split_label
from verlan.treebank.clean import strip_functions
from verlan.treebank.styles import Styles
from verlan.ud.entities import entities_of
from verlan.ud.morphology import Dictionary
from verlan.ud.words import UdBuilder

if TYPE_CHECKING:
    from verlan.languages.lexicon import Lexicon


class Annotator:
    """The part of a pipeline that comes after normalisation."""

    def __init__(
        self,
        model: Model,
        engine: Engine,
        lexicon: Lexicon,
        options: Options,
        standard_name: Callable[[str], str],
    ) -> None:
        self._standard_name = standard_name
        self._model, self._engine, self._lexicon, self._options = model, engine, lexicon, options
        language = load_language(model.language)
        self._language, self._styles = language.name, Styles(language)
        self._projection = ProjectionRules.of(language)
        self._dictionary = Dictionary(self._language, lexicon)
        self._post_odds: dict[str, float] = model.settings(options.engine).get(POST_ODDS, {})

    def frame(self, sentences: Sequence[Sentence]) -> list[Framed]:
        tag = partial(self._engine.analyse, layers=self._of_engine(frozenset(["tags"])))
        return frames(sentences, self._projection, tag, self._dictionary.lemma)

    def first_pass(self, layers: Layers) -> FirstPass:
        """What `fill` needs for these layers. The normaliser may proofread with it beforehand."""
        return FirstPass(self._engine, self._projection, self._lexicon, self._of_engine(layers))

    def fill(self, placed: Sequence[tuple[Sentence, str]], layers: Layers, first_pass: FirstPass) -> None:
        """Add layers to sentences, each of which comes with the text of its post."""
        analyse = partial(self._engine.analyse, layers=first_pass.layers)
        first = first_pass([sentence for sentence, _ in placed])
        found = with_arguments_restored(first, self._projection, analyse, self._dictionary.lemma)
        for (sentence, text), (framed, inner) in zip(placed, found, strict=True):
            if inner.tree:
                self._set_treebank_layers(sentence, framed, inner, trees="trees" in layers)
            elif inner.dependencies:
                self._set_universal_tags(sentence, self._ud_words(inner, framed.start, sentence))
            if "dependencies" in layers:
                sentence.defer_ud_words(partial(self._ud_words, inner, framed.start))
            if "entities" in layers and inner.entities is not None:
                sentence.entities = (
                    self._entities(sentence, text, inner, framed.start) if inner.entities else []
                )

    def _entities(self, sentence: Sentence, text: str, inner: Analysis, shift: int) -> list[Entity]:
        brackets = [Bracket(label, start + shift, end + shift) for label, start, end in inner.entities or ()]
        entities = entities_of(sentence, text, brackets, inner.entity_confidences)
        for entity in entities:
            entity.normalized = self._standard_name(entity.normalized)
        return entities

    def _of_engine(self, layers: Layers) -> Layers:
        """What the engine must find for a sentence to get these layers."""
        learned = self._engine.layers
        stand_ins: dict[Layer, Layer] = {"dependencies": "trees", "tags": "dependencies"}
        return frozenset(layer if layer in learned else stand_ins.get(layer, layer) for layer in layers)

    def _set_treebank_layers(
        self, sentence: Sentence, framed: Framed, inner: Analysis, *, trees: bool
    ) -> None:
        whole = with_meta(framed, inner, [word.text for word in sentence.words], self._projection.meta)
        is_edited = bool(self._register and self._register.is_edited([one.text for one in sentence.tokens]))
        tree, confidence, of_tags = whole.tagged, whole.confidence, whole.tag_confidences
        if self._post_odds and not is_edited:
            (confidence,) = doubted([confidence], self._post_odds.get("trees", 1))
            of_tags = doubted(of_tags, self._post_odds.get("tags", 1))
        if not trees:
            return self._set_tags(sentence, tree.tags, of_tags)
        tree = self._styled(tree, is_edited)
        tree = tree if self._options.functions else strip_functions(tree)
        self.attach(sentence, Analysis(tree, confidence, whole.fallback, of_tags))

    def attach(self, sentence: Sentence, analysis: Analysis) -> None:
        """See `Pipeline.attach`."""
        tree, sentence.confidence, sentence.fallback = analysis.tagged, analysis.confidence, analysis.fallback
        links = uneven_links(sentence)
        self._set_tags(sentence, tree.tags, analysis.tag_confidences, links)
        sentence.tree, sentence.normalized_tree = placed_trees(
            sentence, tree, self._projection, links, self._language
        )

    def _set_tags(
        self,
        sentence: Sentence,
        labels: Sequence[str],
        confidences: Sequence[float] = (),
        links: Sequence[Link] | None = None,
    ) -> None:
        lemma, tags = self._dictionary.lemma, [split_label(label)[0] for label in labels]
        for word, tag, confidence in zip_longest(sentence.words, tags, confidences):
            word.tag, word.lemma, word.tag_confidence = tag, lemma(word.text, tag), confidence
        for token, tag in zip(
            sentence.tokens, token_tags(sentence, tags, self._projection, links), strict=True
        ):
            token.tag = tag

    def _set_universal_tags(self, sentence: Sentence, ud_words: Sequence[UdWord]) -> None:
        """A model with no tags of its own gives each word the UPOS of its first part."""
        tags = {word.word: word.upos for word in reversed(ud_words)}
        leaves = tuple(word.text for word in sentence.words)
        self._set_tags(sentence, [tags[at] for at in range(len(leaves))])
        for word in ud_words:
            if word.text == leaves[word.word]:
                sentence.words[word.word].lemma = word.lemma

    def _ud_words(self, inner: Analysis, start: int, sentence: Sentence) -> list[UdWord]:
        return self._builder(sentence, inner, start)

    @cached_property
    def _builder(self) -> UdBuilder:
        return UdBuilder(self._language, self._dictionary)

    @cached_property
    def _register(self) -> Register | None:
        return self._model.build(REGISTER, Register) if REGISTER in self._model else None

    def _styled(self, tree: Tree, is_edited: bool) -> Tree:
        """A model with no register learned from one style, which it keeps unless asked for the other."""
        style = "flat" if self._options.style == "auto" and is_edited else self._options.style
        return tree if style in ("auto", "learned") else getattr(self._styles, style)(tree)
