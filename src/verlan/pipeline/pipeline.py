"""Loading a model, and running posts through its stages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verlan.document import Document, Sentence
from verlan.document.cleaning import clean, restore
from verlan.engine import Analysis, Engine
from verlan.engine.protocol import LAYERS, Layer
from verlan.errors import InputError
from verlan.grammar.settings import ParserSettings
from verlan.languages import load_language
from verlan.normalize.settings import MIN_CONFIDENCE, ChangeOptions
from verlan.pipeline.annotator import Annotator
from verlan.pipeline.first_pass import BATCH_SENTENCES, FirstPass
from verlan.pipeline.layers import (
    chosen_layers,
    corrects_spelling,
    engine_of,
    learned_layers,
    named_layers,
    offered_layers,
)
from verlan.pipeline.options import STAGES, STYLES, Options, Stage, Style, check_choice
from verlan.pipeline.workers import ordered_map
from verlan.projection.meta import Framed
from verlan.projection.rules import ProjectionRules
from verlan.runtime.batching import in_batches
from verlan.runtime.garbage import collecting_seldom
from verlan.store import Model, unpack_strings
from verlan.tokenize import Tokenizer
from verlan.treebank.styles import Styles
from verlan.ud.names import with_usual_capitals

if TYPE_CHECKING:
    from verlan.languages.lexicon import Lexicon
    from verlan.noisiness import Reference
    from verlan.normalize import Normalizer
    from verlan.normalize.disputes import Proofreader

LONGEST_POST = 1_000_000
"""In characters: a long novel. Memory grows with a post, which is analysed as a whole."""

BATCH_CHARACTERS = 120_000
"""Some 1,000 tweets: enough sentences of each length to spread the cost of a pass through the network."""

Names = str | Iterable[str] | None
"""Of layers."""


def load(
    model: str | Path,
    *,
    engine: str | None = None,
    normalize: bool = True,
    rules: Iterable[str | Path] = (),
    keep: Iterable[str] = (),
    min_confidence: float = MIN_CONFIDENCE,
    changes: Iterable[str] | None = None,
    alternatives: int = 0,
    tokenizer_data: Iterable[str | Path] = (),
    noisiness_threshold: float | None = None,
    functions: bool = True,
    style: Style = "auto",
    parser: ParserSettings | None = None,
    layers: Names = None,
) -> Pipeline:
    """The pipeline of a shipped model, ``"fr"`` or ``"en"``, or of a model folder.

    `engine` is ``"neural"`` if the model has it, unless `parser` sets the beams of the ``"grammar"`` engine.
    `rules` are files of your own rewrite rules, `keep` lists words never to rewrite, and `tokenizer_data`
    are files of your own smileys and abbreviations. With a `noisiness_threshold`, only posts that score above
    it are normalised. `functions` adds function labels to trees.
    A change of spelling is made if it has `min_confidence` and its kind is among `changes`, or is not ruled
    out there as in ``"no-case"``. Each token lists up to `alternatives` other readings.
    `style` brackets French clauses ``"nested"`` as in the French Social Media Bank, or ``"flat"`` as in
    Sequoia; ``"auto"`` follows, for each sentence, the treebank that it resembles.
    `layers` are what parsing gives, among ``"tags"``, ``"trees"``, ``"dependencies"`` and ``"entities"``; by
    default, all that the model has.
    """
    check_choice(style, STYLES, "a style")
    opened = Model.open(model)
    options = Options(
        model=opened.folder.resolve(),
        engine=engine_of(opened, engine, has_parser_settings=bool(parser)),
        normalize=normalize,
        rules=tuple(Path(path).resolve() for path in _several(rules)),
        keep=tuple(_several(keep)),
        change_options=ChangeOptions.of(min_confidence, changes, alternatives),
        tokenizer_data=tuple(Path(path).resolve() for path in _several(tokenizer_data)),
        noisiness_threshold=noisiness_threshold,
        functions=functions,
        style=style,
        parser=parser or ParserSettings(),
        layers=named_layers(layers),
    )
    return Pipeline(options)


def _several(values: Any) -> Iterable[Any]:
    return [values] if isinstance(values, str | Path) else values


@lru_cache(maxsize=4)
def _unpickle(options: Options, digest: str) -> Pipeline:
    """A worker gets the pipeline with every batch, and loads it once; again if the model is rewritten."""
    return Pipeline(options)


class Pipeline:
    """Call it on a post, or `pipe` many through it. Each stage loads when it is first needed."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.model = Model.open(options.model)
        self.model.check()
        self.language = load_language(self.model.language)
        self.tokenizer = Tokenizer.load(self.model, extra=options.tokenizer_data)
        self.projection = ProjectionRules.of(self.language)
        self._corrects_spelling = corrects_spelling(self.model, options.engine)
        self.layers_for()

    def __reduce__(self) -> tuple[Callable[..., Pipeline], tuple[Any, ...]]:
        return _unpickle, (self.options, self.model.digest)

    def __repr__(self) -> str:
        return f"<verlan.Pipeline {self.language.code} {self.options.engine}>"

    @cached_property
    def normalizer(self) -> Normalizer:
        from verlan.normalize import Normalizer

        return Normalizer.load(self.model, self.tokenizer, rules=self.options.rules, keep=self.options.keep)

    @property
    def has_engine(self) -> bool:
        """A model that is being trained can tokenize and normalise before it has one."""
        return self.options.engine in self.model

    @cached_property
    def engine(self) -> Engine:
        # Dependencies that are derived from trees need their functions, which are then taken off again.
        derives = "dependencies" not in learned_layers(self.model, self.options.engine)
        functions = self.options.functions or (derives and "dependencies" in (self.options.layers or LAYERS))
        if self.options.engine == "neural":
            from verlan.neural.engine import NeuralEngine

            return NeuralEngine(self.model, self.lexicon, functions=functions)
        from verlan.grammar.engine import GrammarEngine

        return GrammarEngine(self.model, self.options.parser, functions=functions, lexicon=self.lexicon)

    @cached_property
    def lexicon(self) -> Lexicon:
        from verlan.languages.lexicon import Lexicon

        return Lexicon.load(self.model)

    @cached_property
    def noisiness(self) -> Reference:
        from verlan.noisiness import Reference

        return Reference.load(self.model)

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.language)

    @cached_property
    def _annotator(self) -> Annotator:
        return Annotator(self.model, self.engine, self.lexicon, self.options, self._standard_name)

    def _standard_name(self, name: str) -> str:
        recases = self.options.normalize and "case" in self.options.change_options.changes
        return with_usual_capitals(name, self.normalizer.vocabulary.cased) if recases else name

    @cached_property
    def layers(self) -> frozenset[Layer]:
        """The layers of analysis that this model can give."""
        return offered_layers(learned_layers(self.model, self.options.engine))

    def layers_for(self, until: Stage = "parse", layers: Names = None) -> frozenset[Layer]:
        """Those that a call with these arguments fills."""
        check_choice(until, STAGES, "a stage")
        return chosen_layers(self.layers, named_layers(layers) or self.options.layers, until)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The canonical words of the trees that the model learned from."""
        part = self.options.engine  # Each engine's part bears its name.
        return frozenset(unpack_strings(self.model.read(part)["words"]) if part in self.model else ())

    def __call__(
        self, text: str, *, until: Stage = "parse", tokenized: bool = False, layers: Names = None
    ) -> Document:
        """Analyse one post. If `tokenized`, it is one sentence of tokens between spaces."""
        return self.batch([text], until=until, tokenized=tokenized, layers=layers)[0]

    def pipe(
        self,
        texts: Iterable[str],
        *,
        until: Stage = "parse",
        tokenized: bool = False,
        layers: Names = None,
        change_options: ChangeOptions | None = None,
        workers: int = 1,
    ) -> Iterator[Document]:
        """Analyse posts lazily: one document for each, in order, whatever the number of worker processes.

        `change_options` take the place of those that the pipeline was loaded with.
        """
        if isinstance(texts, str):
            raise InputError("pipe takes several posts; for one, call the pipeline itself")
        analyse = partial(
            self.batch,
            until=until,
            tokenized=tokenized,
            layers=named_layers(layers),
            change_options=change_options,
        )
        return _one_by_one(ordered_map(analyse, in_batches(texts, _cost, BATCH_CHARACTERS), workers))

    def batch(
        self,
        texts: Sequence[str],
        *,
        until: Stage = "parse",
        tokenized: bool = False,
        layers: Names = None,
        change_options: ChangeOptions | None = None,
    ) -> list[Document]:
        """Analyse a few posts together, which is faster than one by one and gives the same results."""
        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"a post must be a string, not {type(text).__name__}")
            if len(text) > LONGEST_POST:
                raise InputError(f"a post has {len(text):,} characters; the limit is {LONGEST_POST:,}")
        with collecting_seldom():
            if tokenized:
                posts, documents = [], list(map(self.tokenizer.pretokenized, texts))
            else:
                posts = list(map(clean, texts))
                documents = [self.tokenizer(post.text) for post in posts]
            self.analyse(
                documents, until=until, tokenized=tokenized, layers=layers, change_options=change_options
            )
            for post, document in zip(posts, documents, strict=False):
                restore(document, post)
        return documents

    def analyse(
        self,
        documents: Sequence[Document],
        *,
        until: Stage = "parse",
        tokenized: bool = False,
        layers: Names = None,
        change_options: ChangeOptions | None = None,
    ) -> None:
        """Run the stages after tokenisation, in place, on documents whose tokens may come from elsewhere."""
        chosen = self.layers_for(until, layers)
        proofreads = until != "tokenize" and self.options.normalize and self._corrects_spelling
        first_pass = self._annotator.first_pass(chosen) if chosen or proofreads else None
        if until != "tokenize":
            proofread = first_pass.proofread if first_pass and proofreads else None
            self._normalize(documents, tokenized, change_options or self.options.change_options, proofread)
        if first_pass and chosen:
            self._fill(documents, chosen, first_pass)

    def annotate(self, documents: Sequence[Document]) -> None:
        """Add the layers of analysis, in place, to documents that have their standard words."""
        chosen = self.layers_for()
        self._fill(documents, chosen, self._annotator.first_pass(chosen))

    def _fill(self, documents: Sequence[Document], layers: frozenset[Layer], first_pass: FirstPass) -> None:
        placed = [(sentence, one.text) for one in documents for sentence in one.sentences]
        for start in range(0, len(placed), BATCH_SENTENCES):
            self._annotator.fill(placed[start : start + BATCH_SENTENCES], layers, first_pass)

    def _normalize(
        self,
        documents: Sequence[Document],
        tokenized: bool,
        options: ChangeOptions,
        proofread: Proofreader | None,
    ) -> None:
        from verlan.normalize.rewrite import keep_as_typed

        threshold, noisy = self.options.noisiness_threshold, []
        for document in documents:
            if self.options.normalize and (
                threshold is None or self.noisiness.score(document.text) > threshold
            ):
                noisy.append(document)
            else:
                keep_as_typed(document)
        if noisy:
            self.normalizer(noisy, pretokenized=tokenized, options=options, proofread=proofread)

    def tag(self, sentences: Sequence[Sentence]) -> None:
        """Tag sentences that have their words, in place."""
        layers, annotator = self.layers_for("tag"), self._annotator
        annotator.fill([(sentence, "") for sentence in sentences], layers, annotator.first_pass(layers))

    def frame(self, sentences: Sequence[Sentence]) -> list[Framed]:
        """What the engine is asked about sentences that have their words."""
        return self._annotator.frame(sentences)

    def attach(self, sentence: Sentence, analysis: Analysis) -> None:
        """Give a sentence a tree over its words, and with it its tags, lemmas and tree over its tokens."""
        self._annotator.attach(sentence, analysis)


def _one_by_one(batches: Iterable[list[Document]]) -> Iterator[Document]:
    # Between two batches too, or the collector would go through each one just before it is dropped.
    with collecting_seldom():
        for batch in batches:
            batch.reverse()
            while batch:  # A document that the caller drops is freed at once, while it is in the cache.
                yield batch.pop()


def _cost(text: object) -> int:
    """In characters, with some for the post itself. What is not text is refused later."""
    return 20 + (len(text) if isinstance(text, str) else 0)
