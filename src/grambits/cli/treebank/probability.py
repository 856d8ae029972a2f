"""grambits treebank probability"""

from __future__ import annotations

from typing import Unpack

import click

from grambits import treebank
from grambits.base.parallel import EngineName
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.errors import Notice
from grambits.report.treebank import likelihood_text
from grambits.treebank.data import read_data


@click.command(cls=options.Command)
@click.argument("model_path", metavar="MODEL", type=options.PATH)
@click.argument("input_path", metavar="INPUT", type=options.PATH)
@click.option(
    "--sentences",
    "of_sentences",
    is_flag=True,
    help="Give the probability of each tree's sentence, and not of the tree.",
)
@common.applying
def probability(
    model_path: str,
    input_path: str,
    of_sentences: bool,
    engine: EngineName,
    jobs: int | None,
    output: str | None,
    as_json: bool,
    **inputs: Unpack[common.Inputs],
) -> None:
    """Give the probability of trees or sentences, and the perplexity.

    \b
    Example:
      grambits treebank probability model.pcfg test.mrg
    """
    model = common.read_model(model_path, inputs)
    data = read_data([input_path], common.corpus_options(inputs, model))
    likelihood = treebank.probability(
        model, data, of_sentences=of_sentences, engine=engine, jobs=jobs
    )
    if likelihood.of == "sentences" and model.caveat:
        warn([Notice(model.caveat)])
    if as_json:
        emit_json(likelihood.as_dict(), output)
    else:
        emit(likelihood_text(likelihood), output)
