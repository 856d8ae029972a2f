"""The options that `infer` and `improve` share, and how both give their result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import read_settings
from grambits.cli.output import emit, emit_json, warn
from grambits.learning.budget import surviving_ctrl_c
from grambits.learning.result import Inference, format_for
from grambits.report.learning import inference_text

POSITIVE = click.FloatRange(min=0, min_open=True)

search = options.together(
    click.option(
        "-o",
        "--output",
        type=options.OUTPUT,
        help="Write the grammar here, as .cfg, .lark, .g4, .gbnf, .json or .pl.",
    ),
    click.option(
        "--weight",
        type=POSITIVE,
        default=1.0,
        show_default=True,
        help="Of the grammar's bits in the search. More gives a smaller, more general grammar.",
    ),
    click.option(
        "--effort", type=POSITIVE, default=1.0, show_default=True, help="2 searches twice as long."
    ),
    click.option(
        "--seconds", type=POSITIVE, help="End after about this time, with the best so far."
    ),
    options.seed,
)

scoring = options.together(
    options.choices, options.ambiguity, options.alphabet, options.jobs, options.scheduler
)


@surviving_ctrl_c()
def run(learn: Callable[..., Inference], given: Mapping[str, Any]) -> None:
    """With no file, the grammar goes to standard output and the report to standard error."""
    output = None if given["output"] == "-" else given["output"]
    format_for(output or "")
    keywords = {name: given[name] for name in ("weight", "effort", "seconds", "seed")}
    result = learn(**keywords, **asdict(read_settings(given)))
    warn(result.warnings)
    if output:
        warn(result.save(output))
    if given["as_json"]:
        emit_json(result.as_dict())
    elif output:
        emit(inference_text(result))
    else:
        emit(result.text())
        click.echo(inference_text(result), err=True)
