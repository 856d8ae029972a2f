"""The options that mean the same in every command, and the tools for declaring options."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grambits.base.files import note_output
from grambits.base.tokens import UNITS
from grambits.cli.groups import Command as Command
from grambits.cli.groups import HeadedOption
from grambits.corpus.forms import INPUTS
from grambits.errors import GrambitsError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Function = TypeVar("Function", bound=Callable[..., Any])

PATH = click.Path(allow_dash=True, readable=False)
"""An input file. The reader reports a missing one, so that the exit status is 1 and not 2."""


class _Output(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        note_output(value)
        return value


OUTPUT = _Output(allow_dash=True, readable=False)
"""An output file. One that cannot or must not be written is refused before the work starts."""

POSITIVE = click.FloatRange(min=0, min_open=True)

CHOICES_HELP = (
    "Encode the choices of a derivation with this code.  "
    "[default: weights if the grammar has them, else {}]"
)


def under(heading: str) -> Callable[..., Callable[[Function], Function]]:
    """Return a form of `click.option` whose options `--help` lists under `heading`."""
    return partial(click.option, cls=HeadedOption, heading=heading)


def together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Return one decorator that adds all of these options to a command."""

    def apply(command: Function) -> Function:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def gathered(
    parameter: str, kind: type[DataclassInstance]
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator that hands a command several of its options as one typed argument.

    With `gathered("settings", Settings)`, the options that are named like fields of `Settings`
    reach the command as `settings`. If the dataclass refuses their values, that is a usage error.
    """
    names = [field.name for field in fields(kind)]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gathering(**values: object) -> None:
            field_values = {name: values.pop(name) for name in names if name in values}
            try:
                values[parameter] = kind(**field_values)
            except GrambitsError as error:
                raise click.UsageError(str(error)) from None
            command(**values)

        return gathering

    return decorate


grammar_option = under("Reading the grammar")
corpus_option = under("Reading the corpus")
scoring_option = under("Scoring")
speed_option = under("Speed (the result stays the same)")

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
output = click.option("-o", "--output", type=OUTPUT, help="Write the result to this file.")
seed = click.option(
    "--seed", default=0, show_default=True, metavar="N", help="Seed the random choices with N."
)
tokens = click.option(
    "--tokens",
    type=click.Choice(UNITS),
    help="Split text into these tokens.  [default: those of the grammar]",
)

format = grammar_option(
    "--format", metavar="NAME", help="Read the grammar in this format.  [default: detected]"
)
start = grammar_option(
    "--start",
    metavar="NAME",
    help="Use this start symbol. To set it for only one file, write FILE:NAME.",
)
scanner = grammar_option(
    "--scanner/--no-scanner",
    default=True,
    help="Obey ANTLR's lexer, Lark's rule for %ignore, and lookarounds. With --no-scanner, only "
    "the context-free rules count.",
)
as_written = grammar_option(
    "--as-written",
    is_flag=True,
    help="Do not merge one-character alternatives into a character class.",
)
ignore = grammar_option(
    "--ignore",
    metavar="PATTERN",
    help=r"Allow text that matches this regular expression between tokens, such as '\s'.",
)

encoding = grammar_option(
    "--encoding",
    "--grammar-encoding",
    metavar="NAME",
    help="Read the grammar in this encoding.  [default: utf-8]",
)
"""This is for a command that reads only grammars."""
corpus_encoding = corpus_option(
    "--encoding",
    "--corpus-encoding",
    metavar="NAME",
    help="Read the input in this encoding.  [default: utf-8]",
)
"""This is for a command that reads no grammar."""
encodings = together(
    grammar_option(
        "--grammar-encoding", metavar="NAME", help="Read only the grammar in this encoding."
    ),
    corpus_option(
        "--encoding",
        metavar="NAME",
        help="Read all input files in this encoding, the grammar too.  [default: utf-8]",
    ),
    corpus_option(
        "--corpus-encoding",
        metavar="NAME",
        help="Read only the corpus and the lexicon in this encoding.",
    ),
)

lexicon = corpus_option(
    "--lexicon", type=PATH, help="Put this file's words first in the lexicon, in the file's order."
)
normalise = corpus_option(
    "--normalise",
    "--normalize",
    is_flag=True,
    help="Turn line ends into LF, compose accents (NFC), and drop byte-order marks.",
)
corpus_form = together(
    corpus_option(
        "--input",
        type=click.Choice(INPUTS),
        default="auto",
        metavar="FORM",
        help=f"Read the corpus in this form, one of {', '.join(INPUTS)}.  [default: auto]",
    ),
    corpus_option(
        "--column",
        metavar="NAME",
        help="Take the sentences from this column of a table, or this field of JSON objects.",
    ),
    corpus_option("--strip", is_flag=True, help="Drop the white space around each sentence."),
)

choices = scoring_option(
    "--choices",
    type=click.Choice(["auto", "uniform", "weights", "adaptive"]),
    default="auto",
    help=CHOICES_HELP.format("the shorter of uniform and adaptive"),
)
ambiguity = scoring_option(
    "--ambiguity",
    type=click.Choice(["auto", "best", "sum"]),
    default="auto",
    help="Charge a sentence for its best derivation, or for the summed probability of all.  "
    "[default: best, but sum for held-out text]",
)
alphabet = scoring_option(
    "--alphabet",
    type=click.Choice(["ascii", "corpus"]),
    default="ascii",
    show_default=True,
    help="Let character classes choose among printable ASCII and the corpus's characters, or only "
    "among the corpus's.",
)
free_stop = scoring_option(
    "--free-stop",
    is_flag=True,
    help="Let the start symbol end at no cost, as the grammar V* does in Smith et al. (1994).",
)

engine = speed_option(
    "--engine",
    type=click.Choice(["auto", "prolog", "compiled"]),
    default="auto",
    show_default=True,
    help="Parse with this engine.",
)
jobs = speed_option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Use N cores.  [default: all, for a large job]",
)
scheduler = speed_option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
