"""The codes that a message is made of. Each event knows its length in bits.

A message is written once, as a series of events. `total_bits` adds them up and
`ans.encode` sends them, so a score and a packed file cannot drift apart. All sums are
exactly rounded, which makes them independent of the order of the symbols.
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
    """Each count k ≥ 0 as k + 1 in the gamma code (Elias 1975)."""

    counts: Sequence[int]

    def bits(self) -> float:
        return float(sum([2 * (count + 1).bit_length() - 1 for count in self.counts]))


class SpelledWords(NamedTuple):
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
            return Tally(Counter(self.symbols)).add_one_bits(self.size)
        return len(self.symbols) * log2(self.size) if self.symbols else 0.0


Pick = tuple[int, int]
"""A model, and one of its symbols."""


class Picks(NamedTuple):
    """Symbols of several models, in turn. Model m has `sizes[m]` symbols."""

    sizes: Sequence[int]
    picks: Sequence[Pick]
    adaptive: bool = True

    def bits(self) -> float:
        tallies = Tallies.of(Counter(self.picks))
        if self.adaptive:
            return tallies.add_one_bits(self.sizes)
        return fsum([tally.total * log2(self.sizes[model]) for model, tally in tallies.items()])


class Subset(NamedTuple):
    """Some numbers below `size`. The receiver knows how many."""

    size: int
    members: Collection[int]

    def bits(self) -> float:
        chosen = len(self.members)
        return (lgamma(self.size + 1) - lgamma(chosen + 1) - lgamma(self.size - chosen + 1)) / LN2


Event = GammaCounts | SpelledWords | Symbols | Picks | Subset


def total_bits(events: Iterable[Event]) -> float:
    return fsum([event.bits() for event in events])
