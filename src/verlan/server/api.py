"""The application behind ``verlan serve``: a JSON API, and the playground and reference that use it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles

from verlan.document import Document
from verlan.engine.protocol import LAYERS
from verlan.errors import InputError
from verlan.formats.jsonl import json_line, to_json
from verlan.formats.svg import draw
from verlan.languages.meanings import Glossary, meanings_of
from verlan.languages.shapes import Identity
from verlan.normalize.settings import ChangeOptions
from verlan.pipeline import Pipeline, Stage, load
from verlan.server import STATIC
from verlan.server.batcher import Batcher
from verlan.server.choice import Choice, Chooser
from verlan.server.guard import Guard
from verlan.server.schema import (
    MOST_CHARACTERS,
    MOST_DRAWN_CHARACTERS,
    MOST_POSTS,
    Batch,
    Health,
    Model,
    Refusal,
    Results,
)
from verlan.store import shipped_languages

PUBLIC = ("/health",)
"""What needs no token, since a supervisor's probe has none."""

_SMALL = 1000
"""In characters: the answer to a smaller batch is written in a millisecond or two."""
_Result = TypeVar("_Result")

_DESCRIPTION = (
    "Standard words, tags, trees, dependencies and named entities for posts as people really type them. "
    f"A request holds up to {MOST_POSTS:,} posts and {MOST_CHARACTERS:,} characters, "
    f"or {MOST_DRAWN_CHARACTERS:,} characters with `svg`. "
    "If the server has a token, send it as `Authorization: Bearer TOKEN`."
)
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "`Host` is not a name of this server.",
        401: "The token is missing or wrong.",
        403: "`Origin` is another site.",
        408: f"The body did not arrive within {Guard.body_seconds:g} seconds.",
        413: f"Too many posts or characters, or a body over {Guard.largest_body:,} bytes.",
        422: "The request is malformed, or names a model that is not served.",
        503: f"{Guard.most_requests} requests are already in progress. Try again.",
    }.items()
}


def load_models(names: Sequence[str], **options: Any) -> dict[str, Pipeline]:
    """Pipelines by their folder's name, or all those shipped. Each has run once, so none fails later."""
    pipelines: dict[str, Pipeline] = {}
    for name in names or shipped_languages():
        pipeline = load(name, **options)
        folder = pipeline.options.model
        if pipelines.setdefault(folder.name, pipeline).options.model != folder:
            raise InputError.at(name, f"another model is already served as {folder.name}; rename one folder")
        to_json(pipeline("a b c"))
    return pipelines


