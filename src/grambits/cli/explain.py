"""`grambits explain`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import read_corpus, read_grammar, read_settings
from grambits.cli.output import emit, emit_json, warn
from grambits.judging.explaining import explain as library
from grambits.report.explanation import explanation_json, explanation_text
from grambits.scoring.hints import score_hints


@click.command()
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@click.option(
    "--against",
    type=options.PATH,
    help="Compare the bits, and what is ruled out, with this grammar.",
)
@click.option(
    "--top", type=click.IntRange(min=1), default=10, show_default=True, help="Rows in each list."
)
@options.reading
@options.scoring
@options.as_json
@options.output
def explain(
    grammar: str, corpus: str, against: str | None, top: int, output: str | None, **given: Any
) -> None:
    """Show where the bits go: by nonterminal, by rule and by sentence.

    \b
    Examples:
      grambits explain inferred.lark samples/
      grambits explain inferred.lark samples/ --against golden.lark --top 5
    """
    settings = read_settings(given)
    rules, sentences = read_grammar(grammar, given), read_corpus(corpus, given)
    other = None if against is None else read_grammar(against, given)
    result = library.explain(rules, sentences, against=other, **asdict(settings))
    warn([*score_hints(result.score, sentences), *result.warnings])
    if given["as_json"]:
        emit_json(explanation_json(result, top), output)
    else:
        emit(explanation_text(result, top), output)
