"""The options that `compare` and `study` share, and how both print their result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict, TypeVar

import click

from grambits import limits
from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json
from grambits.errors import GrambitsError
from grambits.judging.comparing.accuracy import SAMPLES
from grambits.judging.comparing.compare import require_evidence
from grambits.judging.comparing.oracle import ORACLE_SECONDS
from grambits.report.latex import sheet_latex
from grambits.report.tables import Sheet

if TYPE_CHECKING:
    from grambits.judging.comparing.comparison import Comparison
    from grambits.judging.studying.result import Study

Result = TypeVar("Result", "Comparison", "Study")

precision_option = options.under("Measuring precision")
format_option = options.under("Other output formats")

evidence = options.together(
    click.option(
        "--corpus",
        type=options.PATH,
        help="Measure the total bits on these sentences.  "
        "[default: those of --test, or else samples of --golden]",
    ),
    click.option(
        "--test",
        type=options.PATH,
        help="Measure recall and saved bits on these held-out sentences.",
    ),
    click.option(
        "--golden",
        type=options.PATH,
        help="Measure precision and recall against this true grammar.",
    ),
    precision_option(
        "--oracle",
        metavar='"CMD {file}"',
        help="Ask this command whether sentences are valid, in place of --golden. It must exit "
        "with 0 on valid text. If the file needs a suffix, write it as in {file}.c.",
    ),
    precision_option(
        "--oracle-timeout",
        metavar="SECONDS",
        type=options.POSITIVE,
        default=ORACLE_SECONDS,
        show_default=True,
        help="Count a sentence as invalid if the oracle takes longer than this.",
    ),
    precision_option(
        "--negatives",
        type=options.PATH,
        help="Count how many of these invalid sentences each grammar derives.",
    ),
    precision_option(
        "--samples",
        type=click.IntRange(min=1),
        default=SAMPLES,
        show_default=True,
        metavar="N",
        help="Draw up to N distinct sentences from each grammar.",
    ),
    precision_option(
        "--max-depth",
        type=click.IntRange(0, limits.SAMPLE_DEPTH),
        metavar="N",
        help="Draw sentences as the tool Arvada does: from depth N on, choose a rule that ends "
        "the derivation if there is one.",
    ),
    options.seed,
    inputs.reading,
    inputs.scoring,
)


class EvidenceOptions(TypedDict):
    """The options of `evidence` that go to the library as they are."""

    corpus: str | None
    test: str | None
    negatives: str | None
    golden: str | None
    oracle: str | None
    oracle_timeout: float
    samples: int
    max_depth: int | None
    seed: int


def check_usage(evidence: EvidenceOptions) -> None:
    """Raise a usage error for options that do not go together."""
    try:
        require_evidence(
            evidence["corpus"], evidence["test"], evidence["golden"], evidence["oracle"]
        )
    except GrambitsError as error:
        raise click.UsageError(str(error)) from None


@dataclass(frozen=True)
class Destination:
    """In which format a result is written, and where."""

    as_json: bool
    as_csv: bool
    as_markdown: bool
    as_latex: bool
    output: str | None
    html: str | None

    def __post_init__(self) -> None:
        formats = [self.as_json, self.as_csv, self.as_markdown, self.as_latex].count(True)
        if formats > 1:
            raise click.UsageError("give only one of --json, --csv, --markdown and --latex")
        if self.html == (self.output or "-") and (formats or self.output):
            raise click.UsageError("the HTML page and the tables cannot go to the same place")

    def write(
        self,
        result: Result,
        text: Callable[[Result], str],
        csv: Callable[[Result], str],
        sheet: Callable[[Result], Sheet],
    ) -> None:
        """Write the result in the chosen format. The HTML page is left to the command."""
        if self.as_json:
            emit_json(result.as_dict(), self.output)
        elif self.as_markdown:
            emit(sheet(result).markdown(), self.output)
        elif self.as_latex:
            emit(sheet_latex(sheet(result)), self.output)
        elif self.html != "-" or self.output:
            emit(csv(result) if self.as_csv else text(result), self.output)


destination = options.together(
    options.as_json,
    options.output,
    format_option("--html", type=options.OUTPUT, help="Also write an HTML page with charts."),
    format_option("--csv", "as_csv", is_flag=True, help="Print the result as CSV."),
    format_option("--markdown", "as_markdown", is_flag=True, help="Print the tables as Markdown."),
    format_option("--latex", "as_latex", is_flag=True, help="Print the tables as LaTeX."),
    options.gathered("destination", Destination),
)
