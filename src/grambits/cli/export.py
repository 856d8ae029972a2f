"""The command `grambits export`."""

from __future__ import annotations

import click

from grambits.base.files import STANDARD_STREAM
from grambits.cli import inputs, options
from grambits.cli.output import emit, warn
from grambits.formats import exporting
from grambits.inputs import Reader

prolog_option = options.under("Writing Prolog")


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.option(
    "--to",
    type=click.Choice(list(exporting.WRITERS)),
    help="Write this format.  [default: by the extension of -o, or else prolog]",
)
@prolog_option("--plain", is_flag=True, help="Write only the clauses and what they need to run.")
@prolog_option("--module", metavar="NAME", help="Write a module of this name.")
@prolog_option("--codes", is_flag=True, help="Represent characters as codes, and not as atoms.")
@inputs.grammar_reading
@options.output
def export(
    grammar: str,
    to: str | None,
    plain: bool,
    module: str | None,
    codes: bool,
    reader: Reader,
    output: str | None,
) -> None:
    """Convert a grammar to Prolog, or to another format.

    The result has the same language, and a warning names anything that the format cannot express.
    An export to prolog or cfg also has the same score.

    \b
    Examples:
      grambits export english.cfg -o english.pl
      grambits export json.g4 --module my_json --codes -o my_json.pl
      grambits export json.g4 -o json.gbnf
      grambits export json.g4 --to lark
    """
    path = None if output == STANDARD_STREAM else output
    to = to or exporting.format_of(path or "") or "prolog"
    if to != "prolog" and (plain or codes or module is not None):
        raise click.UsageError(f"--plain, --module and --codes are for Prolog, not for {to}")
    loaded = inputs.read_grammar(grammar, reader)
    text, warnings = exporting.export(loaded, to, path, plain=plain, module=module, codes=codes)
    warn(warnings)
    emit(text, path)
