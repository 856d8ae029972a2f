"""Show a study as two tables: one of the tools, and one with a row for each subject and tool."""

from __future__ import annotations

from collections.abc import Sequence

from grambits.judging.studying.result import GOLDEN, MEASURES, TIE, Mean, Study, Summary
from grambits.report.comparison import sampler_note
from grambits.report.tables import Best, Row, Sheet, Table, terminal_report
from grambits.report.terminal import Numeral, and_more

MOST_FAILURES = 10
SHARES = ("precision", "recall", "f1", "saved_share", "brevity")
SUSPECT = "†"
"""This follows the name of a tool whose precision is too high in some run."""

_COLUMNS = (*SHARES, "negatives_derived", "symbols")
"""Raw bits are not among them, since they grow with a subject's text."""
_EXPENDABLE = (["symbols"], ["negatives derived"])


def study_text(study: Study) -> str:
    tables = [table.fitted(["subject", "tool"]) for table in _means(study)]
    failures = [f"Failed: {run.error}" for run in study.runs if run.failed]
    problems = [
        *failures[:MOST_FAILURES],
        *and_more(len(failures) - MOST_FAILURES, ", which --json lists"),
        *(f"Not measured: {subject}: {error}" for subject, error in study.errors.items()),
    ]
    return terminal_report(study.verdict, tables, problems, _notes(study))


def study_csv(study: Study) -> str:
    """Return the `rows` of the JSON: one for each subject and tool."""
    rows = [summary.as_dict() for summary in study.rows]
    return Table("", list(rows[0]), [list(row.values()) for row in rows]).csv()


def study_sheet(study: Study) -> Sheet:
    failures = (
        {"subject": run.subject or None, "tool": run.tool, "run": run.run, "error": run.error}
        for run in study.runs
        if run.failed
    )
    errors = ({"subject": name, "error": str(error)} for name, error in study.errors.items())
    tables = [
        *_means(study),
        Table.of("Failures", failures, keys=3),
        Table.of("Not measured", errors),
    ]
    return Sheet(study.verdict, [table for table in tables if table.rows], _notes(study))


def figure(measure: str, mean: Mean, *, with_deviation: bool = False) -> Numeral:
    """Return a mean with as many digits as its measure deserves."""
    digits = 3 if measure in SHARES else 1
    text = f"{mean.value:.{digits}f}"
    if with_deviation and mean.deviation is not None:
        text += f"±{mean.deviation:.{min(digits, 2)}f}"
    return Numeral(text)


def _means(study: Study) -> list[Table]:
    """Return the table of tools and the table of subjects."""
    p_values = {lead.rival: Numeral(f"{lead.p_value:.4f}") for lead in study.leads}
    rows = _rows(study, study.tools, [study.golden] if study.golden else [])
    tools = [{**row, "p": p_values.get(tool)} for tool, row in rows]
    subjects = []
    for subject in study.subjects:
        rivals = [row for row in study.rows if row.subject == subject]
        golden = [row for row in study.golden_rows if row.subject == subject]
        subjects += [row for _, row in _rows(study, rivals, golden)]
    return [
        Table.of("Tools", tools, 2, _EXPENDABLE),
        Table.of("Subjects", subjects, 2, _EXPENDABLE),
    ]


def _rows(
    study: Study, rivals: Sequence[Summary], golden: Sequence[Summary]
) -> list[tuple[str, Row]]:
    """Return each tool's name and row. The best share among the rivals is marked in each column."""
    names = [name for name in _COLUMNS if name in study.measures]
    if study.ranked_by != "brevity":
        names.remove("brevity")
    best = {name: max(rival.means[name].value for rival in rivals) for name in names}
    rows: list[tuple[str, Row]] = []
    for summary in [*rivals, *golden]:
        is_rival, tool = summary not in golden, summary.tool
        is_suspect = any(
            run.tool == tool and summary.subject in (None, run.subject)
            for run in study.suspect_runs
        )
        row: dict[str, str | None] = {
            "subject": summary.subject or None,
            "tool": tool + SUSPECT if is_suspect else tool,
            "failed": Numeral(f"{summary.failures}/{summary.runs}") if is_rival else None,
        }
        for name in names:
            if mean := summary.means.get(name):
                cell = figure(name, mean, with_deviation=summary.subject is not None)
                is_best = is_rival and name in SHARES and mean.value > max(best[name] - TIE, 0)
                row[MEASURES[name]] = Best(cell) if is_best else cell
        rows.append((tool, row))
    return rows


def _notes(study: Study) -> list[str]:
    notes = [
        "Each row under Subjects has the mean ± standard deviation of a tool's runs. Each row "
        "under Tools has the mean over the subjects, and the p-value of a paired test against the "
        "first tool."
    ]
    has_test = "test_bits" in study.measures
    if "saved_share" in study.measures:
        whose = f"those of {GOLDEN}" if study.golden_rows else "the most that any run saves"
        text = "test set" if has_test else "corpus"
        notes.append(f"The saved share is a run's saved bits on the {text}, divided by {whose}.")
    if study.ranked_by == "brevity":
        bits = "test bits" if has_test else "total bits"
        notes.append(f"Brevity is the fewest {bits} on a subject, divided by the run's {bits}.")
    if study.suspect_runs:
        notes.append(
            f"{SUSPECT} marks a tool with a grammar that derives most invalid scrambled texts, "
            "so its precision and F1 are too high."
        )
    notes.append(f"Signature: {study.signature}")
    is_sampled = "precision" in study.measures
    return [*notes, sampler_note(study.sampling) if is_sampled else f"Seed: {study.sampling.seed}."]
