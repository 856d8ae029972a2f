"""The shares of cases by which the learner tells a rule from an exception, and takes a part."""

from __future__ import annotations

from collections.abc import Iterable

USUAL, MAJORITY, RARE, VERY_RARE = 0.75, 0.5, 0.2, 0.1

ENOUGH, MANY = 8, 20
"""From enough cases on, what all have in common is no accident. Many show all that is usual."""


def share(cases: Iterable[object]) -> float:
    """Return the share of the cases that are true, or 0 if there are none."""
    truths = list(map(bool, cases))
    return sum(truths) / len(truths) if truths else 0.0


def indices_that_fit(sizes: Iterable[int], room: int) -> list[int]:
    """Return the indices of the sizes that fit in turn, or of the first if none does."""
    listed, chosen = list(sizes), []
    for index, size in enumerate(listed):
        if size <= room:
            chosen.append(index)
            room -= size
    return [0] if listed and not chosen else chosen
