"""grambits treebank experiment"""

from __future__ import annotations

from typing import Unpack

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.treebank import common
from grambits.report.experiment import draw_experiment, experiment_text
from grambits.treebank.experiments import DEFAULT_MODELS, DEFAULT_SIZES, DEFAULT_TRIALS
from grambits.treebank.models.smoothing import SMOOTHINGS, Smoothing


def _items(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """Split the values of a repeated option at commas and spaces."""
    return ",".join(values).replace(",", " ").split()


def _sizes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[int]:
    return [click.INT(item, option, context) for item in _items(context, option, values)]


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.option(
    "--model",
    "--models",
    "models",
    multiple=True,
    callback=_items,
    metavar="M,...",
    help=f"The estimators.  [default: {','.join(DEFAULT_MODELS)}]",
)
@click.option(
    "--sizes",
    multiple=True,
    callback=_sizes,
    metavar="N,...",
    help=f"The numbers of trees.  [default: {','.join(map(str, DEFAULT_SIZES))}]",
)
@click.option(
    "--trials",
    type=click.IntRange(min=1),
    default=DEFAULT_TRIALS,
    show_default=True,
    help="Draw this many treebanks of each size.",
)
@options.seed
@click.option(
    "--smoothing",
    type=click.Choice(SMOOTHINGS),
    default="none",
    show_default=True,
    help="Smooth each estimate, as `treebank estimate` does.",
)
@common.plot
@options.together(options.tokens, options.format, options.start, options.encoding)
@options.output
@options.as_json
def experiment(
    grammar: str,
    models: list[str],
    sizes: list[int],
    trials: int,
    seed: int,
    smoothing: Smoothing,
    plot: str | None,
    output: str | None,
    as_json: bool,
    **inputs: Unpack[common.Inputs],
) -> None:
    """Measure bias and loss on treebanks drawn from a known grammar.

    GRAMMAR is a PCFG or a tree-substitution grammar.

    \b
    Example:
      grambits treebank experiment source.pcfg --model dop1,dop-star --sizes 10,100 --plot loss.svg
    """
    result = treebank.experiment(
        common.read_model(grammar, inputs),
        models=models or DEFAULT_MODELS,
        sizes=sizes or DEFAULT_SIZES,
        trials=trials,
        seed=seed,
        smoothing=smoothing,
    )
    common.deliver(result, experiment_text, draw_experiment, plot, output, as_json)
