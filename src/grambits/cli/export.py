"""`grambits export`."""

from __future__ import annotations

from typing import Any

import click

from grambits.base.files import STANDARD_STREAM
from grambits.cli import options
from grambits.cli.inputs import read_grammar
from grambits.cli.output import emit, warn
from grambits.formats import exporting


@click.command()
@click.argument("grammar", type=options.PATH)
@click.option(
    "--to",
    type=click.Choice(list(exporting.WRITERS)),
    help="The format.  [default: by the extension of -o, or else prolog]",
)
@click.option("--plain", is_flag=True, help="Prolog: write only the clauses and what they need.")
@click.option("--module", metavar="NAME", help="Prolog: write a module of this name.")
@click.option("--codes", is_flag=True, help="Prolog: take characters as codes, not as atoms.")
@options.grammar_reading
@options.output
def export(
    grammar: str, to: str | None, plain: bool, module: str | None, codes: bool, **given: Any
) -> None:
    """Write a grammar's plain rules as Prolog, or in another format.

    Every export has the same language, and a warning names what it cannot carry. Those to prolog
    and cfg have the same score too.

    \b
    Examples:
      grambits export english.cfg -o english.pl
      grambits export json.g4 --module my_json --codes -o my_json.pl
      grambits export json.g4 -o json.gbnf
      grambits export json.g4 --to lark
    """
    path = None if given["output"] == STANDARD_STREAM else given["output"]
    to = to or exporting.format_of(path or "") or "prolog"
    if to != "prolog" and (plain or codes or module is not None):
        raise click.UsageError(f"--plain, --module and --codes are for Prolog, not for {to}")
    form = {"plain": plain, "module": module, "codes": codes} if to == "prolog" else {}
    text, warnings = exporting.export(read_grammar(grammar, given), to, path, **form)
    warn(warnings)
    emit(text, path)
