"""A statistical test of whether two positions in the samples allow the same phrases.

Seeing `x`, `y` and `z` in both is evidence for it, and rarer phrases are stronger evidence. If one
position never has what is common in the other, that is evidence against it. Other differences in
frequency show the writers' habits more than the syntax, and so count for little.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

Sightings = Counter[int]
"""How often something stands in each sample, by the sample's number."""

MOST_PER_SAMPLE = 3
"""A sample that repeats something counts for at most so many sightings of it."""

ABSENCE_BITS = 3.0
"""Two positions differ if it is more surprising than this that one lacks what the other has."""


def evidence_bits(
    first: Mapping[T, Sightings], second: Mapping[T, Sightings], chance: Callable[[T], float]
) -> float:
    """Return the log odds that one distribution, and not two, gave what was seen in both positions.

    The prior is a Dirichlet process in which each thing has the given `chance`. A thing counts as
    the square root of the number of its samples.
    """
    shared = first.keys() & second.keys()
    if not shared or max(_absence_bits(first, second), _absence_bits(second, first)) > ABSENCE_BITS:
        return -math.inf
    totals = (sum(math.sqrt(len(seen)) for seen in place.values()) for place in (first, second))
    nats = -_pooling_nats(*totals, prior=1.0)
    for thing in shared:
        counts = math.sqrt(len(first[thing])), math.sqrt(len(second[thing]))
        nats += _pooling_nats(*counts, prior=chance(thing))
    return nats / math.log(2)


def _pooling_nats(first: float, second: float, *, prior: float) -> float:
    pooled = math.lgamma(prior + first + second) + math.lgamma(prior)
    return pooled - math.lgamma(prior + first) - math.lgamma(prior + second)


def _absence_bits(rich: Mapping[T, Sightings], poor: Mapping[T, Sightings]) -> float:
    """Return how surprising it is that `poor` lacks the things that are not rare in `rich`."""
    counts = {thing: _count(seen) for thing, seen in rich.items()}
    lacking = sum(n for thing, n in counts.items() if n > MOST_PER_SAMPLE and thing not in poor)
    share = lacking / (sum(counts.values()) + 1)
    return -math.log2(1 - share) * sum(map(_count, poor.values()))


def _count(seen: Sightings) -> int:
    return sum(min(times, MOST_PER_SAMPLE) for times in seen.values())
