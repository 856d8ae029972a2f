"""Ways to weigh derivations: `times` joins the parts of one, and `plus` joins alternatives."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import NamedTuple

from grambits import limits
from grambits.errors import GrambitsError

INFINITELY_MANY = -1


class Semiring(NamedTuple):
    """`star(w)` is the weight of going round a cycle of weight w any number of times."""

    name: str
    zero: float
    one: float
    plus: Callable[[float, float], float]
    times: Callable[[float, float], float]
    star: Callable[[float], float]


def _add_probabilities(first: float, second: float) -> float:
    low, high = (first, second) if first < second else (second, first)
    return low if high == math.inf else low - math.log2(1 + 2 ** (low - high))


def _repeat_probability(cost: float) -> float:
    if cost <= 0:
        raise GrambitsError(
            "a cycle of rules is too nearly certain for its sum to be computed",
            "give more weight to the rules that leave it",
        )
    return math.log2(-math.expm1(-cost * math.log(2)))


def _add_counts(first: float, second: float) -> float:
    return INFINITELY_MANY if first < 0 or second < 0 else first + second


def _multiply_counts(first: float, second: float) -> float:
    if (product := first * second) and (first < 0 or second < 0):
        return INFINITELY_MANY
    if product > _MOST_COUNTED:
        raise GrambitsError(
            f"over 10^{limits.EMPTY_COUNT_DIGITS} ways to derive nothing are too many to count",
            "nest fewer empty rules",
        )
    return product


_MOST_COUNTED = 10**limits.EMPTY_COUNT_DIGITS

BEST = Semiring("best", math.inf, 0.0, min, operator.add, lambda cost: 0.0)
"""The cost in bits of the cheapest derivation."""

SUM = Semiring("sum", math.inf, 0.0, _add_probabilities, operator.add, _repeat_probability)
"""The cost in bits of all derivations together. Costs do not underflow as probabilities do."""

COUNT = Semiring("count", 0, 1, _add_counts, _multiply_counts, lambda count: INFINITELY_MANY)
"""The exact number of derivations."""
