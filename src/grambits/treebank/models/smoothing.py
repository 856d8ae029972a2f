"""Discount the counts of seen events, and share the freed mass among the shapes of unknown words.

As usual, r is a count, r* is the count after discounting, and nᵣ is the number of events that were
seen r times.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from math import exp, fsum, log, sqrt
from typing import Literal, TypeVar, get_args

from grambits.errors import GrambitsError
from grambits.grammar.classes import Unknown
from grambits.grammar.shapes import SHAPES, word_shape

T = TypeVar("T")

Smoothing = Literal["kneser-ney", "good-turing", "katz", "none"]
SMOOTHINGS: tuple[Smoothing, ...] = get_args(Smoothing)
DEFAULT_SMOOTHING: Smoothing = "kneser-ney"

Discounts = Mapping[int, float]
"""For each count r that occurs, the amount r - r* that an event seen r times gives up."""

KATZ_RELIABLE_COUNT = 5
"""Katz leaves larger counts as they are."""

_FIVE_PERCENT_LEVEL = 1.96


def require_smoothing(smoothing: str) -> None:
    if smoothing not in SMOOTHINGS:
        raise GrambitsError(f"there is no smoothing {smoothing}", f"use {', '.join(SMOOTHINGS)}")


def discounts(counts: Iterable[int], smoothing: Smoothing) -> Discounts:
    """Return the discount of each count, by leaving-one-out if the method fails on them."""
    spectrum = Counter(counts)
    return _METHODS[smoothing](spectrum) or _leaving_one_out(spectrum)


def discounted(counts: Mapping[T, int], discount: Discounts) -> tuple[dict[T, float], float]:
    """Return the discounted counts, and the mass that they give up.

    If no count is small enough for Katz to discount it, one extra observation is reserved.
    """
    left = {event: count - discount[count] for event, count in counts.items()}
    return left, fsum([discount[count] for count in counts.values()]) or 1.0


def back_off_counts(distributions: Iterable[Mapping[T, int]], smoothing: Smoothing) -> Counter[T]:
    """Return the counts of the distribution that these back off to.

    They are the sums, except that Kneser and Ney count the contexts in which an event occurs.
    """
    total: Counter[T] = Counter()
    for counts in distributions:
        total.update(counts.keys() if smoothing == "kneser-ney" else counts)
    return total


class UnknownWords:
    """The UNKNOWN categories, one for each word shape, of a model with these word counts.

    New words are assumed to look like those that were seen once (Baayen and Sproat 1996).
    """

    def __init__(self, counts: Mapping[str, int]) -> None:
        known = frozenset(counts)
        seen = _shapes_seen_once(counts)
        total = seen.total() + len(SHAPES)
        self.prior = {Unknown(shape, known): (seen[shape] + 1) / total for shape in SHAPES}

    def shares(self, counts: Mapping[str, int], mass: float) -> dict[Unknown, float]:
        """Divide `mass` among the shapes, for a context with these word counts.

        The shapes of the whole corpus count as one more word in the context.
        """
        seen = _shapes_seen_once(counts)
        per_word = mass / (seen.total() + 1)
        return {kind: per_word * (seen[kind.shape] + prior) for kind, prior in self.prior.items()}


def smoothed_words(
    tags: Mapping[T, Mapping[str, int]], vocabulary: Mapping[str, int], smoothing: Smoothing
) -> dict[T, dict[str | Unknown, float]]:
    """Return for each tag the weights of its words and UNKNOWNs, on the scale of the counts."""
    unknown = UnknownWords(vocabulary)
    weights: dict[T, dict[str | Unknown, float]] = {}
    for tag, counts in tags.items():
        left, reserved = discounted(counts, discounts(counts.values(), smoothing))
        weights[tag] = dict([*left.items(), *unknown.shares(counts, reserved).items()])
    return weights


def _shapes_seen_once(counts: Mapping[str, int]) -> Counter[str]:
    return Counter(word_shape(word) for word, count in counts.items() if count == 1)


def _leaving_one_out(n: Counter[int]) -> Discounts:
    """Return D = n₁ / (n₁ + 2n₂) for all counts (Ney, Essen and Kneser 1994), or ½ for 0 or 1."""
    return dict.fromkeys(n, n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5)


def _katz(n: Counter[int]) -> Discounts | None:
    """Return Katz's (1987) discounts, or None if the counts are too few.

    Up to k, r* = ((r+1)·nᵣ₊₁/nᵣ - r·μ) / (1 - μ), where μ = (k+1)·nₖ₊₁/n₁. We lower k until every
    r* lies between 0 and r.
    """
    for k in range(KATZ_RELIABLE_COUNT, 1, -1):
        if all(n[r] for r in range(1, k + 1)) and (mu := (k + 1) * n[k + 1] / n[1]) < 1:
            discount = {r: (r - _turing(n, r)) / (1 - mu) for r in range(1, k + 1)}
            if _are_proper(discount):
                return dict.fromkeys(n, 0.0) | discount
    return None


def _good_turing(n: Counter[int]) -> Discounts | None:
    """Return simple Good-Turing discounts (Good 1953; Gale and Sampson 1995), or None on failure.

    They must add up to n₁, so we scale them. Scaling r*, as the source does, can lift it above r.
    """
    if not n[1] or len(n) < 2:
        return None
    slope = _log_log_slope(n)
    discount: dict[int, float] = {}
    on_the_line = False  # Once the fitted line is as good as Turing's estimate, it stays in use.
    for r in sorted(n):
        turing, fitted = _turing(n, r), (r + 1) * exp(slope * log((r + 1) / r))
        deviation = (r + 1) / n[r] * sqrt(n[r + 1] * (1 + n[r + 1] / n[r]))
        differs = abs(turing - fitted) > _FIVE_PERCENT_LEVEL * deviation
        on_the_line = on_the_line or not (differs and 0 < turing < r)
        discount[r] = r - (fitted if on_the_line else turing)
    if not _are_proper(discount):
        return None
    scale = n[1] / fsum(n[r] * discount[r] for r in n)
    discount = {r: amount * scale for r, amount in discount.items()}
    return discount if _are_proper(discount) else None


def _turing(n: Counter[int], r: int) -> float:
    """Return Turing's estimate of r*."""
    return (r + 1) * n[r + 1] / n[r]


def _log_log_slope(n: Counter[int]) -> float:
    """Return the slope of log nᵣ against log r, with each nᵣ spread over the gap around r."""
    from statistics import linear_regression

    counts = sorted(n)
    below, above = [0, *counts[:-1]], [*counts[1:], 2 * counts[-1] - counts[-2]]
    spread = [2 * n[r] / (high - low) for r, low, high in zip(counts, below, above, strict=True)]
    return linear_regression([*map(log, counts)], [*map(log, spread)]).slope


def _are_proper(discount: Discounts) -> bool:
    return all(0 < amount < r for r, amount in discount.items())


_METHODS: dict[Smoothing, Callable[[Counter[int]], Discounts | None]] = {
    "kneser-ney": _leaving_one_out,
    "good-turing": _good_turing,
    "katz": _katz,
}
