"""The ``verlan`` command. Each module declares its options, and imports its work only when it runs."""

import io
import os
import sys
from typing import Annotated

import typer

from verlan.cli import annotate, cluster, convert, evaluate, noisiness, search, serve, text, train
from verlan.cli.command import apply_conventions
from verlan.cli.options import say
from verlan.errors import VerlanError
from verlan.runtime.garbage import collect_seldom

_MAY_TRAIN = {"train", "adapt", "annotate"}
"""These commands keep Python's usual garbage collection: PyTorch may leave large tensors in cycles."""

app = typer.Typer(
    help="Standard words, tags and trees for French and English as people really type them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("parse")(text.parse)
app.command("tag")(text.tag)
app.command("normalize")(text.normalize)
app.command("tokenize")(text.tokenize)
app.command("train")(train.train)
app.command("adapt")(train.adapt)
app.command("eval")(evaluate.evaluate)
app.command("convert")(convert.convert)
app.command("search")(search.search)
app.command("noisiness")(noisiness.noisiness)
app.command("cluster")(cluster.cluster)
app.command("serve")(serve.serve)
app.add_typer(annotate.app, name="annotate")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"verlan {version('verlan')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


apply_conventions(app)


def main() -> None:
    """Run the command line. What the user can fix is one line on standard error, and exit status 2."""
    # Work is spread over processes and threads of our own; matrix libraries must not add theirs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if _MAY_TRAIN.isdisjoint(sys.argv[1:2]):
        collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="verlan")
    except VerlanError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    say(f"verlan: {message}")
    sys.exit(2)
