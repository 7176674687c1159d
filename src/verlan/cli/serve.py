"""``verlan serve``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from verlan.cli.options import LOOPBACK, AllowedHosts, Engine, Host, Port, Token, say


def serve(
    models: Annotated[
        list[str] | None,
        Option("--lang", "--model", help="fr, en or a model folder; repeatable. Default: fr and en."),
    ] = None,
    engine: Engine = None,
    host: Host = LOOPBACK,
    port: Port = 8000,
    token: Token = None,
    allowed_hosts: AllowedHosts = None,
    normalize: Annotated[bool, Option(help="Read posts in standard spelling before parsing.")] = True,
    rules: Annotated[list[Path] | None, Option(help="A file of your own rewrite rules; repeatable.")] = None,
) -> None:
    """Serve the playground and the JSON API."""
    from verlan.cli.progress import announce_compilation
    from verlan.server.api import PUBLIC, create_app, load_models
    from verlan.server.guard import Guard, run

    def announce(url: str) -> None:
        hint = " (it will ask for your token)" if token else ""
        say(f"Playground: {url}/{hint}\nAPI reference: {url}/docs\nCtrl-C stops.")

    guard = Guard(host=host, port=port, token=token, allowed_hosts=tuple(allowed_hosts or ()))
    announce_compilation()
    pipelines = load_models(models or (), engine=engine, normalize=normalize, rules=rules or ())
    run(create_app(pipelines), guard, public=PUBLIC, announce=announce)
