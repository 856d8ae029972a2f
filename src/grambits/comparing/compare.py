"""Rank grammars by the bits that they need for one corpus."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Unpack

from grambits.comparing.accuracy import (
    Accuracy,
    Draws,
    Judge,
    draw,
    precisions,
    recall_of,
    shortest,
)
from grambits.comparing.comparison import Comparison, Entry, xz_bits
from grambits.comparing.contenders import Contender, Given, Listing, NoGrammar
from grambits.comparing.curve import curve as curve_of
from grambits.comparing.gathering import Grammars, Reader, Unranked, common_unit, gather
from grambits.comparing.intervals import share
from grambits.comparing.oracle import Oracle
from grambits.corpus.corpus import Corpus
from grambits.corpus.reading import load_corpus
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus
from grambits.parallel import PROCESSES, each
from grambits.scoring.settings import SettingOptions, Settings
from grambits.tokens import Unit, joined

SAMPLES = 1000
ORACLE_SECONDS = 10.0


def compare(
    grammars: Grammars,
    corpus: CorpusLike,
    *,
    test: CorpusLike | None = None,
    golden: GrammarLike | None = None,
    oracle: str | None = None,
    oracle_timeout: float = ORACLE_SECONDS,
    samples: int = SAMPLES,
    seed: int = 0,
    curve: bool = False,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    as_written: bool = False,
    encoding: str | None = None,
    scanner: bool = True,
    **options: Unpack[SettingOptions],
) -> Comparison:
    """Rank `grammars` and the two baselines on `corpus`, fewest bits first.

    `grammars` are grammars, files and folders, or a mapping from names to grammars and files.
    `test` adds recall and held-out bits. A `golden` grammar or an `oracle` command adds precision,
    from `samples` sentences of each grammar. `curve` adds the totals on less of the corpus.
    """
    if golden is not None and oracle is not None:
        raise GrambitsError("precision has one judge", "drop --golden or --oracle")
    if samples < 1:
        raise GrambitsError(f"{samples} samples measure nothing", "ask for one or more")
    settings, corpus = Settings(**options), _corpus(corpus, encoding)
    reader = Reader(tokens or corpus.unit, format, start, as_written, encoding, scanner)
    found = gather(grammars, reader, settings)
    given = [contender for contender in found if isinstance(contender, Given)]
    errors = [failure for failure in found if isinstance(failure, Unranked)]
    _require_a_grammar(given, errors)
    unit = common_unit((contender.name, contender.grammar) for contender in given)

    is_judged = golden is not None or oracle is not None
    train = corpus.tokenised(unit)
    # xz can take as long as all the parsing, and needs no interpreter, so it runs meanwhile.
    background = ThreadPoolExecutor(1)
    xz = background.submit(xz_bits, train)
    background.shutdown(wait=settings.jobs == 1)
    held_out = None if test is None else _corpus(test, encoding).tokenised(unit)
    trial = _Trial(train, held_out, Draws(), samples if is_judged else 0, seed, settings)
    judge: Judge | None = None
    judges_warnings: list[Notice] = []
    program = None if oracle is None else Oracle(oracle, oracle_timeout, settings.jobs)
    if program:
        judge = partial(_ask, program, unit)
    elif golden is not None:
        truth = Given("golden", replace(reader, tokens=unit).read(golden))
        judge = partial(truth.derives, train, settings=replace(settings, choices="auto"))
        valid, problems = trial.draws(truth.grammar, "recall on the golden grammar")
        trial, judges_warnings = replace(trial, valid=valid), [*truth.grammar.warnings, *problems]

    as_written, no_scanner = given[0].grammar.as_written, given[0].grammar.no_scanner
    results = each(trial.attempt, given, settings, "Scoring grammars", PROCESSES)
    errors += [failure for failure in results if isinstance(failure, Unranked)]
    runs = [result for result in results if isinstance(result, _Run)]
    _require_a_grammar(runs, errors)
    runs += [trial.run(kind(as_written, no_scanner)) for kind in (Listing, NoGrammar)]
    entries = _judged(runs, judge) if judge else [run.entry for run in runs]
    # A worker sends back its own copy of the sample.
    entries = [replace(entry, score=replace(entry.score, tokenised=train)) for entry in entries]
    ranking = sorted(entries, key=lambda entry: round(entry.total_bits, 6))

    warnings = [*judges_warnings, *_doubts(entries, train, held_out)]
    if program and program.timeouts:
        cause = f"the oracle timed out on {program.timeouts} sentences, which count as invalid"
        warnings.append(Notice(cause, "raise --oracle-timeout"))
    warnings += [notice for run in runs for notice in run.warnings]
    totals = [(entry.contender, entry.total_bits) for entry in ranking]
    growth = curve_of(totals, corpus, unit, settings) if curve else None
    warnings = list(dict.fromkeys(warnings))  # The golden grammar may be ranked too.
    return Comparison(ranking, errors, warnings, growth, xz.result(), seed, is_judged)


class _Run(NamedTuple):
    entry: Entry
    draws: Draws
    warnings: Sequence[Notice]


@dataclass(frozen=True)
class _Trial:
    """All that can be measured of one contender without asking the judge."""

    train: TokenisedCorpus
    test: TokenisedCorpus | None
    valid: Draws
    """The golden grammar's sentences."""
    samples: int
    seed: int
    settings: Settings

    def attempt(self, contender: Contender) -> _Run | Unranked:
        try:
            return self.run(contender)
        except GrambitsError as error:
            return Unranked(contender.name, error)

    def run(self, contender: Contender) -> _Run:
        score = contender.score(self.train, self.settings)
        recall, missed = recall_of(contender, self.train, self.valid, self.settings)
        missed += _missed(self.train, [sentence.covered for sentence in score.per_sentence])
        held_out = None
        if self.test:
            held_out = contender.held_out(score, self.test)
            recall = share(held_out.covered)
            missed += _missed(self.test, held_out.covered)
        draws, problems = self.draws(score.grammar, f"the precision of {contender.name}")
        accuracy = Accuracy(recall, wrongly_rejected=shortest(missed))
        entry = Entry(contender, score, held_out, accuracy)
        return _Run(entry, draws, [*score.grammar.warnings, *problems])

    def draws(self, grammar: Grammar, purpose: str) -> tuple[Draws, list[Notice]]:
        if not self.samples or not grammar.rules:
            return Draws(), []
        try:
            return draw(grammar, self.train, self.samples, self.seed), []
        except GrambitsError as error:
            return Draws(), [Notice(f"{purpose} is not measured: {error.cause}", "", error.place)]


