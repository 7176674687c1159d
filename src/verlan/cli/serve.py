"""``verlan serve``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option


def serve(
    models: Annotated[
        list[str] | None,
        Option("--lang", "--model", help="fr, en or a model folder; repeatable. Default: fr and en."),
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None,
        Option(
            envvar="VERLAN_TOKEN", help="The secret that clients must send. The variable hides it from ps."
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="A name that clients call this server by; repeatable.")
    ] = None,
    normalize: Annotated[bool, Option(help="Read posts in standard spelling before parsing.")] = True,
    rules: Annotated[list[Path] | None, Option(help="A file of your own rewrite rules; repeatable.")] = None,
) -> None:
    """Serve the playground and the JSON API."""
    from verlan.cli.progress import announce_compilation
    from verlan.pipeline.workers import collect_seldom
    from verlan.server.api import PUBLIC, create_app, load_models
    from verlan.server.guard import Guard, run

    def announce(url: str) -> None:
        hint = " (in a browser, add ?token= and your token)" if token else ""
        print(f"Playground: {url}/{hint}\nAPI reference: {url}/docs\nCtrl-C stops.", file=sys.stderr)

    guard = Guard(host=host, port=port, token=token, allowed_hosts=tuple(allow_host or ()))
    collect_seldom()
    announce_compilation()
    pipelines = load_models(models or (), normalize=normalize, rules=rules or ())
    run(create_app(pipelines), guard, public=PUBLIC, announce=announce)
