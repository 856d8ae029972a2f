"""The options that `compare` and `study` share, and how both give their result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from grambits import limits
from grambits.cli import options
from grambits.cli.inputs import read_settings
from grambits.cli.output import emit, emit_json
from grambits.comparing.accuracy import SAMPLES
from grambits.comparing.oracle import ORACLE_SECONDS
from grambits.report.tables import Sheet

if TYPE_CHECKING:
    from grambits.comparing.comparison import Comparison
    from grambits.studying.result import Study

Result = TypeVar("Result", "Comparison", "Study")

NOTATIONS = ("json", "csv", "markdown", "latex")

evidence = options.together(
    click.option(
        "--corpus",
        type=options.PATH,
        help="The sentences to explain.  [default: drawn from --golden]",
    ),
    click.option(
        "--test", type=options.PATH, help="Held-out sentences, for recall and their bits."
    ),
    click.option(
        "--negatives", type=options.PATH, help="Invalid sentences, which none should derive."
    ),
    click.option("--golden", type=options.PATH, help="The true grammar, for precision."),
    click.option(
        "--oracle", metavar='"CMD {file}"', help="A command that exits with 0 on valid text."
    ),
    click.option(
        "--oracle-timeout",
        metavar="SECONDS",
        type=click.FloatRange(min=0, min_open=True),
        default=ORACLE_SECONDS,
        show_default=True,
        help="A longer run counts as invalid.",
    ),
    click.option(
        "--samples",
        type=click.IntRange(min=1),
        default=SAMPLES,
        show_default=True,
        help="Distinct sentences to draw from each grammar.",
    ),
    click.option(
        "--max-depth",
        type=click.IntRange(0, limits.SAMPLE_DEPTH),
        help="Draw as Arvada does: from this depth on, stop where a rule can.",
    ),
    options.seed,
    options.reading,
    options.scoring,
)

notations = options.together(
    options.as_json,
    click.option("--csv", "as_csv", is_flag=True, help="Print CSV."),
    click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown."),
    click.option("--latex", "as_latex", is_flag=True, help="Print LaTeX tables."),
    click.option("--html", type=options.OUTPUT, help="Also write one page with charts."),
    options.output,
)


class Destination(NamedTuple):
    """What to write, and where."""

    notation: str
    output: str | None
    html: str | None

    def write(
        self,
        result: Result,
        text: Callable[[Result], str],
        csv: Callable[[Result], str],
        sheet: Callable[[Result], Sheet],
    ) -> None:
        """All but the page."""
        if self.notation == "json":
            emit_json(result.as_dict(), self.output)
        elif self.notation in ("markdown", "latex"):
            emit(
                sheet(result).markdown() if self.notation == "markdown" else sheet(result).latex(),
                self.output,
            )
        elif self.html != "-" or self.output:
            emit(csv(result) if self.notation == "csv" else text(result), self.output)


def split(given: Mapping[str, Any]) -> tuple[dict[str, Any], Destination]:
    """The keywords for the library, and the rest. Raises for options that do not go together."""
    chosen = [name for name in NOTATIONS if given[f"as_{name}"]]
    html, output = given["html"], given["output"]
    if len(chosen) > 1:
        raise click.UsageError("give only one of --json, --csv, --markdown and --latex")
    if html is not None and html == (output or "-") and (chosen or output):
        raise click.UsageError("the page and the tables cannot go to the same place")
    if given["golden"] is not None and given["oracle"] is not None:
        raise click.UsageError("give only one of --golden and --oracle")
    if given["corpus"] is None and given["golden"] is None:
        raise click.UsageError("give --corpus, or --golden to draw one from")
    read_settings(given)
    others = {"html", "output", *(f"as_{name}" for name in NOTATIONS)}
    keywords = {
        name: given[name] for name in given if name not in others and given[name] is not None
    }
    return keywords, Destination(chosen[0] if chosen else "text", output, html)
