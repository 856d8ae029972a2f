"""Whether one of two systems leads by chance, when both were measured on the same items."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SIGNIFICANCE = 0.05
SHUFFLES = 10_000
_SWAPS_AT_ONCE = 2_000_000
_ROUNDING = 1e-9

CountRows = Sequence[Sequence[float]]
"""A row of additive counts for each item."""

Statistic = Callable[["NDArray[np.float64]"], "NDArray[np.float64]"]
"""Turns each row of summed counts into one figure, such as F1."""


def paired_p_value(first: CountRows, second: CountRows, measure: Statistic, seed: int) -> float:
    """The two-sided paired randomisation test (Noreen 1989; Yeh 2000).

    If the systems are alike, each item's two results could as well have been swapped. The p-value
    is the share of such swaps that part the systems at least as far as they are. All swaps are
    tried if there are at most `SHUFFLES`, and else so many random ones.
    """
    import numpy as np

    ours, theirs = np.array(first, float), np.array(second, float)
    differences = (theirs - ours)[(theirs != ours).any(axis=1)]
    our_sums, their_sums, items = ours.sum(axis=0), theirs.sum(axis=0), len(differences)

    def gaps(swaps: NDArray[np.int64]) -> NDArray[np.float64]:
        moved = swaps @ differences
        return np.abs(measure(our_sums + moved) - measure(their_sums - moved))

    bar = gaps(np.zeros((1, items), np.int64))[0] * (1 - _ROUNDING) - _ROUNDING
    if 1 << items <= SHUFFLES:
        every_swap = np.arange(1 << items)[:, None] >> np.arange(items) & 1
        return float(np.mean(gaps(every_swap) >= bar))
    # Unlike the newer generators, this one keeps its numbers from release to release.
    generator, rows, as_far = np.random.RandomState(seed % 2**32), _SWAPS_AT_ONCE // items + 1, 0
    for done in range(0, SHUFFLES, rows):
        swaps = generator.randint(2, size=(min(rows, SHUFFLES - done), items), dtype=np.int64)
        as_far += int(np.sum(gaps(swaps) >= bar))
    return (as_far + 1) / (SHUFFLES + 1)
