"""Between the classes of the data model and JSON objects, field by field as `document.fields` lists them."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Annotated, Any

import msgspec

from verlan.document.fields import Field, fields_of
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.languages.shapes import Label
from verlan.tree import Tree

Json = dict[str, Any]

DIGITS = 4
"""The decimals of a confidence."""

brackets_of: Callable[[Tree], str] = lru_cache(maxsize=8)(str)
"""A tree as text. A sentence with no misspelling has the same tree twice, which is written once."""
_parsed = lru_cache(maxsize=1)(parse_tree)

_JSON_TYPES: dict[Any, Any] = {range: list[int], Tree: str}
_TO_JSON = {
    range: "[*value]",
    Tree: "brackets_of(value)",
    float: f"(float(value) * 1e{DIGITS} + 0.5) // 1 / 1e{DIGITS}",  # `round` takes five times as long.
}


def json_type(field: Field, type_of_items: Callable[[type], Any]) -> Any:
    """The type of a field's value in JSON, given a function that gives the type of a list's objects."""
    if field.item_class:
        return list[type_of_items(field.item_class)]  # type: ignore[misc]
    return _JSON_TYPES.get(field.type, field.type)


@cache
def writer_of(described: type) -> Callable[[Any], Json]:
    """The function that turns an instance into an object.

    It runs for every token of a corpus, and a loop over the fields would take three times as long. So, as
    `dataclasses` does for ``__init__``, its source is put together once, with a statement for each field.
    """
    names: dict[str, Any] = {"brackets_of": brackets_of}
    literal: list[str] = []
    lines: list[str] = []
    for field in fields_of(described):
        value = _TO_JSON.get(field.type, "value")
        if field.member:
            value = value.replace("value", f"value.{field.member}")
        if field.item_class:
            names[f"write_{field.name}"] = writer_of(field.item_class)
            value = f"[write_{field.name}(item) for item in value]"
        if field.always_written and not lines:
            literal.append(f"{field.name!r}: {value.replace('value', f'owner.{field.attribute}')}")
            continue
        lines.append(f"value = owner.{field.attribute}")
        condition = (
            "" if field.always_written else "if value is not None: " if field.nullable else "if value: "
        )
        lines.append(f"{condition}result[{field.name!r}] = {value}")
        if field.key.null_beside:
            lines.append(f"elif owner.{field.key.null_beside} is not None: result[{field.name!r}] = None")
    lines[:0] = "def write(owner):", f"result = {{{', '.join(literal)}}}"
    exec("\n    ".join([*lines, "return result"]), names)
    return names["write"]


def from_object(json: Json, described: type) -> Any:
    """The instance that an object stands for. Keys that are not fields are ignored."""
    try:
        return _built(msgspec.convert(json, _shape_of(described)), described)
    except msgspec.ValidationError as error:
        raise InputError(f"not an analysed post: {error}") from None


@cache
def _shape_of(described: type) -> type[msgspec.Struct]:
    """The class with which msgspec checks the keys of an object and the types of their values."""
    keys: list[Any] = []
    for field in fields_of(described):
        kind = Label if field.key.is_label else json_type(field, _shape_of)
        if field.type is range or not field.key.may_be_empty:
            kind = Annotated[kind, msgspec.Meta(min_length=1)]
        keys.append((field.name, kind) if field.required else (field.name, kind | None, None))
    return msgspec.defstruct(described.__name__, keys, kw_only=True)


def _built(checked: msgspec.Struct, described: type) -> Any:
    attributes = {}
    for name, read in _readers_of(described):
        if (value := getattr(checked, name)) is not None:
            attributes[name] = read(value, checked) if read else value
    return described(**attributes)


@cache
def _readers_of(described: type) -> list[tuple[str, Callable[[Any, Any], Any] | None]]:
    """For each attribute, the function that makes its value from its key's value and the whole object."""

    def reader(field: Field) -> Callable[[Any, Any], Any] | None:
        if field.group:
            names = [member.name for member in fields_of(described) if member.attribute == field.attribute]
            return lambda _, checked: _group(field.group, names, checked)
        if field.item_class:
            return lambda items, _: [_built(item, field.item_class) for item in items]
        if field.type is Tree:
            return lambda brackets, _: _tree(brackets, field.name)
        return _range if field.type is range else None

    return [(field.name, reader(field)) for field in fields_of(described) if field.name == field.attribute]


def _tree(brackets: str, key: str) -> Tree:
    try:
        return _parsed(brackets)
    except InputError:
        return parse_tree(brackets, source=f'"{key}"')  # Fails again, now with the key in its message.


def _group(group: Any, names: list[str], checked: Any) -> Any:
    values = [getattr(checked, name) for name in names]
    if None in values:
        raise InputError(f'{checked.text[:40]!r} has a "{names[0]}" and no "{names[values.index(None)]}"')
    return group(*values)


def _range(indices: list[int], checked: Any) -> range:
    tokens = range(indices[0], indices[0] + len(indices))
    if indices != list(tokens):
        raise InputError(f"the tokens of {checked.text[:40]!r} must be consecutive indices")
    return tokens
