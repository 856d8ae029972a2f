"""Do one job for each of many grammars, in several processes once that pays."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar

from grambits import progress
from grambits.parallel import spread
from grambits.scoring.settings import Settings

Task = TypeVar("Task")
Result = TypeVar("Result")

SECONDS_TO_START = {"readers": 0.5, "engines": 2.0}
"""What a process needs to load each, this one included."""

STARTS_WORTH_SPREADING = 4
"""With less work left than so many starts, two workers finish no sooner than one."""

FEWEST_TASKS = 8
"""Fewer would leave workers idle. The parser shares out their sentences instead."""

MOST_BATCHES = 32
"""Each batch carries a copy of the corpus."""


def each(
    job: Callable[[Task, Settings], Result],
    tasks: Sequence[Task],
    settings: Settings,
    label: str,
    needs: Literal["readers", "engines"] = "engines",
) -> list[Result]:
    """The results in order. The first tasks run here, and their pace decides for the rest."""
    if settings.scheduler and len(tasks) >= FEWEST_TASKS:
        return _spread(job, tasks, settings, label)
    results: list[Result] = []
    start = SECONDS_TO_START[needs]
    began = time.process_time()  # Unlike the clock, it does not grow on a busy machine.
    for task in progress.track(tasks, len(tasks), label):
        seconds, left = time.process_time() - began, len(tasks) - len(results)
        if settings.jobs != 1 and _is_worth_spreading(seconds, start, len(results), left):
            break
        results.append(job(task, settings))
    else:
        return results
    return results + _spread(job, tasks[len(results) :], settings, label)


def _is_worth_spreading(seconds: float, start: float, done: int, left: int) -> bool:
    if not done or left < FEWEST_TASKS:
        return False
    return (seconds - start) / done * left >= STARTS_WORTH_SPREADING * start


def _spread(
    job: Callable[[Task, Settings], Result], tasks: Sequence[Task], settings: Settings, label: str
) -> list[Result]:
    size = -(-len(tasks) // MOST_BATCHES)
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    run = partial(_run, job, replace(settings, jobs=1, scheduler=None))
    done = spread(run, batches, settings.jobs, settings.scheduler, processes=True)
    return [result for batch in progress.track(done, len(batches), label) for result in batch]


def _run(
    job: Callable[[Task, Settings], Result], settings: Settings, batch: Sequence[Task]
) -> list[Result]:
    return [job(task, settings) for task in batch]
