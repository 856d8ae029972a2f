"""The command `grambits score`."""

from __future__ import annotations

import click

from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json, warn
from grambits.inputs import Reader, paired
from grambits.report.score import score_text
from grambits.scoring.hints import score_hints
from grambits.scoring.score import measure
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@click.option("--per-sentence", is_flag=True, help="Also list the bits of each sentence.")
@inputs.reading
@inputs.scoring
@options.as_json
@options.output
def score(
    grammar: str,
    corpus: str,
    per_sentence: bool,
    as_json: bool,
    output: str | None,
    reader: Reader,
    settings: Settings,
) -> None:
    """Measure one grammar on a corpus, in bits.

    The score is the size of the grammar plus that of the corpus when the grammar encodes it. Fewer
    bits are better.

    \b
    Examples:
      grambits score english.cfg sentences.txt
      grambits score json.lark samples/ --ambiguity sum --json
    """
    rules, sentences = inputs.read_grammar(grammar, reader), reader.corpus(corpus)
    result = measure(*paired(rules, sentences), settings)
    warn(score_hints(result, sentences))
    if as_json:
        emit_json(result.as_dict(per_sentence=per_sentence), output)
    else:
        emit(score_text(result, per_sentence=per_sentence), output)
