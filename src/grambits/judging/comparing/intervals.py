"""Compute 95% confidence intervals, for a proportion and for one grammar's lead over another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

TAIL = 0.025
Z = 1.959963984540054
"""The normal distribution has `TAIL` of its mass above this."""

RESAMPLES = 2000
FEWEST_SENTENCES = 10
"""With fewer sentences a bootstrap says next to nothing, so no lead is called significant."""

TIE_BITS = 1e-6
"""Totals that differ by less than this differ only by rounding, and count as equal."""


class Estimate(NamedTuple):
    """A value with the two ends of its confidence interval."""

    value: float
    low: float
    high: float


def share(outcomes: Sequence[bool]) -> Estimate:
    """Return the share of successes, with its score interval (Wilson 1927)."""
    n, hits = len(outcomes), sum(outcomes)
    centre = (hits + Z**2 / 2) / (n + Z**2)
    half_width = Z * math.sqrt(hits * (n - hits) / n + Z**2 / 4) / (n + Z**2)
    return Estimate(
        hits / n, centre - half_width if hits else 0.0, centre + half_width if hits < n else 1.0
    )


def f1(precision: Estimate, recall: Estimate) -> Estimate:
    """Return the harmonic mean of the values, of the low ends and of the high ends."""
    pairs = zip(precision, recall, strict=True)
    return Estimate(*(2 * p * r / (p + r) if p + r else 0.0 for p, r in pairs))


class Lead(NamedTuple):
    """By how many bits `winner` beats `rival`, with a confidence interval.

    `wins` is the share of the bootstrap's resamples in which it is still ahead.
    """

    winner: str
    rival: str
    bits: float
    low: float
    high: float
    wins: float
    significant: bool


def paired_bootstrap(
    names: tuple[str, str], lead: float, sentence_gains: Sequence[float], seed: int
) -> Lead:
    """Return the lead with its interval, by resampling the sentences (Koehn 2004).

    `sentence_gains` has the bits by which the winner leads on each sentence. The rest of `lead`,
    such as the difference between the grammars' own bits, is the same in every resample.
    """
    import numpy as np

    gains = np.array(sentence_gains)
    # Sentences that gain the same to a hundredth of a bit are drawn together, so that a resample
    # of a million takes little longer than one of a thousand.
    _, group, sizes = np.unique(gains.round(2), return_inverse=True, return_counts=True)
    means = np.bincount(group, gains) / sizes
    # Unlike the newer generators, this one keeps its numbers from release to release.
    generator = np.random.RandomState(seed % 2**32)
    shares = sizes / len(gains)
    draws = (generator.multinomial(len(gains), shares) for _ in range(RESAMPLES))
    leads = np.array([lead + (drawn - sizes) @ means for drawn in draws])
    low, high = map(float, np.quantile(leads, [TAIL, 1 - TAIL]))
    significant = low > TIE_BITS and len(gains) >= FEWEST_SENTENCES
    return Lead(*names, lead, low, high, float(np.mean(leads > TIE_BITS)), significant)
