"""grambits treebank evaluate"""

from __future__ import annotations

from typing import Any

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import emit, emit_json
from grambits.cli.treebank import common
from grambits.report.treebank import evaluation_text


@click.command()
@click.argument("gold", type=options.PATH)
@click.argument("parsed", type=options.PATH)
@common.max_length
@common.cleaning
@options.corpus_encoding
@options.output
@options.as_json
def evaluate(
    gold: str, parsed: str, max_length: int | None, output: str | None, as_json: bool, **given: Any
) -> None:
    """Compare parses with gold trees by labelled brackets.

    As is usual, the root and punctuation are not counted, and ADVP equals PRT.

    \b
    Example:
      grambits treebank evaluate test.mrg parsed.mrg --max-length 40
    """
    trees = [treebank.read_trees(path, **given) for path in (gold, parsed)]
    evaluation = treebank.evaluate(*trees, max_length=max_length)
    if as_json:
        emit_json(evaluation.as_dict(), output)
    else:
        emit(evaluation_text(evaluation), output)
