"""Spread work over cores or a Dask cluster. The results do not depend on how."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from contextvars import copy_context
from operator import call
from typing import TypeVar

from grambits.errors import GrambitsError, missing_extra

Task = TypeVar("Task")
Result = TypeVar("Result")

SECONDS_TO_CONNECT = 10


def spread(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None = None,
    *,
    processes: bool = False,
) -> Iterator[Result]:
    """`map(function, tasks)` on `jobs` cores, or on all. Threads suit work in the kernels."""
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
        setup = {"initializer": _end_with, "initargs": (os.getpid(),)} if processes else {}
        try:
            yield from Parallel(jobs or -1, backend, "generator", batch_size=1, **setup)(calls)
        except BrokenExecutor:
            raise GrambitsError(
                "a worker process died, perhaps for lack of memory", "try fewer --jobs"
            ) from None


def _end_with(parent: int) -> None:
    """Make this worker end at Ctrl-C, and when its parent does, however that ends."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str
) -> Iterator[Result]:
    """Dask itself gives a dead worker's tasks to another, and gives up after three deaths."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise missing_extra("cluster", error) from None

    try:
        with Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False) as client:
            # As the result of a task, the function goes once to each worker and outlives any.
            shared = client.submit(_identity, function, pure=False)
            for future in client.map(call, [shared] * len(tasks), tasks, pure=False):
                while True:
                    client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
                    try:
                        yield future.result(timeout=SECONDS_TO_CONNECT)
                        break
                    except TimeoutError:
                        continue
    except (OSError, ValueError, KilledWorker, CancelledError) as error:
        raise GrambitsError(
            f"the cluster at {scheduler} did not finish the work ({error})",
            "check the address, and that its workers run and have grambits installed",
        ) from None


def _identity(value: Task) -> Task:
    return value
