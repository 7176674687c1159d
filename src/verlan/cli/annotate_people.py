"""The commands of ``verlan annotate`` that are about its annotators."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from verlan.cli.options import LOOPBACK, say
from verlan.errors import InputError

if TYPE_CHECKING:
    from verlan.annotate.project import Project

app = Typer()

ProjectFile = Annotated[Path, Argument(metavar="PROJECT", help="The project's file.")]
Name = Annotated[str, Argument(help="The annotator's name.")]

PORT = 8001
"""Beside the playground's."""


def open_project(path: Path) -> "Project":
    from verlan.annotate.project import Project

    return Project(path)


@app.command()
def invite(
    path: ProjectFile,
    name: Name,
    adjudicator: Annotated[
        bool | None, Option("--adjudicator/--no-adjudicator", help="They may also adjudicate.")
    ] = None,
    url: Annotated[str, Option(help="Where they reach the server.")] = f"http://{LOOPBACK}:{PORT}/",
) -> None:
    """Print a secret link for an annotator. It is shown once, and replaces any link that they had."""
    with open_project(path) as project:
        print(f"{url}#key={project.invite(name, adjudicator=adjudicator)}")


@app.command()
def revoke(
    path: ProjectFile,
    name: Name,
    release: Annotated[
        bool, Option("--release", help="Put their unfinished posts back in the queue.")
    ] = False,
) -> None:
    """Make an annotator's link useless. Their work stays."""
    from verlan.annotate import versions

    with open_project(path) as project:
        project.revoke(name)
        released = (
            f" and released {versions.release(project, project.annotator(name)):,} posts" if release else ""
        )
        say(f"Revoked the link of {name}{released}.")


@app.command()
def release(
    path: ProjectFile, name: Name, post: Annotated[int, Argument(min=1, max=2**53, help="The post's number.")]
) -> None:
    """Put one unfinished post of an annotator back in the queue."""
    from verlan.annotate import versions

    with open_project(path) as project:
        if not versions.release(project, project.annotator(name), post):
            raise InputError.at(path, f"{name} has no unfinished version of post {post}")
        say(f"Post {post} is back in the queue.")


@app.command()
def rename(path: ProjectFile, name: Name, new_name: Annotated[str, Argument(help="Their new name.")]) -> None:
    """Give an annotator another name. Their link and their work stay."""
    from verlan.annotate import people

    with open_project(path) as project:
        people.rename(project, name, new_name)
        say(f"{name} is now {new_name}.")


@app.command()
def remove(path: ProjectFile, name: Name) -> None:
    """Remove an annotator who was invited by mistake, and has saved nothing."""
    from verlan.annotate import people

    with open_project(path) as project:
        people.remove(project, name)
        say(f"Removed {name}.")
