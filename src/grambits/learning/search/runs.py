"""The units of work that go to a core: a fresh start, or iterated local search from a draft."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from grambits.learning.search.descent import Search
from grambits.learning.search.drafts import Draft, listing, terminal, tidied
from grambits.learning.search.objective import Evidence, Objective, Parsed
from grambits.learning.search.perturbing import generalised, perturbed

WORK, MOST_PERTURBATIONS = 150_000, 16
"""A run ends after so much work, which is about two seconds, or so many perturbations."""

DRIFT_BITS = 8.0
"""The next perturbation starts from a draft that is at most so much worse than the best."""


class Found(NamedTuple):
    bits: float
    draft: Draft
    work: int = 0


@dataclass(frozen=True)
class Run:
    evidence: Evidence
    weight: float
    seed: str
    deadline: float = math.inf
    draft: Draft | None = None
    """None for a fresh start."""
    donors: Sequence[Draft] = ()
    """Other drafts for the same sentences, from which it may take parts."""

    def result(self) -> Found | None:
        """None if the sentences are too ambiguous to parse."""
        search = Search(Objective(self.evidence, self.weight), Random(self.seed), self.deadline)
        state = search.settled(self.draft or self._start(search))
        if state is None:
            return None
        state = self._iterated(search, state) if self.draft else search.descended(state, record=0)
        return Found(state.bits, state.draft, search.objective.work)

    def _start(self, search: Search) -> Draft | None:
        """From the listing of the sentences, cut at their brackets."""
        texts = ["".join(map(terminal, tokens)) for tokens in self.evidence.sentences]
        cut = self.evidence.brackets.cut(listing(texts), by_neighbour=search.random.random() < 0.4)
        return generalised(search, tidied(cut))

    def _iterated(self, search: Search, start: Parsed) -> Parsed:
        donors = list(filter(None, map(search.settled, self.donors)))
        best = current = search.descended(start)
        for _ in range(MOST_PERTURBATIONS):
            if search.objective.work > WORK or search.is_over:
                break
            state, banned = perturbed(search, current, donors)
            state = search.descended(state, best.bits, banned)
            if state.bits < best.bits + DRIFT_BITS:
                current = state
            if state.bits < best.bits:
                best = state
        return best
