"""Share the runs among lexers and fresh starts, in rounds, and give most to the best so far.

What runs in a round depends only on the seed and on earlier rounds, never on the cores.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from random import Random
from typing import NamedTuple

from grambits.learning.budget import Budget
from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.scaling import FIRST_TOKENS, some
from grambits.learning.search.drafts import Draft
from grambits.learning.search.objective import Evidence
from grambits.learning.search.runs import Found

STARTS, ROUNDS, RUNS_PER_ROUND, WORK = 6, 10, 4, 4_000_000
"""At an effort of 1. The fresh starts come before the rounds."""

MOST_DONORS = 6

PATIENCE = 4
"""The search ends after so many rounds without gain. Each other start that agrees counts as one."""

MARGINS = (0.15, 0.06, 0.03, 0.01)
"""After each round, a lexer whose message is so much longer than the best is given up."""


@dataclass
class Candidate:
    """The corpus under one lexer, and the best draft of each start on it, best first."""

    corpus: LexedCorpus
    found: list[Found] = field(default_factory=list)
    bits: float = math.inf
    """The weighted message of its best draft over characters, by which lexers compare."""
    agreeing: int = 0
    """The number of other starts that have reached its best draft too."""

    @cached_property
    def evidence(self) -> Evidence:
        negatives = some(self.corpus, self.corpus.ungrammatical(), FIRST_TOKENS, Random(0))
        return self.corpus.evidence(negatives)


class Task(NamedTuple):
    candidate: Candidate
    rank: int | None = None
    """Of the draft that the run goes on from. None is a fresh start."""

    @property
    def draft(self) -> Draft | None:
        return None if self.rank is None else self.candidate.found[self.rank].draft

    @property
    def donors(self) -> list[Draft]:
        others = [found for rank, found in enumerate(self.candidate.found) if rank != self.rank]
        return [found.draft for found in others[:MOST_DONORS]]


class Restarts:
    """`candidates` is in order of merit at any time, so an interrupted search has a result."""

    def __init__(
        self,
        corpora: Sequence[LexedCorpus],
        price: Callable[[LexedCorpus, Draft], float],
        budget: Budget,
    ) -> None:
        self.candidates, self.price, self.budget = list(map(Candidate, corpora)), price, budget

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    def run(self, patience: int = PATIENCE) -> None:
        budget, candidates = self.budget, self.candidates
        starts = max(budget.scaled(STARTS), len(candidates))
        favoured = [*candidates, *candidates[:2], *candidates[:1]]
        self._round([Task(favoured[n % len(favoured)]) for n in range(starts)], "Starting")
        idle = 0
        for number in range(budget.scaled(ROUNDS)):
            best = self.best
            is_settled = idle and idle + best.agreeing >= budget.scaled(patience)
            is_done = is_settled or budget.work > budget.scaled(WORK)
            if is_done or budget.is_over or not best.found:
                break
            bar = best.bits * (1 + MARGINS[min(number, len(MARGINS) - 1)])
            self.candidates = [c for c in self.candidates[:3] if c.found and c.bits <= bar]
            before = best.found[0].bits
            self._round(self._tasks(number), f"Best so far: {best.bits:,.0f} bits")
            is_idle = self.best is best and best.found[0].bits > before - 1
            idle = idle + 1 if is_idle else 0

    def _tasks(self, number: int) -> list[Task]:
        """Each lexer's best draft, the second best of the best lexer, and one fresh start."""
        tasks = [Task(candidate, 0) for candidate in self.candidates]
        if len(self.best.found) > 1:
            tasks.append(Task(self.best, 1))
        tasks.append(Task(self.candidates[number % len(self.candidates)]))
        return [*tasks, *[Task(self.best, 0)] * RUNS_PER_ROUND][:RUNS_PER_ROUND]

    def _round(self, tasks: Sequence[Task], label: str) -> None:
        runs = [
            self.budget.new_run(task.candidate.evidence, task.draft, task.donors) for task in tasks
        ]
        before = [candidate.found[:1] for candidate in self.candidates]
        for (candidate, rank), new in zip(tasks, self.budget.results(runs, label), strict=True):
            if new and rank is None:
                candidate.found.append(new)
            elif new and rank is not None and new.bits < candidate.found[rank].bits:
                candidate.found[rank] = new
        for candidate, old in zip(self.candidates, before, strict=True):
            distinct = {round(found.bits, 3): found for found in candidate.found}
            reached = Counter(round(found.bits, 3) for found in candidate.found)
            candidate.found = sorted(distinct.values(), key=attrgetter("bits"))
            if not candidate.found:
                continue
            if not old or candidate.found[0].bits < old[0].bits:
                candidate.agreeing = 0
                bits = self.price(candidate.corpus, candidate.found[0].draft)
                candidate.bits = min(candidate.bits, bits)
            candidate.agreeing += reached[min(reached)] - 1
        self.candidates = sorted(self.candidates, key=attrgetter("bits"))
