"""Ask a program of the user's whether sentences are valid."""

from __future__ import annotations

import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from grambits import progress
from grambits.errors import GrambitsError
from grambits.parallel import Execution, cores

ORACLE_SECONDS = 10.0
SECONDS_BETWEEN_LOOKS = 0.05
PLACEHOLDER = "{file}"
MOST_TIMEOUTS_AT_FIRST = 5
"""A program that answers none of its first questions is not going to answer the others."""


class Oracle:
    """Exit status 0 means valid. The text goes into a file or standard input, never to a shell."""

    def __init__(self, command: str, seconds: float, jobs: int | None = None) -> None:
        self.arguments = arguments_of(command)
        if not seconds > 0:
            raise GrambitsError(f"the oracle cannot end in {seconds} s", "raise --oracle-timeout")
        self.seconds, self.jobs = seconds, jobs
        self.answers = self.timeouts = 0

    def accepts(self, texts: Sequence[str]) -> list[bool]:
        """A run that passes the time limit counts as a refusal."""
        accepted, stop = [], threading.Event()
        with _tidy_interrupt():
            pool = ThreadPoolExecutor(cores(Execution(jobs=self.jobs)))
            try:
                verdicts = pool.map(lambda text: self._ask(text, stop), texts)
                for verdict in progress.track(verdicts, len(texts), "Asking the oracle"):
                    accepted.append(bool(verdict))
                    self.timeouts += verdict is None
                    self.answers += verdict is not None
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
        return accepted

    def _ask(self, text: str, stop: threading.Event) -> bool | None:
        if self.timeouts >= MOST_TIMEOUTS_AT_FIRST and not self.answers:
            raise GrambitsError(
                f"the oracle did not end within {self.seconds:g} s on any sentence",
                "raise --oracle-timeout, or check the command",
            )
        with tempfile.TemporaryDirectory(prefix="grambits-") as folder:
            path = Path(folder, "sentence")
            path.write_bytes(text.encode(errors="surrogatepass"))
            return self._run(path, stop)

    def _run(self, path: Path, stop: threading.Event) -> bool | None:
        arguments = [argument.replace(PLACEHOLDER, str(path)) for argument in self.arguments]
        silence = subprocess.DEVNULL
        try:
            with path.open("rb") as file:
                process = psutil.Popen(arguments, stdin=file, stdout=silence, stderr=silence)
        except (OSError, ValueError) as error:
            raise GrambitsError(f"the oracle cannot be run: {error}", "check --oracle") from None
        deadline = time.monotonic() + self.seconds
        while time.monotonic() < deadline and not stop.is_set():
            with suppress(psutil.TimeoutExpired):
                return process.wait(SECONDS_BETWEEN_LOOKS) == 0
        _kill_with_descendants(process)
        return None


def arguments_of(command: str) -> list[str]:
    try:
        arguments = shlex.split(command)
    except ValueError as error:
        raise GrambitsError(f"the oracle is not a command: {error}", "mend its quotes") from None
    if not arguments:
        raise GrambitsError("the oracle is empty", f'give a command, as in "lint {PLACEHOLDER}"')
    return arguments


@contextmanager
def _tidy_interrupt() -> Iterator[None]:
    """Where Ctrl-C would end the process on the spot, let the work inside unwind first."""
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
