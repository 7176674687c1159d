"""The spaCy component: ``nlp.add_pipe("verlan")``.

spaCy imports this module whenever it makes any pipeline, so importing it loads no model and claims no
extension name.
"""

# Annotations are not postponed here: spaCy 3.8.2 fails on a factory whose parameter types are strings.
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from msgspec import msgpack

import verlan
from verlan.document import Document
from verlan.errors import MissingExtraError
from verlan.normalize.settings import MIN_CONFIDENCE
from verlan.runtime.atomic import atomic_file

try:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.util import minibatch
except ModuleNotFoundError as error:
    raise MissingExtraError(
        "the component needs Verlan's `spacy` extra; in Verlan's folder, run: pip install \".[spacy]\""
    ) from error

from verlan.integrations.foreign_tokens import Cutting, parse_onto
from verlan.integrations.spacy_extensions import register_extensions, store

if TYPE_CHECKING:
    from verlan.pipeline import Pipeline

__all__ = ["Component", "make_component", "register_extensions"]

_RULES = "rules.msgpack"
_NOT_A_START = 2**64 - 1
"""-1, in spaCy's unsigned arrays."""


@Language.factory(
    "verlan",
    default_config={
        "model": None,
        "engine": None,
        "normalize": True,
        "functions": True,
        "rules": [],
        "keep": [],
        "min_confidence": MIN_CONFIDENCE,
        "changes": None,
        "alternatives": 0,
    },
    assigns=["token.tag", "token.is_sent_start"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    normalize: bool,
    functions: bool,
    rules: list[str],
    keep: list[str],
    engine: str | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    changes: list[str] | None = None,
    alternatives: int = 0,
) -> "Component":
    """The options are those of `verlan.load`. With no `model`, that of the spaCy pipeline's language."""
    options: dict[str, Any] = {"normalize": normalize, "functions": functions, "rules": rules, "keep": keep}
    options |= {"min_confidence": min_confidence, "changes": changes, "alternatives": alternatives}
    return Component(verlan.load(model or str(nlp.lang), engine=engine, **options))


class Component:
    """Parses spaCy's documents. It keeps their tokens, and any sentence boundaries and tags they have."""

    def __init__(self, pipeline: "Pipeline", saved_rules: bytes | None = None) -> None:
        self.pipeline = pipeline
        self._saved_rules: bytes | None = None
        register_extensions()
        if saved_rules:
            self.from_bytes(saved_rules)

    def __reduce__(self) -> tuple[type[Self], tuple["Pipeline", bytes | None]]:
        # Through __init__, so that a new process registers the extensions too.
        return type(self), (self.pipeline, self._saved_rules)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The name and content of each rule file. The config has only their paths on this machine."""
        rules = self.pipeline.options.rules
        return self._saved_rules or msgpack.encode([(path.name, path.read_bytes()) for path in rules])

    def from_bytes(self, saved: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Use the rule files that `to_bytes` saved, instead of those that the config names."""
        from verlan.pipeline import Pipeline

        options, paths = self.pipeline.options, []
        with TemporaryDirectory() as folder:
            for number, (name, content) in enumerate(msgpack.decode(saved, type=list[tuple[str, bytes]])):
                paths.append(Path(folder, f"{number}-{Path(name).name}"))
                paths[-1].write_bytes(content)
            if paths or options.rules:
                self.pipeline = Pipeline(replace(options, rules=tuple(paths)))
                _ = self.pipeline.normalizer  # It reads the files now, while they exist.
        self._saved_rules = saved
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        with atomic_file(Path(path, _RULES)) as file:
            file.write(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        saved = Path(path, _RULES)
        return self.from_bytes(saved.read_bytes()) if saved.exists() else self

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        for doc, document in zip(docs, parse_onto(self.pipeline, list(map(_cutting, docs))), strict=True):
            store(doc, document)
            _fill_in(doc, document)


def _cutting(doc: Doc) -> Cutting:
    text = doc.text
    spans = [(start, start + length) for start, length in doc.to_array(["IDX", "LENGTH"]).tolist()]
    starts = [sentence.start_char for sentence in doc.sents] if doc.has_annotation("SENT_START") else None
    return Cutting(text, [(start, end) for start, end in spans if not text[start:end].isspace()], starts)


def _fill_in(doc: Doc, document: Document) -> None:
    """Tags and sentence starts, where `doc` has none. By arrays: setting one start reads every token."""
    number = doc.vocab.strings.add
    tags = {token.start: number(token.tag or "") for one in document.sentences for token in one.tokens}
    columns: Any = doc.to_array(["IDX", "TAG"])
    starts = columns[:, 0].tolist()
    columns[:, 1] = [own or tags.get(start, 0) for start, own in columns.tolist()]
    doc.from_array(["TAG"], columns[:, 1])
    if not doc.has_annotation("SENT_START"):
        firsts = {0, *(sentence.tokens[0].start for sentence in document.sentences[1:])}
        columns[:, 1] = [1 if start in firsts else _NOT_A_START for start in starts]
        doc.from_array(["SENT_START"], columns[:, 1])
