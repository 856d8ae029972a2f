"""grambits treebank evaluate"""

from __future__ import annotations

from typing import Unpack

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.corpus.reading import trees_in
from grambits.errors import Notice
from grambits.grammar.trees.penn import Cleaning
from grambits.report.evaluation import evaluation_text
from grambits.treebank.evalb import read_parameters


@click.command(cls=options.Command)
@click.argument("gold", type=options.PATH)
@click.argument("parsed", type=options.PATH)
@click.option("-p", "--params", type=options.PATH, help="Score as EVALB does with this .prm file.")
@click.option("--by-label", is_flag=True, help="Also give the scores of each label.")
@click.option("--against", type=options.PATH, help="Another parser's trees, for a paired test.")
@options.seed
@common.max_length
@common.cleaning
@options.corpus_encoding
@options.output
@options.as_json
def evaluate(
    gold: str,
    parsed: str,
    params: str | None,
    by_label: bool,
    against: str | None,
    seed: int,
    max_length: int | None,
    output: str | None,
    as_json: bool,
    **inputs: Unpack[common.Inputs],
) -> None:
    """Compare parses with gold trees by labelled brackets.

    As is usual, the root and punctuation are not counted, and ADVP equals PRT.

    \b
    Examples:
      grambits treebank evaluate test.mrg parsed.mrg --max-length 40
      grambits treebank evaluate test.mrg new.mrg --against old.mrg --params COLLINS.prm
    """
    reading = common.corpus_options(inputs)._replace(input="trees")
    if params is not None:
        if inputs["keep_function_tags"]:
            warn([Notice("as in EVALB, function tags are cut", "to keep them, drop --params")])
        reading = reading._replace(cleaning=Cleaning(as_written=True))
    evaluation = treebank.evaluate(
        trees_in([gold], reading),
        trees_in([parsed], reading),
        max_length=max_length,
        params=None if params is None else read_parameters(params, inputs["encoding"]),
        against=None if against is None else trees_in([against], reading),
        seed=seed,
    )
    warn(evaluation.warnings)
    if as_json:
        emit_json(evaluation.as_dict(), output)
    else:
        emit(evaluation_text(evaluation, by_label=by_label), output)
