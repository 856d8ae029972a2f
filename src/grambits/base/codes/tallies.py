"""Immutable counts of symbols, and their cost under an add-one model.

An add-one model (Laplace's rule) is adaptive. If it has A symbols and has seen t so far, it gives
the probability (c + 1) / (t + A) to a symbol that it has seen c times.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from math import fsum, lgamma, log
from typing import Any

LN2 = log(2)


class Tally:
    """How often one model has seen each symbol. No count is 0, and expected counts are floats."""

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
        """Return what the counted symbols cost, in any order, in a model of `size` symbols.

        That is log₂ of (t+A-1)! / ((A-1)! Π c!).
        """
        if size < 2:
            return 0.0
        terms = [-lgamma(count + 1) for count in self.counts.values() if count != 1]
        return fsum([lgamma(self.total + size), -lgamma(size), *terms]) / LN2


class Tallies(dict[Any, Tally]):
    """A tally for each model. A model that is missing has an empty one."""

    @staticmethod
    def of(counts: Mapping[Any, float]) -> Tallies:
        """Return the tallies of a mapping from (model, symbol) to a count."""
        grouped: dict[Hashable, dict[Hashable, float]] = defaultdict(dict)
        for (model, symbol), count in counts.items():
            if count:
                grouped[model][symbol] = count
        return Tallies({model: Tally(symbols) for model, symbols in grouped.items()})

    def __missing__(self, model: Hashable) -> Tally:
        return _EMPTY

    def plus(self, other: Tallies) -> Tallies:
        """Return the sum. It shares with `self` the tallies that do not change."""
        return Tallies(self | {model: self[model].plus(tally) for model, tally in other.items()})

    def add_one_bits(self, sizes: Sequence[int]) -> float:
        return fsum([tally.add_one_bits(sizes[model]) for model, tally in self.items()])


_EMPTY = Tally({})
