"""Test whether one of two systems leads only by chance, when both were run on the same items."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grambits.base.arrays import Float64s, Int64s

SIGNIFICANCE = 0.05
SHUFFLES = 10_000
_SWAPS_AT_ONCE = 2_000_000
_ROUNDING = 1e-9

CountRows = Sequence[Sequence[float]]
"""A row of additive counts for each item."""

Statistic = Callable[["Float64s"], "Float64s"]
"""Turns each row of summed counts into one figure, such as F1."""


def paired_p_value(first: CountRows, second: CountRows, measure: Statistic, seed: int) -> float:
    """Return the p-value of the two-sided paired randomisation test (Noreen 1989; Yeh 2000).

    If the systems are alike, each item's two results could as well have been swapped. The p-value
    is the share of such swaps that put the systems at least as far apart as they are. All swaps are
    tried if there are at most `SHUFFLES`, and else that many random ones.
    """
    import numpy as np

    ours, theirs = np.array(first, float), np.array(second, float)
    differences = (theirs - ours)[(theirs != ours).any(axis=1)]
    our_sums, their_sums, items = ours.sum(axis=0), theirs.sum(axis=0), len(differences)

    def gaps(swaps: Int64s) -> Float64s:
        moved = swaps @ differences
        return np.abs(measure(our_sums + moved) - measure(their_sums - moved))

    observed = gaps(np.zeros((1, items), np.int64))[0] * (1 - _ROUNDING) - _ROUNDING
    if 1 << items <= SHUFFLES:
        every_swap = np.arange(1 << items)[:, None] >> np.arange(items) & 1
        return float(np.mean(gaps(every_swap) >= observed))
    # Unlike the newer generators, this one keeps its numbers from release to release.
    generator = np.random.RandomState(seed % 2**32)
    rows, as_far = _SWAPS_AT_ONCE // items + 1, 0
    for done in range(0, SHUFFLES, rows):
        swaps = generator.randint(2, size=(min(rows, SHUFFLES - done), items), dtype=np.int64)
        as_far += int(np.sum(gaps(swaps) >= observed))
    return (as_far + 1) / (SHUFFLES + 1)
