"""What the API takes and gives. Answers are written by `formats.jsonl`; these classes only describe them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from verlan.document import Document, Sentence
from verlan.document.fields import fields_of
from verlan.formats.json_objects import json_type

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
        json_schema_extra={"examples": [{"texts": ["jadore ce film :)", "tu vien demain ?"], "lang": "fr"}]}
    )

    texts: list[str] = Field(max_length=MOST_POSTS)
    """The posts."""
    lang: str | None = None
    """The name of a served model. Required when there are several."""
    tokenized: bool = False
    """Each post is one sentence of tokens between spaces."""
    noisiness: bool = False
    """Add each post's noisiness."""
    svg: bool = False
    """Add a drawing of each sentence."""


_ON_REQUEST: dict[type, dict[str, tuple[type, str]]] = {
    Document: {
        "noisiness": (float, "On request, if the model has a reference: 0 is edited text, above 1 is noisy.")
    },
    Sentence: {
        "svg": (str, "On request: a drawing over the tokens as typed."),
        "normalized_svg": (str, "On request: a drawing of the tree over the standard words."),
    },
}
"""What the server adds to the fields of the data model."""


def _schema_of(described: type, name: str) -> Any:
    """The Pydantic model of the JSON objects that stand for a class of the data model."""
    keys: dict[str, Any] = {}
    for field in fields_of(described):
        kind = json_type(field, lambda items: _schema_of(items, items.__name__))
        if field.always_written:
            keys[field.name] = (kind, Field(description=field.key.about))
        else:
            keys[field.name] = (kind | None, Field(None, description=field.key.about))
    for key, (kind, about) in _ON_REQUEST.get(described, {}).items():
        keys[key] = (kind | None, Field(None, description=about))
    return create_model(name, __base__=_Exact, __doc__=described.__doc__, **keys)


Post = _schema_of(Document, "Post")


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


class Health(_Exact):
    """The server answers, and its models are loaded."""

    status: Literal["ok"] = "ok"


class Refusal(_Exact):
    """The body of every error."""

    detail: str
    """The cause, in one sentence."""
