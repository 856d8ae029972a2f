"""Counts as values: they are added up, and never changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from math import fsum, lgamma, log
from typing import Any

LN2 = log(2)


class Tally:
    """How often one model has seen each symbol. No count is 0, and expected ones are fractions."""

    def __init__(self, counts: Mapping[Any, float]) -> None:
        self.counts, self.total = counts, sum(counts.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.counts == other.counts

    def plus(self, other: Tally) -> Tally:
        counts = dict(self.counts)
        for symbol, count in other.counts.items():
            counts[symbol] = counts.get(symbol, 0) + count
        return Tally(counts)

    def add_one_bits(self, size: float) -> float:
        """Return log₂ (t+A-1)! / (A-1)! Π c!, which is what the symbols cost in any order."""
        if size < 2:
            return 0.0
        terms = [-lgamma(count + 1) for count in self.counts.values() if count != 1]
        return fsum([lgamma(self.total + size), -lgamma(size), *terms]) / LN2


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

    def plus(self, other: Tallies) -> Tallies:
        return Tallies(self | {model: self[model].plus(own) for model, own in other.items()})

    def add_one_bits(self, sizes: Sequence[int]) -> float:
        return fsum([tally.add_one_bits(sizes[model]) for model, tally in self.items()])


_EMPTY = Tally({})
