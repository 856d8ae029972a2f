"""Ask the embedded SWI-Prolog a question. This is the only module that touches pyswip.

pyswip is safe only on one thread, with one query at a time, and with flat values. So one thread
of ours runs every query, and question and answer cross as JSON, which Prolog can read.
"""

from __future__ import annotations

import atexit
import json
import locale
import os
import shutil
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from grambits import limits
from grambits.errors import GrambitsError

INSTALL = (
    "install it with `sudo apt-get install swi-prolog-nox` or `brew install swi-prolog`, "
    "or from https://www.swi-prolog.org"
)

_requests: SimpleQueue[tuple[str, Future[str]]] = SimpleQueue()
_starting = threading.Lock()
_owner: int | None = None
"""The id of the process that started Prolog."""


class PrologUnavailable(GrambitsError):
    """SWI-Prolog is not installed, or cannot start in this process."""


class PrologExhausted(GrambitsError):
    """Prolog ran out of memory."""


def ask(module: str, predicate: str, *arguments: object) -> Any:
    """Call `module:predicate(Arguments..., Answer)` once, and return Answer.

    Arguments and Answer are numbers, strings and nested lists of them. `module` is a file of
    `grambits_prolog`.
    """
    _start()
    answer: Future[str] = Future()
    terms = json.dumps(arguments, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    _requests.put((f"bridge:answer({module},{predicate},{terms},Text)", answer))
    status, value = json.loads(answer.result())
    if status == "exhausted":
        raise PrologExhausted(
            f"Prolog needs more than {limits.CHART_BYTES >> 20} MiB", "try a smaller input"
        )
    if status != "ok":
        raise GrambitsError(f"SWI-Prolog failed: {value}")
    return value


@cache
def _executable() -> str | None:
    # The interpreter's own folder comes first, for a conda environment that is not activated.
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    return shutil.which("swipl", path=folders)


def _start() -> None:
    """Start the thread that runs Prolog, unless this process has done so already."""
    global _owner
    if _executable() is None:
        raise PrologUnavailable("this needs SWI-Prolog, which was not found", INSTALL)
    if _owner not in (None, os.getpid()):
        raise PrologUnavailable("SWI-Prolog cannot run after a fork", "use the spawn start method")
    with _starting:
        if _owner is None:
            ready: Future[None] = Future()
            default_size = threading.stack_size(limits.PROLOG_C_STACK_BYTES)
            threading.Thread(target=_serve, args=(ready,), name="prolog", daemon=True).start()
            threading.stack_size(default_size)
            ready.result()
            _owner = os.getpid()


def _serve(ready: Future[None]) -> None:
    """Answer the queued queries for ever. `ready` reports whether Prolog has started."""
    try:
        query = _embed()
    except Exception as error:
        ready.set_exception(PrologUnavailable(f"SWI-Prolog did not start ({error})", INSTALL))
        return
    ready.set_result(None)
    while True:
        goal, answer = _requests.get()
        try:
            answer.set_result(query(goal)[0]["Text"])
        except Exception as error:
            answer.set_exception(GrambitsError(f"SWI-Prolog failed: {str(error)[-200:]}"))


def _embed() -> Callable[[str], list[dict[str, str]]]:
    """Start Prolog, and return a function that runs a query.

    Importing pyswip replaces `sys.exit` and adds an exit handler, and both are undone here. The
    home folder is hidden meanwhile, so that Prolog does not load the user's init.pl.
    """
    folder = str(files("grambits_prolog"))
    search = os.pathsep.join([str(Path(_executable() or "").parent), os.environ.get("PATH", "")])
    overrides = {"HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull, "PATH": search}
    saved, exit_function = {name: os.environ.get(name) for name in overrides}, sys.exit
    os.environ.update(overrides)
    try:
        import pyswip
    finally:
        sys.exit = exit_function
        for name, value in saved.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
    atexit.unregister(pyswip.core.cleanupProlog)
    if not folder.isascii() and sys.flags.utf8_mode:  # In the C locale Prolog could not open it.
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, "C.UTF-8")

    def query(goal: str) -> list[dict[str, str]]:
        return list(pyswip.Prolog.query(goal))

    query(f"set_prolog_flag(stack_limit, {limits.CHART_BYTES})")
    codes = list(map(ord, folder))
    query(f"atom_codes(Folder, {codes}), asserta(user:file_search_path(grambits, Folder))")
    query("use_module(grambits(bridge), [])")
    return query
