"""The description of a document, from which JSON, the server's schema and the tables all follow.

An attribute of the data model is declared once, as ``Annotated[type, Key(...)]``. `fields_of` reads those
declarations back as the keys that the attribute has outside Python.
"""

from __future__ import annotations

import dataclasses
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

Step = Literal["tokenize", "normalize", "tags", "trees", "dependencies", "entities"]
"""What fills a field: one of the two first stages, or one of the layers that an engine adds."""

STEPS: tuple[Step, ...] = get_args(Step)


class Key(NamedTuple):
    """How an attribute is shown outside Python. An attribute without one stays in Python."""

    about: str
    """Its meaning, for the reference of the HTTP API."""
    step: Step = "tokenize"
    after: str | None = None
    """The attribute that it follows in JSON, if not the one declared before it."""
    null_beside: str | None = None
    """``None`` is left out of JSON, unless the attribute named here has a value: then it is ``null``."""
    is_label: bool = False
    """It may hold no white space, since line formats separate labels with spaces."""
    may_be_empty: bool = True
    """Whether a list that is read from JSON may have no item."""
    in_tables: bool = True
    column: str | None = None
    """Its name in a table, if a column about the whole post has its own name."""


class Field(NamedTuple):
    """One key of a JSON object, which is also a column of a table if its value is simple."""

    name: str
    key: Key
    type: Any
    """Of the value, without ``None``: ``str``, ``int``, ``float``, ``range``, ``list``, a tree."""
    nullable: bool
    attribute: str
    item_class: Any = None
    """For a list, the described class of its items."""
    group: Any = None
    """The named tuple in `attribute` of which this is one member, if it is such a member."""
    member: str | None = None
    required: bool = False
    """Whether an object that is read from JSON must have this key."""

    @property
    def always_written(self) -> bool:
        return self.key.step == "tokenize" and not self.nullable

    def of(self, owner: Any) -> Any:
        """The value of this field in an instance of its class."""
        value = getattr(owner, self.attribute)
        return getattr(value, self.member) if self.member and value is not None else value


@cache
def fields_of(described: type) -> tuple[Field, ...]:
    """The fields of a class of the data model, in the order of their keys in JSON.

    An attribute that holds a named tuple gives a field for each member. The first bears the attribute's name.
    """
    hints = get_type_hints(described, include_extras=True)
    found: list[Field] = []
    for attribute in dataclasses.fields(described):
        if not (declared := _declared(attribute.name, hints[attribute.name])):
            continue
        has_default = attribute.default is not dataclasses.MISSING
        own = [declared._replace(required=declared.always_written and not has_default)]
        if hasattr(declared.type, "_fields"):
            members = get_type_hints(declared.type, include_extras=True)
            own = [
                member._replace(nullable=True, attribute=attribute.name, group=declared.type, member=name)
                for name, hint in members.items()
                if (member := _declared(name, hint))
            ]
            own[0] = own[0]._replace(name=attribute.name)
        after = declared.key.after
        place = [field.name for field in found].index(after) + 1 if after else len(found)
        found[place:place] = own
    return tuple(found)


def _declared(name: str, hint: Any) -> Field | None:
    key = next((note for note in getattr(hint, "__metadata__", ()) if isinstance(note, Key)), None)
    if key is None:
        return None
    hint = get_args(hint)[0]
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    (kind,) = (choice for choice in choices if choice is not NoneType)
    item_class = get_args(kind)[0] if get_origin(kind) is list else None
    return Field(name, key, get_origin(kind) or kind, NoneType in choices, name, item_class)
