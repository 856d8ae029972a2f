"""The options that `infer` and `improve` share, and how both print their result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass

import click

from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json, warn
from grambits.learning.budget import surviving_ctrl_c
from grambits.learning.result import Inference, format_for
from grambits.report.learning import inference_text
from grambits.scoring.settings import Settings


@dataclass(frozen=True)
class SearchOptions:
    """How long to search, and where the result goes."""

    weight: float
    effort: float
    seconds: float | None
    seed: int
    output: str | None
    as_json: bool


search = options.together(
    click.option(
        "-o",
        "--output",
        type=options.OUTPUT,
        help="Write the grammar to this .cfg, .lark, .g4, .gbnf, .json or .pl file.",
    ),
    click.option(
        "--weight",
        type=options.POSITIVE,
        default=1.0,
        show_default=True,
        metavar="X",
        help="Multiply the grammar's bits by X during the search. A larger X gives a smaller and "
        "more general grammar.",
    ),
    click.option(
        "--effort",
        type=options.POSITIVE,
        default=1.0,
        show_default=True,
        metavar="X",
        help="Search X times as long as usual.",
    ),
    click.option(
        "--seconds",
        type=options.POSITIVE,
        metavar="X",
        help="Stop after about X seconds, with the best grammar so far.",
    ),
    options.seed,
    options.as_json,
    options.gathered("search", SearchOptions),
)

scoring = options.together(
    options.choices,
    options.ambiguity,
    options.alphabet,
    options.jobs,
    options.scheduler,
    inputs.as_settings,
)


@surviving_ctrl_c()
def run(learn: Callable[..., Inference], search: SearchOptions, settings: Settings) -> None:
    """Call `learn` with the options, and print its result.

    Without an output file, the grammar goes to standard output and the report to standard error.
    """
    output = None if search.output == "-" else search.output
    format_for(output or "")  # This refuses an unknown extension before the search starts.
    result = learn(
        weight=search.weight,
        effort=search.effort,
        seconds=search.seconds,
        seed=search.seed,
        **asdict(settings),
    )
    warn(result.warnings)
    if output:
        warn(result.save(output))
    if search.as_json:
        emit_json(result.as_dict())
    elif output:
        emit(inference_text(result))
    else:
        emit(result.text())
        click.echo(inference_text(result), err=True)
