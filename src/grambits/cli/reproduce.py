"""The command `grambits reproduce`."""

from __future__ import annotations

import click

from grambits.cli import options
from grambits.cli.output import emit, emit_json
from grambits.report.papers import smith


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
        from grambits.report.papers import prescher  # Only this paper needs the treebank models.

        cases = prescher.reproduce()
        text, value = prescher.cases_text(cases), cases.as_dict()
    else:
        rows = smith.reproduce()
        text, value = smith.reproduction_text(rows), smith.reproduction_json(rows)
    if as_json:
        emit_json(value, output)
    else:
        emit(text, output)
