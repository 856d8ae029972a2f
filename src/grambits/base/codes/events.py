"""The parts that a message is made of, which are called events. Each knows its length in bits.

A message is described once, as a series of events. `total_bits` adds them up, and
`scoring.packing.coder` turns them into bytes, so a score and a packed file cannot drift apart. All
sums are exactly rounded, which makes them independent of the order of the symbols.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import fsum, lgamma, log2
from typing import NamedTuple

from grambits.base.codes.tallies import LN2, Tallies, Tally

END_OF_WORD = b"\xff"
"""No UTF-8 text holds this byte."""


class GammaCounts(NamedTuple):
    """Counts from 0 up. Each count k is sent as k + 1 in the gamma code (Elias 1975)."""

    counts: Sequence[int]

    def bits(self) -> float:
        return float(sum([2 * (count + 1).bit_length() - 1 for count in self.counts]))


class SpelledWords(NamedTuple):
    """Words, each of which is sent as its UTF-8 bytes and then `END_OF_WORD`."""

    words: Iterable[str]

    def content(self) -> bytes:
        return b"".join([word.encode(errors="surrogatepass") + END_OF_WORD for word in self.words])

    def bits(self) -> float:
        return 8.0 * len(self.content())


class Symbols(NamedTuple):
    """Numbers below `size`. They are sent by one add-one model if `adaptive`, or else uniformly."""

    size: int
    symbols: Sequence[int]
    adaptive: bool = True

    def bits(self) -> float:
        if self.adaptive:
            return Tally(Counter(self.symbols)).add_one_bits(self.size)
        return len(self.symbols) * log2(self.size) if self.symbols else 0.0


Pick = tuple[int, int]
"""The number of a model, and one of its symbols."""


class Picks(NamedTuple):
    """A series of symbols, each of which names its model. Model m has `sizes[m]` symbols."""

    sizes: Sequence[int]
    picks: Sequence[Pick]
    adaptive: bool = True

    def bits(self) -> float:
        return picks_bits(self.sizes, Tallies.of(Counter(self.picks)), self.adaptive)


def picks_bits(sizes: Sequence[int], tallies: Tallies, adaptive: bool) -> float:
    """Return the bits of the symbols that `tallies` counts, under add-one or uniform models."""
    if adaptive:
        return tallies.add_one_bits(sizes)
    return fsum([tally.total * log2(sizes[model]) for model, tally in tallies.items()])


class Subset(NamedTuple):
    """A set of numbers below `size`, for a receiver who already knows how many there are."""

    size: int
    members: Collection[int]

    def bits(self) -> float:
        chosen = len(self.members)
        return (lgamma(self.size + 1) - lgamma(chosen + 1) - lgamma(self.size - chosen + 1)) / LN2


Event = GammaCounts | SpelledWords | Symbols | Picks | Subset


def total_bits(events: Iterable[Event]) -> float:
    return fsum([event.bits() for event in events])
