"""The options that mean the same in every command."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from grambits.tokens import UNITS

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(allow_dash=True, readable=False)
"""Completes file names, and leaves a missing file to the reader, whose status is 1."""

CHOICES_HELP = "The code for choices.  [default: weights if the grammar has them, else uniform]"


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output = click.option("-o", "--output", type=PATH, help="Write to this file.")
seed = click.option("--seed", default=0, show_default=True, help="Seed of the random choices.")
encoding = click.option("--encoding", metavar="NAME", help="Of the input files.  [default: utf-8]")
tokens = click.option(
    "--tokens", type=click.Choice(UNITS), help="The token unit.  [default: the grammar's]"
)
format = click.option("--format", metavar="NAME", help="The grammar's format.  [default: detected]")
start = click.option("--start", metavar="NAME", help="The start symbol.  [for one file: FILE:NAME]")
scanner = click.option(
    "--scanner/--no-scanner",
    default=True,
    help="Apply ANTLR's lexer and a pattern's lookarounds, or read plain context-free rules.",
)
as_written = click.option("--as-written", is_flag=True, help="Do not fold characters into classes.")
ignore = click.option(
    "--ignore", metavar="PATTERN", help=r"Allow this text between tokens, such as '\s'."
)
lexicon = click.option("--lexicon", type=PATH, help="A larger lexicon, in its own order.")
strip = click.option("--strip", is_flag=True, help="Drop the white space around each sentence.")
choices = click.option(
    "--choices",
    type=click.Choice(["auto", "uniform", "weights", "adaptive"]),
    default="auto",
    help=CHOICES_HELP,
)
ambiguity = click.option(
    "--ambiguity",
    type=click.Choice(["best", "sum"]),
    default="best",
    show_default=True,
    help="Pay for the cheapest derivation, or for the sum of all.",
)
free_stop = click.option(
    "--free-stop", is_flag=True, help="Let the start symbol end at no cost, as the paper's V* does."
)
engine = click.option(
    "--engine",
    type=click.Choice(["auto", "prolog", "compiled"]),
    default="auto",
    show_default=True,
    help="The parser. The result is the same.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all, for a large job]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")

grammar_reading = together(tokens, format, start, scanner, as_written, ignore, encoding)
reading = together(grammar_reading, lexicon, strip)
"""How a grammar and a corpus are read: the keys of `inputs.read_grammar` and `read_corpus`."""

scoring = together(choices, ambiguity, free_stop, engine, jobs, scheduler)
"""The fields of `Settings`."""
