"""Posts to documents, in any process: the choice of language, a cache of repeats, and failures kept apart."""

from __future__ import annotations

import hashlib
from array import array
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, NamedTuple

from verlan.corpus.identify import Identifier
from verlan.document import Document
from verlan.document.cleaning import clean
from verlan.document.fields import Step
from verlan.engine.protocol import Layer
from verlan.errors import InputError, ModelError
from verlan.formats.files import one_line
from verlan.languages import load_language
from verlan.pipeline import LONGEST_POST, Pipeline, Stage, load
from verlan.pipeline.layers import (
    chosen_layers,
    engine_of,
    learned_layers,
    named_layers,
    offered_layers,
    steps_of,
)
from verlan.pipeline.options import STAGES, check_choice
from verlan.store import MANIFEST, Model, shipped_languages

AUTO = "auto"
HARMLESS = "It works, et sa marche bi1."
"""A post that tells a bad row from a broken installation."""

_LONGEST_ERROR = 300
_CACHED_CHARACTERS = 100_000
"""A parsed character takes some 200 bytes, so the cache stays near 20 MB."""
_SIGHTINGS = 1 << 19
"""Slots for the hashes of posts seen once: 4 MB."""


class Outcome(NamedTuple):
    """What became of a post. Without a document, it failed or is in another language."""

    document: Document | None
    language: str | None = None
    error: str | None = None


class Analyser:
    """Runs posts through the pipeline of their language. `options` are those of `verlan.load`.

    `language` is ``"auto"``, a shipped model, a model folder, or a language folder, whose tables can
    tokenize and normalise. An analyser pickles as its settings, and each process loads its models once.
    """

    def __init__(
        self, language: str | Path = AUTO, *, until: Stage = "parse", tokenized: bool = False, **options: Any
    ) -> None:
        check_choice(until, STAGES, "a stage")
        self.language = str(language if language in (AUTO, *shipped_languages()) else _folder(language))
        self.until, self.tokenized, self.options = until, tokenized, options
        self.names = shipped_languages() if language == AUTO else [self.language]
        if _is_language_folder(self.language) and until in ("tag", "parse"):
            cause = f"a language folder has no model to {until} with; make one with `verlan train --lang`"
            raise InputError.at(language, cause)
        if options.get("layers") is not None:
            options["layers"] = named_layers(options["layers"])
        self._pipelines: dict[str, Pipeline] = {}
        self._cache = RepeatCache()
        self._lock = Lock()

    def __reduce__(self) -> tuple[Callable[..., Analyser], tuple[Any, ...]]:
        options = tuple(
            (key, tuple(value) if isinstance(value, list) else value) for key, value in self.options.items()
        )
        return _unpickle, (self.language, self.until, self.tokenized, options, self.fingerprint)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that results depend on: version, options, models, tables and the user's files."""
        from importlib.metadata import version

        digest = hashlib.sha256(repr((version("verlan"), self.until, self.tokenized)).encode())
        for key, value in sorted(self.options.items()):
            if key in ("rules", "tokenizer_data"):
                value = [
                    Path(path).read_bytes() for path in ([value] if isinstance(value, str | Path) else value)
                ]
            digest.update(repr((key, list(value) if isinstance(value, tuple) else value)).encode())
        for name in self.names:
            language = name
            if not _is_language_folder(name):
                model = Model.open(name)
                language = model.language
                digest.update(repr(model.manifest["parts"]).encode())
            for table in sorted(filter(Path.is_file, load_language(language).folder.iterdir())):
                digest.update(table.read_bytes())
        return digest.hexdigest()

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """What it fills in the posts of at least one of its languages. No model is loaded to find out."""
        layers: set[Layer] = set()
        for model in map(Model.open, self.names if self.until in ("tag", "parse") else ()):
            has_settings = bool(self.options.get("parser"))
            engine = engine_of(model, self.options.get("engine"), has_parser_settings=has_settings)
            offered = offered_layers(learned_layers(model, engine))
            layers |= chosen_layers(offered, self.options.get("layers"), self.until)
        return steps_of(self.until, frozenset(layers))

    def pipeline(self, name: str) -> Pipeline:
        """The pipeline of one language, loaded when first asked for."""
        if name not in self._pipelines:
            if _is_language_folder(name):
                with TemporaryDirectory() as folder:  # A model without parts is read no further.
                    Model.create(Path(folder), name)
                    self._pipelines[name] = load(folder, **self.options)
            else:
                self._pipelines[name] = load(name, **self.options)
            if self.options.get("rules") and self.until != "tokenize":
                # A faulty rule file is no fault of the first noisy post.
                _ = self._pipelines[name].normalizer
        return self._pipelines[name]

    def __call__(self, texts: Sequence[str]) -> list[Outcome]:
        """One outcome for each text. Equal texts share one, so treat documents as read-only."""
        with self._lock:  # The threads of a Dask worker share an analyser.
            distinct = dict.fromkeys(texts)
            outcomes = {text: cached for text in distinct if (cached := self._cache.get(text))}
            for text, outcome in self._analyse([text for text in distinct if text not in outcomes]):
                outcomes[text] = outcome
                self._cache.offer(text, outcome)
        return [outcomes[text] for text in texts]

    @cached_property
    def identify(self) -> Callable[[str], str]:
        """Gives a post one of `names`, or the code of another language."""
        return Identifier(self.names) if self.language == AUTO else lambda text: self.language

    def _analyse(self, texts: Sequence[str]) -> Iterable[tuple[str, Outcome]]:
        by_name = defaultdict(list)
        for text in texts:
            if len(text) > LONGEST_POST:
                error = f"the post has {len(text):,} characters; the limit is {LONGEST_POST:,}"
                yield text, Outcome(None, error=error)
            elif not text.strip():
                yield text, Outcome(Document(text, [], None if self.until == "tokenize" else text))
            elif (name := self.identify(clean(text).text)) in self.names:
                by_name[name].append(text)
            else:
                yield text, Outcome(None, name)
        for name, group in by_name.items():
            pipeline = self.pipeline(name)
            analyse = partial(pipeline.batch, until=self.until, tokenized=self.tokenized)
            code = pipeline.language.code
            try:
                outcomes = [Outcome(document, code) for document in analyse(group)]
            except Exception:
                analyse([HARMLESS])  # What fails on this too is a fault of the model, and stops the run.
                outcomes = [_alone(analyse, text, code) for text in group]
            yield from zip(group, outcomes, strict=True)


