"""The thresholds by which the learner tells a regularity from an exception, and two helpers."""

from __future__ import annotations

from collections.abc import Iterable

USUAL, MAJORITY, RARE, VERY_RARE = 0.75, 0.5, 0.2, 0.1
"""These are shares of the observed cases."""

ENOUGH, MANY = 8, 20
"""These are numbers of cases.

What `ENOUGH` cases have in common is taken to be no accident. `MANY` cases are taken to show
everything that is usual.
"""


def share(cases: Iterable[object]) -> float:
    """Return the share of the cases that are true, or 0 if there are none."""
    truths = list(map(bool, cases))
    return sum(truths) / len(truths) if truths else 0.0


def indices_that_fit(sizes: Iterable[int], room: int) -> list[int]:
    """Return the indices of the sizes that fit into `room` in turn, or else of the first."""
    listed, chosen = list(sizes), []
    for index, size in enumerate(listed):
        if size <= room:
            chosen.append(index)
            room -= size
    return [0] if listed and not chosen else chosen
