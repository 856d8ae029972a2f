"""The command `grambits reproduce`."""

from __future__ import annotations

import click

from grambits.cli import options
from grambits.cli.output import emit, emit_json
from grambits.report.papers.smith import reproduce as compute
from grambits.report.reproduction import reproduction_json, reproduction_text


@click.command(cls=options.Command)
@click.option(
    "--paper",
    type=click.Choice(["1994", "treebank"]),
    default="1994",
    show_default=True,
    help="Reproduce Smith et al. (1994) on evaluating grammars, or Prescher et al. on treebank "
    "grammars.",
)
@options.as_json
@options.output
def reproduce(paper: str, as_json: bool, output: str | None) -> None:
    """Compute a paper's results, and show them beside the published ones.

    \b
    Examples:
      grambits reproduce
      grambits reproduce --paper treebank
    """
    if paper == "treebank":
        from grambits.report.experiment import cases_text
        from grambits.report.papers.prescher import reproduce as compute_cases

        cases = compute_cases()
        text, value = cases_text(cases), cases.as_dict()
    else:
        rows = compute()
        text, value = reproduction_text(rows), reproduction_json(rows)
    if as_json:
        emit_json(value, output)
    else:
        emit(text, output)
