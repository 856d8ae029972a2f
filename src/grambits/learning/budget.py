"""How much the search may do, and what ends it early: the time limit or Ctrl-C."""

from __future__ import annotations

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from grambits.base.parallel import Execution
from grambits.errors import GrambitsError


class Interrupt:
    """A handler that takes note of the first Ctrl-C, and passes a second on to the usual one."""

    def __init__(self) -> None:
        self.has_come = self.may_raise = False
        self.usual = signal.getsignal(signal.SIGINT)

    @staticmethod
    def current() -> Interrupt:
        """Return the handler that is installed, or else a new one."""
        handler = signal.getsignal(signal.SIGINT)
        is_main = threading.current_thread() is threading.main_thread()
        return handler if is_main and isinstance(handler, Interrupt) else Interrupt()

    def __call__(self, *_: object) -> None:
        if self.has_come:
            signal.signal(signal.SIGINT, self.usual)
            signal.raise_signal(signal.SIGINT)
        self.has_come = True
        if self.may_raise:
            raise KeyboardInterrupt


@contextmanager
def surviving_ctrl_c() -> Iterator[None]:
    """Let the first Ctrl-C end only the work under `Budget.interruptible`, and not the program."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, Interrupt.current())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@dataclass
class Budget:
    """The search stops at `deadline`, and all work should be done at `end`.

    Both are times since the epoch, so that they hold in other processes.
    """

    weight: float
    effort: float
    seed: int
    seconds: float | None
    execution: Execution

    def __post_init__(self) -> None:
        for name in ("weight", "effort", "seconds"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise GrambitsError(f"{name} cannot be {value}", "give a number above 0")
        self.deadline = self.end = time.time() + (self.seconds or math.inf)
        self.interrupt = Interrupt.current()
        self.ran_out = False
        """Whether some work was left undone for lack of time."""

    @property
    def is_over(self) -> bool:
        """Whether the search must stop now."""
        is_late = time.time() > self.deadline
        self.ran_out |= is_late
        return is_late or self.interrupt.has_come

    @property
    def seconds_left(self) -> float:
        """The time until the `end`. After Ctrl-C there is none."""
        return 0.0 if self.interrupt.has_come else max(self.end - time.time(), 0.0)

    @property
    def stopped(self) -> str | None:
        """Why the search ended early, if it did."""
        if self.interrupt.has_come:
            return "interrupted"
        return "seconds" if self.ran_out else None

    def scaled(self, usual: int) -> int:
        """Return the number for this effort, given the `usual` one at an effort of 1."""
        return math.ceil(usual * self.effort)

    def rest(self, effort_share: float, time_share: float) -> Budget:
        """Return a budget with these shares of this effort, and of the time that is left."""
        rest = replace(self, effort=effort_share * self.effort)
        rest.deadline = rest.end = time.time() + time_share * (self.end - time.time())
        rest.interrupt = self.interrupt
        return rest

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Ctrl-C ends the work inside, and the program goes on after it."""
        before, self.interrupt.may_raise = self.interrupt.may_raise, True
        try:
            yield
        except KeyboardInterrupt:
            self.interrupt.has_come = True
        finally:
            self.interrupt.may_raise = before
