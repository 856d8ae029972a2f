"""Print the table: `python -m benchmarks [CASE...] [--peer NAME=COMMAND]`."""

import pkgutil
import shlex
import sys
import tempfile
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import NoData, Run, agree, data_folder, measure, numbers

HERE = Path(__file__).parent


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--peer", "peers", multiple=True, metavar="NAME=COMMAND", help="Run this one too.")
@click.option("--list", "only_list", is_flag=True, help="List the cases.")
def main(patterns, peers, only_list):
    """Time the cases that match PATTERNS, such as 'parsing.*', or all of them.

    A peer's COMMAND runs without a shell, on each chosen case that offers it files. In it,
    {grammar} is a file of lines like `0.5 N1 --> N2 t7`, start symbol first, and {corpus} has a
    line of such tokens for each sentence. It prints each sentence's bits, or inf, on a line. To be
    timed on parsing only, it prints `seconds=1.5` on standard error.
    """
    cases = {
        name: case
        for name, case in _cases()
        if not patterns or any(fnmatch(name, pattern) for pattern in patterns)
    }
    if only_list:
        print("\n".join(cases))
        return
    data = data_folder()
    print("| Work | Seconds | MB | Peer | Seconds | MB | Ratio | Answers |\n" + "|---" * 8 + "|")
    agreed = True
    for name, make in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            try:
                agreed &= _report(make(data, Path(scratch)), peers)
            except NoData as reason:
                print(f"Skipped {name}: {reason}", file=sys.stderr)
    sys.exit(0 if agreed else "Some answers differ.")


def _cases():
    for module in pkgutil.iter_modules([str(HERE)]):
        if not module.name.startswith("_"):
            for case in getattr(import_module(f"benchmarks.{module.name}"), "CASES", ()):
                yield f"{module.name}.{case.__name__}", case


def _report(case, extra_peers):
    peers = list(case.peers)
    if extra_peers and case.files:
        files = case.files()
        for name, command in (peer.split("=", 1) for peer in extra_peers):
            words = shlex.split(command)
            for key, path in files.items():
                words = [word.replace(f"{{{key}}}", str(path)) for word in words]
            peers.append(Run(name, words, numbers))
    ours = measure(case.ours)
    row, agreed = f"| {case.title} | {ours.seconds:.3g} | {ours.megabytes:.0f} |", True
    if not peers:
        print(row + " |" * 5, flush=True)
    for peer in peers:
        theirs, verdict = measure(peer), ""
        if ours.answer is not None and theirs.answer not in (None, []):
            same = agree(ours.answer, theirs.answer, case.tolerance)
            verdict, agreed = "agree" if same else "DIFFER", agreed and same
        figures = (
            f"{theirs.seconds:.3g} | {theirs.megabytes:.0f} | {theirs.seconds / ours.seconds:.2f}"
        )
        print(f"{row} {peer.name} | {figures} | {verdict} |", flush=True)
    return agreed


main()
