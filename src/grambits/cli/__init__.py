"""The command line. Each command is the function of its name in the module of its name."""

from __future__ import annotations

import atexit
import gc
import io
import signal
import sys

import click

from grambits.base import progress
from grambits.base.files import Guard
from grambits.cli.groups import LazyGroup
from grambits.cli.output import TerminalListener


@click.group(
    cls=LazyGroup,
    package=__name__,
    sections={
        "Judge grammars": ["score", "compare", "explain", "study"],
        "Learn grammars": ["infer", "improve"],
        "Inspect and convert a grammar": ["check", "derive", "generate", "export", "complexity"],
        "Compress a corpus": ["pack", "unpack"],
        "Treebanks and papers": ["treebank", "reproduce"],
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="grambits", message="grambits %(version)s")
def grambits() -> None:
    """Say in bits how good a context-free grammar is for a corpus.

    \b
    Examples:
      grambits score english.cfg sentences.txt
      grambits compare inferred/ --corpus samples/
    """
    before = progress.listener.set(TerminalListener())
    click.get_current_context().call_on_close(lambda: progress.listener.reset(before))
    click.get_current_context().with_resource(Guard.on())


def main() -> None:
    # Python would see Ctrl-C only after Prolog or a compiled kernel returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # After such a sudden end, the resource tracker would warn of what the workers left behind.
    sys.warnoptions.append("ignore:resource_tracker")
    # Grammars and corpora are millions of small objects without cycles, so the garbage collector
    # would scan them in vain. It would also scan them, and all of Numba's objects, at exit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    grambits(prog_name="grambits")
