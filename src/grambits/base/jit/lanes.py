"""Sums of products over short runs of floats, eight at a time.

Numba's own loops take 32 floats at once and the rest one by one, which is slow for runs this short.
A run is an array and the flat index of its start, and its length is a multiple of LANES.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


@intrinsic  # type: ignore[untyped-decorator]
def dot(_: Any, xs: Any, x_start: Any, ys: Any, y_start: Any, length: Any) -> Any:
    """Return Σ x[i]·y[i]."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = cgutils.alloca_once(builder, _VECTOR)
        builder.store(_VECTOR(None), total)
        with _vectors(context, builder, signature, arguments) as (x, y):
            terms = builder.load(x, align=4), builder.load(y, align=4), builder.load(total)
            builder.store(_multiply_add(builder, *terms), total)
        sums, half = builder.load(total), LANES // 2
        while half:
            sums = builder.fadd(sums, _shuffled(builder, sums, [i ^ half for i in range(LANES)]))
            half //= 2
        return builder.extract_element(sums, cgutils.int32_t(0))

    return types.float32(xs, types.int64, ys, types.int64, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def add_scaled(_: Any, xs: Any, x_start: Any, ys: Any, y_start: Any, length: Any, by: Any) -> Any:
    """Set x[i] += by·y[i]."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[-1], cgutils.int32_t(0))
        factor = _shuffled(builder, first, [0] * LANES)
        with _vectors(context, builder, signature, arguments) as (x, y):
            terms = factor, builder.load(y, align=4), builder.load(x, align=4)
            builder.store(_multiply_add(builder, *terms), x, align=4)
        return context.get_dummy_value()

    return types.none(xs, types.int64, ys, types.int64, types.int64, types.float32), build


@contextmanager
def _vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> Iterator[list[Any]]:
    """Build a loop over two runs, and give its body a pointer into each."""
    starts = [
        builder.gep(
            context.make_array(signature.args[at])(context, builder, arguments[at]).data,
            [arguments[at + 1]],
        )
        for at in (0, 2)
    ]
    length = arguments[4]
    with cgutils.for_range_slice(builder, length.type(0), length, length.type(LANES)) as (index, _):
        yield [builder.bitcast(builder.gep(s, [index]), _VECTOR.as_pointer()) for s in starts]


def _multiply_add(builder: Any, *terms: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
    return builder.call(function, terms)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, LANES)(order))
