"""How much the search may do, and where its runs are computed."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from grambits.errors import GrambitsError
from grambits.learning.search.drafts import Draft
from grambits.learning.search.objective import Evidence
from grambits.learning.search.runs import Found, Run
from grambits.parallel import Execution, spread
from grambits.progress import track


@dataclass
class Budget:
    """Each run gets a seed from its number, so no result depends on the cores."""

    weight: float
    effort: float
    seed: int
    seconds: float | None
    execution: Execution

    def __post_init__(self) -> None:
        for name in ("weight", "effort", "seconds"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise GrambitsError(f"{name} cannot be {value}", "give a number above 0")
        self.deadline = time.time() + (self.seconds or math.inf)
        self.work = self._runs = 0

    @property
    def is_over(self) -> bool:
        return time.time() > self.deadline

    def scaled(self, usual: int) -> int:
        """`usual` is the number at an effort of 1."""
        return math.ceil(usual * self.effort)

    def new_run(self, evidence: Evidence, draft: Draft | None, donors: Sequence[Draft] = ()) -> Run:
        self._runs += 1
        return Run(evidence, self.weight, f"{self.seed} {self._runs}", self.deadline, draft, donors)

    def results(self, runs: Sequence[Run], label: str) -> list[Found | None]:
        jobs, scheduler = self.execution.jobs, self.execution.scheduler
        results = spread(Run.result, runs, jobs, scheduler, processes=True)
        found = list(track(results, len(runs), label))
        self.work += sum(each.work for each in found if each)
        return found

    def improved(self, evidence: Evidence, draft: Draft, label: str) -> Draft:
        """The better of two runs from the draft, which derives the sentences of the evidence."""
        runs = [self.new_run(evidence, draft) for _ in range(2)]
        found = filter(None, self.results(runs, label))
        return min(found, key=attrgetter("bits"), default=Found(0, draft)).draft
