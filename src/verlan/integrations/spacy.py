"""The spaCy component: ``nlp.add_pipe("verlan")``.

spaCy imports this module whenever it makes any pipeline, so importing it loads no model and claims no
extension name.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import verlan
from verlan.document import Token
from verlan.errors import MissingExtraError

try:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.util import minibatch
except ModuleNotFoundError as error:
    raise MissingExtraError(
        "the component needs Verlan's `spacy` extra; in Verlan's folder, run: pip install \".[spacy]\""
    ) from error

from verlan.integrations.foreign_tokens import onto_foreign, own_document
from verlan.integrations.spacy_extensions import register_extensions, store

if TYPE_CHECKING:
    from verlan.pipeline import Pipeline

__all__ = ["Component", "make_component", "register_extensions"]


@Language.factory(
    "verlan",
    default_config={"model": None, "normalize": True, "functions": True, "rules": [], "keep": []},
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
) -> Component:
    """The options are those of `verlan.load`. With no `model`, that of the spaCy pipeline's language."""
    options: dict[str, Any] = {"normalize": normalize, "functions": functions, "rules": rules, "keep": keep}
    return Component(verlan.load(model or str(nlp.lang), **options))


class Component:
    """Parses spaCy's documents. It keeps their tokens, and any sentence boundaries and tags they have."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        register_extensions()

    def __reduce__(self) -> tuple[type[Component], tuple[Pipeline]]:
        return Component, (self.pipeline,)  # so that a new process registers the extensions too

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        foreign = [
            [
                Token(token.text, token.idx, token.idx + len(token))
                for token in doc
                if not token.text.isspace()
            ]
            for doc in docs
        ]
        documents = [
            own_document(self.pipeline, doc.text, tokens, _sentence_starts(doc))
            for doc, tokens in zip(docs, foreign, strict=True)
        ]
        self.pipeline.analyse(documents)
        for doc, document, tokens in zip(docs, documents, foreign, strict=True):
            document.sentences = onto_foreign(self.pipeline, document, tokens)
            store(doc, document)
            if _sentence_starts(doc) is None:
                later = {sentence.tokens[0].start for sentence in document.sentences[1:]}
                for token in doc[1:]:
                    token.is_sent_start = token.idx in later
            for token, analysed in zip(
                (token for token in doc if not token.text.isspace()), tokens, strict=True
            ):
                token.tag_ = token.tag_ or analysed.tag or ""


def _sentence_starts(doc: Doc) -> list[int] | None:
    return [sentence.start_char for sentence in doc.sents] if doc.has_annotation("SENT_START") else None
