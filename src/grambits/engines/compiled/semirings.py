"""The arithmetic that specialises the kernels. A semiring's type alone picks the machine code.

A row holds one weight for each of `width` neighbouring start positions, and is added to another
by one vector instruction. Numba does not find those by itself, so they are written as LLVM IR.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from grambits.base.jit.decorators import inline


class Cheapest(NamedTuple):
    """Costs: alternatives take the least. The length of `lanes` is the width of a row."""

    lanes: tuple[int, ...]


class Probabilities(NamedTuple):
    """Fast sums, which rescaling.py keeps from underflowing."""

    lanes: tuple[int, ...]


class SummedCosts(NamedTuple):
    """Sums that never underflow. Its rows have one lane."""

    lanes: tuple[int, ...]


CompiledSemiring = Cheapest | Probabilities | SummedCosts


def _constant(value_of: Callable[[Any], object]) -> Any:
    """A function of the semiring that is known when compiling, so that branches on it vanish."""

    def typer(_: Any, semiring: Any) -> Any:
        value = value_of(semiring)
        kind = {bool: types.boolean, int: types.int64, float: types.float64}[type(value)]
        return kind(semiring), lambda context, *_: context.get_constant(kind, value)

    return intrinsic(typer)


width = _constant(lambda semiring: len(semiring[0]))
zero = _constant(lambda semiring: 0.0 if semiring.instance_class is Probabilities else math.inf)
one = _constant(lambda semiring: 1.0 if semiring.instance_class is Probabilities else 0.0)
in_probabilities = _constant(lambda semiring: semiring.instance_class is Probabilities)
_in_summed_costs = _constant(lambda semiring: semiring.instance_class is SummedCosts)


@inline
def times(semiring: CompiledSemiring, left: float, right: float) -> float:
    return left * right if in_probabilities(semiring) else left + right


@inline
def plus(semiring: CompiledSemiring, left: float, right: float) -> float:
    if in_probabilities(semiring):
        return left + right
    low, high = (left, right) if left < right else (right, left)
    if _in_summed_costs(semiring) and high - low < 64:  # Beyond that a double would not change.
        return low - math.log2(1 + 2.0 ** (low - high))
    return low


@inline
def add_row(
    semiring: CompiledSemiring, values: Any, target: int, source: int, factor: float
) -> None:
    """Row `target` gains row `source` times `factor`."""
    if width(semiring) == 1:
        values[target] = plus(semiring, values[target], times(semiring, values[source], factor))
    else:
        _add_vector(semiring, values, target, source, factor)


@inline
def dot(semiring: CompiledSemiring, left: Any, left_row: int, right: Any, right_row: int) -> float:
    if width(semiring) == 1:
        return times(semiring, left[left_row], right[right_row])
    product: float = _dot_vectors(semiring, left, left_row, right, right_row)
    return product


@inline
def extremes(semiring: CompiledSemiring, values: Any, first: int, last: int) -> tuple[float, float]:
    """The least probability above 0 and the greatest, in the rows from `first` up to `last`."""
    least, greatest = math.inf, 0.0
    for row in range(first, last, width(semiring)):
        low, high = _row_extremes(semiring, values, row)
        least, greatest = min(least, low), max(greatest, high)
    return least, greatest


class _Vectors:
    """Builds the instructions on rows."""

    def __init__(self, builder: Any, semiring: Any) -> None:
        self.builder, self.type = builder, ir.VectorType(ir.DoubleType(), len(semiring[0]))

    def address(self, values: Any, row: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(values, [row]), self.type.as_pointer())

    def load(self, values: Any, row: Any) -> Any:
        return self.builder.load(self.address(values, row), align=8)

    def store(self, vector: Any, values: Any, row: Any) -> None:
        self.builder.store(vector, self.address(values, row), align=8)

    def least(self, left: Any, right: Any) -> Any:
        """A compare and a select may be compiled to a masked store, which is slower."""
        kind = ir.FunctionType(self.type, [self.type] * 2)
        name = f"llvm.minnum.v{self.type.count}f64"
        minimum = self.builder.module.declare_intrinsic(name, fnty=kind)
        return self.builder.call(minimum, [left, right], fastmath=("nnan", "nsz"))

    def reduce(self, operation: str, vector: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [self.type])
        name = f"llvm.vector.reduce.{operation}.v{self.type.count}f64"
        function = self.builder.module.declare_intrinsic(name, fnty=kind)
        return self.builder.call(function, [vector], fastmath=("nnan", "nsz"))

    def spread(self, number: Any) -> Any:
        first = self.builder.insert_element(self.type(None), number, ir.IntType(32)(0))
        lanes = ir.VectorType(ir.IntType(32), self.type.count)(None)
        return self.builder.shuffle_vector(first, first, lanes)


_ROW, _NUMBER = types.int64, types.float64


@intrinsic  # type: ignore[untyped-decorator]
def fill_row(_: Any, semiring: Any, values: Any, row: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors, (_, values, row, number) = _Vectors(builder, semiring), arguments
        vectors.store(vectors.spread(number), values, row)

    return types.void(semiring, values, _ROW, _NUMBER), build


@intrinsic  # type: ignore[untyped-decorator]
def _add_vector(_: Any, semiring: Any, values: Any, target: Any, source: Any, factor: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors, (_, values, target, source, factor) = _Vectors(builder, semiring), arguments
        old, row = vectors.load(values, target), vectors.load(values, source)
        if semiring.instance_class is Probabilities:
            new = builder.fadd(old, builder.fmul(row, vectors.spread(factor)))
        else:
            offered = builder.fadd(row, vectors.spread(factor))
            new = vectors.least(offered, old)
        vectors.store(new, values, target)

    return types.void(semiring, values, _ROW, _ROW, _NUMBER), build


@intrinsic  # type: ignore[untyped-decorator]
def _dot_vectors(
    _: Any, semiring: Any, left: Any, left_row: Any, right: Any, right_row: Any
) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(builder, semiring)
        products = builder.fmul(vectors.load(*arguments[1:3]), vectors.load(*arguments[3:5]))
        terms = [
            builder.extract_element(products, ir.IntType(32)(n)) for n in range(len(semiring[0]))
        ]
        while len(terms) > 1:
            terms = list(map(builder.fadd, terms[::2], terms[1::2]))
        return terms[0]

    return _NUMBER(semiring, left, _ROW, right, _ROW), build


@intrinsic  # type: ignore[untyped-decorator]
def _row_extremes(_: Any, semiring: Any, values: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(builder, semiring)
        weights = vectors.load(*arguments[1:])
        is_zero = builder.fcmp_ordered("==", weights, vectors.type(None))
        positive = builder.select(is_zero, vectors.spread(ir.DoubleType()(math.inf)), weights)
        both = vectors.reduce("fmin", positive), vectors.reduce("fmax", weights)
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(_NUMBER, 2)(semiring, values, _ROW), build


@intrinsic  # type: ignore[untyped-decorator]
def note_winner(
    _: Any, semiring: Any, values: Any, winners: Any, target: Any, source: Any, cost: Any, edge: Any
) -> Any:
    """Before `add_row`: record `edge` in each lane where it is cheaper, or as cheap and earlier."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors = _Vectors(builder, semiring)
        _, values, winners, target, source, cost, edge = arguments
        old, holder = vectors.load(values, target), vectors.load(winners, target)
        offered = builder.fadd(vectors.load(values, source), vectors.spread(cost))
        edges, compare = vectors.spread(edge), builder.fcmp_ordered
        earlier = builder.and_(compare("==", offered, old), compare("<", edges, holder))
        wins = builder.or_(compare("<", offered, old), earlier)
        vectors.store(builder.select(wins, edges, holder), winners, target)

    return types.void(semiring, values, values, _ROW, _ROW, _NUMBER, _NUMBER), build
