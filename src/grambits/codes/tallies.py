"""Counts as values: they are added and subtracted, and never changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from math import fsum, lgamma, log
from typing import Any

LN2 = log(2)


class Tally:
    """How often one model has seen each symbol. No count is 0.

    A difference of two tallies has counts below 0, and expected counts are fractions.
    """

    def __init__(self, counts: Mapping[Any, float], total: float | None = None) -> None:
        self.counts = counts
        self.total = sum(counts.values()) if total is None else total
        self._bits: dict[float, float] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.counts == other.counts

    def plus(self, other: Tally, sign: int) -> Tally:
        counts = dict(self.counts)
        for symbol, count in other.counts.items():
            if left := counts.pop(symbol, 0) + sign * count:
                counts[symbol] = left
        return Tally(counts, self.total + sign * other.total)

    def add_one_bits(self, size: float) -> float:
        """log₂ (t+A-1)! / (A-1)! Π c!, in any order. It is kept, as an edit spares most models."""
        if size < 2:
            return 0.0
        if size not in self._bits:
            terms = [-lgamma(count + 1) for count in self.counts.values() if count != 1]
            self._bits[size] = fsum([lgamma(self.total + size), -lgamma(size), *terms]) / LN2
        return self._bits[size]


class Tallies(dict[Any, Tally]):
    """A tally for each model. A sum shares those that it leaves as they were."""

    @staticmethod
    def of(counts: Mapping[Any, float]) -> Tallies:
        """From the count of each (model, symbol)."""
        grouped: dict[Hashable, dict[Hashable, float]] = defaultdict(dict)
        for (model, symbol), count in counts.items():
            if count:
                grouped[model][symbol] = count
        return Tallies({model: Tally(own) for model, own in grouped.items()})

    def __missing__(self, model: Hashable) -> Tally:
        return _EMPTY

    def plus(self, other: Tallies, sign: int) -> Tallies:
        tallies = Tallies(self)
        for model, change in other.items():
            if (tally := tallies.pop(model, _EMPTY).plus(change, sign)).counts:
                tallies[model] = tally
        return tallies

    def add_one_bits(self, sizes: Sequence[int]) -> float:
        return fsum([tally.add_one_bits(sizes[model]) for model, tally in self.items()])


_EMPTY = Tally({})
