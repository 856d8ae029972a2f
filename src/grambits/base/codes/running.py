"""The cost of each single symbol of a long message under add-one models, computed with numpy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Float64s
from grambits.base.codes.tallies import Tallies

IntegerArray = NDArray[np.integer[Any]]


def running_bits(
    sizes: Sequence[int], seen: Tallies, models: IntegerArray, keys: IntegerArray
) -> Float64s:
    """Return the bits of each symbol, given the counts `seen` and all the symbols before it.

    Symbol i is the key `keys[i]` of the model `models[i]`. Model m has `sizes[m]` keys.
    """
    first_symbol = np.cumsum([0, *sizes])
    totals, weights = np.array(sizes, float), np.ones(first_symbol[-1])
    for model, tally in seen.items():
        totals[model] += tally.total
        weights[first_symbol[model] + np.array([*tally.counts], int)] += list(tally.counts.values())
    symbols = first_symbol[models] + keys
    odds = (totals[models] + _earlier(models)) / (weights[symbols] + _earlier(symbols))
    bits: Float64s = np.log2(odds)
    return bits


def sums(bits: Float64s, lengths: Sequence[int]) -> Float64s:
    """Cut `bits` into consecutive runs of these lengths, and return the sum of each run."""
    run_of = np.repeat(np.arange(len(lengths)), np.array(lengths, int))
    return np.bincount(run_of, bits, len(lengths)).astype(float)


def _earlier(values: IntegerArray) -> IntegerArray:
    """Return for each value how often it has occurred earlier in the array."""
    counts = np.bincount(values)
    # A narrow type is sorted by radix, in linear time.
    order = np.argsort(values.astype(np.min_scalar_type(len(counts))), kind="stable")
    earlier = np.empty(len(values), int)
    earlier[order] = np.arange(len(values)) - np.repeat(np.cumsum(counts) - counts, counts)
    return earlier
