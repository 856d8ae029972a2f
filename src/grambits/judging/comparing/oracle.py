"""Ask a program of the user's whether texts are valid.

    Oracle("gcc -fsyntax-only {file}.c").ask(["int x;", "}{"])

gives `{"int x;": OracleAnswer.YES, "}{": OracleAnswer.NO}`.
"""

from __future__ import annotations

import math
import re
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from enum import Enum
from functools import partial
from numbers import Real
from pathlib import Path

import psutil

from grambits.base import progress
from grambits.base.parallel import Execution, cores
from grambits.errors import GrambitsError, require_type

ORACLE_SECONDS = 10.0
POLLING_SECONDS = 0.05
MOST_TIMEOUTS_AT_FIRST = 5
"""A program that times out on this many texts before it answers any is taken to be broken."""

_SUFFIX = re.compile(r"(?:\.[\w+-]+)*")


class OracleAnswer(Enum):
    YES = "yes"
    NO = "no"
    TIMED_OUT = "timed out"


class Oracle:
    """A command that exits with status 0 on valid text. No shell ever sees the text.

    The text is on standard input and in `{file}`. `{file}.c` is a file with that suffix.
    `subject` takes the place of `{subject}`, and is not searched for placeholders itself.
    """

    def __init__(
        self,
        command: str,
        seconds: float = ORACLE_SECONDS,
        jobs: int | None = None,
        subject: str = "{subject}",
    ) -> None:
        require_type("oracle", command, str, "the command as one string")
        require_type("oracle_timeout", seconds, Real, "a number of seconds")
        if not seconds > 0:
            raise GrambitsError(
                f"the oracle's time limit cannot be {seconds} s", "raise --oracle-timeout"
            )
        self.seconds, self.jobs = seconds, jobs
        self.answers = self.timeouts = 0
        # Each argument is kept as the pieces between which the file's path goes.
        self._arguments = [
            [piece.replace("{subject}", subject) for piece in argument.split("{file}")]
            for argument in _arguments_of(command)
        ]
        after_paths = [piece for pieces in self._arguments for piece in pieces[1:]]
        self.suffixes = {found[0] for found in map(_SUFFIX.match, after_paths) if found}

    def ask(self, texts: Iterable[str], deadline: float = math.inf) -> dict[str, OracleAnswer]:
        """Return the answer for each distinct text. The runs share the cores.

        At `deadline`, a time of `time.monotonic()`, no run starts and those under way are ended.
        Their texts are left out of the result.
        """
        distinct, answers, stop = list(dict.fromkeys(texts)), {}, threading.Event()
        with _tidy_interrupt():
            pool = ThreadPoolExecutor(cores(Execution(jobs=self.jobs)))
            try:
                replies = pool.map(partial(self._ask, deadline=deadline, stop=stop), distinct)
                tracked = progress.track(replies, len(distinct), "Asking the oracle")
                for text, answer in zip(distinct, tracked, strict=True):
                    if answer is None:
                        continue
                    answers[text] = answer
                    if answer is OracleAnswer.TIMED_OUT:
                        self.timeouts += 1
                    else:
                        self.answers += 1
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
        return answers

    def _ask(self, text: str, deadline: float, stop: threading.Event) -> OracleAnswer | None:
        if time.monotonic() >= deadline:
            return None
        if self.timeouts >= MOST_TIMEOUTS_AT_FIRST and not self.answers:
            raise GrambitsError(
                f"the oracle did not end within {self.seconds:g} s on any sentence",
                "raise --oracle-timeout, or check the command",
            )
        with tempfile.TemporaryDirectory(prefix="grambits-") as folder:
            process = self._start(text, Path(folder, "sentence"))
            limit = time.monotonic() + self.seconds
            while time.monotonic() < min(limit, deadline) and not stop.is_set():
                with suppress(psutil.TimeoutExpired):
                    status = process.wait(POLLING_SECONDS)
                    return OracleAnswer.YES if status == 0 else OracleAnswer.NO
            _kill_with_descendants(process)
            return OracleAnswer.TIMED_OUT if limit <= deadline else None

    def _start(self, text: str, path: Path) -> psutil.Popen:
        arguments = [str(path).join(pieces) for pieces in self._arguments]
        silence = subprocess.DEVNULL
        try:
            for suffix in {"", *self.suffixes}:
                path.with_name(path.name + suffix).write_bytes(text.encode(errors="surrogatepass"))
            with path.open("rb") as file:
                return psutil.Popen(arguments, stdin=file, stdout=silence, stderr=silence)
        except (OSError, ValueError) as error:
            raise GrambitsError(f"the oracle cannot be run: {error}", "check --oracle") from None


def _arguments_of(command: str) -> list[str]:
    try:
        arguments = shlex.split(command)
    except ValueError as error:
        raise GrambitsError(f"the oracle is not a command: {error}", "check its quotes") from None
    if not arguments:
        raise GrambitsError("the oracle is empty", 'give a command, as in "lint {file}"')
    return arguments


@contextmanager
def _tidy_interrupt() -> Iterator[None]:
    """Make Ctrl-C wait until the oracle's processes and files are cleaned up.

    The command line lets Ctrl-C end the process at once. Inside this context it raises
    KeyboardInterrupt instead, and the signal is sent again after the cleanup.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        signal.raise_signal(signal.SIGINT)
        raise


def _kill_with_descendants(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()
