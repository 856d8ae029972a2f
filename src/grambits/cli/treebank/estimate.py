"""grambits treebank estimate"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.errors import GrambitsError, Notice
from grambits.report.treebank import estimate_text
from grambits.treebank.data import Data, read_data
from grambits.treebank.models.registry import KINDS, require_options
from grambits.treebank.models.smoothing import DEFAULT_SMOOTHING, SMOOTHINGS

_ORDER = click.IntRange(min=1)
_model_option = options.under("For some kinds of model")
_fitting_option = options.under("Fitting a grammar that you have")


@click.command(cls=options.Command)
@click.argument("trees", nargs=-1, required=True, type=options.PATH)
@click.option("--model", type=click.Choice(list(KINDS)), help="The kind.  [default: pcfg]")
@click.option(
    "--smoothing",
    type=click.Choice(SMOOTHINGS),
    help=f"How mass is reserved for what was not seen.  [default: {DEFAULT_SMOOTHING}]",
)
@_model_option(
    "--horizontal",
    type=click.IntRange(min=0),
    help="markov-pcfg and DOP: siblings known. With either order, dop1, dop-equal and dop-star"
    " Markovise their trees too.  [default: 1]",
)
@_model_option(
    "--vertical",
    type=_ORDER,
    help="markov-pcfg and DOP: 2 adds parents' labels.  [default: 2 for markov-pcfg, else 1]",
)
@_model_option(
    "--max-depth",
    type=_ORDER,
    help="dop1, dop-equal: list the fragments up to this depth.  [default: Goodman's reduction]",
)
@_model_option(
    "--split-tags/--no-split-tags",
    default=None,
    help="markov-pcfg: tags know their parents too.  [default: split-tags]",
)
@_model_option("--order", type=_ORDER, help="ngram: the length of the n-gram.  [default: 3]")
@_model_option(
    "--rounds", type=click.IntRange(min=0), help="latent: of splitting and merging.  [default: 4]"
)
@_model_option("--grammars", type=_ORDER, help="latent: how many to combine.  [default: 12]")
@_fitting_option(
    "--from",
    "grammar",
    type=options.PATH,
    metavar="GRAMMAR",
    help="Estimate this grammar's probabilities from sentences, by inside-outside.",
)
@_fitting_option(
    "--iterations", type=click.IntRange(min=0), help="--from: at most.  [default: 100]"
)
@_fitting_option(
    "--tolerance",
    type=click.FloatRange(min=0),
    help="--from: stop when the bits fall by less than this share.  [default: 1e-06]",
)
@click.option("--seed", type=int, help="Seed of the random choices; --from: of a random start.")
@common.model_reading
@common.reading
@options.jobs
@options.output
@options.as_json
@common.with_inputs
def estimate(
    trees: Sequence[str],
    grammar: str | None,
    inputs: common.Inputs,
    output: str | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Read a weighted grammar off trees or sentences.

    The model goes to standard output or, with a summary, to the file that -o names.

    \b
    Examples:
      grambits treebank estimate wsj/ --model markov-pcfg -o model.pcfg
      grambits treebank estimate text.txt --model ngram --order 2 -o bigram.pcfg
      grambits treebank estimate text.txt --from english.cfg -o english.pcfg
    """
    if as_json and output in (None, "-"):
        raise click.UsageError("--json prints the summary, so give -o for the model")
    start = None if grammar is None else inputs.model(grammar)
    if start is None:  # An n-gram model takes the first, and every model refuses the others.
        chosen |= {"tokens": inputs.tokens, "format": inputs.format, "start": inputs.start}
    # Each kind of model has its own options and defaults.
    chosen = {name: value for name, value in chosen.items() if value is not None}
    reading = inputs.reading(start)
    data = read_data(trees, reading)
    fit = None if start is None else _fit(start, data, chosen)
    model = fit.model if fit else treebank.estimate(data, **chosen)
    cleaning = {name: True for name, is_set in reading.cleaning._asdict().items() if is_set}
    model = replace(model, options={**model.options, **cleaning})
    emit(model.text(), output)
    summary = {"model": model.kind, **model.options, "sentences": len(data)}
    summary |= {"rules": model.size, "words": len(model.words)}
    if fit:
        summary |= {"covered": len(data) - len(fit.left_out), "bits": fit.bits}
        summary["converged"] = fit.converged
    if output not in (None, "-") and model.stages:
        rows = [{**stage._asdict(), "total_bits": stage.total_bits} for stage in model.stages]
        summary["description_length"] = rows
    if as_json:
        emit_json(summary)
    elif output not in (None, "-"):
        emit(estimate_text(summary))


def _fit(start: treebank.Model, data: Data, chosen: dict[str, Any]) -> treebank.Fit:
    for name, default in (("model", "pcfg"), ("smoothing", "none")):
        if chosen.pop(name, default) != default:
            raise GrambitsError(f"--from keeps the grammar's rules, so --{name} does not apply")
    require_options(treebank.inside_outside, chosen, "of --from")
    fit = treebank.inside_outside(start, data, **chosen)
    cause = "the grammar does not derive this sentence, so it is left out"
    warn([Notice(cause, "see why with `grambits score`", place) for place in fit.left_out])
    if not fit.converged:
        warn([Notice("the likelihood was still rising", "raise --iterations")])
    return fit
