"""`grambits export`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import read_grammar
from grambits.cli.output import emit, warn
from grambits.errors import Notice, Place
from grambits.formats.stag import to_stag
from grambits.formats.stsg import to_stsg
from grambits.formats.writing import to_cfg, to_json, to_lark
from grambits.formats.writing_top_down import to_antlr, to_gbnf
from grambits.grammar.fragments import stsg_of
from grambits.grammar.rules import Grammar
from grambits.program.export import to_prolog

WRITERS: dict[str, Callable[[Grammar], str]] = {
    "prolog": to_prolog,
    "cfg": to_cfg,
    "lark": to_lark,
    "json": to_json,
    "antlr": to_antlr,
    "gbnf": to_gbnf,
    "stag": to_stag,
    "stsg": lambda grammar: to_stsg(stsg_of(grammar)),
}
UNWEIGHTED = ("lark", "json", "antlr", "gbnf")


@click.command()
@click.argument("grammar", type=options.PATH)
@click.option(
    "--to",
    type=click.Choice(list(WRITERS)),
    default="prolog",
    show_default=True,
    help="The format.",
)
@options.grammar_reading
@options.output
def export(grammar: str, to: str, **given: Any) -> None:
    """Write a grammar's plain rules as Prolog, or in another format.

    Every export has the same language, apart from a scanner. Those to prolog and cfg have the
    same score too.

    \b
    Examples:
      grambits export english.cfg -o english.pl
      grambits export json.g4 --to gbnf -o json.gbnf
    """
    rules = read_grammar(grammar, given)
    if to == "antlr" and given["output"] not in (None, "-"):  # ANTLR wants the file's name in it.
        text = to_antlr(rules, PurePath(given["output"]).stem)
    else:
        text = WRITERS[to](rules)
    if rules.weighted and to in UNWEIGHTED:
        warn([Notice(f"the {to} export has no weights", "--to cfg keeps them", Place(grammar))])
    if rules.scanner:
        cause = f"the export does not carry {rules.scanner.title}"
        warn([Notice(cause, "it may derive more sentences than its source", Place(grammar))])
    emit(text, given["output"])