def _corpus(source: CorpusLike, encoding: str | None) -> Corpus:
    if isinstance(source, str | os.PathLike):
        return load_corpus(source, encoding=encoding)
    if not (corpus := as_corpus(source)):
        raise GrambitsError("the corpus has no sentences", "give one or more")
    return corpus


def _require_a_grammar(usable: Sequence[object], errors: Sequence[Unranked]) -> None:
    if not usable:
        name, error = errors[0]
        cause = error.cause
        if len(errors) > 1:
            cause += f" (no other grammar of the {len(errors)} is usable either)"
        place = error.place if error.place.path else Place(name, error.place.line)
        raise GrambitsError(cause, error.remedy, place)


def _ask(oracle: Oracle, unit: Unit, sentences: Sequence[Sentence]) -> list[bool]:
    return oracle.accepts([joined(sentence, unit) for sentence in sentences])


def _missed(tokenised: TokenisedCorpus, covered: Sequence[bool]) -> list[Sentence]:
    return [
        text
        for text, is_covered in zip(tokenised.sentences, covered, strict=True)
        if not is_covered
    ]


def _judged(runs: Sequence[_Run], judge: Judge) -> list[Entry]:
    verdicts = precisions([run.draws for run in runs], judge)
    return [
        replace(entry, accuracy=replace(entry.accuracy, precision=value, wrongly_accepted=wrong))
        for (entry, _, _), (value, wrong) in zip(runs, verdicts, strict=True)
    ]


def _doubts(
    entries: Sequence[Entry], train: TokenisedCorpus, test: TokenisedCorpus | None
) -> Iterator[Notice]:
    """What makes the figures say less than they seem to."""
    seen = set(train.sentences)
    if test and (overlap := sum(sentence in seen for sentence in test.sentences)):
        yield Notice(
            f"{overlap} of the {len(test.sentences)} test sentences are also in the corpus",
            "recall and held-out bits flatter a grammar that memorised them",
        )
    listing = next(entry for entry in entries if entry.name == Listing.name)
    if (refused := listing.accuracy.wrongly_accepted) is not None:
        yield Notice(
            "this sentence of the corpus is judged invalid",
            "check --golden or --oracle",
            train.places[train.sentences.index(refused)],
        )
    if len({entry.score.signature for entry in entries}) > 1:
        yield Notice("only some of the grammars are read as written", "give --as-written for all")
