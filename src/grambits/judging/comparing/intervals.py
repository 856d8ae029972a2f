"""How sure a share or a lead is. Every interval is at 95%."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

TAIL = 0.025
Z = 1.959963984540054
"""The normal distribution has `TAIL` of its mass above this."""

RESAMPLES = 2000
FEWEST_SENTENCES = 10
"""Resamples of fewer say next to nothing about other corpora."""

TIE_BITS = 1e-6
"""Totals that are closer differ only by rounding."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(outcomes: Sequence[bool]) -> Estimate:
    """Return the share of successes, with its score interval (Wilson 1927)."""
    n, hits = len(outcomes), sum(outcomes)
    centre = (hits + Z**2 / 2) / (n + Z**2)
    reach = Z * math.sqrt(hits * (n - hits) / n + Z**2 / 4) / (n + Z**2)
    return Estimate(hits / n, centre - reach if hits else 0.0, centre + reach if hits < n else 1.0)


def f1(precision: Estimate, recall: Estimate) -> Estimate:
    """Return the harmonic mean of the values, of the low ends and of the high ends."""
    pairs = zip(precision, recall, strict=True)
    return Estimate(*(2 * p * r / (p + r) if p + r else 0.0 for p, r in pairs))


class Lead(NamedTuple):
    """By how many bits `winner` beats `rival`, and in what share of the resamples it still does."""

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
    """Draw the sentences again with replacement (Koehn 2004).

    The part of `lead` that is not the sentences' gains, such as the grammars' own bits, stays.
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
