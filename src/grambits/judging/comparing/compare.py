"""Compare grammars: read them and the evidence, measure each one, and rank them."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Unpack

from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.rules import Grammar
from grambits.grammar.spaced_words import split_unless_in
from grambits.inputs import CorpusLike, GrammarLike, Reader, ReadingOptions
from grambits.judging.comparing.accuracy import SAMPLES, Sampling, is_empty
from grambits.judging.comparing.comparison import Comparison, xz_bits
from grambits.judging.comparing.contenders import GivenGrammar, Listing, NoGrammar
from grambits.judging.comparing.contest import Contest, criterion, is_by_weights
from grambits.judging.comparing.curve import curve as curve_of
from grambits.judging.comparing.examiner import Examiner
from grambits.judging.comparing.gathering import Grammars, Unranked, common_unit, gather
from grambits.judging.comparing.judge import Judge, require_one_judge
from grambits.judging.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.judging.comparing.standings import Standings
from grambits.scoring.settings import SettingOptions, Settings


class Options(SettingOptions, ReadingOptions):
    """The keywords that `compare` and `study` share with `score` and the two loaders."""


def compare(
    grammars: Grammars,
    corpus: CorpusLike | None = None,
    *,
    test: CorpusLike | None = None,
    golden: GrammarLike | None = None,
    oracle: str | None = None,
    oracle_timeout: float = ORACLE_SECONDS,
    negatives: CorpusLike | None = None,
    samples: int = SAMPLES,
    max_depth: int | None = None,
    seed: int = 0,
    curve: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """Rank `grammars` and the two baselines, best first.

    `grammars` are grammars, files and folders, or a mapping from names to grammars and files.
    With `test` they are ranked by the bits that they save on it, and else by their total on
    `corpus`. A `golden` grammar or an `oracle` command adds precision, over up to `samples`
    distinct sentences of each grammar. `negatives` are known to be invalid. Without a `corpus` the
    totals are on `test`, or else on sentences drawn from `golden`. `curve` adds the totals on less
    of the corpus. `options` are those of `score`, `load_grammar` and `load_corpus`.
    """
    require_evidence(corpus, test, golden, oracle)
    setup = ComparisonSetup.of(options, Sampling(samples, seed, max_depth))
    command = None if oracle is None else Oracle(oracle, oracle_timeout, setup.settings.jobs)
    contest, found = setup.read(grammars, Evidence(corpus, test, negatives, golden, command))
    _require_a_grammar(found)
    # xz can take as long as all the parsing. It releases the GIL, so it runs in the background.
    background = ThreadPoolExecutor(1)
    xz = background.submit(xz_bits, contest.examiner.corpus)
    background.shutdown(wait=contest.settings.jobs == 1)

    first = next(given.grammar for given in found if isinstance(given, GivenGrammar))
    baselines = [kind(first.as_written, first.no_scanner) for kind in (Listing, NoGrammar)]
    entries, errors, warnings, judge_warnings = contest.results(found, baselines)
    _require_a_grammar([*errors, *(entry for entry in entries if not entry.is_baseline)])
    # Each worker process sends back its own copy of the corpus. Keep only one.
    tokenised = entries[-1].score.tokenised
    entries = [replace(entry, score=replace(entry.score, tokenised=tokenised)) for entry in entries]
    if len({entry.score.signature for entry in entries}) > 1:
        warnings.append(
            Notice(
                "the grammars were read with different options, so their bits "
                "may not be comparable",
                "load them all with the same options",
            )
        )
    growth = None
    if curve:
        by_total = sorted(entries, key=lambda entry: round(entry.total_bits, 6))
        totals = [(entry.contender, entry.total_bits) for entry in by_total]
        growth = curve_of(totals, contest.corpus, contest.unit, contest.settings)
    return Comparison(
        standings=Standings.of(entries, contest.ranked_by, contest.is_by_weights, seed),
        errors=errors,
        warnings=warnings,
        judge_warnings=judge_warnings,
        sampling=setup.sampling,
        curve=growth,
        xz_bits=xz.result(),
        is_drawn=contest.examiner.is_drawn,
    )


def require_evidence(corpus: object, test: object, golden: object, oracle: object) -> None:
    """Raise an error unless there are sentences to measure, and at most one judge."""
    require_one_judge(golden, oracle)
    if corpus is None and test is None and golden is None:
        remedy = "give --corpus or --test, or --golden to draw one from"
        raise GrambitsError("there is no corpus", remedy)


class Evidence(NamedTuple):
    """What is known of the true language, as the caller gave it."""

    corpus: CorpusLike | None = None
    test: CorpusLike | None = None
    negatives: CorpusLike | None = None
    golden: GrammarLike | None = None
    oracle: Oracle | None = None


@dataclass(frozen=True)
class ComparisonSetup:
    """How files are read, scored and sampled. A study uses one setup for all its subjects."""

    reader: Reader
    settings: Settings
    sampling: Sampling

    @classmethod
    def of(cls, options: Options, sampling: Sampling) -> ComparisonSetup:
        """Return the setup that the keywords ask for. A keyword that is None takes its default."""
        if unknown := sorted(options.keys() - Options.__optional_keys__):
            raise GrambitsError(f"there is no option {unknown[0]}", "check its spelling")
        given = {name: value for name, value in options.items() if value is not None}

        def among(names: frozenset[str]) -> dict[str, Any]:
            return {name: value for name, value in given.items() if name in names}

        reader = Reader(**among(ReadingOptions.__optional_keys__))
        return cls(reader, Settings(**among(SettingOptions.__optional_keys__)), sampling)

    def read(
        self, grammars: Grammars, evidence: Evidence
    ) -> tuple[Contest, list[GivenGrammar | Unranked]]:
        """Return the contest that the evidence sets up, and the grammars that enter it."""
        corpus, test, negatives = (
            None if source is None else self.reader.corpus(source)
            for source in (evidence.corpus, evidence.test, evidence.negatives)
        )
        # `corpus is test` means that there is no training corpus. The caller may pass one object as
        # both, so a given corpus is copied.
        corpus = copy(corpus) if corpus else test
        reader = self.reader.in_unit(corpus.unit if corpus else None)
        found = gather(grammars, reader, self.settings)
        read = {given.name: given.grammar for given in found if isinstance(given, GivenGrammar)}
        unit = common_unit(read.items()) if read else reader.tokens
        golden = None if evidence.golden is None else reader.in_unit(unit).grammar(evidence.golden)
        unit = golden.unit if golden else (unit or "chars")
        is_drawn = corpus is None
        if corpus is None:
            assert golden is not None
            corpus = self._drawn(golden)
        examiner = Examiner(
            corpus=corpus.tokenised(unit),
            is_drawn=is_drawn,
            test=test.tokenised(unit) if test else None,
            negatives=list(dict.fromkeys(negatives.tokenised(unit).sentences)) if negatives else [],
            judge=Judge.of(golden, evidence.oracle, self.settings),
            sampling=self.sampling,
            settings=self.settings,
        )
        entrants = list(read.values())
        contest = Contest(
            unit=unit,
            corpus=corpus,
            test=test,
            examiner=examiner,
            settings=self.settings,
            ranked_by=criterion(entrants, self.settings, has_test=test is not None),
            is_by_weights=is_by_weights(entrants, self.settings),
        )
        return contest, found

    def _drawn(self, golden: Grammar) -> Corpus:
        """Return a corpus of samples of the golden grammar."""
        if is_empty(golden):
            cause = "the golden language is empty, so no corpus can be drawn"
            raise GrambitsError(cause, "give --corpus", Place(golden.path))
        words = self.reader.words(golden.unit)
        golden = split_unless_in(golden, words)
        sentences = self.sampling.corpus(golden, Lexicon([*words, *golden.words]))
        return Corpus(sentences, golden.unit, words)


def _require_a_grammar(results: Sequence[object]) -> None:
    """Raise an error unless at least one of the results is a usable grammar."""
    if not results:
        raise GrambitsError("there is no grammar to compare", "give one or more")
    errors = [result for result in results if isinstance(result, Unranked)]
    if len(errors) == len(results):
        name, error = errors[0]
        cause = error.cause
        if len(errors) > 1:
            cause += f" (none of the {len(errors)} grammars can be used)"
        place = error.place if error.place.path else Place(name, error.place.line)
        raise GrambitsError(cause, error.remedy, place)
