"""`grambits check`."""

from __future__ import annotations

from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import grammar_options
from grambits.cli.output import emit, emit_json
from grambits.errors import GrambitsError
from grambits.formats.loading import load_grammar
from grambits.judging.checking.check import Check
from grambits.judging.checking.check import check as check_grammar
from grambits.report.check import check_json, check_text
from grambits.report.terminal import printable


@click.command()
@click.argument("grammars", metavar="GRAMMAR...", type=options.PATH, nargs=-1, required=True)
@options.grammar_reading
@options.as_json
@options.output
def check(grammars: tuple[str, ...], **given: Any) -> None:
    """Say what is wrong or odd in grammars, by line.

    Looks for undefined, unreachable and unproductive symbols, duplicates, cycles, a suspicious
    start symbol, probability lost to derivations that never end, an ambiguous sentence, a token
    that the lexer never makes, and a language that the scanner leaves empty.
    The status is 1 only if a grammar cannot be read.

    \b
    Example:
      grambits check english.cfg json.lark
    """
    checks: list[Check] = []
    errors: dict[str, GrambitsError] = {}
    for path in grammars:
        try:
            checks.append(check_grammar(load_grammar(path, **grammar_options(given))))
        except GrambitsError as error:
            errors[path] = error
            click.echo(f"Error: {printable(str(error))}", err=True)
    if given["as_json"]:
        emit_json(check_json(checks, errors), given["output"])
    elif checks:
        emit("\n\n".join(map(check_text, checks)), given["output"])
    if errors:
        raise click.exceptions.Exit(1)
