"""A study as tables: one of the tools, and one with a row for each subject and tool."""

from __future__ import annotations

from grambits.report.tables import Row, Sheet, Table
from grambits.report.terminal import Cell, Numeral, wrapped
from grambits.studying.result import MEASURES, Mean, Study, Summary

MOST_FAILURES = 10
SHARES = ("precision", "recall", "f1")

_EXPENDABLE = (
    ["nonterminals"],
    ["rules"],
    ["precision samples", "recall samples"],
    ["symbols"],
    ["negatives derived"],
    ["bits"],
)
_NOTE = (
    "A subject's row has the mean ± standard deviation over runs. A tool's row has the mean of its "
    "subjects' rows, and p of a paired test against the first tool."
)


def study_text(study: Study) -> str:
    tables = [table.fitted(["subject", "tool"], _EXPENDABLE).text() for table in _means(study)]
    failures = [f"Failed: {run.error}" for run in study.runs if run.failed]
    if len(failures) > MOST_FAILURES:
        failures[MOST_FAILURES:] = [f"… and {len(failures) - MOST_FAILURES} more; --json has all"]
    failures += [f"Not measured: {subject}: {error}" for subject, error in study.errors.items()]
    verdict, below = ("\n".join(map(wrapped, lines)) for lines in (study.verdict, failures))
    return "\n\n".join(filter(None, [verdict, *tables, below, wrapped(_NOTE)]))


def study_csv(study: Study) -> str:
    """The rows of the JSON: one for each subject and tool."""
    rows = [summary.as_dict() for summary in study.rows]
    return Table("", list(rows[0]), [list(row.values()) for row in rows]).csv()


def study_sheet(study: Study) -> Sheet:
    failures = (
        {"subject": run.subject or None, "tool": run.tool, "run": run.run, "error": run.error}
        for run in study.runs
        if run.failed
    )
    errors = ({"subject": name, "error": str(error)} for name, error in study.errors.items())
    tables = [*_means(study), Table.of("Failures", failures), Table.of("Not measured", errors)]
    return Sheet(study.verdict, [table for table in tables if table.rows], [_NOTE])


def figure(measure: str, mean: Mean, *, with_deviation: bool = False) -> Numeral:
    digits = 3 if measure in SHARES else 0 if measure.endswith(("bits", "samples")) else 1
    text = f"{mean.value:.{digits}f}"
    if with_deviation and mean.deviation is not None:
        text += f"±{mean.deviation:.{min(digits, 2)}f}"
    return Numeral(text)


def _means(study: Study) -> list[Table]:
    p_values: dict[str, Cell] = {lead.rival: Numeral(f"{lead.p_value:.4f}") for lead in study.leads}
    tools = [{**_row(summary), "p": p_values.get(summary.tool)} for summary in study.tools]
    return [Table.of("Tools", tools), Table.of("Subjects", map(_row, study.rows))]


def _row(summary: Summary) -> Row:
    is_over_runs = summary.subject is not None
    return {
        "subject": summary.subject or None,
        "tool": summary.tool,
        "failed": Numeral(f"{summary.failures}/{summary.runs}"),
        **{
            MEASURES[name]: figure(name, mean, with_deviation=is_over_runs)
            for name, mean in summary.means.items()
        },
    }
