"""The component: it analyses spaCy's documents in batches, and is saved with the user's own files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from weakref import WeakKeyDictionary

from msgspec import msgpack
from spacy.tokens import Doc
from spacy.util import minibatch

from verlan.document import Document
from verlan.integrations.foreign_tokens import Cutting, parse_onto
from verlan.integrations.spacy.attributes import write_attributes
from verlan.integrations.spacy.extensions import register_extensions, store
from verlan.pipeline import Pipeline
from verlan.runtime.atomic import atomic_file
from verlan.runtime.garbage import collecting_seldom

_FILES = "files.msgpack"
_OPTIONS_WITH_FILES = ("rules", "tokenizer_data")


class Component:
    """Parses spaCy's documents. It keeps their tokens and, unless it may `overwrite`, their annotations.

    `tokenizer_data` is read only when needed: a saved pipeline names files of another machine, and brings
    their content afterwards.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        overwrite: bool = False,
        tokenizer_data: tuple[Path, ...] = (),
        saved_files: bytes | None = None,
    ) -> None:
        self._loaded, self.overwrite, self._saved_files = pipeline, overwrite, saved_files
        self._options = replace(
            pipeline.options, tokenizer_data=tokenizer_data or pipeline.options.tokenizer_data
        )
        self.tokenized: WeakKeyDictionary[Doc, Document] = WeakKeyDictionary()
        """What Verlan's tokenizer found in the documents that it made, which need not be cut again."""
        register_extensions()
        if saved_files:
            self.from_bytes(saved_files)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # Through __init__, so that a new process registers the extensions too.
        return type(self), (self._loaded, self.overwrite, self._options.tokenizer_data, self._saved_files)

    @cached_property
    def pipeline(self) -> Pipeline:
        return self._loaded if self._options == self._loaded.options else Pipeline(self._options)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The name and content of each of the user's files. The config has only their paths."""
        return self._saved_files or msgpack.encode(
            {
                option: [(path.name, path.read_bytes()) for path in getattr(self._options, option)]
                for option in _OPTIONS_WITH_FILES
            }
        )

    def from_bytes(self, saved: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Use the files that `to_bytes` saved, instead of those that the config names."""
        files = msgpack.decode(saved, type=dict[str, list[tuple[str, bytes]]])
        with TemporaryDirectory() as folder:
            paths: dict[str, Any] = dict.fromkeys(_OPTIONS_WITH_FILES, ())
            for option in paths:
                for number, (name, content) in enumerate(files.get(option, ())):
                    paths[option] += (Path(folder, f"{option}-{number}-{Path(name).name}"),)
                    paths[option][-1].write_bytes(content)
            if (options := replace(self._options, **paths)) != self._options:
                self.pipeline = Pipeline(options)
                _ = self.pipeline.normalizer  # It reads the files now, while they exist.
        self._saved_files = saved
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        with atomic_file(Path(path, _FILES)) as file:
            file.write(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        saved = Path(path, _FILES)
        return self.from_bytes(saved.read_bytes()) if saved.exists() else self

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        # Between two batches too, or the collector would go through each one just before it is dropped.
        with collecting_seldom():
            for batch in minibatch(docs, batch_size):
                self._annotate(batch)
                yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        layers = self.pipeline.layers_for()
        with collecting_seldom():
            cuttings = [self._cutting(doc, has_heads="dependencies" in layers) for doc in docs]
            documents = parse_onto(self.pipeline, cuttings)
            write_attributes(docs, documents, cuttings, layers, overwrite=self.overwrite)
            for doc, document in zip(docs, documents, strict=True):
                store(doc, document)

    def _cutting(self, doc: Doc, *, has_heads: bool) -> Cutting:
        own = self.tokenized.pop(doc, None)
        spans = [(start, start + length) for start, length in doc.to_array(["IDX", "LENGTH"]).tolist()]
        # spaCy reads sentences from heads, so they can only be replaced together.
        may_cut = self.overwrite and (has_heads or not doc.has_annotation("DEP"))
        keeps_sentences = not may_cut and len(spans) > 1 and doc.has_annotation("SENT_START")
        starts = [sentence.start_char for sentence in doc.sents] if keeps_sentences else None
        return Cutting(own.text if own else doc.text, spans, starts, own)
