"""Rank grammars by the bits that they need for one corpus."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from typing import Any

from grambits.comparing.accuracy import SAMPLES, Sampling, is_empty
from grambits.comparing.comparison import Comparison, xz_bits
from grambits.comparing.contenders import Given, Listing, NoGrammar
from grambits.comparing.contest import Contest
from grambits.comparing.curve import curve as curve_of
from grambits.comparing.gathering import Grammars, Reader, Unranked, common_unit, gather
from grambits.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.comparing.standings import Standings
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.rules import Grammar
from grambits.grammar.spaced_words import split_unless_in
from grambits.inputs import CorpusLike, GrammarLike
from grambits.scoring.settings import Settings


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
    **options: Any,
) -> Comparison:
    """Rank `grammars` and the two baselines, fewest bits first.

    `grammars` are grammars, files and folders, or a mapping from names to grammars and files.
    With `test` they are ranked by its bits, and else by their total on `corpus`. A `golden` grammar
    or an `oracle` command adds precision, over up to `samples` distinct sentences of each grammar.
    `negatives` are known to be invalid. Without a `corpus`, one is drawn from `golden`. `curve`
    adds the totals on less of the corpus. `options` are those of `score`, `load_grammar` and
    `load_corpus`.
    """
    method = Method.of(Sampling(samples, seed, max_depth), oracle_timeout, options)
    contest, found = method.read(grammars, Evidence(corpus, test, negatives, golden, oracle))
    _require_a_grammar(found)
    # xz can take as long as all the parsing, and needs no interpreter, so it runs meanwhile.
    background = ThreadPoolExecutor(1)
    xz = background.submit(xz_bits, contest.train)
    background.shutdown(wait=contest.settings.jobs == 1)

    first = next(given.grammar for given in found if isinstance(given, Given))
    baselines = [kind(first.as_written, first.no_scanner) for kind in (Listing, NoGrammar)]
    entries, errors, warnings = contest.results(found, baselines)
    _require_a_grammar([*errors, *(entry for entry in entries if not entry.is_baseline)])
    # A worker sends back its own copy of the corpus.
    tokenised = entries[-1].score.tokenised
    entries = [replace(entry, score=replace(entry.score, tokenised=tokenised)) for entry in entries]
    if len({entry.score.signature for entry in entries}) > 1:
        warnings.append(Notice("the grammars were not all read alike", "load them the same way"))
    growth = None
    if curve:
        by_total = sorted(entries, key=lambda entry: round(entry.total_bits, 6))
        totals = [(entry.contender, entry.total_bits) for entry in by_total]
        growth = curve_of(totals, contest.corpus, contest.unit, contest.settings)
    standings = Standings.of(entries, seed)
    return Comparison(standings, errors, warnings, growth, xz.result(), contest.is_drawn)


@dataclass(frozen=True)
class Evidence:
    """What is known of the true language, as the caller gave it."""

    corpus: CorpusLike | None = None
    test: CorpusLike | None = None
    negatives: CorpusLike | None = None
    golden: GrammarLike | None = None
    oracle: str | None = None

    def __post_init__(self) -> None:
        if self.golden is not None and self.oracle is not None:
            raise GrambitsError("precision has one judge", "drop --golden or --oracle")
        if self.corpus is None and self.golden is None:
            raise GrambitsError("there is no corpus", "give --corpus, or --golden to draw one from")


@dataclass(frozen=True)
class Method:
    """How to read, score and sample. A study uses one for all its subjects."""

    reader: Reader
    settings: Settings
    sampling: Sampling
    oracle_timeout: float

    @classmethod
    def of(cls, sampling: Sampling, oracle_timeout: float, options: Mapping[str, Any]) -> Method:
        names = {field.name for field in fields(Settings)}
        settings = Settings(**{name: options[name] for name in options if name in names})
        reader = Reader({name: options[name] for name in options if name not in names})
        return cls(reader, settings, sampling, oracle_timeout)

    def read(self, grammars: Grammars, known: Evidence) -> tuple[Contest, list[Given | Unranked]]:
        corpus, test, negatives = (
            None if source is None else self.reader.corpus(source)
            for source in (known.corpus, known.test, known.negatives)
        )
        reader = self.reader.in_unit(corpus.unit if corpus else None)
        found = gather(grammars, reader, self.settings)
        unit = reader.options.get("tokens")
        if named := [(given.name, given.grammar) for given in found if isinstance(given, Given)]:
            unit = common_unit(named)
        golden = None if known.golden is None else reader.in_unit(unit).grammar(known.golden)
        unit = golden.unit if golden else unit or "chars"
        oracle = None
        if known.oracle is not None:
            oracle = Oracle(known.oracle, self.oracle_timeout, self.settings.jobs)
        if corpus is None:
            assert golden is not None
            corpus = self._drawn(golden)
        contest = Contest(
            unit=unit,
            corpus=corpus,
            is_drawn=known.corpus is None,
            test=test,
            negatives=negatives,
            golden=golden,
            oracle=oracle,
            sampling=self.sampling,
            settings=self.settings,
        )
        return contest, found

    def _drawn(self, golden: Grammar) -> Corpus:
        if is_empty(golden):
            cause = "the golden language is empty, so no corpus can be drawn"
            raise GrambitsError(cause, "give --corpus", Place(golden.path))
        words = self.reader.lexicon(golden.unit)
        golden = split_unless_in(golden, words)
        sentences = self.sampling.corpus(golden, Lexicon([*words, *golden.words]))
        return Corpus(sentences, golden.unit, words)


def _require_a_grammar(results: Sequence[object]) -> None:
    """Raise the first error if there are only errors."""
    if not results:
        raise GrambitsError("there is no grammar to compare", "give one or more")
    errors = [result for result in results if isinstance(result, Unranked)]
    if len(errors) == len(results):
        name, error = errors[0]
        cause = error.cause
        if len(errors) > 1:
            cause += f" (no other grammar of the {len(errors)} is usable either)"
        place = error.place if error.place.path else Place(name, error.place.line)
        raise GrambitsError(cause, error.remedy, place)
