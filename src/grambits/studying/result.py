"""The result of a study: each run, their means, and whether the first tool's lead is chance."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum, sqrt
from typing import Any, NamedTuple

from grambits.algebra.randomisation import SIGNIFICANCE, paired_p_value
from grambits.comparing.verdict import caution
from grambits.display import Displayed
from grambits.errors import GrambitsError, Notice
from grambits.wording import counted, enumerated

MEASURES = {
    "total_bits": "bits",
    "test_bits": "test bits",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "precision_samples": "precision samples",
    "recall_samples": "recall samples",
    "negatives_derived": "negatives derived",
    "nonterminals": "nonterminals",
    "rules": "rules",
    "symbols": "symbols",
}
"""The fields of a run that are averaged, and what people call them."""

FEWEST_SUBJECTS = 6
"""With fewer, even a tool that wins on every one has p above 0.05."""

_TIE = 1e-9


class Run(NamedTuple):
    """`figures` are those of a row of `compare`, and empty if the subject could not be measured.

    `error` says why the run failed. One without a usable grammar has the figures of no grammar.
    """

    subject: str
    tool: str
    run: str | None
    grammar: str
    figures: Mapping[str, Any]
    error: str | None

    @property
    def failed(self) -> bool:
        return bool(self.figures) and self.error is not None

    def as_dict(self, measures: Sequence[str]) -> dict[str, Any]:
        names = {"subject": self.subject, "tool": self.tool, "run": self.run}
        status = {"grammar": self.grammar, "failed": self.failed, "error": self.error}
        return {**names, **status, **dict.fromkeys(measures), **self.figures}


class Mean(NamedTuple):
    """`deviation` is the sample standard deviation, which one value does not have."""

    value: float
    deviation: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> Mean:
        mean, spare = fsum(values) / len(values), len(values) - 1
        return cls(mean, sqrt(fsum((x - mean) ** 2 for x in values) / spare) if spare else None)


class Summary(NamedTuple):
    """A tool's means over the runs of one subject or, with no subject, over its subjects' means."""

    subject: str | None
    tool: str
    runs: int
    failures: int
    means: Mapping[str, Mean]

    def as_dict(self) -> dict[str, Any]:
        row: dict[str, Any] = {} if self.subject is None else {"subject": self.subject}
        row |= {"tool": self.tool, "runs": self.runs, "failures": self.failures}
        for name, (value, deviation) in self.means.items():
            row |= {name: value, f"{name}_sd": deviation}
        return row


class ToolLead(NamedTuple):
    """By how much `winner` beats `rival` on average, and on how many subjects."""

    winner: str
    rival: str
    lead: float
    wins: int
    ties: int
    losses: int
    p_value: float
    significant: bool


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """`errors` has the subjects that could not be measured, for any tool.

    `obstacles` are evident reasons, such as a final newline, why sentences are not covered:
    one for each run that has any.
    """

    runs: Sequence[Run]
    errors: Mapping[str, GrambitsError]
    warnings: Sequence[Notice]
    obstacles: Sequence[Notice]
    seed: int

    @cached_property
    def measures(self) -> list[str]:
        """Those that every measured run has."""
        measured = [run.figures for run in self.runs if run.figures]
        return [name for name in MEASURES if all(name in figures for figures in measured)]

    @property
    def ranked_by(self) -> str:
        return next(name for name in ("f1", "test_bits", "total_bits") if name in self.measures)

    @cached_property
    def rows(self) -> list[Summary]:
        """One for each subject and tool."""
        groups: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)
        for run in self.runs:
            if run.figures:
                groups[run.subject, run.tool].append(run)
        rows = []
        for (subject, tool), runs in groups.items():
            means = {name: Mean.of([run.figures[name] for run in runs]) for name in self.measures}
            rows.append(Summary(subject, tool, len(runs), sum(run.failed for run in runs), means))
        return rows

    @cached_property
    def tools(self) -> list[Summary]:
        """Best first. Each subject weighs the same."""
        tools = []
        for tool, rows in self._rows_by_tool.items():
            means = {n: Mean.of([row.means[n].value for row in rows]) for n in self.measures}
            runs, failures = sum(row.runs for row in rows), sum(row.failures for row in rows)
            tools.append(Summary(None, tool, runs, failures, means))
        return sorted(tools, key=lambda summary: -round(self.merit(summary), 9))

    def merit(self, summary: Summary) -> float:
        """What the tools are ranked by, with a sign that makes more better."""
        value = summary.means[self.ranked_by].value
        return value if self.ranked_by == "f1" else -value

    @cached_property
    def leads(self) -> list[ToolLead]:
        """Of the first tool over each of the others, by a paired test across the subjects."""
        winner, *rivals = (summary.tool for summary in self.tools)
        return [self._lead(winner, rival) for rival in rivals]

    def _lead(self, winner: str, rival: str) -> ToolLead:
        ours, theirs = (
            [[self.merit(row)] for row in self._rows_by_tool[t]] for t in (winner, rival)
        )
        gains = [a - b for [a], [b] in zip(ours, theirs, strict=True)]
        wins, losses = sum(gain > _TIE for gain in gains), sum(gain < -_TIE for gain in gains)
        p_value = paired_p_value(ours, theirs, lambda sums: sums[:, 0], self.seed)
        record = wins, len(gains) - wins - losses, losses
        return ToolLead(
            winner, rival, fsum(gains) / len(gains), *record, p_value, p_value < SIGNIFICANCE
        )

    @cached_property
    def _rows_by_tool(self) -> dict[str, list[Summary]]:
        by_tool: defaultdict[str, list[Summary]] = defaultdict(list)
        for row in self.rows:
            by_tool[row.tool].append(row)
        return by_tool

    @property
    def subjects(self) -> list[str]:
        """Those that were measured."""
        return list(dict.fromkeys(run.subject for run in self.runs if run.figures))

    @property
    def verdict(self) -> list[str]:
        """Sentences, the most important first."""
        return [*self._cautions(), *self._standing(), *self._omissions()]

    def __repr__(self) -> str:
        return f"<Study: {self.verdict[0]}>"

    def _cautions(self) -> Iterator[str]:
        by_cause: defaultdict[str, list[Notice]] = defaultdict(list)
        for notice in self.obstacles:
            by_cause[notice.cause].append(notice)
        for notices in by_cause.values():
            yield caution(notices[0], counted(len(notices), "grammar"))

    def _standing(self) -> Iterator[str]:
        first, measure = self.tools[0], MEASURES[self.ranked_by]
        digits, subjects = 3 if self.ranked_by == "f1" else 1, len(self.subjects)
        facts = (
            f"{first.means[self.ranked_by].value:.{digits}f} over {counted(subjects, 'subject')}"
        )
        if not self.leads:
            yield f"Mean {measure} of {first.tool}: {facts}."
            return
        if tied := [lead.rival for lead in self.leads if lead.lead < _TIE]:
            yield f"{enumerated([first.tool, *tied])} tie for first by mean {measure}: {facts}."
            return
        yield f"{first.tool} is first by mean {measure}: {facts}."
        lead, *others = self.leads
        claim = (
            f"It leads {lead.rival} by {lead.lead:.{digits}f}, "
            f"with {counted(lead.wins, 'subject')} won, {lead.ties} tied and {lead.losses} lost"
        )
        if subjects < FEWEST_SUBJECTS:
            yield f"{claim}. Fewer than {FEWEST_SUBJECTS} subjects cannot tell that from chance."
            return
        judgement = "is more than chance" if lead.significant else "may be chance"
        yield f"{claim}, which {judgement} (paired test, p = {lead.p_value:.2g})."
        if doubtful := [other.rival for other in others if not other.significant]:
            yield f"Its lead over {enumerated(doubtful)} may be chance."

    def _omissions(self) -> Iterator[str]:
        if failures := sum(tool.failures for tool in self.tools):
            runs = counted(sum(tool.runs for tool in self.tools), "run")
            cause = "a missing, empty or broken grammar"
            yield f"{failures} of {runs} failed, with {cause}. Every mean includes them."
        if self.errors:
            names = enumerated(list(self.errors))
            yield f"Not measured, for any tool: {counted(len(self.errors), 'subject')} ({names})."

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "verdict": " ".join(self.verdict),
            "ranked_by": self.ranked_by,
            "tools": [summary.as_dict() for summary in self.tools],
            "leads": [lead._asdict() for lead in self.leads],
            "rows": [summary.as_dict() for summary in self.rows],
            "runs": [run.as_dict(self.measures) for run in self.runs],
            "errors": [{"subject": name, "error": str(e)} for name, e in self.errors.items()],
            "warnings": list(map(str, self.warnings)),
        }
