"""The thresholds by which the learner tells a regularity from an exception, and two helpers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Sized
from typing import TypeVar

T = TypeVar("T", bound=Sized)

USUAL, MAJORITY, RARE, VERY_RARE = 0.75, 0.5, 0.2, 0.1
"""These are shares of the observed cases."""

ENOUGH, MANY = 8, 20
"""These are numbers of cases.

What `ENOUGH` cases have in common is taken to be no accident. `MANY` cases are taken to show
everything that is usual.
"""

FEW_SAMPLES = 15
"""Fewer samples say too little about a grammar's recall."""

FOLDS = 5
"""One in so many samples is held out to measure the recall."""


def share(cases: Iterable[object]) -> float:
    """Return the share of the cases that are true, or 0 if there are none."""
    truths = list(map(bool, cases))
    return sum(truths) / len(truths) if truths else 0.0


def first_that_fit(sequences: Sequence[T], room: int) -> list[T]:
    """Return the sequences whose lengths fit into `room` in turn, or else the first."""
    chosen = []
    for sequence in sequences:
        if len(sequence) <= room:
            chosen.append(sequence)
            room -= len(sequence)
    return chosen or list(sequences[:1])
