"""The workbench's web application. Every call of its API names an annotator by the secret of their link."""

import threading
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Header, HTTPException, Path, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from verlan.annotate import discussion, queue, reports, versions
from verlan.annotate.actions import Edit, perform
from verlan.annotate.agreement import agreement
from verlan.annotate.project import Annotator, Project, StoreError
from verlan.annotate.scheme import KINDS
from verlan.errors import InputError, VerlanError
from verlan.languages.meanings import meanings_of
from verlan.server import STATIC
from verlan.server.workbench_views import Json, post_view

_STATUS = {
    versions.ForbiddenError: 403,
    versions.NotFoundError: 404,
    versions.ConflictError: 409,
    InputError: 422,
    StoreError: 503,
}
_LARGEST_NUMBER = 2**53

api = APIRouter(prefix="/api")


async def _project(request: Request) -> Project:
    return request.app.state.project


Opened = Annotated[Project, Depends(_project)]


def _user(project: Opened, x_annotator: Annotated[str, Header()] = "") -> Annotator:
    if user := project.identify(x_annotator):
        return user
    raise HTTPException(
        401, "Open the workbench by your own link. If it has been revoked, ask for a new one."
    )


User = Annotated[Annotator, Depends(_user)]
Post = Annotated[int, Path(ge=0, le=_LARGEST_NUMBER)]
Count = Annotated[int, Query(ge=0, le=_LARGEST_NUMBER)]
Name = Annotated[str, Body(embed=True)]


def create_app(project: Project) -> FastAPI:
    """The application, to be served behind `verlan.server.guard`."""
    app = FastAPI(openapi_url=None)
    app.state.project = project
    app.state.editing = threading.Lock()  # a pipeline's caches are for one thread at a time
    app.include_router(api)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "workbench" / "index.html")

    @app.exception_handler(VerlanError)
    def refuse(_: Request, error: VerlanError) -> JSONResponse:
        detail = str(error).encode(errors="replace").decode()
        return JSONResponse({"detail": detail}, _STATUS.get(type(error), 500))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    return app


@api.get("/session")
def session(project: Opened, user: User) -> Json:
    return {
        "project": project.path.stem,
        "language": project.language.code,
        "double": project.annotators_per_post == 2,
        "name": user.name,
        "adjudicator": bool(user.adjudicator),
        "labels": project.scheme.labels,
        "meanings": meanings_of(project.language),
        "states": reports.state_names(project, user),
        "subcorpora": project.subcorpora,
    }


@api.post("/labels")
def add_label(
    project: Opened, user: User, kind: Annotated[str, Body()], name: Annotated[str, Body()]
) -> Json:
    if not user.adjudicator:
        raise versions.ForbiddenError("Only an adjudicator can extend the scheme.")
    if kind not in KINDS:
        raise InputError(f"a label is one of: {', '.join(KINDS)}")
    project.extend_scheme([(kind, name)])
    return session(project, user)


@api.get("/posts")
def list_posts(
    project: Opened,
    user: User,
    shelf: queue.Shelf = "todo",
    order: queue.Order = "import",
    subcorpus: str = "",
    page: Count = 0,
) -> Json:
    return {
        "sizes": queue.shelf_sizes(project, user, subcorpus=subcorpus),
        "page_size": queue.PAGE,
        "posts": queue.list_posts(project, user, shelf, order=order, subcorpus=subcorpus, page=page),
    }


@api.post("/next")
def next_post(
    project: Opened, user: User, order: queue.Order = "import", subcorpus: str = "", adjudicate: bool = False
) -> Json:
    return {"id": queue.next_post(project, user, order=order, subcorpus=subcorpus, adjudicate=adjudicate)}


def _view(project: Project, user: Annotator, post: int, notice: str | None = None) -> JSONResponse:
    """As a response, which spares FastAPI a walk through every word."""
    return JSONResponse({**post_view(project, user, post), "notice": notice})


@api.get("/posts/{post}")
def open_post(project: Opened, user: User, post: Post) -> JSONResponse:
    discussion.open_question(project, user, post)
    return _view(project, user, post)


@api.post("/posts/{post}/edits")
def edit_post(request: Request, project: Opened, user: User, post: Post, edit: Edit) -> JSONResponse:
    with request.app.state.editing:
        notice = perform(project, user, post, edit)
    return _view(project, user, post, notice)


@api.post("/posts/{post}/adjudication")
def adjudicate(project: Opened, user: User, post: Post) -> JSONResponse:
    versions.begin_adjudication(project, user, post)
    return _view(project, user, post)


@api.post("/posts/{post}/comments")
def comment(
    project: Opened,
    user: User,
    post: Post,
    text: Annotated[str, Body()],
    request: Annotated[versions.Request, Body()] = None,
) -> JSONResponse:
    discussion.comment(project, user, post, text, request)
    return _view(project, user, post)


@api.post("/posts/{post}/flag")
def flag(project: Opened, user: User, post: Post, flagged: Annotated[bool, Body(embed=True)]) -> JSONResponse:
    discussion.set_flag(project, user, post, flagged)
    return _view(project, user, post)


@api.post("/posts/{post}/reading")
def read_question(project: Opened, user: User, post: Post, name: Name) -> JSONResponse:
    discussion.read_question(project, user, post, name)
    return _view(project, user, post)


@api.post("/posts/{post}/release")
def release(project: Opened, user: User, post: Post, name: Name) -> JSONResponse:
    if name != user.name and not user.adjudicator:
        raise versions.ForbiddenError("Only an adjudicator can take a post back from someone else.")
    versions.release(project, project.annotator(name), post)
    return _view(project, user, post)


@api.get("/search")
def search(
    project: Opened, user: User, pattern: str, typed: bool = False, state: queue.State = "", after: Count = 0
) -> Json:
    hits, following = queue.search(project, user, pattern, typed=typed, state=state, after=after)
    last = project.value("SELECT max(id) FROM posts")
    return {"hits": [hit._asdict() for hit in hits], "after": following, "last": last}


@api.get("/reports")
def report(project: Opened, user: User) -> list[dict[str, Any]]:
    """Agreement is for adjudicators: over a few posts, it would tell an annotator what the other did."""
    tables = reports.progress(project, user) + (agreement(project) if user.adjudicator else [])
    return [
        # JavaScript cannot tell 100.0 from 100.
        {**table._asdict(), "fractional": [isinstance(cell, float) for row in table.rows[:1] for cell in row]}
        for table in tables
    ]
