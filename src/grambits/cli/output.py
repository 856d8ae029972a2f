"""Write results to standard output or a file, and warnings and progress to standard error."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import click

from grambits.base.files import STANDARD_STREAM, write_whole
from grambits.base.progress import Listener
from grambits.errors import GrambitsError, Notice
from grambits.report.terminal import and_more, printable

T = TypeVar("T")

MOST_WARNINGS = 20
SECONDS_BEFORE_A_BAR = 0.5

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""This matches control characters other than tab and line feed, and bidirectional overrides."""


def emit(text: str, path: str | None = None) -> None:
    """Print a result, or write it to `path`. A pipe and a file get the same bytes."""
    text = text if text.endswith("\n") or not text else text + "\n"
    if path is not None and path != STANDARD_STREAM:
        write_whole(path, without_controls(text) if Path(path).is_char_device() else text)
    elif sys.stdout is None:
        raise GrambitsError("standard output is closed", "name a file with -o")
    else:
        text = without_controls(text) if sys.stdout.isatty() else text
        click.echo(text.encode(errors="backslashreplace"), nl=False)


def without_controls(text: str) -> str:
    """Return `text` with the characters that could drive a terminal written as JSON escapes."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def emit_json(value: object, path: str | None = None) -> None:
    emit(json.dumps(value, ensure_ascii=False, allow_nan=False), path)


def warn(notices: Sequence[Notice]) -> None:
    for notice in notices[:MOST_WARNINGS]:
        click.echo(f"Warning: {printable(str(notice))}", err=True)
    for line in and_more(len(notices) - MOST_WARNINGS, " like these"):
        click.echo(f"Warning: {line}", err=True)


class TerminalListener(Listener):
    """Draws a progress bar on a terminal. Of nested loops, only the outermost gets one."""

    busy = False

    def track(self, steps: Iterable[T], total: int, label: str) -> Iterator[T]:
        if self.busy or total < 2 or sys.stderr is None or not sys.stderr.isatty():
            yield from steps
            return
        self.busy = True
        try:
            yield from _with_late_bar(iter(steps), total, label)
        finally:
            self.busy = False

    def announce(self, message: str) -> None:
        click.echo(printable(message), err=True)


def _with_late_bar(steps: Iterator[T], total: int, label: str) -> Iterator[T]:
    """Yield the steps, and start a progress bar only once they have proved slow."""
    deadline = time.monotonic() + SECONDS_BEFORE_A_BAR
    for done, step in enumerate(steps):
        if time.monotonic() < deadline:
            yield step
            continue
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(console=console, transient=True, redirect_stdout=False) as bar:
            console.show_cursor()  # Ctrl-C ends the process before rich could show it again.
            yield from bar.track(chain([step], steps), total, done, description=label)
