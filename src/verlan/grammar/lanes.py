"""Eight float32 values as one Numba value, and exact scaling by powers of two.

A category has 1 to 64 substates. LLVM's automatic vectoriser only pays off on much longer loops, so the
kernels say which operations are vectors. The types are LLVM's portable ones: AVX2 on x86, NEON pairs on Arm.
Arrays are contiguous and indexed flat, whatever their shape, with no bounds check.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from verlan.runtime.kernels import step

LANES = 8

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGER = ir.IntType(32)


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


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _FLOATS.as_pointer())


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INTEGER, len(lanes)), lanes))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """``array.flat[index : index + LANES]``"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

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
        value = arguments[0]
        for half in (4, 2, 1):
            low, high = list(range(half)), list(range(half, 2 * half))
            value = builder.fadd(_shuffle(builder, value, low), _shuffle(builder, value, high))
        return builder.extract_element(value, _INTEGER(0))

    return types.float32(_lanes), generate


@intrinsic
def multiply(typing: Any, first: Any, second: Any) -> Any:
    """``first * second``"""
    return _lanes(_lanes, _lanes), lambda context, builder, signature, arguments: builder.fmul(*arguments)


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
