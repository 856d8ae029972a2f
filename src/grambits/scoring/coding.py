"""The bits that a corpus takes once the grammar is known: its choices and its escaped sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log2

from grambits.base.codes.tallies import Tallies, Tally
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.scoring.framing import spelled_symbols, which_bits
from grambits.scoring.pricing import Pricing

NOISE_BITS = 1e-9
"""A smaller difference between two totals may be rounding, which must decide nothing."""


@dataclass(frozen=True)
class Coding:
    """The cost of a corpus under one pricing of the choices.

    `failures` maps the position in the corpus of each escaped sentence to the index of the token at
    which its parse fails.
    """

    tokenised: TokenisedCorpus
    pricing: Pricing
    engine: str
    failures: Mapping[int, int]
    choice_bits: float
    choice_bits_by_sentence: Callable[[], Sequence[float]]
    """This is a function because it takes time, and few callers want it."""
    counts: Tallies = field(default_factory=Tallies)
    """The counts of the adaptive models of the choices, at the end of the corpus."""
    spelled_before: Tallies = field(default_factory=Tallies)
    """The counts of the adaptive model of the escaped tokens, at the start of the corpus."""

    @cached_property
    def spelled(self) -> Tallies:
        """The counts of the model of the escaped tokens, at the end of the corpus."""
        counts = Counter(spelled_symbols(self.tokenised, self.failures))
        return self.spelled_before.plus(Tallies({0: Tally(counts)}))

    @property
    def spelling_bits(self) -> float:
        """The bits of the tokens of all escaped sentences."""
        size, bits = len(self.tokenised.lexicon) + 1, self.pricing.symbol_bits
        return bits(size, self.spelled[0]) - bits(size, self.spelled_before[0])

    @property
    def escape_bits(self) -> float:
        return which_bits(self.tokenised, len(self.failures)) + self.spelling_bits

    def sentence_bits(self) -> list[float]:
        """Return the bits of each sentence's choices or, if it is escaped, of its tokens."""
        bits = list(self.choice_bits_by_sentence())
        size = len(self.tokenised.lexicon) + 1
        lengths = [len(self.tokenised.sentences[index]) + 1 for index in self.failures]
        if self.failures and self.pricing.adaptive:
            symbols = spelled_symbols(self.tokenised, self.failures)
            spelled = one_model_bits(size, self.spelled_before, symbols, lengths)
        else:
            spelled = [length * log2(size) for length in lengths]
        for index, escape_bits in zip(self.failures, spelled, strict=True):
            bits[index] = escape_bits
        return bits


def shortest(codings: Sequence[Coding]) -> Coding:
    """Return the coding that takes the fewest bits. Of equal ones, return the first."""
    best, *others = codings
    for other in others:
        best_bits = best.choice_bits + best.escape_bits
        if other.choice_bits + other.escape_bits < best_bits - NOISE_BITS:
            best = other
    return best


def one_model_bits(
    size: int, seen: Tallies, symbols: Sequence[int], lengths: Sequence[int]
) -> list[float]:
    """Return the bits of consecutive runs of `symbols` under one add-one model.

    The runs have the given `lengths`. The model has `size` symbols, and starts from the counts
    `seen[0]`.
    """
    import numpy as np

    from grambits.base.codes.running import running_bits, sums

    keys = np.array(symbols, int)
    bits: list[float] = sums(running_bits([size], seen, 0 * keys, keys), lengths).tolist()
    return bits
