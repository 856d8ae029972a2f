"""Run grambits and its peers in turn on the same files, and check that their answers agree.

A module here lists its cases in `CASES`. Each is a function of the folder of outside data and a
scratch folder, and returns a `Case`. Every run is a process of its own.
"""

import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
MOST_REPEATS = 7
SLOW_SECONDS = 25


class NoData(Exception):
    """A case lacks its outside data. The others still run."""


def data_folder():
    folder = Path(os.environ.get("GRAMBITS_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        sys.exit("Set GRAMBITS_DATA to the folder of data that docs/performance.md describes.")
    return folder.resolve()


def numbers(output):
    return [float(line.split()[0]) for line in output.splitlines() if line.strip()]


class Run(NamedTuple):
    """A command, and how to read its answer from what it prints. None has no answer to compare."""

    name: str
    command: Sequence[object]
    answer: Callable[[str], object] | None = None
    cores: int = 1


class Case(NamedTuple):
    """Each peer's time is divided by ours. `files` fill the braces of a `--peer` command."""

    title: str
    ours: Run
    peers: Sequence[Run] = ()
    files: Callable[[], dict[str, object]] | None = None
    tolerance: float = 1e-5


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    answer: object


def grambits(*arguments, answer=None, name="grambits", cores=1):
    """A whole command of ours."""
    return Run(name, [sys.executable, "-m", "grambits", *arguments], answer, cores)


def python(name, function, *arguments, cores=1):
    """A function of a module here, given strings. What it returns is its answer, as JSON."""
    call = f"from {function.__module__} import {function.__name__} as f"
    path = f"import json, sys; sys.path.insert(0, {str(ROOT)!r})"
    code = f"{path}; {call}; print(json.dumps(f(*sys.argv[1:])))"
    return Run(name, [sys.executable, "-c", code, *arguments], json.loads, cores)


@contextmanager
def clock():
    """In a run: count only this. Any peer can do the same, by printing such a line."""
    started = time.perf_counter()
    yield
    print(f"seconds={time.perf_counter() - started}", file=sys.stderr)


def measure(run, seconds=4):
    """The best of a few runs, which also leaves out any compilation. A slow one runs once."""
    timings, started = [_once(run)], time.monotonic()
    if timings[0].seconds < SLOW_SECONDS:
        while len(timings) < MOST_REPEATS and time.monotonic() - started < seconds:
            timings.append(_once(run))
    return min(timings, key=lambda timing: timing.seconds)


def agree(ours, theirs, tolerance):
    if isinstance(ours, list) and isinstance(theirs, list):
        same_length = len(ours) == len(theirs)
        return same_length and all(map(agree, ours, theirs, [tolerance] * len(ours)))
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs, abs_tol=tolerance)
    return ours == theirs


# A child's peak memory counts that of the process which forked it, so a small one does that.
_LAUNCHER = """
import os, sys, time
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(sys.argv[1]) :])
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
print("", time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


def _once(run):
    command = [sys.executable, "-S", "-c", _LAUNCHER, run.cores, *run.command]
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if ran.returncode:
        sys.exit(f"{run.name} failed:\n{ran.stderr[-2000:]}")
    seconds, peak = map(float, ran.stderr.split()[-2:])
    if clocked := re.findall(r"^seconds=(\S+)$", ran.stderr, re.MULTILINE):
        seconds = min(map(float, clocked))
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(seconds, megabytes, run.answer(ran.stdout) if run.answer else None)
