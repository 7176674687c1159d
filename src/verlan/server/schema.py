"""What the API takes and gives. Answers are written by `formats.jsonl`; these classes only describe them."""

from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from verlan.document import Document, Sentence
from verlan.document.fields import STEPS, Step, fields_of
from verlan.engine.protocol import Layer
from verlan.formats.json_objects import json_type
from verlan.normalize.settings import KINDS, MIN_CONFIDENCE, MOST_ALTERNATIVES

MOST_POSTS = 1000
MOST_CHARACTERS = 200_000
"""In one request: a few seconds of work, so that the clients behind it are not kept waiting."""
MOST_DRAWN_CHARACTERS = 20_000
"""With ``svg``, whose answer is several hundred times the size of the text."""


class _Exact(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Batch(_Exact):
    """Posts to analyse."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"texts": ["jadore ce film :)", "cant wait 2 see u"]}]}
    )

    texts: list[str] = Field(max_length=MOST_POSTS)
    """The posts."""
    lang: str | None = None
    """The name of a served model, or `auto` to find the language of each post. Without it, a server of
    one model uses that model, and a server of several acts as for `auto`."""
    tokenized: bool = False
    """Each post is one sentence of tokens between spaces."""
    layers: list[Layer] | None = Field(None, min_length=1)
    """What `parse` gives. Without it, all the layers that the model has."""
    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1)
    """Make only the changes of spelling that are at least this sure."""
    changes: list[str] | None = Field(None, max_length=2 * len(KINDS))
    """The kinds of change to make, such as `accent`, or to leave out, such as `no-case`. Without it, all."""
    alternatives: int = Field(0, ge=0, le=MOST_ALTERNATIVES)
    """List up to so many other readings of each token."""
    noisiness: bool = False
    """Add each post's noisiness."""
    svg: bool = False
    """Add drawings of each sentence."""


_ON_REQUEST: dict[type, dict[str, tuple[type, str]]] = {
    Document: {
        "language": (
            str,
            "When the server chose it: an ISO 639 code, `und` if it is unknown, or null for a blank post. "
            "A post in a language that is not served has no sentences.",
        ),
        "noisiness": (float, "On request, if the model has a reference: 0 is edited text, above 1 is noisy."),
    },
    Sentence: {
        "svg": (str, "On request: a drawing over the tokens as typed."),
        "normalized_svg": (str, "On request: a drawing of the tree over the standard words."),
        "dependency_svg": (str, "On request: a drawing of the dependencies, with the entities."),
    },
}
"""What the server adds to the fields of the data model."""


def _schema_of(described: type, since: Step = "tokenize") -> Any:
    """The Pydantic model of the JSON objects that stand for a class of the data model.

    `since` is the step that makes such objects. Each field is marked with the first stage that gives it.
    """
    keys: dict[str, Any] = {}
    for field in fields_of(described):
        step = max(since, field.key.step, key=STEPS.index)
        kind = json_type(field, partial(_schema_of, since=step))
        notes: dict[str, Any] = {
            "description": field.key.about,
            "json_schema_extra": {"x-stage": _first_stage_with(step)},
        }
        keys[field.name] = (
            (kind, Field(**notes)) if field.always_written else (kind | None, Field(None, **notes))
        )
    for key, (kind, about) in _ON_REQUEST.get(described, {}).items():
        keys[key] = (kind | None, Field(None, description=about))
    name = "Post" if described is Document else described.__name__
    return create_model(name, __base__=_Exact, __doc__=described.__doc__, **keys)


def _first_stage_with(step: Step) -> str:
    return {"tokenize": "tokenize", "normalize": "normalize", "tags": "tag"}.get(step, "parse")


Post = _schema_of(Document)


class Results(_Exact):
    """The answer to a batch."""

    documents: list[Post]  # type: ignore[valid-type]
    """One for each post, in order, blank posts included: the lines of `verlan parse --format jsonl`."""


class Model(_Exact):
    """A model that this server has loaded."""

    name: str
    """What a request gives as `lang`."""
    language: str
    """The code of its language."""
    title: str
    layers: list[Layer]
    """Those that it can give."""


class Health(_Exact):
    """The server answers, and its models are loaded."""

    status: Literal["ok"] = "ok"


class Refusal(_Exact):
    """The body of every error."""

    detail: str
    """The cause, in one sentence."""
