"""Arrow columns to Python values and back, with nothing lost on the way.

Python's times stop at microseconds, so dates and times are carried as text and durations as integers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa


class Categories(NamedTuple):
    """The type of a categorical column, with the order of its categories if it has one."""

    type: pa.DataType
    order: tuple[Any, ...]
    metadata: dict[bytes, bytes] | None
    """Polars lists the values of an enumeration here."""

    @classmethod
    def of(cls, field: pa.Field, column: pa.DictionaryArray) -> "Categories":
        if field.type.ordered:
            return cls(field.type, tuple(to_values(column.dictionary)), field.metadata)
        # Later row groups and files may bring more categories than a narrow index can count.
        return cls(pa.dictionary(pa.int32(), field.type.value_type), (), field.metadata)


def schema_of(types: dict[str, Any]) -> pa.Schema:
    """`types` are Arrow types, their names, or `Categories`."""
    return pa.schema(
        pa.field(name, kind.type, metadata=kind.metadata) if isinstance(kind, Categories) else (name, kind)
        for name, kind in types.items()
    )


def to_values(column: pa.Array) -> list[Any]:
    """The values of a column, as `to_column` takes them."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    return column.cast(pa.string() if _is_fine_time(column.type) else _carried(column.type)).to_pylist()


def to_column(values: Sequence[Any], kind: Any) -> pa.Array:
    """A column of an Arrow type, or of `Categories`."""
    if isinstance(kind, Categories):
        known = dict.fromkeys([*kind.order, *values])
        ranks = {value: rank for rank, value in enumerate(one for one in known if one is not None)}
        indices = pa.array(map(ranks.get, values), kind.type.index_type)
        categories = to_column(list(ranks), kind.type.value_type)
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=kind.type.ordered)
    kind = pa.type_for_alias(kind) if isinstance(kind, str) else kind
    if _is_fine_time(kind):  # Arrow reads a time of day from text only as part of a timestamp.
        return (
            pa.array([time and f"1970-01-01 {time}" for time in values], pa.string())
            .cast("timestamp[ns]")
            .cast(kind)
        )
    return pa.array(values, _carried(kind)).cast(kind)


def _carried(kind: pa.DataType) -> pa.DataType:
    """The type in which Python can hold every value of `kind`."""
    if pa.types.is_timestamp(kind) or pa.types.is_date32(kind):
        return pa.string()
    if _is_fine_time(kind) or (pa.types.is_duration(kind) and kind.unit == "ns"):
        return pa.int64()
    if pa.types.is_struct(kind):
        return pa.struct(map(_carried_field, kind))
    if pa.types.is_map(kind):
        return pa.map_(_carried_field(kind.key_field), _carried_field(kind.item_field))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_carried_field(kind.value_field), getattr(kind, "list_size", -1))
    if pa.types.is_large_list(kind):
        return pa.large_list(_carried_field(kind.value_field))
    return kind


def _carried_field(field: pa.Field) -> pa.Field:
    return field.with_type(_carried(field.type))


def _is_fine_time(kind: pa.DataType) -> bool:
    return pa.types.is_time64(kind) and kind.unit == "ns"
