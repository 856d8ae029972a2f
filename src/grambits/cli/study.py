"""The command `grambits study`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Unpack

import click

from grambits.cli import judging, options
from grambits.cli.output import emit, warn
from grambits.inputs import Reader
from grambits.judging.studying.study import study as run_study
from grambits.report.study import study_csv, study_sheet, study_text
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("patterns", metavar="PATTERN...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--subject",
    "subjects",
    multiple=True,
    metavar="NAME",
    help="Study only this subject (language). The option may be repeated.",
)
@judging.evidence
@judging.destination
def study(
    patterns: tuple[str, ...],
    subjects: tuple[str, ...],
    destination: judging.Destination,
    reader: Reader,
    settings: Settings,
    **evidence: Unpack[judging.EvidenceOptions],
) -> None:
    """Compare grammar inference tools on a whole benchmark.

    PATTERN is the path of the inferred grammars, in which {subject}, {tool}, {run} and * stand for
    the parts that vary. The other paths and --oracle may contain {subject}. A grammar that is
    missing, empty or unreadable counts as a failure.

    \b
    Example:
      grambits study 'runs/{subject}/{tool}-{run}.lark' --corpus 'seeds/{subject}' \\
        --test 'tests/{subject}' --golden 'golden/{subject}.g4' --html study.html
    """
    judging.check_usage(evidence)
    if destination.html:  # Import it now, so that a missing extra is reported before the work.
        from grambits.report.study_page import study_page

    result = run_study(
        patterns, subjects=subjects, **evidence, **asdict(reader), **asdict(settings)
    )
    warn(result.warnings)
    destination.write(result, study_text, study_csv, study_sheet)
    if destination.html:  # This comes last, so that a wrong path does not lose the result.
        emit(study_page(result), destination.html)
