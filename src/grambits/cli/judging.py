"""The options that `compare` and `study` share, and how both give their result."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import click

from grambits import limits
from grambits.cli import options
from grambits.cli.inputs import read_settings
from grambits.cli.output import emit, emit_json
from grambits.errors import GrambitsError
from grambits.judging.comparing.accuracy import SAMPLES
from grambits.judging.comparing.compare import require_evidence
from grambits.judging.comparing.options import Options
from grambits.judging.comparing.oracle import ORACLE_SECONDS
from grambits.report.latex import sheet_latex
from grambits.report.tables import Sheet

if TYPE_CHECKING:
    from grambits.judging.comparing.comparison import Comparison
    from grambits.judging.studying.result import Study

Result = TypeVar("Result", "Comparison", "Study")

NOTATIONS = ("json", "csv", "markdown", "latex")

evidence = options.together(
    click.option(
        "--corpus",
        type=options.PATH,
        help="The sentences to explain.  [default: --test, or else drawn from --golden]",
    ),
    click.option(
        "--test", type=options.PATH, help="Held-out sentences, for recall and saved bits."
    ),
    click.option(
        "--negatives", type=options.PATH, help="Invalid sentences, which none should derive."
    ),
    click.option("--golden", type=options.PATH, help="The true grammar, for precision."),
    click.option(
        "--oracle",
        metavar='"CMD {file}"',
        help="A command that exits with 0 on valid text. Write {file}.c for a suffix.",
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


class EvidenceOptions(Options, total=False):
    """What `evidence` gives a command, as the library's keywords."""

    corpus: str | None
    test: str | None
    negatives: str | None
    golden: str | None
    oracle: str | None
    oracle_timeout: float
    samples: int
    max_depth: int | None
    seed: int


def check_usage(given: EvidenceOptions) -> None:
    """Raise a usage error for options that do not go together."""
    try:
        require_evidence(given["corpus"], given["test"], given["golden"], given["oracle"])
    except GrambitsError as error:
        raise click.UsageError(str(error)) from None
    read_settings(given)


class Destination(NamedTuple):
    """What to write, and where. `notation` is one of `NOTATIONS`, or `text`."""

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
        """Write everything but the page."""
        if self.notation == "json":
            emit_json(result.as_dict(), self.output)
        elif self.notation == "markdown":
            emit(sheet(result).markdown(), self.output)
        elif self.notation == "latex":
            emit(sheet_latex(sheet(result)), self.output)
        elif self.html != "-" or self.output:
            emit(csv(result) if self.notation == "csv" else text(result), self.output)


def destination(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for output, as one `Destination`."""

    @wraps(command)
    def with_destination(html: str | None, output: str | None, **others: object) -> None:
        chosen = [name for name in NOTATIONS if others.pop(f"as_{name}")]
        if len(chosen) > 1:
            raise click.UsageError("give only one of --json, --csv, --markdown and --latex")
        if html is not None and html == (output or "-") and (chosen or output):
            raise click.UsageError("the page and the tables cannot go to the same place")
        command(destination=Destination(chosen[0] if chosen else "text", output, html), **others)

    return options.together(
        options.as_json,
        click.option("--csv", "as_csv", is_flag=True, help="Print CSV."),
        click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown."),
        click.option("--latex", "as_latex", is_flag=True, help="Print LaTeX tables."),
        click.option("--html", type=options.OUTPUT, help="Also write one page with charts."),
        options.output,
    )(with_destination)
