"""`grambits study`."""

from __future__ import annotations

from typing import Unpack

import click

from grambits.cli import judging, options
from grambits.cli.output import emit, warn
from grambits.judging.studying.study import study as run_study
from grambits.report.study import study_csv, study_sheet, study_text


@click.command()
@click.argument("patterns", metavar="PATTERN...", nargs=-1, required=True, type=options.PATH)
@click.option("--subject", "subjects", multiple=True, help="Only this one. It may be repeated.")
@judging.evidence
@judging.destination
def study(
    patterns: tuple[str, ...],
    subjects: tuple[str, ...],
    destination: judging.Destination,
    **given: Unpack[judging.EvidenceOptions],
) -> None:
    """Compare tools on a whole benchmark, and print a paper's table.

    PATTERN says where the inferred grammars are, with {subject}, {tool}, {run} and *. The other
    paths and --oracle may hold {subject}. A missing, empty or broken grammar counts as a failure.

    \b
    Example:
      grambits study 'runs/{subject}/{tool}-{run}.lark' --corpus 'seeds/{subject}' \\
        --test 'tests/{subject}' --golden 'golden/{subject}.g4' --html study.html
    """
    judging.check_usage(given)
    if destination.html:  # A missing extra shows before the work.
        from grambits.report.study_page import study_page

    result = run_study(patterns, subjects=subjects, **given)
    warn(result.warnings)
    destination.write(result, study_text, study_csv, study_sheet)
    if destination.html:  # Last, so that a wrong path does not lose the result.
        emit(study_page(result), destination.html)