def _alone(analyse: Callable[[list[str]], list[Document]], text: str, language: str) -> Outcome:
    try:
        return Outcome(analyse([text])[0], language)
    except (ModelError, OSError):
        raise
    except Exception as error:
        return Outcome(None, language, described(error))


def described(error: Exception) -> str:
    """An error that nobody foresaw, on one line."""
    return one_line(f"{type(error).__name__}: {error}")[:_LONGEST_ERROR]


class RepeatCache:
    """The outcomes of the latest posts that came more than once. Those seen once leave only a hash."""

    def __init__(self, characters: int = _CACHED_CHARACTERS) -> None:
        self._outcomes: OrderedDict[str, Outcome] = OrderedDict()
        self._sightings = array("q", [0]) * _SIGHTINGS
        self._room = characters

    def get(self, text: str) -> Outcome | None:
        if outcome := self._outcomes.get(text):
            self._outcomes.move_to_end(text)
        return outcome

    def offer(self, text: str, outcome: Outcome) -> None:
        """Keep a fresh outcome if its text was seen before."""
        mark = hash(text)
        if self._sightings[mark % _SIGHTINGS] != mark or outcome.error:
            self._sightings[mark % _SIGHTINGS] = mark
            return
        self._outcomes[text] = outcome
        self._room -= len(text)
        while self._room < 0:
            self._room += len(self._outcomes.popitem(last=False)[0])


def _folder(name: str | Path) -> Path:
    if not _is_language_folder(str(name)):
        Model.open(name)
    return Path(name).resolve()


def _is_language_folder(name: str) -> bool:
    if name in (AUTO, *shipped_languages()):
        return False
    return Path(name, "language.toml").is_file() and not Path(name, MANIFEST).exists()


_UNPICKLING = Lock()


def _unpickle(*settings: Any) -> Analyser:
    with _UNPICKLING:
        return _shared(*settings)


@lru_cache(maxsize=4)
def _shared(language: str, until: Stage, tokenized: bool, options: Any, fingerprint: str) -> Analyser:
    analyser = Analyser(language, until=until, tokenized=tokenized, **dict(options))
    if analyser.fingerprint != fingerprint:
        raise ModelError("a worker has other models, rule files or another version of Verlan than the run")
    return analyser
