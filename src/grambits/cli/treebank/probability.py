"""grambits treebank probability"""

from __future__ import annotations

from typing import Any

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.errors import Notice
from grambits.report.treebank import likelihood_text


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.PATH)
@click.argument("input_path", metavar="INPUT", type=options.PATH)
@click.option(
    "--sentences", "of_sentences", is_flag=True, help="Take the words of trees, not the trees."
)
@common.applying
def probability(
    model_path: str, input_path: str, output: str | None, as_json: bool, **given: Any
) -> None:
    """Give the probability of trees or sentences, and the perplexity.

    \b
    Example:
      grambits treebank probability model.pcfg test.mrg
    """
    model = common.take_model(model_path, given)
    data = common.take_data([input_path], given)
    likelihood = treebank.probability(model, data, **given)
    if likelihood.of == "sentences" and model.caveat:
        warn([Notice(model.caveat)])
    if as_json:
        emit_json(likelihood.as_dict(), output)
    else:
        emit(likelihood_text(likelihood), output)
