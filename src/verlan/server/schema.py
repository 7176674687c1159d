"""What the API takes and gives. Answers are written by `formats.jsonl`; these classes only describe them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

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


class Token(_Exact):
    """A slice of the post."""

    text: str
    start: int
    """In Unicode code points. JavaScript and Java count an emoji as two units; here it is one."""
    end: int
    """Just after the last character."""
    kind: str
    """word, number, punct, url, mention, hashtag, smiley, emoji and so on."""
    tag: str | None = None
    """The part of speech. A contraction joins several with +."""
    norm: str | None = None
    """The ordinary spelling. Of tokens read together, the first holds it and the others are empty."""
    change: str | None = None
    """Why the token was rewritten."""
    confidence: float | None = None
    """In that rewriting, from 0 to 1."""


class Word(_Exact):
    """A unit of the standard language."""

    text: str
    tokens: list[int]
    """The indices of the sentence's tokens that it is read from."""
    tag: str | None = None
    lemma: str | None = None
    tag_confidence: float | None = None
    """The probability that the tag is right, from the neural engine."""


class Sentence(_Exact):
    """A stage that did not run leaves its keys out."""

    tokens: list[Token]
    words: list[Word] | None = None
    tree: str | None = None
    """Brackets over the tokens as typed."""
    normalized_tree: str | None = None
    """Brackets over the standard words."""
    confidence: float | None = None
    """In the tree, from 0 to 1."""
    fallback: str | None = None
    """What the parser had to give up to reach a tree."""
    svg: str | None = None
    """On request: a drawing over the tokens as typed."""
    normalized_svg: str | None = None
    """On request: a drawing of the tree over the standard words."""


class Post(_Exact):
    """The same object as a line of `verlan parse --format jsonl`."""

    text: str
    normalized: str | None = None
    """The post in ordinary spelling."""
    noisiness: float | None = None
    """On request, if the model has a reference: 0 is edited text, and above 1 is noisy."""
    sentences: list[Sentence]


class Results(_Exact):
    """The answer to a batch."""

    documents: list[Post]
    """One for each post, in order, blank posts included."""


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
