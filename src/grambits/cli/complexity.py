"""`grambits complexity`."""

from __future__ import annotations

from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import encoding_of, read_corpus
from grambits.cli.output import emit, emit_json
from grambits.program import complexity as library
from grambits.report.terminal import table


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
@options.together(options.tokens, options.encodings, options.lexicon, options.corpus_form)
@options.normalise
@options.alphabet
@options.together(options.as_json, options.output)
def complexity(
    program: str,
    corpus: str | None,
    measure: library.Measure,
    as_json: bool,
    output: str | None,
    **given: Any,
) -> None:
    """Measure any Prolog program, without running it.

    \b
    Examples:
      grambits complexity queens.pl
      grambits complexity english.pl --corpus sentences.txt --measure counted
    """
    if corpus is None and given["lexicon"] is not None:
        raise click.UsageError("--lexicon enlarges the lexicon of a corpus; give --corpus too")
    sentences = None if corpus is None else read_corpus(corpus, given)
    encoding = encoding_of("grammar", given)
    size = library.complexity(
        program, sentences, measure=measure, alphabet=given["alphabet"], encoding=encoding
    )
    if as_json:
        emit_json(size.as_dict(), output)
    else:
        rows = [("total", size.bits)]
        if len(size.parts) > 1:
            rows[:0] = [(part.replace("_", " "), value) for part, value in size.parts.items()]
        emit(table(["part", size.unit], rows), output)
