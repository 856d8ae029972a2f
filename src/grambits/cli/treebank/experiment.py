"""grambits treebank experiment"""

from __future__ import annotations

from typing import Any

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import warn
from grambits.cli.treebank import common
from grambits.report.experiment import draw_experiment, experiment_text
from grambits.treebank.experiments import DEFAULT_MODELS, DEFAULT_SIZES, DEFAULT_TRIALS
from grambits.treebank.models.smoothing import SMOOTHINGS


def _items(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return ",".join(values).replace(",", " ").split() or None


def _sizes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
    items = _items(context, option, values)
    return items and [click.INT(item, option, context) for item in items]


@click.command()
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
    "--trials", type=click.IntRange(min=1), help=f"Treebanks to draw.  [default: {DEFAULT_TRIALS}]"
)
@click.option("--seed", type=int, help="Seed of the draws.  [default: 0]")
@click.option("--smoothing", type=click.Choice(SMOOTHINGS), help="As in estimate.  [default: none]")
@common.plot
@options.together(options.tokens, options.format, options.start, options.encoding)
@options.output
@options.as_json
def experiment(
    grammar: str, plot: str | None, output: str | None, as_json: bool, **given: Any
) -> None:
    """Measure bias and loss on treebanks drawn from a known grammar.

    GRAMMAR is a PCFG or a tree-substitution grammar.

    \b
    Example:
      grambits treebank experiment source.pcfg --model dop1,dop-star --sizes 10,100 --plot loss.svg
    """
    reading = {name: given.pop(name) for name in ("tokens", "format", "start", "encoding")}
    source = treebank.load_model(grammar, **reading)
    warn(source.warnings)
    result = treebank.experiment(source, **common.stated(given))
    common.deliver(result, experiment_text, draw_experiment, plot, output, as_json)
