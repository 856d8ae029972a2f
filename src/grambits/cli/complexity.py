"""`grambits complexity`."""

from __future__ import annotations

from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import grammar_options, read_corpus
from grambits.cli.output import emit, emit_json, warn
from grambits.grammar.rules import Grammar
from grambits.report.terminal import table
from grambits.scoring import complexity as library


@click.command()
@click.argument("program", type=options.PATH)
@click.option(
    "--corpus", type=options.PATH, help="Gives the lexicon.  [default: the program's words]"
)
@click.option(
    "--measure",
    type=click.Choice(library.MEASURES),
    default="adaptive",
    show_default=True,
    help="The code behind grammar_bits, or one of the paper's cruder sizes.",
)
@click.option("--working", is_flag=True, help="Show each symbol that is sent, and its bits.")
@options.reading
@options.alphabet
@options.together(options.as_json, options.output)
def complexity(
    program: str,
    corpus: str | None,
    measure: library.Measure,
    working: bool,
    as_json: bool,
    output: str | None,
    **given: Any,
) -> None:
    """Measure a grammar's clauses, or any Prolog program without running it.

    \b
    Examples:
      grambits complexity queens.pl
      grambits complexity english.cfg --corpus sentences.txt --working
      grambits complexity english.pl --corpus sentences.txt --measure counted
    """
    if corpus is None and given["lexicon"] is not None:
        raise click.UsageError("--lexicon enlarges the lexicon of a corpus; give --corpus too")
    sentences = None if corpus is None else read_corpus(corpus, given)
    source = library.program_or_grammar(program, **grammar_options(given))
    if isinstance(source, Grammar):
        warn(source.warnings)
    size = library.complexity(
        source, sentences, measure=measure, working=working, alphabet=given["alphabet"]
    )
    if as_json:
        emit_json(size.as_dict(), output)
    else:
        emit(_report(size), output)


def _report(size: library.Complexity) -> str:
    rows = [("total", size.bits)]
    if len(size.parts) > 1:
        rows[:0] = [(part.replace("_", " "), value) for part, value in size.parts.items()]
    summary = table(["part", size.unit], rows)
    if size.working is None:
        return summary
    columns = ("clause", "symbol", "model", "count", "total", "bits")
    steps = ([getattr(step, column) for column in columns] for step in size.working)
    return f"{table(columns, steps)}\n\n{summary}"
