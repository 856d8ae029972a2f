"""What add-one models charge for each symbol of a long message, in turn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grambits.base.codes.tallies import Tallies

IntegerArray = NDArray[np.integer[Any]]


def running_bits(
    sizes: Sequence[int], seen: Tallies, models: IntegerArray, keys: IntegerArray
) -> NDArray[np.float64]:
    """The bits of symbol `keys[i]` of model `models[i]`, after `seen` and those before it."""
    first_symbol = np.cumsum([0, *sizes])
    totals, weights = np.array(sizes, float), np.ones(first_symbol[-1])
    for model, tally in seen.items():
        totals[model] += tally.total
        weights[first_symbol[model] + np.array([*tally.counts], int)] += list(tally.counts.values())
    symbols = first_symbol[models] + keys
    odds = (totals[models] + _earlier(models)) / (weights[symbols] + _earlier(symbols))
    bits: NDArray[np.float64] = np.log2(odds)
    return bits


def sums(bits: NDArray[np.float64], lengths: Sequence[int]) -> NDArray[np.float64]:
    """Of consecutive stretches with these lengths."""
    stretch = np.repeat(np.arange(len(lengths)), np.array(lengths, int))
    return np.bincount(stretch, bits, len(lengths)).astype(float)


def _earlier(values: IntegerArray) -> IntegerArray:
    """For each value, how often it has occurred before."""
    counts = np.bincount(values)
    # A narrow type is sorted by radix, in linear time.
    order = np.argsort(values.astype(np.min_scalar_type(len(counts))), kind="stable")
    earlier = np.empty(len(values), int)
    earlier[order] = np.arange(len(values)) - np.repeat(np.cumsum(counts) - counts, counts)
    return earlier
