"""Counts as values: they are added and subtracted, and never changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from grambits.codes.events import add_one_bits


class Tally:
    """How often one model has seen each symbol. No count is 0, and a difference has some below."""

    def __init__(self, counts: Mapping[Any, int], total: int | None = None) -> None:
        self.counts = counts
        self.total = sum(counts.values()) if total is None else total
        self._bits: dict[int, float] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.counts == other.counts

    def plus(self, other: Tally, sign: int) -> Tally:
        counts = dict(self.counts)
        for symbol, count in other.counts.items():
            if left := counts.pop(symbol, 0) + sign * count:
                counts[symbol] = left
        return Tally(counts, self.total + sign * other.total)

    def add_one_bits(self, size: int) -> float:
        """Remembered, so that after an edit only the models that it touched are priced again."""
        if size not in self._bits:
            self._bits[size] = add_one_bits(size, self.counts.values())
        return self._bits[size]


class Tallies(dict[Any, Tally]):
    """A tally for each model. A sum shares those that it leaves as they were."""

    @staticmethod
    def of(counts: Mapping[Any, int]) -> Tallies:
        """From the count of each (model, symbol)."""
        grouped: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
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


_EMPTY = Tally({})
