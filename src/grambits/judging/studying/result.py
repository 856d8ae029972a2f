"""The result of a study: each run, their means, and whether the first tool's lead is chance."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum, sqrt
from typing import Any, NamedTuple

from grambits.base.algebra.randomisation import SIGNIFICANCE, paired_p_value
from grambits.base.display import WithVerdict
from grambits.errors import GrambitsError, Notice
from grambits.judging.comparing.accuracy import Sampling

MEASURES = {
    "total_bits": "bits",
    "test_bits": "test bits",
    "saved_bits": "saved bits",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "saved_share": "saved share",
    "brevity": "brevity",
    "precision_samples": "precision samples",
    "recall_samples": "recall samples",
    "negatives_derived": "negatives derived",
    "nonterminals": "nonterminals",
    "rules": "rules",
    "symbols": "symbols",
}
"""The fields of a run that are averaged, and what people call them."""

FEWEST_SUBJECTS = 6
"""With fewer subjects, even a tool that wins on every one has p above 0.05."""

TIE = 1e-9
"""Means that differ by less than this count as equal."""

GOLDEN = "[golden]"
"""The golden grammar's name where it stands among the tools."""

_DIGEST = re.compile(r"\|[0-9a-f]{12}\b")


class Run(NamedTuple):
    """One grammar that a tool inferred for a subject.

    `figures` are those of a row of `compare`, and are empty if the subject could not be measured.
    `error` says why the run failed. A run without a usable grammar has the figures of the baseline
    [no grammar].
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
    """A mean, with the sample standard deviation if there was more than one value."""

    value: float
    deviation: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> Mean:
        mean = fsum(values) / len(values)
        if len(values) == 1:
            return cls(mean, None)
        return cls(mean, sqrt(fsum((value - mean) ** 2 for value in values) / (len(values) - 1)))


class Summary(NamedTuple):
    """A tool's means over its runs on one subject or, if `subject` is None, over all subjects."""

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
class Study(WithVerdict):
    """All that was measured of each run, and the summaries that follow from it.

    `errors` has the subjects that could not be measured for any tool. `golden_runs` has the figures
    of each subject's golden grammar. `judge_warnings` say that a judge accepts invalid text. Each
    of the `coverage_hints` names a grammar and an accidental cause of its failures, such as a final
    newline.
    """

    runs: Sequence[Run]
    golden_runs: Sequence[Run]
    errors: Mapping[str, GrambitsError]
    warnings: Sequence[Notice]
    judge_warnings: Sequence[Notice]
    coverage_hints: Sequence[tuple[str, Notice]]
    sampling: Sampling

    @cached_property
    def measures(self) -> list[str]:
        """The measures that every measured run has."""
        measured = [run.figures for run in self.runs if run.figures]
        return [name for name in MEASURES if all(name in figures for figures in measured)]

    @cached_property
    def ranked_by(self) -> str:
        """The measure that ranks the tools: F1 if it was measured, or else a share of bits."""
        if "f1" in self.measures:
            return "f1"
        codes = {run.figures.get("test_choices") for run in self.runs if not run.error}
        return "saved_share" if codes == {"saved"} else "brevity"

    @cached_property
    def signature(self) -> str:
        """The settings in the subjects' signatures, and one hash of all their corpora."""
        by_subject = {run.subject: run.figures["signature"] for run in self.runs if run.figures}
        settings = dict.fromkeys(_DIGEST.sub("", text) for text in by_subject.values())
        digest = hashlib.sha256(" ".join(sorted(by_subject.values())).encode()).hexdigest()
        return f"{' + '.join(settings)}|{digest[:12]}"

    @cached_property
    def suspect_runs(self) -> list[Run]:
        """The runs that derive nearly anything, although their precision looks good."""
        return [run for run in self.runs if run.figures.get("hides_loose_rules")]

    @cached_property
    def rows(self) -> list[Summary]:
        """A summary for each subject and tool."""
        return self._by_subject(self.runs)

    @cached_property
    def tools(self) -> list[Summary]:
        """A summary for each tool, with the best first. Each subject weighs the same."""
        tools = map(_over_subjects, self._rows_by_tool.values())
        return sorted(tools, key=lambda summary: -round(self.merit(summary), 9))

    @cached_property
    def golden_rows(self) -> list[Summary]:
        return self._by_subject(self.golden_runs)

    @property
    def golden(self) -> Summary | None:
        """The golden grammars' means, if each subject has them."""
        is_complete = len(self.golden_rows) == len(self.subjects)
        return _over_subjects(self.golden_rows) if is_complete else None

    def merit(self, summary: Summary) -> float:
        """Return the figure that ranks the tools. More is better."""
        return summary.means[self.ranked_by].value

    def _by_subject(self, runs: Sequence[Run]) -> list[Summary]:
        groups: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)
        for run in runs:
            if run.figures:
                groups[run.subject, run.tool].append(run)
        rows = []
        for (subject, tool), group in groups.items():
            names = [name for name in self.measures if name in group[0].figures]
            means = {name: Mean.of([run.figures[name] for run in group]) for name in names}
            rows.append(Summary(subject, tool, len(group), sum(run.failed for run in group), means))
        return rows

    @cached_property
    def leads(self) -> list[ToolLead]:
        """The first tool's lead over each of the others, by a paired test across the subjects."""
        winner, *rivals = (summary.tool for summary in self.tools)
        return [self._lead(winner, rival) for rival in rivals]

    def _lead(self, winner: str, rival: str) -> ToolLead:
        ours = [[self.merit(row)] for row in self._rows_by_tool[winner]]
        theirs = [[self.merit(row)] for row in self._rows_by_tool[rival]]
        gains = [our - their for [our], [their] in zip(ours, theirs, strict=True)]
        wins, losses = sum(gain > TIE for gain in gains), sum(gain < -TIE for gain in gains)
        ties, lead = len(gains) - wins - losses, fsum(gains) / len(gains)
        p_value = paired_p_value(ours, theirs, lambda sums: sums[:, 0], self.sampling.seed)
        return ToolLead(winner, rival, lead, wins, ties, losses, p_value, p_value < SIGNIFICANCE)

    @cached_property
    def _rows_by_tool(self) -> dict[str, list[Summary]]:
        by_tool: defaultdict[str, list[Summary]] = defaultdict(list)
        for row in self.rows:
            by_tool[row.tool].append(row)
        return by_tool

    @property
    def subjects(self) -> list[str]:
        """The subjects that were measured."""
        return list(dict.fromkeys(run.subject for run in self.runs if run.figures))

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "verdict": " ".join(self.verdict),
            "ranked_by": self.ranked_by,
            "signature": self.signature,
            "sampler": self.sampling.description,
            "seed": self.sampling.seed,
            "golden": self.golden.as_dict() if self.golden else None,
            "golden_rows": [summary.as_dict() for summary in self.golden_rows],
            "tools": [summary.as_dict() for summary in self.tools],
            "leads": [lead._asdict() for lead in self.leads],
            "rows": [summary.as_dict() for summary in self.rows],
            "runs": [run.as_dict(self.measures) for run in self.runs],
            "errors": [{"subject": name, "error": str(e)} for name, e in self.errors.items()],
            "warnings": list(map(str, self.warnings)),
        }


def _over_subjects(rows: Sequence[Summary]) -> Summary:
    """Return the means of one tool's rows."""
    names = [name for name in MEASURES if all(name in row.means for row in rows)]
    means = {name: Mean.of([row.means[name].value for row in rows]) for name in names}
    runs, failures = sum(row.runs for row in rows), sum(row.failures for row in rows)
    return Summary(None, rows[0].tool, runs, failures, means)
