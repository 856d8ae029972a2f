"""Measure each grammar of a comparison: its bits, and how near its language is to the truth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from grambits.comparing.accuracy import (
    Accuracy,
    Draws,
    Sampling,
    derives,
    is_empty,
    questions,
    shortest,
)
from grambits.comparing.contenders import Contender, Given
from grambits.comparing.entry import Entry
from grambits.comparing.gathering import Unranked
from grambits.comparing.oracle import Oracle
from grambits.corpus.corpus import Corpus
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.parallel import PROCESSES, each
from grambits.scoring.hints import hints
from grambits.scoring.settings import Settings
from grambits.tokens import Unit, joined


class Results(NamedTuple):
    entries: list[Entry]
    errors: list[Unranked]
    warnings: list[Notice]


class _Unjudged(NamedTuple):
    """An entry that lacks only its precision, with the sentences for the judge."""

    entry: Entry
    draws: Draws
    warnings: Sequence[Notice]


@dataclass(frozen=True, kw_only=True)
class Contest:
    """What grammars are measured against. It is all read, so any machine can do the rest.

    `is_drawn` says that the corpus was drawn from the golden grammar.
    """

    unit: Unit
    corpus: Corpus
    is_drawn: bool
    test: Corpus | None
    negatives: Corpus | None
    golden: Grammar | None
    oracle: Oracle | None
    sampling: Sampling
    settings: Settings

    @property
    def train(self) -> TokenisedCorpus:
        return self.corpus.tokenised(self.unit)

    @property
    def is_judged(self) -> bool:
        return self.golden is not None or self.oracle is not None

    def results(self, found: Sequence[Given | Unranked], baselines: Sequence[Contender]) -> Results:
        """The entries are in the order given, and then come the baselines'."""
        warnings = [*self._input_warnings(), *self._valid[1]]
        attempts = each(self._attempt, found, self.settings, "Scoring grammars", PROCESSES)
        errors = [attempt for attempt in attempts if isinstance(attempt, Unranked)]
        measured = [attempt for attempt in attempts if isinstance(attempt, _Unjudged)]
        measured += map(self._measure, baselines)
        entries = [entry for entry, _, _ in measured]
        if self.is_judged:
            is_valid = self._judge(chain(self._seen, *(chain(*own.draws) for own in measured)))
            warnings += self._doubts_about_the_judge(is_valid)
            entries = [
                replace(entry, accuracy=entry.accuracy.with_precision(draws, is_valid))
                for entry, draws, _ in measured
            ]
        warnings += [notice for own in measured for notice in own.warnings]
        # The golden grammar may be ranked too, and would warn twice.
        return Results(entries, errors, list(dict.fromkeys(warnings)))

    def _attempt(self, contender: Given | Unranked) -> _Unjudged | Unranked:
        if isinstance(contender, Unranked):
            return contender
        try:
            return self._measure(contender)
        except GrambitsError as error:
            return Unranked(contender.name, error)

    def _measure(self, contender: Contender) -> _Unjudged:
        score = contender.score(self.train, self.settings)
        covered = [(self.corpus, [n not in score.failures for n in range(score.sentences)])]
        held_out = None
        if self.test:
            held_out = contender.held_out(score, self.test.tokenised(self.unit))
            covered.append((self.test, list(held_out.covered)))
        accuracy = self._coverage(score.grammar, contender.is_baseline, covered)
        if contender.is_baseline:
            listed = Draws(self._seen if score.grammar.rules else ())
            return _Unjudged(Entry(contender, score, held_out, accuracy), listed, ())
        obstacles = [
            notice
            for corpus, flags in covered[1 if self.is_drawn else 0 :]
            for notice in hints(score.grammar, corpus, flags, self.settings)
        ]
        if is_empty(score.grammar) and not self.settings.free_stop:
            notice = Notice(f"the language of {contender.name} is empty", "add a rule that stops")
            draws, problems = Draws(), [] if score.grammar.warnings else [notice]
        else:
            draws, problems = self._draws(score.grammar, f"the precision of {contender.name}")
        entry = Entry(contender, score, held_out, accuracy, obstacles)
        return _Unjudged(entry, draws, [*obstacles, *score.grammar.warnings, *problems])

    def _coverage(
        self, grammar: Grammar, is_listed: bool, covered: Sequence[tuple[Corpus, list[bool]]]
    ) -> Accuracy:
        """What the grammar makes of the sentences that are known to be valid or invalid."""
        if is_listed:
            bodies = {rule.body for rule in grammar.rules}
            is_derived = {sentence: sentence in bodies for sentence in self._questions.sentences}
        else:
            is_derived = derives(grammar, self._questions, self.settings)
        in_corpora = [
            dict(zip(corpus.tokenised(self.unit).sentences, flags, strict=True))
            for corpus, flags in covered
        ]
        valid, _ = self._valid
        missed = [sentence for sentence in chain(*valid) if not is_derived[sentence]]
        missed += [sentence for own in in_corpora for sentence in own if not own[sentence]]
        invalid = [sentence for sentence in self._invalid if is_derived[sentence]]
        accuracy = Accuracy(
            is_judged=self.is_judged,
            negatives=len(self._invalid),
            negatives_derived=len(invalid),
            wrongly_accepted=shortest(invalid),
            wrongly_rejected=shortest(missed),
        )
        if self.test:
            return accuracy.with_recall(in_corpora[-1])
        if valid.counted:
            return accuracy.with_recall({drawn: is_derived[drawn] for drawn in valid.counted})
        return accuracy

    def _draws(self, grammar: Grammar, purpose: str) -> tuple[Draws, list[Notice]]:
        if not self.is_judged:
            return Draws(), []
        try:
            return self.sampling.draws(grammar, self.train.lexicon), []
        except GrambitsError as error:
            return Draws(), [Notice(f"{purpose} is not measured: {error.cause}", "", error.place)]

    @cached_property
    def _valid(self) -> tuple[Draws, list[Notice]]:
        """The golden grammar's sentences, if they are needed."""
        if self.golden is None or (self.test and not self.sampling.seeks_counterexamples):
            return Draws(), []
        return self._draws(self.golden, "recall on the golden grammar")

    @cached_property
    def _invalid(self) -> list[Sentence]:
        negatives = self.negatives.tokenised(self.unit).sentences if self.negatives else ()
        return list(dict.fromkeys(negatives))

    @cached_property
    def _questions(self) -> TokenisedCorpus:
        return questions(chain(*self._valid[0], self._invalid), self.unit)

    @cached_property
    def _seen(self) -> list[Sentence]:
        """The first distinct sentences of the corpus. They are the listing's samples."""
        return list(dict.fromkeys(self.train.sentences))[: self.sampling.samples]

    def _judge(self, sentences: Iterator[Sentence]) -> dict[Sentence, bool]:
        asked = questions(sentences, self.unit)
        if self.golden is not None:
            return derives(self.golden, asked, replace(self.settings, choices="auto"))
        assert self.oracle is not None
        answers = self.oracle.accepts([joined(sentence, self.unit) for sentence in asked.sentences])
        return dict(zip(asked.sentences, answers, strict=True))

    def _input_warnings(self) -> Iterator[Notice]:
        if self.golden is not None:
            yield from self.golden.warnings
        seen = set(self.train.sentences)
        test = self.test.tokenised(self.unit).sentences if self.test else ()
        if overlap := sum(sentence in seen for sentence in test):
            yield Notice(
                f"{overlap} of the {len(test)} test sentences are also in the corpus",
                "recall and held-out bits flatter a grammar that memorised them",
            )
        if overlap := len(seen.union(test).intersection(self._invalid)):
            cause = f"{overlap} of the negatives are also in the corpus or the test set"
            yield Notice(cause, "check --negatives")

    def _doubts_about_the_judge(self, is_valid: dict[Sentence, bool]) -> Iterator[Notice]:
        refused = shortest(sentence for sentence in self._seen if not is_valid[sentence])
        if refused is not None:
            place = self.train.places[self.train.sentences.index(refused)]
            cause = "this sentence of the corpus is judged invalid"
            yield Notice(cause, "check --golden or --oracle", place)
        if self.oracle and (timeouts := self.oracle.timeouts):
            cause = f"the oracle timed out on {timeouts} sentences, which count as invalid"
            yield Notice(cause, "raise --oracle-timeout")
