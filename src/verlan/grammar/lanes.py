"""Eight float32 values as one Numba value, and exact scaling by powers of two.

A category has 1 to 64 substates. LLVM's automatic vectoriser only pays off on much longer loops, so the
kernels say which operations are vectors. The types are LLVM's portable ones: AVX2 on x86, NEON pairs on Arm.
Arrays are contiguous and indexed flat, whatever their shape, with no bounds check.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from verlan.runtime.kernels import step

LANES = 8
_LINE = 64
"""The bytes of a cache line."""

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGER = ir.IntType(32)
_HALVES, _WHOLES = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(_INTEGER, LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = _Lanes()


def padded(size: Any) -> Any:
    """The next multiple of `LANES`."""
    return -(-size // LANES) * LANES


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """An array that starts on a cache line. With NumPy's own alignment, every other vector straddles two."""
    room = np.zeros(math.prod(shape) + _LINE // 4, np.float32)
    return room[-room.ctypes.data % _LINE // 4 :][: math.prod(shape)].reshape(shape)


def halved(values: NDArray[np.float32]) -> NDArray[np.uint16]:
    """Each value rounded to its upper 16 bits (bfloat16), which is within 0.4% of it."""
    return ((values.view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    kind = _HALVES if signature.args[0].dtype == types.uint16 else _FLOATS
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INTEGER, len(lanes)), lanes))


def _reduce(builder: Any, combine: Any, vector: Any) -> Any:
    for half in (4, 2, 1):
        low, high = list(range(half)), list(range(half, 2 * half))
        vector = combine(_shuffle(builder, vector, low), _shuffle(builder, vector, high))
    return builder.extract_element(vector, _INTEGER(0))


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """``array.flat[index : index + LANES]``, of float32 values or of their `halved` form."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.load(_address(context, builder, signature, arguments), align=2)
        if vector.type == _HALVES:
            return builder.bitcast(builder.shl(builder.zext(vector, _WHOLES), _WHOLES([16] * LANES)), _FLOATS)
        return vector

    return _lanes(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """``array.flat[index : index + LANES] = vector``"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, _lanes), generate


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_FLOATS, None), arguments[0], _INTEGER(0))
        return _shuffle(builder, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, addend: Any) -> Any:
    """``first * second + addend``"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, arguments)

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _reduce(builder, builder.fadd, arguments[0])

    return types.float32(_lanes), generate


@intrinsic
def multiply(typing: Any, first: Any, second: Any) -> Any:
    """``first * second``"""
    return _lanes(_lanes, _lanes), lambda context, builder, signature, arguments: builder.fmul(*arguments)


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    """The larger of the two in each lane."""
    return _lanes(_lanes, _lanes), lambda context, builder, signature, arguments: _larger(builder, *arguments)


@intrinsic
def largest(typing: Any, vector: Any) -> Any:
    """The largest of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _reduce(builder, partial(_larger, builder), arguments[0])

    return types.float32(_lanes), generate


@intrinsic
def at_least(typing: Any, vector: Any, least: Any) -> Any:
    """A bit for each lane, set where ``vector >= least``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", *arguments), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_lanes, _lanes), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


@step
def accumulate(array: Any, index: int, first: Any, second: Any) -> None:
    """``array.flat[index : index + LANES] += first * second``"""
    store(array, index, multiply_add(first, second, load(array, index)))


@step
def exponent_of(value: float) -> int:
    """The floor of the base-2 logarithm of a positive float32."""
    return (int(np.float32(value).view(np.int32)) >> 23) - 127


@step
def power_of_two(exponent: int) -> np.float32:
    """``2 ** exponent``; zero below float32's normal range, and capped above it."""
    return np.int32(min(max(exponent + 127, 0), 254) << 23).view(np.float32)
