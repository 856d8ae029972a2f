"""grambits treebank growth"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.treebank import common
from grambits.report.treebank import draw_growth, growth_text
from grambits.treebank.data import read_data


@click.command(cls=options.Command)
@click.argument("trees", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    default=10,
    help="Count at this many sizes of the treebank.  [default: 10]",
)
@click.option(
    "--order",
    type=click.IntRange(min=1),
    default=3,
    help="Count n-grams of up to this many words.  [default: 3]",
)
@click.option("--seed", type=int, help="Shuffle the sentences first, by this seed.")
@common.plot
@options.tokens
@options.corpus_encoding
@common.reading
@options.output
@options.as_json
def growth(
    trees: Sequence[str],
    steps: int,
    order: int,
    seed: int | None,
    plot: str | None,
    output: str | None,
    as_json: bool,
    **inputs: Unpack[common.Inputs],
) -> None:
    """Show how words, n-grams and rules grow with a corpus.

    \b
    Example:
      grambits treebank growth wsj/ --plot growth.svg
    """
    data = read_data(trees, common.corpus_options(inputs))
    tokens = inputs["tokens"] or "words"
    counted = treebank.growth(data, steps=steps, order=order, tokens=tokens, seed=seed)
    common.deliver(counted, growth_text, draw_growth, plot, output, as_json)
