"""The command `grambits check`."""

from __future__ import annotations

import click

from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json
from grambits.errors import GrambitsError
from grambits.inputs import Reader
from grambits.judging.checking.check import Check
from grambits.judging.checking.check import check as check_grammar
from grambits.report.check import check_json, check_text
from grambits.report.terminal import printable


@click.command(cls=options.Command)
@click.argument("grammars", metavar="GRAMMAR...", type=options.PATH, nargs=-1, required=True)
@inputs.grammar_reading
@options.as_json
@options.output
def check(grammars: tuple[str, ...], reader: Reader, as_json: bool, output: str | None) -> None:
    """List the mistakes and oddities in grammars, with their lines.

    It looks for undefined, unreachable and unproductive symbols, duplicate rules, cycles, and a
    suspicious start symbol. It also looks for probability that is lost to derivations that never
    end, an ambiguous sentence, a token that the lexer never produces, and a scanner that allows no
    sentence at all. The exit status is 1 only if a grammar cannot be read.

    \b
    Example:
      grambits check english.cfg json.lark
    """
    checks: list[Check] = []
    errors: dict[str, GrambitsError] = {}
    for path in grammars:
        try:
            checks.append(check_grammar(reader.grammar(path)))
        except GrambitsError as error:
            errors[path] = error
            click.echo(f"Error: {printable(str(error))}", err=True)
    if as_json:
        emit_json(check_json(checks, errors), output)
    elif checks:
        emit("\n\n".join(map(check_text, checks)), output)
    if errors:
        raise click.exceptions.Exit(1)
