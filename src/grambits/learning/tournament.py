"""Share the effort among lexers and starts, in rounds, and give most to those that lead.

What runs in a round depends only on the seed and on earlier rounds, never on the cores.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from grambits.learning.course import Course
from grambits.learning.search.drafts import Draft
from grambits.learning.search.episodes import Episode, Found
from grambits.parallel import Execution, spread
from grambits.progress import track

STARTS, ROUNDS, EPISODES = 6, 6, 4
"""At an effort of 1: the fresh starts, the rounds after them, and the episodes of a round."""

PATIENCE = 2
"""The search ends after so many rounds in which the leader gains less than a bit."""

MARGINS = (0.15, 0.06, 0.03, 0.01)
"""After each round, a lexer whose message is so much longer than the leader's is given up."""


@dataclass
class Effort:
    """How the search runs. `deadline` is a time since the epoch."""

    weight: float
    scale: float
    seed: int
    deadline: float
    execution: Execution
    _episodes: int = 0

    @property
    def is_over(self) -> bool:
        return time.time() > self.deadline

    def times(self, usual: int) -> int:
        return math.ceil(usual * self.scale)

    def episode(self, course: Course, draft: Draft | None = None) -> Episode:
        self._episodes += 1
        seed = f"{self.seed} {self._episodes}"
        return Episode(course.evidence(), self.weight, seed, self.deadline, draft)

    def run(self, episodes: Sequence[Episode], label: str) -> list[Found | None]:
        jobs, scheduler = self.execution.jobs, self.execution.scheduler
        results = spread(Episode.run, episodes, jobs, scheduler, processes=True)
        return list(track(results, len(episodes), label))

    def shaken(self, course: Course, draft: Draft, label: str) -> Draft:
        """The better of two episodes from the draft, which derives the course's sample."""
        found = filter(None, self.run([self.episode(course, draft) for _ in range(2)], label))
        return min(found, key=attrgetter("bits"), default=Found(0, draft)).draft


@dataclass
class Entrant:
    """A lexer's course, and the best draft of each start that was made on it, best first."""

    course: Course
    lines: list[Found] = field(default_factory=list)
    bits: float = math.inf
    """The weighted message of its best draft over characters, by which lexers compare."""


class Tournament:
    """`entrants` is in order of merit at any time, so an interrupted search has a result."""

    def __init__(
        self, courses: Sequence[Course], price: Callable[[Course, Draft], float], effort: Effort
    ) -> None:
        self.entrants, self.price, self.effort = list(map(Entrant, courses)), price, effort

    def run(self) -> None:
        effort, entrants = self.effort, self.entrants
        starts = max(effort.times(STARTS), len(entrants))
        favoured = [*entrants, *entrants[:2], *entrants[:1]]
        self._play([(favoured[n % len(favoured)], None) for n in range(starts)], "Starting")
        idle = 0
        for number in range(effort.times(ROUNDS)):
            leader = self.entrants[0]
            if effort.is_over or not leader.lines or idle >= effort.times(PATIENCE):
                break
            bar = leader.bits * (1 + MARGINS[min(number, len(MARGINS) - 1)])
            self.entrants = [each for each in self.entrants[:3] if each.bits <= bar]
            before = leader.lines[0].bits
            self._play(self._fixtures(number), f"Best so far: {leader.bits:,.0f} bits")
            is_idle = self.entrants[0] is leader and leader.lines[0].bits > before - 1
            idle = idle + 1 if is_idle else 0

    def _fixtures(self, number: int) -> list[tuple[Entrant, int | None]]:
        """Each is an entrant, and the line that goes on or None for a fresh start."""
        leader = self.entrants[0]
        fixtures: list[tuple[Entrant, int | None]] = [(each, 0) for each in self.entrants]
        if len(leader.lines) > 1:
            fixtures.append((leader, 1))
        fixtures.append((self.entrants[number % len(self.entrants)], None))
        return [*fixtures, *[(leader, 0)] * EPISODES][:EPISODES]

    def _play(self, fixtures: Sequence[tuple[Entrant, int | None]], label: str) -> None:
        episodes = [
            self.effort.episode(entrant.course, None if line is None else entrant.lines[line].draft)
            for entrant, line in fixtures
        ]
        before = [entrant.lines[:1] for entrant in self.entrants]
        for (entrant, line), found in zip(fixtures, self.effort.run(episodes, label), strict=True):
            if found and line is None:
                entrant.lines.append(found)
            elif found and line is not None and found.bits < entrant.lines[line].bits:
                entrant.lines[line] = found
        for entrant, old in zip(self.entrants, before, strict=True):
            distinct = {round(found.bits, 3): found for found in entrant.lines}
            entrant.lines = sorted(distinct.values(), key=attrgetter("bits"))
            if entrant.lines[:1] != old:
                entrant.bits = min(entrant.bits, self.price(entrant.course, entrant.lines[0].draft))
        self.entrants = sorted(self.entrants, key=attrgetter("bits"))
