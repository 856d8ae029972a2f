"""grambits treebank estimate"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Unpack

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.errors import GrambitsError, Notice
from grambits.report.treebank import estimate_text
from grambits.treebank.data import read_data
from grambits.treebank.models.reestimation import ITERATIONS, TOLERANCE
from grambits.treebank.models.registry import KINDS, EstimatorOptions, refuse_options
from grambits.treebank.models.smoothing import DEFAULT_SMOOTHING, SMOOTHINGS, Smoothing

_ORDER = click.IntRange(min=1)
_model_option = options.under("For some kinds of model")
_fitting_option = options.under("Fitting a grammar that you have")


@click.command(cls=options.Command)
@click.argument("trees", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--model",
    "kind",
    type=click.Choice(list(KINDS)),
    default="pcfg",
    help="The kind of model.  [default: pcfg]",
)
@click.option(
    "--smoothing",
    type=click.Choice(SMOOTHINGS),
    help=f"How mass is reserved for what was not seen.  [default: {DEFAULT_SMOOTHING}]",
)
@_model_option(
    "--horizontal",
    type=click.IntRange(min=0),
    help="markov-pcfg and DOP: the number of siblings that a binarised rule remembers. dop1,"
    " dop-equal and dop-star Markovise only if this or --vertical is given.  [default: 1]",
)
@_model_option(
    "--vertical",
    type=_ORDER,
    help="markov-pcfg and DOP: 2 annotates each label with its parent's, and so on."
    "  [default: 2 for markov-pcfg, else 1]",
)
@_model_option(
    "--max-depth",
    type=_ORDER,
    help="dop1, dop-equal: list the fragments up to this depth.  [default: Goodman's reduction]",
)
@_model_option(
    "--split-tags/--no-split-tags",
    default=None,
    help="markov-pcfg: annotate tags with their parent's label too.  [default: split-tags]",
)
@_model_option("--order", type=_ORDER, help="ngram: the length of the n-gram.  [default: 3]")
@_model_option(
    "--rounds",
    type=click.IntRange(min=0),
    help="latent: rounds of splitting and merging.  [default: 4]",
)
@_model_option(
    "--grammars", type=_ORDER, help="latent: how many grammars to combine.  [default: 12]"
)
@_fitting_option(
    "--from",
    "grammar",
    type=options.PATH,
    metavar="GRAMMAR",
    help="Estimate this grammar's probabilities from sentences, by inside-outside.",
)
@_fitting_option(
    "--iterations", type=click.IntRange(min=0), help="--from: the most iterations.  [default: 100]"
)
@_fitting_option(
    "--tolerance",
    type=click.FloatRange(min=0),
    help="--from: stop when the bits fall by less than this share.  [default: 1e-06]",
)
@click.option(
    "--seed", type=int, help="Seed of the random choices. With --from, perturb the start."
)
@common.model_reading
@common.reading
@options.jobs
@options.output
@options.as_json
def estimate(
    trees: Sequence[str],
    kind: str,
    smoothing: Smoothing | None,
    horizontal: int | None,
    vertical: int | None,
    max_depth: int | None,
    split_tags: bool | None,
    order: int | None,
    rounds: int | None,
    grammars: int | None,
    grammar: str | None,
    iterations: int | None,
    tolerance: float | None,
    seed: int | None,
    jobs: int | None,
    output: str | None,
    as_json: bool,
    **inputs: Unpack[common.Inputs],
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
    estimation = EstimatorOptions(
        smoothing=smoothing,
        horizontal=horizontal,
        vertical=vertical,
        max_depth=max_depth,
        split_tags=split_tags,
        order=order,
        rounds=rounds,
        grammars=grammars,
        seed=seed,
        jobs=jobs,
    )
    start = None if grammar is None else common.read_model(grammar, inputs)
    reading = common.corpus_options(inputs, start)
    data = read_data(trees, reading)
    if start is None:
        refuse_options({"iterations": iterations, "tolerance": tolerance}, kind)
        refuse_options({"format": inputs["format"], "start": inputs["start"]}, kind)
        estimation["tokens"] = inputs["tokens"]
        model, fit = treebank.estimate(data, kind, **estimation), None
    else:
        _refuse_beside_from(kind, estimation)
        fit = treebank.inside_outside(
            start,
            data,
            iterations=ITERATIONS if iterations is None else iterations,
            tolerance=TOLERANCE if tolerance is None else tolerance,
            seed=seed,
            jobs=jobs,
        )
        _warn_about(fit)
        model = fit.model
    # The file says how the trees were cleaned, so that later input is cleaned alike.
    cleaning = {name: True for name, is_set in reading.cleaning._asdict().items() if is_set}
    model = model.with_options({**model.options, **cleaning})
    emit(model.text(), output)
    if as_json:
        emit_json(_summary(model, len(data), fit))
    elif output not in (None, "-"):
        emit(estimate_text(_summary(model, len(data), fit)))


def _refuse_beside_from(kind: str, estimation: EstimatorOptions) -> None:
    if kind != "pcfg":
        raise GrambitsError("--from keeps the grammar's rules, so --model does not apply")
    if estimation["smoothing"] not in (None, "none"):
        raise GrambitsError("--from keeps the grammar's rules, so --smoothing does not apply")
    refuse_options(estimation, "of --from", allowed=("smoothing", "seed", "jobs"))


def _warn_about(fit: treebank.Fit) -> None:
    cause = "the grammar does not derive this sentence, so it is left out"
    warn([Notice(cause, "see why with `grambits score`", place) for place in fit.left_out])
    if not fit.converged:
        warn([Notice("the likelihood was still rising", "raise --iterations")])


def _summary(model: treebank.Model, sentences: int, fit: treebank.Fit | None) -> dict[str, Any]:
    summary = {"model": model.kind, **model.options, "sentences": sentences}
    summary |= {"rules": model.size, "words": len(model.words)}
    if fit:
        summary |= {"covered": sentences - len(fit.left_out), "bits": fit.bits}
        summary["converged"] = fit.converged
    if model.stages:
        rows = [{**stage._asdict(), "total_bits": stage.total_bits} for stage in model.stages]
        summary["description_length"] = rows
    return summary
