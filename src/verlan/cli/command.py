"""What every command has in common: help without Python's types, and no escape code sent to a terminal."""

from pathlib import Path
from typing import Any, get_args, get_type_hints

from typer import Typer
from typer.core import TyperCommand, TyperGroup

from verlan.runtime.terminal import escaping_terminals

_PLACEHOLDERS = {Path: "PATH", int: "N", float: "NUMBER"}


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        with escaping_terminals():
            return super().invoke(ctx)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self, ctx)
        super().format_help(ctx, formatter)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [one for one in self.params if one.param_type_name == "argument"]
        return ["[OPTIONS]", *map(_argument_name, arguments)]


class _Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self, ctx)
        super().format_help(ctx, formatter)


def apply_conventions(app: Typer) -> None:
    """Call once every command has been added, so that none can be left out."""
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            apply_conventions(group.typer_instance)


def _name_values(command: Any, ctx: Any) -> None:
    """Typer would show ``<bool>`` after a flag, and ``<list[Path]>`` after files."""
    hints = get_type_hints(command.callback) if command.callback else {}
    for parameter in command.get_params(ctx):
        if parameter.param_type_name == "argument":
            parameter.metavar = _argument_name(parameter)
            parameter.display_type_rich = lambda ctx: None
        elif parameter.metavar is None:
            parameter.metavar = "" if parameter.is_flag else _placeholder(hints[parameter.name])


def _argument_name(argument: Any) -> str:
    return argument.metavar or argument.name.upper() + "..." * (argument.nargs != 1)


def _placeholder(hint: Any) -> str:
    while arguments := get_args(hint):
        hint = arguments[0]
    return _PLACEHOLDERS.get(hint, "TEXT")
