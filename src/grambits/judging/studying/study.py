"""Compare every tool's grammars on every subject of a benchmark."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from grambits.base.files import AnyPath, note_input, visible_files
from grambits.base.parallel import PROCESSES, cores, parallel_map
from grambits.base.progress import track
from grambits.corpus.corpus import collection
from grambits.errors import GrambitsError, Notice, Place, require_type
from grambits.formats.file import split_start
from grambits.judging.comparing.accuracy import SAMPLES, Sampling, is_empty
from grambits.judging.comparing.compare import ComparisonSetup, Evidence, Options, require_evidence
from grambits.judging.comparing.contenders import GivenGrammar, NoGrammar
from grambits.judging.comparing.contest import Contest
from grambits.judging.comparing.entry import Entry
from grambits.judging.comparing.gathering import Unranked
from grambits.judging.comparing.intervals import TIE_BITS
from grambits.judging.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.judging.studying.layout import PathPattern, RunFile, find_runs
from grambits.judging.studying.result import GOLDEN, MEASURES, Run, Study

SUBJECT_WORKERS = PROCESSES._replace(least_seconds=4.0, most_batches=1000)
"""Subjects share no data, so small batches cost nothing, and keep all the workers equally busy."""


def study(
    grammars: AnyPath | Iterable[AnyPath],
    corpus: AnyPath | None = None,
    *,
    test: AnyPath | None = None,
    golden: AnyPath | None = None,
    oracle: str | None = None,
    oracle_timeout: float = ORACLE_SECONDS,
    negatives: AnyPath | None = None,
    subjects: Iterable[str] = (),
    samples: int = SAMPLES,
    max_depth: int | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Study:
    """Return what `compare` measures, for each file that fits the patterns `grammars`.

    Those may hold `{subject}`, `{tool}` and `{run}`. The other paths and `oracle` may hold
    `{subject}`. `subjects` leaves out all others. The options are those of `compare`.
    """
    require_evidence(corpus, test, golden, oracle)
    sampling = Sampling(samples, seed, max_depth, seeks_counterexamples=False)
    setup = ComparisonSetup.of(options, sampling)
    paths = {"corpus": corpus, "test": test, "negatives": negatives, "golden": golden}
    inputs = {
        name: PathPattern(path, "subject") for name, path in paths.items() if path is not None
    }
    if isinstance(grammars, str) or not isinstance(grammars, Iterable):
        grammars = [grammars]
    patterns = [PathPattern(text, "subject", "tool", "run") for text in grammars]
    _require_subjects_to_agree(patterns, inputs.values())
    only = [subjects] if isinstance(subjects, str) else list(collection(subjects, "subjects"))
    for subject in only:
        require_type("a subject", subject, str, "its name")
    by_subject = list(find_runs(patterns, inputs.values(), only).values())

    _note_inputs([*patterns, *inputs.values()])
    benchmark, settings = _Benchmark(setup, inputs, oracle, oracle_timeout), setup.settings
    # With fewer subjects than cores, each comparison shares out its own work instead.
    workers = SUBJECT_WORKERS._replace(
        fewest_tasks=2 if settings.scheduler else max(2, cores(settings))
    )
    if settings.scheduler:  # A cluster cannot read this machine's files.
        read = [
            benchmark.read(files)
            for files in track(by_subject, len(by_subject), "Reading subjects")
        ]
        outcomes = parallel_map(_measure, read, settings, "Comparing subjects", workers)
    else:
        outcomes = parallel_map(
            benchmark.read_and_measure, by_subject, settings, "Comparing subjects", workers
        )

    errors = {outcome.runs[0].subject: outcome.error for outcome in outcomes if outcome.error}
    if len(errors) == len(outcomes):
        raise next(iter(errors.values()))
    warnings = dict.fromkeys(notice for outcome in outcomes for notice in outcome.warnings)
    return Study(
        runs=[run for outcome in outcomes for run in outcome.runs],
        golden_runs=[run for outcome in outcomes for run in outcome.golden_runs],
        errors=errors,
        warnings=list(warnings),
        judge_warnings=[notice for outcome in outcomes for notice in outcome.judge_warnings],
        coverage_hints=[hint for outcome in outcomes for hint in outcome.coverage_hints],
        sampling=sampling,
    )


def _require_subjects_to_agree(
    grammars: Sequence[PathPattern], inputs: Iterable[PathPattern]
) -> None:
    if not grammars:
        raise GrambitsError("there is no grammar to study", "give a pattern")
    if any("subject" in pattern.fields for pattern in [*grammars, *inputs]):
        for pattern in grammars:
            if "subject" not in pattern.fields:
                cause = "this pattern does not say which subject each grammar is for"
                raise GrambitsError(cause, "put {subject} into the pattern", pattern.place)


def _note_inputs(patterns: Iterable[PathPattern]) -> None:
    """Protect the input files from being overwritten. Workers read them, so this is done here."""
    for pattern in patterns:
        for path, _ in pattern.matches():
            for file in visible_files(path) if Path(path).is_dir() else [split_start(path)[0]]:
                note_input(file)


class _Subject(NamedTuple):
    """One subject after its files were read. `contest` is the error if they could not be."""

    files: Sequence[RunFile]
    contest: Contest | GrambitsError
    found: Sequence[GivenGrammar | Unranked] = ()


class _Outcome(NamedTuple):
    """The measurements of one subject. `error` says why none could be made."""

    runs: Sequence[Run]
    golden_runs: Sequence[Run] = ()
    warnings: Sequence[Notice] = ()
    judge_warnings: Sequence[Notice] = ()
    coverage_hints: Sequence[tuple[str, Notice]] = ()
    error: GrambitsError | None = None


@dataclass(frozen=True)
class _Benchmark:
    """All that is needed to read the files of any one subject."""

    setup: ComparisonSetup
    inputs: Mapping[str, PathPattern]
    oracle: str | None
    oracle_timeout: float

    def read_and_measure(self, files: Sequence[RunFile]) -> _Outcome:
        return _measure(self.read(files))

    def read(self, files: Sequence[RunFile]) -> _Subject:
        subject, command = files[0].subject, None
        if self.oracle is not None:
            command = Oracle(self.oracle, self.oracle_timeout, self.setup.settings.jobs, subject)
        grammars = {file.path: file.path for file in files if file.exists}
        try:
            paths = {name: pattern.path_for(subject) for name, pattern in self.inputs.items()}
            return _Subject(files, *self.setup.read(grammars, Evidence(**paths, oracle=command)))
        except GrambitsError as error:
            return _Subject(files, error)


def _measure(subject: _Subject) -> _Outcome:
    """Return the figures of each run on one subject, and those of its golden grammar."""
    files, contest, found = subject
    try:
        if isinstance(contest, GrambitsError):
            raise contest
        golden = contest.examiner.judge and contest.examiner.judge.golden
        entrants = [*found, GivenGrammar(GOLDEN, golden)] if golden else found
        (*entries, no_grammar), errors, warnings, judge_warnings = contest.results(
            entrants, [NoGrammar()]
        )
        if golden and not no_grammar.accuracy.recall:
            cause = "no sentence can be drawn from the golden grammar"
            raise GrambitsError(cause, "give --test", Place(golden.path))
    except GrambitsError as error:
        return _Outcome([Run(*file[:4], {}, str(error)) for file in files], error=error)
    measured = {entry.name: entry for entry in entries}
    problems = {name: str(error) for name, error in errors}
    reference = _Reference.of([no_grammar, *entries], measured.get(GOLDEN))
    runs = []
    for file in files:
        if entry := measured.get(file.path):
            problem = _failure(entry, contest)
        else:
            problem = problems.get(file.path, f"{file.path}: the file is missing")
        runs.append(Run(*file[:4], reference.figures(entry or no_grammar), problem))

    name, golden_runs = files[0].subject, []
    if golden and GOLDEN in measured:
        figures = reference.figures(measured[GOLDEN])
        golden_runs.append(Run(name, GOLDEN, None, golden.path, figures, None))
    elif golden:
        warnings.append(Notice(f"the golden grammar cannot be scored: {problems[GOLDEN]}"))
    if not any(file.exists for file in files):
        cause = "no tool has a grammar for this subject, so all fail on it"
        warnings.append(Notice(cause, "name the subjects that count with --subject"))

    def placed(notices: Iterable[Notice]) -> list[Notice]:
        """Return the notices, with the subject as the place of those that name no file."""
        return [
            notice if notice.place.path else notice._replace(place=Place(name))
            for notice in notices
        ]

    coverage_hints = [
        (entry.name, notice) for entry in entries for notice in entry.coverage_hints[:1]
    ]
    return _Outcome(runs, golden_runs, placed(warnings), placed(judge_warnings), coverage_hints)


def _failure(entry: Entry, contest: Contest) -> str | None:
    """Return why a grammar that could be scored still counts as a failure, if it does."""
    if is_empty(entry.score.grammar) and not contest.settings.free_stop:
        return f"{entry.name}: the language is empty"
    if entry.accuracy.is_judged and not entry.accuracy.precision:
        return f"{entry.name}: no sentence can be drawn"
    return None


class _Reference(NamedTuple):
    """The bits on one subject that a run's bits are divided by, so that subjects weigh the same.

    `saved` are the golden grammar's saved bits, or else the most that any run saves. `least` are
    the fewest deciding bits of any row.
    """

    saved: float
    least: float

    @classmethod
    def of(cls, entries: Sequence[Entry], golden: Entry | None) -> _Reference:
        saved = (golden.saved_bits or 0.0) if golden else 0.0
        if saved < TIE_BITS:
            saved = max(entry.saved_bits or 0.0 for entry in entries)
        return cls(saved, min(entry.deciding_bits for entry in entries))

    def figures(self, entry: Entry) -> dict[str, Any]:
        """Return the row of `compare`, with the saved share and the brevity added.

        A measure that a failure leaves undefined is 0, so that the run still counts in the means.
        """
        row = entry.as_dict()
        for name in ("grammar", "baseline", "engine", "wrongly_accepted", "wrongly_rejected"):
            row.pop(name, None)
        if entry.saved_bits is None:
            del row["saved_bits"]
        else:
            # A grammar that loses bits is no worse than a failure, which saves none.
            has_saved = min(entry.saved_bits, self.saved) > TIE_BITS
            row["saved_share"] = entry.saved_bits / self.saved if has_saved else 0.0
        row["brevity"] = self.least / entry.deciding_bits if entry.deciding_bits else 1.0
        return row | {name: 0.0 for name in MEASURES if name in row and row[name] is None}
