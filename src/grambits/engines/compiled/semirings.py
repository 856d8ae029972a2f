"""The arithmetic of the chart. The kernels are compiled anew for each type of semiring.

A *row* holds one weight for each of `width` neighbouring start positions, and is added to another
row by one vector instruction. The length of a semiring's `lanes` is that width.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from grambits.base.arrays import Float64s
from grambits.base.jit import intrinsics
from grambits.base.jit.decorators import inline


class Cheapest(NamedTuple):
    """Weights are costs in bits, and of two alternatives the cheaper is kept."""

    lanes: tuple[int, ...]


class Probabilities(NamedTuple):
    """Weights are probabilities. Their sums are fast, and rescaling.py prevents underflow."""

    lanes: tuple[int, ...]


class SummedCosts(NamedTuple):
    """Weights are costs in bits, summed as probabilities. Nothing underflows. It has one lane."""

    lanes: tuple[int, ...]


CompiledSemiring = Cheapest | Probabilities | SummedCosts

in_probabilities = intrinsics.type_test(Probabilities)
_in_summed_costs = intrinsics.type_test(SummedCosts)


@inline
def width(semiring: CompiledSemiring) -> int:
    return len(semiring.lanes)


@inline
def zero(semiring: CompiledSemiring) -> float:
    return 0.0 if in_probabilities(semiring) else math.inf


@inline
def one(semiring: CompiledSemiring) -> float:
    return 1.0 if in_probabilities(semiring) else 0.0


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
    semiring: CompiledSemiring, values: Float64s, target: int, source: int, factor: float
) -> None:
    """Add the row at `source`, times `factor`, to the row at `target`."""
    if width(semiring) == 1:
        values[target] = plus(semiring, values[target], times(semiring, values[source], factor))
    elif in_probabilities(semiring):
        intrinsics.add_scaled_row(semiring.lanes, values, target, source, factor)
    else:
        intrinsics.keep_cheaper_row(semiring.lanes, values, target, source, factor)


@inline
def dot(
    semiring: CompiledSemiring, left: Float64s, left_row: int, right: Float64s, right_row: int
) -> float:
    """Return the sum of the products of two rows. Only probabilities may have several lanes."""
    if width(semiring) == 1:
        return times(semiring, left[left_row], right[right_row])
    product: float = intrinsics.dot_rows(semiring.lanes, left, left_row, right, right_row)
    return product


@inline
def extremes(
    semiring: CompiledSemiring, values: Float64s, first: int, last: int
) -> tuple[float, float]:
    """Return the least probability above 0 and the greatest, from row `first` up to `last`."""
    least, greatest = math.inf, 0.0
    for row in range(first, last, width(semiring)):
        low, high = intrinsics.row_extremes(semiring.lanes, values, row)
        least, greatest = min(least, low), max(greatest, high)
    return least, greatest
