"""``verlan parse``, ``tag``, ``normalize`` and ``tokenize``: the same options, and a stage to stop after."""

from collections.abc import Callable
from inspect import signature
from typing import TYPE_CHECKING, Any

from verlan.cli.text_options import TextOptions

if TYPE_CHECKING:
    from verlan.pipeline import Stage


def _command(stage: "Stage", help: str) -> Callable[..., None]:
    def command(**options: Any) -> None:
        from verlan.cli.text_run import run_command

        run_command(stage, TextOptions(**options))

    # Typer reads options from a signature, and a dataclass has one.
    shared = signature(TextOptions)
    taken = [one for one in shared.parameters.values() if one.name != "suggest_rules" or stage == "normalize"]
    command.__signature__ = shared.replace(parameters=taken)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in taken}
    command.__doc__ = help
    return command


parse = _command("parse", "Give posts their standard words, tags and phrase-structure trees.")
tag = _command("tag", "Give each token of posts its part of speech.")
normalize = _command("normalize", "Rewrite posts in standard spelling.")
tokenize = _command("tokenize", "Cut posts into sentences and tokens.")
