"""The units of work that go to a core: one fresh start, or some perturbations of a given draft."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from grambits.learning.search.descent import Search
from grambits.learning.search.drafts import Draft, listing, terminal, tidied
from grambits.learning.search.objective import Evidence, Objective, Parsed
from grambits.learning.search.patching import patched

WORK, MOST_PERTURBATIONS = 150_000, 12
"""Perturbing ends after so much work, which is about two seconds, or so many times."""

DRIFT_BITS = 8.0
"""The next perturbation starts from a draft that is at most so much worse than the best."""


class Found(NamedTuple):
    bits: float
    draft: Draft


@dataclass(frozen=True)
class Run:
    evidence: Evidence
    weight: float
    seed: str
    deadline: float = math.inf
    draft: Draft | None = None
    """None for a fresh start."""

    def result(self) -> Found | None:
        """None if the sentences are too ambiguous to parse."""
        random = Random(self.seed)
        search = Search(Objective(self.evidence, self.weight), random, self.deadline)
        state = search.settled(self.draft or self._start(random))
        if state is None:
            return None
        state = self._perturbed(search, state) if self.draft else search.descended(state, record=0)
        return Found(state.bits, state.draft)

    def _start(self, random: Random) -> Draft | None:
        """Generalise from all the sentences at once, or from the shorter half first."""
        sentences = sorted(self.evidence.sentences, key=len)
        first = len(sentences) if random.random() < 0.6 else (len(sentences) + 1) // 2
        texts = ["".join(map(terminal, tokens)) for tokens in sentences[:first]]
        cut = tidied(self.evidence.brackets.cut(listing(texts), random.random() < 0.4))
        weight, by_context = self.weight * random.uniform(0.9, 1.5), random.random() < 0.3

        def search_over(size: int) -> Search:
            evidence = replace(self.evidence, sentences=sentences[:size], negatives=(), literals=())
            return Search(Objective(evidence, weight, by_context), random, self.deadline)

        search = search_over(first)
        state = search.settled(cut)
        if state and first < len(sentences):
            draft = search.descended(state, record=0).draft
            search = search_over(len(sentences))
            state = search.settled(patched(draft, sentences[first:], search.objective))
        return search.descended(state, record=0).draft if state else None

    def _perturbed(self, search: Search, start: Parsed) -> Parsed:
        """Now and then a descent begins under another weight, which sees other moves pay."""
        random, evidence = search.random, replace(self.evidence, literals=())
        other = Search(
            Objective(evidence, self.weight * random.choice([0.6, 1.4])), random, self.deadline
        )
        best = current = search.descended(start)
        for _ in range(MOST_PERTURBATIONS):
            if search.objective.work + other.objective.work > WORK:
                break
            state, banned = search.perturbed(current)
            if random.random() < 0.2 and (first := other.settled(state.draft)):
                state = search.settled(other.descended(first, 0, banned).draft) or state
                banned = []
            state = search.descended(state, best.bits, banned)
            if state.bits < best.bits + DRIFT_BITS:
                current = state
            if state.bits < best.bits:
                best = state
        return best
