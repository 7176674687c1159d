"""Verlan in spaCy: a whole pipeline from `load`, or one component from ``nlp.add_pipe("verlan")``.

spaCy imports this package whenever it makes any pipeline, so importing it loads no model and claims no
extension name.
"""

# Annotations are not postponed here: spaCy 3.8.2 fails on a factory whose parameter types are strings.
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

import verlan
from verlan.errors import InputError, MissingExtraError
from verlan.grammar.settings import ParserSettings
from verlan.languages import load_language
from verlan.store import Model

try:
    import spacy
    from spacy.language import Language
except ModuleNotFoundError as error:
    raise MissingExtraError(
        "the component needs Verlan's `spacy` extra; in Verlan's folder, run: pip install \".[spacy]\""
    ) from error

from verlan.integrations.spacy.attributes import ASSIGNED
from verlan.integrations.spacy.component import Component
from verlan.integrations.spacy.extensions import register_extensions
from verlan.integrations.spacy.noun_chunks import noun_chunks
from verlan.integrations.spacy.tokenizer import Tokenizer

__all__ = ["Component", "load", "make_component", "make_tokenizer", "register_extensions"]

_TOKENIZER = "verlan.Tokenizer.v1"
_DEFAULTS: dict[str, Any] = {
    name: [] if parameter.default == () else parameter.default
    for name, parameter in inspect.signature(verlan.load).parameters.items()
} | {"model": None, "overwrite": False}


def load(model: str | Path, **options: Any) -> Language:
    """A spaCy pipeline of Verlan's tokenizer and component. The arguments are those of `verlan.load`."""
    if unknown := sorted(options.keys() - _DEFAULTS.keys()):
        raise InputError(f"{unknown[0]}: not an option; choose among {', '.join(_DEFAULTS)}")
    code = load_language(Model.open(model).language).code
    try:
        spacy.util.get_lang_class(code)
    except ImportError:
        code = "xx"  # spaCy's name for any language that it does not know
    nlp = spacy.blank(code, config={"nlp": {"tokenizer": {"@tokenizers": _TOKENIZER}}})
    as_json = msgspec.json.encode({"model": model, **options}, enc_hook=str)  # A config holds nothing else.
    nlp.add_pipe("verlan", config=msgspec.json.decode(as_json))
    return nlp


@spacy.util.registry.tokenizers(_TOKENIZER)
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return Tokenizer


@Language.factory("verlan", default_config=_DEFAULTS, assigns=ASSIGNED)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    overwrite: bool,
    engine: str | None,
    normalize: bool,
    rules: list[str] | str,
    keep: list[str] | str,
    min_confidence: float,
    changes: list[str] | str | None,
    alternatives: int,
    tokenizer_data: list[str] | str,
    noisiness_threshold: float | None,
    functions: bool,
    style: Any,
    parser: dict[str, Any] | None,
    layers: list[str] | str | None,
) -> Component:
    """The options are those of `verlan.load`. With no `model`, that of the spaCy pipeline's language."""
    pipeline = verlan.load(
        model or str(nlp.lang),
        engine=engine,
        normalize=normalize,
        rules=rules,
        keep=keep,
        min_confidence=min_confidence,
        changes=changes,
        alternatives=alternatives,
        noisiness_threshold=noisiness_threshold,
        functions=functions,
        style=style,
        parser=None if parser is None else ParserSettings(**parser),
        layers=layers,
    )
    # The vocabulary's rule serves the documents that come back from another process or from a DocBin.
    has_parser = any("token.dep" in nlp.get_pipe_meta(other).assigns for other in nlp.component_names)
    if "dependencies" in pipeline.layers_for() and (overwrite or not has_parser):
        nlp.vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    files = [tokenizer_data] if isinstance(tokenizer_data, str) else tokenizer_data
    return Component(pipeline, overwrite, tuple(Path(file).resolve() for file in files))
