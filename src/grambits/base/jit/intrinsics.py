"""Small functions for kernels, written as LLVM IR because Numba's own code would be slower.

Most of them work on a *row*: a few neighbouring doubles that one vector instruction handles. A row
is given as a pointer (see pointers.py) and the index of its first double. The first argument,
`lanes`, is a tuple as long as a row. Its length is part of its type, so the compiler knows it.
"""

from __future__ import annotations

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import intrinsic

_INDEX, _DOUBLE = types.int64, types.float64


def type_test(named_tuple: type) -> Any:
    """Return a function for kernels that says whether its argument is of this class.

    The answer is known when compiling, so a branch on it costs nothing.
    """

    def typer(_: Any, value: Any) -> Any:
        answer = value.instance_class is named_tuple
        return types.boolean(value), lambda context, *_: context.get_constant(types.boolean, answer)

    return intrinsic(typer)


class _Rows:
    """Builds the instructions on rows."""

    def __init__(self, builder: Any, lanes: Any) -> None:
        self.builder, self.type = builder, ir.VectorType(ir.DoubleType(), len(lanes))

    def address(self, values: Any, row: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(values, [row]), self.type.as_pointer())

    def load(self, values: Any, row: Any) -> Any:
        return self.builder.load(self.address(values, row), align=8)

    def store(self, vector: Any, values: Any, row: Any) -> None:
        self.builder.store(vector, self.address(values, row), align=8)

    def call(self, operation: str, result_type: Any, *vectors: Any) -> Any:
        """Call one of LLVM's own functions on vectors."""
        kind = ir.FunctionType(result_type, [self.type] * len(vectors))
        name = f"llvm.{operation}.v{self.type.count}f64"
        function = self.builder.module.declare_intrinsic(name, fnty=kind)
        return self.builder.call(function, vectors, fastmath=("nnan", "nsz"))

    def spread(self, number: Any) -> Any:
        """Return a vector with the number in every lane."""
        first = self.builder.insert_element(self.type(None), number, ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), self.type.count)(None)
        return self.builder.shuffle_vector(first, first, zeros)


@intrinsic  # type: ignore[untyped-decorator]
def fill_row(_: Any, lanes: Any, values: Any, row: Any, number: Any) -> Any:
    """Set row[i] = number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, (_, values, row, number) = _Rows(builder, lanes), arguments
        rows.store(rows.spread(number), values, row)

    return types.void(lanes, values, _INDEX, _DOUBLE), build


@intrinsic  # type: ignore[untyped-decorator]
def add_scaled_row(_: Any, lanes: Any, values: Any, target: Any, source: Any, factor: Any) -> Any:
    """Set target[i] += source[i] · factor."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, (_, values, target, source, factor) = _Rows(builder, lanes), arguments
        scaled = builder.fmul(rows.load(values, source), rows.spread(factor))
        rows.store(builder.fadd(rows.load(values, target), scaled), values, target)

    return types.void(lanes, values, _INDEX, _INDEX, _DOUBLE), build


@intrinsic  # type: ignore[untyped-decorator]
def keep_cheaper_row(_: Any, lanes: Any, values: Any, target: Any, source: Any, cost: Any) -> Any:
    """Set target[i] = min(target[i], source[i] + cost)."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, (_, values, target, source, cost) = _Rows(builder, lanes), arguments
        offered = builder.fadd(rows.load(values, source), rows.spread(cost))
        # A compare and a select may be compiled to a masked store, which is slower than minnum.
        least = rows.call("minnum", rows.type, offered, rows.load(values, target))
        rows.store(least, values, target)

    return types.void(lanes, values, _INDEX, _INDEX, _DOUBLE), build


@intrinsic  # type: ignore[untyped-decorator]
def note_winner(
    _: Any, lanes: Any, values: Any, winners: Any, target: Any, source: Any, cost: Any, number: Any
) -> Any:
    """Write `number` into each lane of `winners` that `keep_cheaper_row` is about to improve.

    If the costs are equal, the lower number wins.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = _Rows(builder, lanes)
        _, values, winners, target, source, cost, number = arguments
        old, old_winners = rows.load(values, target), rows.load(winners, target)
        offered = builder.fadd(rows.load(values, source), rows.spread(cost))
        numbers, compare = rows.spread(number), builder.fcmp_ordered
        wins_tie = builder.and_(compare("==", offered, old), compare("<", numbers, old_winners))
        wins = builder.or_(compare("<", offered, old), wins_tie)
        rows.store(builder.select(wins, numbers, old_winners), winners, target)

    return types.void(lanes, values, values, _INDEX, _INDEX, _DOUBLE, _DOUBLE), build


@intrinsic  # type: ignore[untyped-decorator]
def dot_rows(_: Any, lanes: Any, left: Any, left_row: Any, right: Any, right_row: Any) -> Any:
    """Return Σ left[i] · right[i]. The number of lanes must be a power of two."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = _Rows(builder, lanes)
        products = builder.fmul(rows.load(*arguments[1:3]), rows.load(*arguments[3:5]))
        terms = [builder.extract_element(products, ir.IntType(32)(n)) for n in range(len(lanes))]
        while len(terms) > 1:
            terms = list(map(builder.fadd, terms[::2], terms[1::2]))
        return terms[0]

    return _DOUBLE(lanes, left, _INDEX, right, _INDEX), build


@intrinsic  # type: ignore[untyped-decorator]
def row_extremes(_: Any, lanes: Any, values: Any, row: Any) -> Any:
    """Return the least number of a row that is not 0, or else infinity, and its greatest."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = _Rows(builder, lanes)
        numbers = rows.load(*arguments[1:])
        is_zero = builder.fcmp_ordered("==", numbers, rows.type(None))
        not_zero = builder.select(is_zero, rows.spread(ir.DoubleType()(math.inf)), numbers)
        least = rows.call("vector.reduce.fmin", ir.DoubleType(), not_zero)
        greatest = rows.call("vector.reduce.fmax", ir.DoubleType(), numbers)
        return context.make_tuple(builder, signature.return_type, [least, greatest])

    return types.UniTuple(_DOUBLE, 2)(lanes, values, _INDEX), build
