"""The codes that a message is made of. Each event knows its length in bits.

A message is written once, as a series of events. `total_bits` adds them up and
`ans.encode` sends them, so a score and a packed file cannot drift apart. All sums are
exactly rounded, which makes them independent of the order of the symbols.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import fsum, lgamma, log, log2
from typing import NamedTuple

END_OF_WORD = b"\xff"
"""No UTF-8 text holds this byte."""

_LN2 = log(2)


class Counts(NamedTuple):
    """Each count k ≥ 0 as k + 1 in the gamma code (Elias 1975)."""

    counts: Iterable[int]

    def bits(self) -> float:
        return float(sum([2 * (count + 1).bit_length() - 1 for count in self.counts]))


class Spellings(NamedTuple):
    """Each word as its UTF-8 bytes and an end mark."""

    words: Iterable[str]

    def content(self) -> bytes:
        return b"".join([word.encode(errors="surrogatepass") + END_OF_WORD for word in self.words])

    def bits(self) -> float:
        return 8.0 * len(self.content())


class Symbols(NamedTuple):
    """Numbers below `size`, by one add-one model or else uniformly."""

    size: int
    symbols: Sequence[int]
    adaptive: bool = True

    def bits(self) -> float:
        if self.adaptive:
            return add_one_bits(self.size, Counter(self.symbols).values())
        return len(self.symbols) * log2(self.size) if self.symbols else 0.0


Pick = tuple[int, int]
"""A model, and one of its symbols."""


class Picks(NamedTuple):
    """Symbols of several models, in turn. Model m has `sizes[m]` symbols.

    `picks` may be an iterator, and then the event serves one consumer.
    """

    sizes: Sequence[int]
    picks: Iterable[Pick]
    adaptive: bool = True

    def bits(self) -> float:
        counts = Counter(self.picks)
        if self.adaptive:
            return picks_bits(self.sizes, counts)
        return fsum([count * log2(self.sizes[model]) for (model, _), count in counts.items()])


class Subset(NamedTuple):
    """Some numbers below `size`. The receiver knows how many."""

    size: int
    members: Collection[int]

    def bits(self) -> float:
        chosen = len(self.members)
        return (lgamma(self.size + 1) - lgamma(chosen + 1) - lgamma(self.size - chosen + 1)) / _LN2


Event = Counts | Spellings | Symbols | Picks | Subset


def total_bits(events: Iterable[Event]) -> float:
    return fsum([event.bits() for event in events])


def add_one_bits(size: int, counts: Collection[int]) -> float:
    """The cost of symbols that occur `counts` times, in any order: log₂ (t+A-1)! / (A-1)! Π c!"""
    if size < 2:
        return 0.0
    terms = [-lgamma(count + 1) for count in counts if count > 1]
    return fsum([lgamma(sum(counts) + size), -lgamma(size), *terms]) / _LN2


def by_model(counts: Mapping[Pick, int]) -> dict[int, list[int]]:
    """For each model in use, the counts of its symbols in use."""
    grouped = defaultdict(list)
    for (model, _), count in counts.items():
        grouped[model].append(count)
    return grouped


def picks_bits(sizes: Sequence[int], counts: Mapping[Pick, int]) -> float:
    return fsum([add_one_bits(sizes[model], found) for model, found in by_model(counts).items()])


class AddOne:
    """Add-one models that have seen `counts`, and price what comes next (Smith et al. 1994)."""

    def __init__(self, sizes: Sequence[int], counts: Mapping[Pick, int]) -> None:
        self.counts, self.totals = dict(counts), list(sizes)
        for (model, _), count in counts.items():
            self.totals[model] += count

    def bits(self, pick: Pick) -> float:
        return log2(self.totals[pick[0]] / (self.counts.get(pick, 0) + 1))

    def send(self, pick: Pick) -> float:
        """The bits of `pick` now. It is then counted."""
        bits = self.bits(pick)
        self.counts[pick] = self.counts.get(pick, 0) + 1
        self.totals[pick[0]] += 1
        return bits
