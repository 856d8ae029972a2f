"""The command `grambits explain`."""

from __future__ import annotations

from dataclasses import asdict

import click

from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json, warn
from grambits.inputs import Reader
from grambits.judging.explaining import explain as library
from grambits.report.explanation import explanation_json, explanation_text
from grambits.scoring.hints import score_hints
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@click.option(
    "--against",
    type=options.PATH,
    help="Show where this other grammar needs more or fewer bits, or allows other tokens.",
)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="Show N rows of each list.",
)
@inputs.reading
@inputs.scoring
@options.as_json
@options.output
def explain(
    grammar: str,
    corpus: str,
    against: str | None,
    top: int,
    reader: Reader,
    settings: Settings,
    as_json: bool,
    output: str | None,
) -> None:
    """Show where the bits go: by nonterminal, by rule and by sentence.

    \b
    Examples:
      grambits explain inferred.lark samples/
      grambits explain inferred.lark samples/ --against golden.lark --top 5
    """
    rules, sentences = inputs.read_grammar(grammar, reader), reader.corpus(corpus)
    other = None if against is None else inputs.read_grammar(against, reader)
    result = library.explain(rules, sentences, against=other, **asdict(settings))
    warn([*score_hints(result.score, sentences), *result.warnings])
    if as_json:
        emit_json(explanation_json(result, top), output)
    else:
        emit(explanation_text(result, top), output)
