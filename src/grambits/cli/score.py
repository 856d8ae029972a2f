"""`grambits score`."""

from __future__ import annotations

from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import read_corpus, read_grammar, read_settings
from grambits.cli.output import emit, emit_json, warn
from grambits.inputs import paired
from grambits.report.score import score_text
from grambits.scoring.hints import score_hints
from grambits.scoring.score import measure


@click.command()
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@click.option("--per-sentence", is_flag=True, help="Also list each sentence's bits.")
@options.reading
@options.scoring
@options.as_json
@options.output
def score(
    grammar: str, corpus: str, per_sentence: bool, as_json: bool, output: str | None, **given: Any
) -> None:
    """Measure one grammar on a corpus. Fewer bits are better.

    \b
    Examples:
      grambits score english.cfg sentences.txt
      grambits score json.lark samples/ --ambiguity sum --json
    """
    settings = read_settings(given)
    rules, sentences = read_grammar(grammar, given), read_corpus(corpus, given)
    result = measure(*paired(rules, sentences), settings)
    warn(score_hints(result, sentences))
    if as_json:
        emit_json(result.as_dict(per_sentence=per_sentence), output)
    else:
        emit(score_text(result, per_sentence=per_sentence), output)
