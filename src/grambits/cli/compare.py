"""The command `grambits compare`."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from typing import Unpack

import click

from grambits.cli import judging, options
from grambits.cli.output import emit, warn
from grambits.inputs import Reader
from grambits.judging.comparing.compare import compare as compare_grammars
from grambits.report.comparison import comparison_csv, comparison_sheet, comparison_text
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("grammars", metavar="GRAMMAR...", nargs=-1, required=True, type=options.PATH)
@judging.evidence
@click.option("--curve", is_flag=True, help="Also show the totals as the corpus grows.")
@click.option(
    "--details", is_flag=True, help="Also print sizes, confidence intervals and examples."
)
@judging.destination
def compare(
    grammars: tuple[str, ...],
    curve: bool,
    details: bool,
    destination: judging.Destination,
    reader: Reader,
    settings: Settings,
    **evidence: Unpack[judging.EvidenceOptions],
) -> None:
    """Rank grammars, or folders of them, on one corpus.

    They are ranked by their total bits on --corpus. With --test they are ranked by saved bits,
    which measure how many next tokens a grammar rules out in held-out sentences.

    \b
    Examples:
      grambits compare a.lark b.g4:program --corpus samples/
      grambits compare inferred/ --test test.jsonl --golden true.lark
      grambits compare inferred/ --corpus train/ --oracle "xmllint {file}" --html report.html
    """
    judging.check_usage(evidence)
    if destination.html:  # Import it now, so that a missing extra is reported before the work.
        from grambits.report.comparison_page import comparison_page

    result = compare_grammars(
        grammars,
        curve=curve or bool(destination.html),
        **evidence,
        **asdict(reader),
        **asdict(settings),
    )
    warn(result.warnings)
    text = partial(comparison_text, details=details, curve=curve)
    destination.write(result, text, comparison_csv, comparison_sheet)
    if destination.html:  # This comes last, so that a wrong path does not lose the result.
        emit(comparison_page(result), destination.html)
