"""The command `grambits complexity`."""

from __future__ import annotations

import click

from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.tokenised import Alphabet
from grambits.grammar.rules import Grammar
from grambits.inputs import Reader
from grambits.report.terminal import table
from grambits.scoring import complexity as library


@click.command(cls=options.Command)
@click.argument("program", type=options.PATH)
@click.option(
    "--corpus",
    type=options.PATH,
    help="Take the lexicon from this corpus.  [default: the program's words]",
)
@click.option(
    "--measure",
    type=click.Choice(library.MEASURES),
    default="adaptive",
    show_default=True,
    help="Use this measure. `adaptive` is the one that `score` uses, and the others are the "
    "simpler ones of Smith et al. (1994).",
)
@click.option("--working", is_flag=True, help="List each symbol that is encoded, with its bits.")
@inputs.reading
@options.alphabet
@options.together(options.as_json, options.output)
def complexity(
    program: str,
    corpus: str | None,
    measure: library.Measure,
    working: bool,
    as_json: bool,
    output: str | None,
    reader: Reader,
    alphabet: Alphabet,
) -> None:
    """Measure the size of a grammar, or of any Prolog program.

    A grammar is measured as its Prolog clauses. A program is read, but never run.

    \b
    Examples:
      grambits complexity queens.pl
      grambits complexity english.cfg --corpus sentences.txt --working
      grambits complexity english.pl --corpus sentences.txt --measure counted
    """
    if corpus is None and reader.lexicon is not None:
        raise click.UsageError("--lexicon enlarges the lexicon of a corpus; give --corpus too")
    sentences = None if corpus is None else reader.corpus(corpus)
    source = reader.load(library.program_or_grammar, program)
    if isinstance(source, Grammar):
        warn(source.warnings)
    size = library.complexity(
        source, sentences, measure=measure, working=working, alphabet=alphabet
    )
    if as_json:
        emit_json(size.as_dict(), output)
    else:
        emit(_report(size), output)


def _report(size: library.Complexity) -> str:
    rows = []
    if len(size.parts) > 1:
        rows = [(part.replace("_", " "), value) for part, value in size.parts.items()]
    rows.append(("total", size.bits))
    summary = table(["part", size.unit], rows)
    if size.working is None:
        return summary
    columns = ("clause", "symbol", "model", "count", "total", "bits")
    steps = ([getattr(step, column) for column in columns] for step in size.working)
    return f"{table(columns, steps)}\n\n{summary}"
