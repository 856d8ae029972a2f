"""Spread work over cores or a Dask cluster. The results do not depend on how."""

from __future__ import annotations

import gc
import math
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from operator import call
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

from grambits.base.progress import announce, track
from grambits.errors import GrambitsError, missing_extra, require_type

Task = TypeVar("Task")
Result = TypeVar("Result")
EngineName = Literal["auto", "prolog", "compiled"]

SECONDS_TO_CONNECT = 10


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Where a job is computed: by which engine, on how many cores, on which Dask cluster."""

    engine: EngineName = "auto"
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.engine not in (names := get_args(EngineName)):
            raise GrambitsError(f"engine cannot be {self.engine!r}", f"use one of {names}")
        require_type("jobs", self.jobs, Integral | None, "a whole number")
        require_type("scheduler", self.scheduler, str | None, "its address")


class Workers(NamedTuple):
    """A kind of worker, and the least work for which it is worth starting some."""

    processes: bool
    least_seconds: float
    fewest_tasks: int
    most_batches: int


THREADS = Workers(processes=False, least_seconds=0.2, fewest_tasks=1, most_batches=1000)
"""For work in the compiled kernels, which release the interpreter lock."""

PROCESSES = Workers(processes=True, least_seconds=8.0, fewest_tasks=8, most_batches=32)
"""For work in Python. Each process loads the engines, and each batch copies the function's data."""

_in_worker = ContextVar("in_worker", default=False)


def parallel_map(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    execution: Execution,
    label: str,
    workers: Workers = THREADS,
) -> list[Result]:
    """Return `function(task)` for each task, under a progress bar, and in parallel if faster.

    The first tasks run in this thread, and the time that they take decides about the rest. Workers
    start no workers of their own.
    """

    def in_workers(rest: Sequence[Task]) -> Iterator[Result]:
        size = math.ceil(len(rest) / workers.most_batches)
        batches = [rest[start : start + size] for start in range(0, len(rest), size)]
        run, jobs, scheduler = partial(_run_batch, function), execution.jobs, execution.scheduler
        for answers in spread(run, batches, jobs, scheduler, processes=workers.processes):
            yield from answers

    def results() -> Iterator[Result]:
        may_share = (execution.scheduler or execution.jobs != 1) and not _in_worker.get()
        at_once = execution.scheduler or (execution.jobs and not workers.processes)
        spent = slowest = 0.0
        for done, task in enumerate(tasks):
            left = len(tasks) - done
            # The slowest task is left out of the pace, since it may have loaded an engine.
            pace = (spent - slowest) / max(1, done - 1)
            is_worthwhile = at_once or pace * left > workers.least_seconds
            if may_share and is_worthwhile and left >= workers.fewest_tasks:
                yield from in_workers(tasks[done:])
                return
            started = time.thread_time()  # Unlike the clock, it does not grow on a busy machine.
            yield function(task)
            seconds = time.thread_time() - started
            spent, slowest = spent + seconds, max(slowest, seconds)

    return list(track(results(), len(tasks), label))


def cores(execution: Execution) -> int:
    """Return how many cores the caller may keep busy."""
    if _in_worker.get():
        return 1
    if execution.jobs and execution.jobs > 0:
        return execution.jobs
    from joblib import cpu_count  # Unlike the machine's count, it obeys affinity and quotas.

    return int(cpu_count())


def _run_batch(function: Callable[[Task], Result], batch: Sequence[Task]) -> list[Result]:
    before = _in_worker.set(True)
    try:
        return [function(task) for task in batch]
    finally:
        _in_worker.reset(before)


def spread(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None = None,
    *,
    processes: bool = False,
) -> Iterator[Result]:
    """Yield `function(task)` for each task, computed on `jobs` cores or on a cluster.

    If `jobs` is None, all cores are used.
    """
    if scheduler:
        yield from _on_cluster(function, tasks, scheduler)
    elif jobs == 1 or len(tasks) < 2:
        yield from map(function, tasks)
    else:
        from joblib import Parallel, delayed

        if processes:
            calls = (delayed(function)(task) for task in tasks)
        else:  # A thread does not inherit the progress listener.
            context = copy_context()
            calls = (delayed(context.copy().run)(function, task) for task in tasks)
        backend = "loky" if processes else "threading"
        setup = (
            {"initializer": _start_worker, "initargs": (os.getpid(), Path.cwd())}
            if processes
            else {}
        )
        try:
            yield from Parallel(jobs or -1, backend, "generator", batch_size=1, **setup)(calls)
        except BrokenExecutor:
            raise GrambitsError(
                "a worker process died, perhaps for lack of memory", "try fewer --jobs"
            ) from None


def _start_worker(parent: int, folder: Path) -> None:
    """Make this worker process end at Ctrl-C, and when its parent ends for any reason.

    joblib reuses a worker only if these arguments are equal, so `folder` keeps relative paths
    right.
    """
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    os.chdir(folder)
    gc.set_threshold(1_000_000)  # Tasks make many small objects, and hardly any cycles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str
) -> Iterator[Result]:
    """Yield `function(task)` for each task, computed on a Dask cluster.

    Dask itself gives a dead worker's tasks to another, and gives up after three deaths. A batch
    queue or an adaptive cluster starts without workers, so there is no limit on the wait for one.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise missing_extra("cluster", error) from None

    try:
        with Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False) as client:
            # As the result of a task, the function goes once to each worker and outlives any.
            shared = client.submit(lambda same: same, function, pure=False)
            is_waiting = False
            for future in client.map(call, [shared] * len(tasks), tasks, pure=False):
                while not future.done():
                    was_waiting, is_waiting = is_waiting, not client.nthreads()
                    if is_waiting and not was_waiting:
                        announce(f"Waiting for a worker to join {scheduler}. Ctrl-C gives up.")
                    with suppress(TimeoutError):
                        future.exception(timeout=SECONDS_TO_CONNECT)
                yield future.result()
    # A scheduler without grambits gives a RuntimeError, and such a worker an ImportError.
    except (OSError, ValueError, RuntimeError, ImportError, KilledWorker, CancelledError) as error:
        reason, *_ = re.split(r"\.\s", str(error))
        raise GrambitsError(
            f"the cluster at {scheduler} did not finish the work ({reason})",
            "check the address, and that both the scheduler and its workers have grambits",
        ) from None