def create_app(pipelines: Mapping[str, Pipeline]) -> FastAPI:
    """The application, without its guard."""
    app = FastAPI(
        title="Verlan", version=version("verlan"), description=_DESCRIPTION, docs_url=None, redoc_url=None
    )
    batcher, chooser = Batcher(), Chooser(pipelines)

    @app.post("/api/{stage}", response_model=Results, responses=_REFUSALS, operation_id="analyse")
    async def analyse(stage: Stage, batch: Batch) -> Response:
        """Analyse a batch of posts, up to and including `stage`.

        `tokenize` cuts sentences and tokens, `normalize` reads them in standard spelling, `tag` gives parts
        of speech and lemmas, and `parse` gives trees, dependencies and, if the model has them, entities.
        """
        _check_size(batch)
        if automatic := chooser.is_automatic(batch.lang):
            choices = await _aside(batch, partial(chooser, batch.texts))
        else:
            choices = [Choice(None, _named(batch.lang, pipelines))] * len(batch.texts)
        documents = await _documents(batch, stage, choices, batcher)
        answer = await _aside(batch, partial(_answer, batch, documents, choices, with_language=automatic))
        return Response(answer, media_type="application/json")

    @app.get("/api/models", operation_id="models")
    async def models() -> list[Model]:
        """List the models that this server has loaded."""
        return [
            Model(
                name=name,
                language=pipeline.language.code,
                title=_title(name, pipeline),
                layers=[layer for layer in LAYERS if layer in pipeline.layers],
            )
            for name, pipeline in pipelines.items()
        ]

    @app.get("/api/meanings/{lang}", responses={422: _REFUSALS[422]}, operation_id="meanings")
    async def meanings(lang: str) -> dict[str, Glossary]:
        """Explain the labels of a served model. For each kind of label, each has a meaning and an example."""
        return meanings_of(_named(lang, pipelines).language)

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Check that the server answers. It needs no token, and does not wait behind batches."""
        return Health()

    @app.get("/", include_in_schema=False)
    async def playground() -> Response:
        return FileResponse(STATIC / "playground/index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(STATIC / "playground/reference.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    app.exception_handler(RequestValidationError)(_refuse_in_one_sentence)
    return app


def _title(name: str, pipeline: Pipeline) -> str:
    if name != pipeline.language.code:
        return name
    return pipeline.language.read("language", Identity).name or name


def _named(name: str | None, pipelines: Mapping[str, Pipeline]) -> Pipeline:
    if name is None:
        return next(iter(pipelines.values()))
    if name not in pipelines:
        raise HTTPException(422, f"lang: choose among {', '.join(pipelines)}.")
    return pipelines[name]


def _check_size(batch: Batch) -> None:
    size, limit = sum(map(len, batch.texts)), MOST_DRAWN_CHARACTERS if batch.svg else MOST_CHARACTERS
    if size > limit:
        drawn = " with drawings" * batch.svg
        raise HTTPException(413, f"The text has {size:,} characters; the limit{drawn} is {limit:,}.")


async def _aside(batch: Batch, work: Callable[[], _Result]) -> _Result:
    """Work on a batch in a thread, so that other clients are answered meanwhile, unless that costs more."""
    is_small = not (batch.svg or batch.noisiness) and len(batch.texts) + sum(map(len, batch.texts)) < _SMALL
    return work() if is_small else await asyncio.to_thread(work)


async def _documents(
    batch: Batch, stage: Stage, choices: Sequence[Choice], batcher: Batcher
) -> list[Document]:
    """A document for each post, in order. Those that no pipeline reads are left with no sentences."""
    texts: dict[Pipeline, list[str]] = defaultdict(list)
    for text, (_, pipeline) in zip(batch.texts, choices, strict=True):
        if pipeline:
            texts[pipeline].append(text)
    try:
        layers = {pipeline: pipeline.layers_for(stage, batch.layers) or None for pipeline in texts}
    except InputError as error:
        raise HTTPException(422, f"layers: {error}.") from None
    try:
        changes = ChangeOptions.of(batch.min_confidence, batch.changes, batch.alternatives)
    except InputError as error:
        raise HTTPException(422, f"changes: {error}.") from None
    jobs = [
        batcher.submit(
            one, own, until=stage, tokenized=batch.tokenized, layers=layers[one], change_options=changes
        )
        for one, own in texts.items()
    ]
    results = [await job for job in jobs]
    analysed = {pipeline: iter(documents) for pipeline, documents in zip(texts, results, strict=True)}
    return [
        next(analysed[pipeline]) if pipeline else Document(text)
        for text, (_, pipeline) in zip(batch.texts, choices, strict=True)
    ]


def _answer(
    batch: Batch, documents: Sequence[Document], choices: Sequence[Choice], *, with_language: bool
) -> bytes:
    lines = []
    for document, (language, pipeline) in zip(documents, choices, strict=True):
        post = to_json(document)
        if with_language:
            post["language"] = language
        if batch.noisiness and pipeline and "noisiness" in pipeline.model:
            post["noisiness"] = round(pipeline.noisiness.score(document.text), 3)
        if batch.svg:
            for item, sentence in zip(post["sentences"], document.sentences, strict=True):
                item["svg"] = sentence.to_svg()
                if sentence.normalized_tree is not None:
                    item["normalized_svg"] = draw(sentence.normalized_tree)
                if sentence.ud_words:
                    item["dependency_svg"] = sentence.to_dependency_svg()
        lines.append(json_line(post))
    return f'{{"documents": [{", ".join(lines)}]}}'.encode()


async def _refuse_in_one_sentence(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer lists every fault and sends the whole input back with each."""
    fault = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"][1:])
    status, detail = 422, f"{place[1:80]}: {fault['msg']}."
    if fault["type"] == "too_long":
        status, detail = 413, f"The batch has {len(fault['input']):,} posts; the limit is {MOST_POSTS:,}."
    elif fault["type"] == "json_invalid":
        detail = f"The body is not JSON: {fault['ctx']['error']}, at character {fault['loc'][1]}."
    elif fault["type"] == "extra_forbidden":
        detail = f"{place[1:80]}: not a field; choose among {', '.join(Batch.model_fields)}."
    elif not place:
        detail = 'Send an object like {"texts": ["a post"]}, with Content-Type: application/json.'
    return Response(json_line({"detail": detail}), status, media_type="application/json")
