"""Let long work report its progress and warnings, without knowing about terminals."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from grambits.errors import Notice

T = TypeVar("T")


class Listener:
    """The default listener, which only logs. The command line installs one that draws bars."""

    def track(self, steps: Iterable[T], total: int, label: str) -> Iterator[T]:
        yield from steps

    def announce(self, message: str) -> None:
        logging.getLogger("grambits").warning(message)


listener: ContextVar[Listener] = ContextVar("listener", default=Listener())  # noqa: B039


def track(steps: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield `steps`, showing how many of `total` are done."""
    return listener.get().track(steps, total, label)


def announce(message: str) -> None:
    """Say why the user has to wait."""
    listener.get().announce(message)


def warn(notice: Notice) -> None:
    """Show a warning now, for work that has no result to carry it, such as reading a corpus."""
    announce(f"Warning: {notice}")
