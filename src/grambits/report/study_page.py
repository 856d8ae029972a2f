"""Show a study as an HTML page: the verdict, a bar for each tool, a grid, and the tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from grambits.base.wording import counted
from grambits.judging.studying.result import MEASURES, Study, Summary
from grambits.report.pages import filled
from grambits.report.study import figure, study_sheet


class Bar(NamedTuple):
    tool: str
    text: str
    share: float
    failures: int
    runs: int


class Tile(NamedTuple):
    """A cell of the grid: one tool on one subject. Its `shade` goes from 0 to 1, which is best."""

    text: str
    shade: float
    is_first: bool
    has_failed: bool


def study_page(study: Study) -> str:
    measure, sheet = study.ranked_by, study_sheet(study)
    means = [tool.means[measure] for tool in study.tools]
    rows = {(row.subject, row.tool): row for row in study.rows}
    counts = {"subject": len(study.subjects), "tool": len(study.tools), "run": len(study.runs)}
    return filled(
        "study.html",
        title="Tools compared on a benchmark",
        facts=", ".join(counted(count, noun) for noun, count in counts.items()),
        verdict=sheet.verdict,
        tables=sheet.tables,
        notes=sheet.notes,
        warnings=list(map(str, study.warnings)),
        measure=MEASURES[measure],
        bars=[
            Bar(tool.tool, figure(measure, mean), min(mean.value, 1.0), tool.failures, tool.runs)
            for tool, mean in zip(study.tools, means, strict=True)
        ],
        grid={
            subject: _tiles(study, [rows[subject, tool.tool] for tool in study.tools])
            for subject in study.subjects
        },
    )


def _tiles(study: Study, rows: Sequence[Summary]) -> list[Tile]:
    measure, merits = study.ranked_by, [round(study.merit(row), 9) for row in rows]
    return [
        Tile(
            figure(measure, row.means[measure], with_deviation=True),
            min(merit, 1.0),
            merit == max(merits) and row.failures < row.runs,
            row.failures > 0,
        )
        for row, merit in zip(rows, merits, strict=True)
    ]
