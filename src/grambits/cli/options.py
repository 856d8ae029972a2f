"""The options that mean the same in every command."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from grambits.base.files import note_output
from grambits.base.tokens import UNITS
from grambits.corpus.forms import INPUTS

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(allow_dash=True, readable=False)
"""Completes file names, and leaves a missing file to the reader, whose status is 1."""


class _Output(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        note_output(value)
        return value


OUTPUT = _Output(allow_dash=True, readable=False)
"""For a file that a command writes. One that cannot or must not be is refused before the work."""

CHOICES_HELP = "The code for choices.  [default: weights if the grammar has them, else {}]"


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output = click.option("-o", "--output", type=OUTPUT, help="Write to this file.")
seed = click.option("--seed", default=0, show_default=True, help="Seed of the random choices.")
encoding = click.option(
    "--encoding", "--grammar-encoding", metavar="NAME", help="Of the grammar.  [default: utf-8]"
)
"""For a command that reads only grammars."""
corpus_encoding = click.option(
    "--encoding", "--corpus-encoding", metavar="NAME", help="Of the input.  [default: utf-8]"
)
"""For a command that reads no grammar."""
encodings = together(
    click.option("--encoding", metavar="NAME", help="Of all input files.  [default: utf-8]"),
    click.option("--grammar-encoding", metavar="NAME", help="Of the grammar alone."),
    click.option("--corpus-encoding", metavar="NAME", help="Of the corpus and the lexicon alone."),
)
tokens = click.option(
    "--tokens", type=click.Choice(UNITS), help="The token unit.  [default: the grammar's]"
)
format = click.option("--format", metavar="NAME", help="The grammar's format.  [default: detected]")
start = click.option("--start", metavar="NAME", help="The start symbol.  [for one file: FILE:NAME]")
scanner = click.option(
    "--scanner/--no-scanner",
    default=True,
    help="Apply ANTLR's lexer, Lark's rule for %ignore, and lookarounds; or read plain rules.",
)
as_written = click.option("--as-written", is_flag=True, help="Do not fold characters into classes.")
ignore = click.option(
    "--ignore", metavar="PATTERN", help=r"Allow this text between tokens, such as '\s'."
)
lexicon = click.option("--lexicon", type=PATH, help="A larger lexicon, in its own order.")
strip = click.option("--strip", is_flag=True, help="Drop the white space around each sentence.")
normalise = click.option(
    "--normalise",
    "--normalize",
    is_flag=True,
    help="Make the corpus's line ends LF, compose its accents, and drop byte-order marks.",
)
corpus_form = together(
    click.option(
        "--input",
        type=click.Choice(INPUTS),
        default="auto",
        help="What the corpus holds.  [default: detected]",
    ),
    click.option("--column", metavar="NAME", help="Of a table, or a field of JSON objects."),
    strip,
)
choices = click.option(
    "--choices",
    type=click.Choice(["auto", "uniform", "weights", "adaptive"]),
    default="auto",
    help=CHOICES_HELP.format("the shorter of uniform and adaptive"),
)
ambiguity = click.option(
    "--ambiguity",
    type=click.Choice(["auto", "best", "sum"]),
    default="auto",
    help="Pay for the cheapest derivation, or for the sum of all.  "
    "[default: best, but sum for held-out text]",
)
alphabet = click.option(
    "--alphabet",
    type=click.Choice(["ascii", "corpus"]),
    default="ascii",
    show_default=True,
    help="Whether classes of characters choose from all of ASCII too, or only from the corpus.",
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

_notation = together(tokens, format, start, scanner, as_written, ignore)
grammar_reading = together(_notation, encoding)
"""For a command that reads only grammars: the keys of `inputs.read_grammar`."""

reading = together(_notation, encodings, lexicon, corpus_form, normalise)
"""How a grammar and a corpus are read: the keys of `inputs.read_grammar` and `read_corpus`."""

scoring = together(choices, ambiguity, alphabet, free_stop, engine, jobs, scheduler)
"""The fields of `Settings`."""
