"""A corpus as a grammar's choices and escapes, at one pricing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum, inf, log2

from grambits.base.codes.tallies import Tallies, Tally
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import Outcome
from grambits.scoring.framing import spelled_symbols, which_bits
from grambits.scoring.pricing import Pricing

NOISE_BITS = 1e-9
"""A smaller difference between two totals may be rounding, which must decide nothing."""


@dataclass(frozen=True)
class Coding:
    """`failures` gives `fails_at` for the position in the corpus of each escaped sentence.

    Few callers want the bits of each sentence's choices, so `each_choice_bits` finds them late.
    """

    tokenised: TokenisedCorpus
    pricing: Pricing
    engine: str
    failures: Mapping[int, int]
    choice_bits: float
    each_choice_bits: Callable[[], Sequence[float]]
    counts: Tallies = field(default_factory=Tallies)
    """What the adaptive models of the choices have seen at the end."""
    spelled_before: Tallies = field(default_factory=Tallies)
    """What the adaptive model of the escapes has seen at the start."""

    @staticmethod
    def of(
        tokenised: TokenisedCorpus, pricing: Pricing, engine: str, outcomes: Sequence[Outcome]
    ) -> Coding:
        """Return the coding that has these outcomes for the sentences of the corpus."""
        failures = {i: reached for i, (cost, reached) in enumerate(outcomes) if cost == inf}
        # Rounding can take a certain sentence a hair below no bits at all.
        bits = [cost if 0 < cost < inf else 0.0 for cost, _ in outcomes]
        return Coding(tokenised, pricing, engine, failures, fsum(bits), bits.copy)

    @cached_property
    def spelled(self) -> Tallies:
        """What the model of the escapes has seen at the end."""
        counts = Counter(spelled_symbols(self.tokenised, self.failures))
        return self.spelled_before.plus(Tallies({0: Tally(counts)}))

    @property
    def spelling_bits(self) -> float:
        size, bits = len(self.tokenised.lexicon) + 1, self.pricing.symbol_bits
        return bits(size, self.spelled[0]) - bits(size, self.spelled_before[0])

    @property
    def escape_bits(self) -> float:
        return which_bits(self.tokenised, len(self.failures)) + self.spelling_bits

    def sentence_bits(self) -> list[float]:
        """Return the bits of each sentence's choices or, if it is escaped, of its spelling."""
        bits = list(self.each_choice_bits())
        size = len(self.tokenised.lexicon) + 1
        lengths = [len(self.tokenised.sentences[index]) + 1 for index in self.failures]
        if self.failures and self.pricing.adaptive:
            symbols = spelled_symbols(self.tokenised, self.failures)
            spelled = one_model_bits(size, self.spelled_before, symbols, lengths)
        else:
            spelled = [length * log2(size) for length in lengths]
        for index, own in zip(self.failures, spelled, strict=True):
            bits[index] = own
        return bits


def shortest(codings: Sequence[Coding]) -> Coding:
    """Return the first of those that take the fewest bits."""
    best, *others = codings
    for other in others:
        least = best.choice_bits + best.escape_bits
        if other.choice_bits + other.escape_bits < least - NOISE_BITS:
            best = other
    return best


def one_model_bits(
    size: int, seen: Tallies, symbols: Sequence[int], lengths: Sequence[int]
) -> list[float]:
    """Return what model 0 of `seen` charges for each run of `symbols`, given their lengths."""
    import numpy as np

    from grambits.base.codes.running import running_bits, sums

    keys = np.array(symbols, int)
    bits: list[float] = sums(running_bits([size], seen, 0 * keys, keys), lengths).tolist()
    return bits
