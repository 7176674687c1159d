"""The one way to read a TOML table, be it a language's or a user's, and to refuse a wrong one.

A table's shape is a `Table` subclass whose fields are the keys. What types cannot express is checked in its
``__post_init__``, which raises `ValueError`.
"""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from verlan.errors import InputError

MAX_TABLE_LENGTH = 10_000_000
"""In characters: hundreds of thousands of entries. A corpus given by mistake is not read whole."""

_IN_PLAIN_WORDS = {
    "array": "a list",
    "bool": "true or false",
    "float": "a number",
    "int": "a whole number",
    "object": "a table",
    "str": "a string in quotes",
}


class Table(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt key is refused, or it would pass for one left to its default."""


Shape = TypeVar("Shape", bound=Table)


def read_table(path: Path, shape: type[Shape]) -> Shape:
    """The content of a TOML file, checked against its shape. Top-level keys may be in any case."""
    return check_table({key.lower(): value for key, value in read_toml(path).items()}, shape, path)


def check_table(
    content: dict[str, Any],
    shape: type[Shape],
    place: str | Path,
    convert: Callable[[type, Any], Any] | None = None,
) -> Shape:
    """A table in its shape. Errors name its `place`. `convert` makes the values that are of our own types."""
    try:
        return msgspec.convert(content, shape, dec_hook=convert)
    except msgspec.ValidationError as error:
        raise InputError.at(place, _explain(error, shape)) from None


def read_toml(path: Path) -> dict[str, Any]:
    """The unchecked content of a TOML file."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = file.read(MAX_TABLE_LENGTH + 1)
        if len(content) <= MAX_TABLE_LENGTH:
            return tomllib.loads(content)
        cause = f"larger than the limit of {MAX_TABLE_LENGTH:,} characters"
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except UnicodeDecodeError:
        cause = "not UTF-8 text; save it as UTF-8"
    except RecursionError:
        cause = "not TOML: nested too deeply"
    except ValueError as error:
        cause = f"not TOML such as words = ['a', 'b']: {error}"
    raise InputError.at(path, cause)


def _explain(error: msgspec.ValidationError, shape: type[Table]) -> str:
    """The commonest of msgspec's messages, reworded for someone who writes TOML and not Python."""
    cause, _, place = str(error).partition(" - at `$.")
    place = place.removesuffix("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        keys = f" in {place}" if place else f"; the keys are {', '.join(shape.__struct_fields__)}"
        return f"unknown key {unknown[1]!r}{keys}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f"{place or 'the table'} lacks the key {missing[1]!r}"
    expected = re.match(r"Expected `(\w+)(?: \| null)?`, got", cause)
    if expected and expected[1] in _IN_PLAIN_WORDS:
        return f"{place} must be {_IN_PLAIN_WORDS[expected[1]]}"
    return f"{place}: {cause}" if place else cause
