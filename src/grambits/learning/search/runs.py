"""One run of iterated local search: a descent, and then more descents from perturbed grammars.

A run that is given no grammar starts from the sentences, cut at their brackets:

    f ( a , b ) g ( c )        becomes        S -> f ( A ) g ( A )        A -> a , b | c
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from grambits.learning.brackets import cut_at_brackets
from grambits.learning.pricing.bits import SearchCosts
from grambits.learning.rules import RuleCounts, listing
from grambits.learning.search.descent import Clock, Descent, TrainingSet
from grambits.learning.search.expressions import with_expressions
from grambits.learning.search.perturbing import PERTURBATIONS, relearned
from grambits.learning.search.phrases import PhraseBoundaries

DRIFT_BITS = 8.0
"""The next perturbation starts from a grammar that is at most this much worse than the best."""

OVERTIME = 2
"""A descent that has begun may go on until the run has done this many times its work."""


class Fresh(Enum):
    """How a run begins when it has no grammar to start from."""

    PLAIN = auto()
    WITH_EXPRESSIONS = auto()


class ScoredRules(NamedTuple):
    bits: float
    counts: RuleCounts


@dataclass(frozen=True)
class SearchRun:
    """The inputs of a run, in a form that can be sent to another process.

    `start` must derive the sentences. No perturbation begins once `work` is spent.
    """

    evidence: TrainingSet
    weight: float
    seed: str
    deadline: float
    start: RuleCounts | Fresh
    work: int

    def result(self) -> ScoredRules | None:
        """Return the best grammar found, or None if the start is too ambiguous to parse."""
        evidence, clock = self.evidence, Clock(OVERTIME * self.work, self.deadline)
        boundaries = PhraseBoundaries.of(evidence.sentences, evidence.brackets, evidence.roles)
        search = Descent(evidence, SearchCosts(self.weight), Random(self.seed), clock, boundaries)
        start = _fresh_start(search, self.start) if isinstance(self.start, Fresh) else self.start
        if not (best := search.parsed(start)):
            return None
        best = current = search.descended(best)
        while clock.work < self.work and not clock.is_over:
            perturbation = search.random.choice(PERTURBATIONS)
            if state := search.parsed(perturbation(search, current)):
                state = search.descended(state)
                if state.bits < best.bits + DRIFT_BITS:
                    current = state
                if state.bits < best.bits:
                    best = state
        return ScoredRules(best.bits, best.counts)


def _fresh_start(search: Descent, kind: Fresh) -> RuleCounts:
    evidence, context = search.evidence, search.random.randint(1, 2)
    counts = cut_at_brackets(listing(evidence.sentences), evidence.brackets, context)
    if kind is Fresh.WITH_EXPRESSIONS:
        counts = with_expressions(counts, evidence.roles)
    return relearned(search, counts)
