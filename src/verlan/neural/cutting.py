"""Cuts the ONNX graph of a small encoder in two: what it computes for each word alone, and the rest.

The ``onnx`` package is installed only for training, so the protocol buffer is taken apart here. That needs no
more than the numbers of a few fields of https://github.com/onnx/onnx/blob/main/onnx/onnx.proto.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

VECTORS = "vectors"
"""The output of the first graph, and the only input of the second: floats, as [sentence, word, unit]."""

_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_INITIALIZER, _GRAPH_INPUT, _GRAPH_OUTPUT = 1, 5, 11, 12
_NODE_INPUT, _NODE_OUTPUT, _NODE_OPERATOR = 1, 2, 4
_TENSOR_NAME = 8
_VALUE_NAME, _VALUE_TYPE = 1, 2
_FLOAT_TENSOR = b"\x0a\x02\x08\x01"
"""A ``TypeProto``, with no shape."""

_VARINT, _SIZED, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}
"""The wire types of protocol buffers."""

_Bytes = bytes | memoryview


class _Field(NamedTuple):
    number: int
    content: _Bytes
    encoded: _Bytes
    """With its number and its size."""


class _Node(NamedTuple):
    operator: bytes
    inputs: list[bytes]
    outputs: list[bytes]
    others: list[_Bytes]
    """All its fields but the inputs and outputs."""


def cut_at_word_vectors(serialized: _Bytes) -> tuple[bytes, bytes]:
    """Two models that, run one after the other, do exactly what this one does.

    A word first meets its neighbours where the sentence is padded. After that point, the graph reads its
    inputs only for the number of words, which `VECTORS` also tell.
    """
    model = list(_fields(serialized))
    graph = list(_fields(_contents(model, _MODEL_GRAPH)[0]))
    nodes = list(map(_node, _contents(graph, _GRAPH_NODE)))
    inputs, outputs = (_named(graph, kind, _VALUE_NAME) for kind in (_GRAPH_INPUT, _GRAPH_OUTPUT))
    weights = _named(graph, _GRAPH_INITIALIZER, _TENSOR_NAME)
    (padded,) = (node.inputs[0] for node in nodes if node.operator == b"Pad")
    vectors = VECTORS.encode()
    declared = _encoded(_VALUE_NAME, vectors) + _encoded(_VALUE_TYPE, _FLOAT_TENSOR)

    def part(own: Sequence[_Node], ends: Iterable[_Bytes]) -> bytes:
        read = {name for node in own for name in node.inputs}
        fields = [*map(_encoded_node, own), *(one for name, one in weights.items() if name in read), *ends]
        others = [field.encoded for field in model if field.number != _MODEL_GRAPH]
        return b"".join([*others, _prefix(_MODEL_GRAPH, sum(map(len, fields))), *fields])

    first = _needed(_renamed(nodes, [padded], vectors), [vectors])
    later = [node for node in nodes if padded not in node.outputs]
    second = _needed(_renamed(later, [padded, *inputs], vectors), outputs)
    return (
        part(first, [*inputs.values(), _encoded(_GRAPH_OUTPUT, declared)]),
        part(second, [_encoded(_GRAPH_INPUT, declared), *outputs.values()]),
    )


def _needed(nodes: Sequence[_Node], outputs: Iterable[bytes]) -> list[_Node]:
    """The nodes that some outputs come from. A graph lists each node after those that it reads."""
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.outputs):
            wanted.update(node.inputs)
            kept.append(node)
    return kept[::-1]


def _renamed(nodes: Iterable[_Node], old: Sequence[bytes], new: bytes) -> list[_Node]:
    def rename(names: Iterable[bytes]) -> list[bytes]:
        return [new if name in old else name for name in names]

    return [node._replace(inputs=rename(node.inputs), outputs=rename(node.outputs)) for node in nodes]


def _node(message: _Bytes) -> _Node:
    fields = list(_fields(message))
    (operator,), inputs, outputs = (
        list(map(bytes, _contents(fields, number))) for number in (_NODE_OPERATOR, _NODE_INPUT, _NODE_OUTPUT)
    )
    others = [field.encoded for field in fields if field.number not in (_NODE_INPUT, _NODE_OUTPUT)]
    return _Node(operator, inputs, outputs, others)


def _encoded_node(node: _Node) -> bytes:
    inputs = [_encoded(_NODE_INPUT, name) for name in node.inputs]
    outputs = [_encoded(_NODE_OUTPUT, name) for name in node.outputs]
    return _encoded(_GRAPH_NODE, b"".join([*inputs, *outputs, *node.others]))


def _named(fields: Iterable[_Field], number: int, name: int) -> dict[bytes, _Bytes]:
    """The messages with this `number`, each under the content of its own field `name`."""
    own = (field for field in fields if field.number == number)
    return {bytes(_contents(_fields(field.content), name)[0]): field.encoded for field in own}


def _contents(fields: Iterable[_Field], number: int) -> list[_Bytes]:
    return [field.content for field in fields if field.number == number]


def _fields(message: _Bytes) -> Iterator[_Field]:
    """They are views of the message, so no weight is copied. A damaged message raises `LookupError`."""
    view, end = memoryview(message), 0
    while (first := end) < len(view):
        key, start = _read_varint(view, first)
        number, wire_type = divmod(key, 8)
        if wire_type == _VARINT:
            _, end = _read_varint(view, start)
        elif wire_type == _SIZED:
            size, start = _read_varint(view, start)
            end = start + size
        else:
            end = start + _FIXED_SIZES[wire_type]
        if end > len(view):
            raise IndexError("the graph is cut short")
        yield _Field(number, view[start:end], view[first:end])


def _encoded(number: int, content: bytes) -> bytes:
    return _prefix(number, len(content)) + content


def _prefix(number: int, size: int) -> bytes:
    return _varint(8 * number + _SIZED) + _varint(size)


def _varint(value: int) -> bytes:
    """Seven bits to a byte, the lowest first. The eighth bit says that another byte follows."""
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _read_varint(view: memoryview, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = shift = 0
    while view[at] >= 0x80:
        value, shift, at = value | (view[at] & 0x7F) << shift, shift + 7, at + 1
    return value | view[at] << shift, at + 1
