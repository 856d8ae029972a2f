"""Measure each grammar of a comparison: its bits, and how near its language is to the true one.

The grammars are scored and sampled in parallel. The judge is then asked about all the samples at
once, so that no sentence goes to the oracle twice.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from grambits.base.parallel import PROCESSES, parallel_map
from grambits.base.tokens import Unit
from grambits.corpus.corpus import Corpus
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.judging.comparing.accuracy import Draws, is_empty
from grambits.judging.comparing.contenders import Contender, GivenGrammar, HeldOut, Listing
from grambits.judging.comparing.entry import Entry
from grambits.judging.comparing.examiner import Examiner
from grambits.judging.comparing.gathering import Unranked
from grambits.judging.comparing.spacing import gap_symbols
from grambits.scoring.hints import hints
from grambits.scoring.result import Score
from grambits.scoring.settings import Settings

if TYPE_CHECKING:  # These load the compiler, which `--help` and the learner should not wait for.
    from grambits.scoring.saving.saved_bits import Saving
    from grambits.scoring.saving.text_model import TextModel

Criterion = Literal["total_bits", "saved_bits", "test_bits"]
"""The figure that decides a ranking. `test_bits` encode the test set by each grammar's choices."""


class ContestResults(NamedTuple):
    """What a contest found. `judge_warnings` say that the judge accepts invalid text."""

    entries: list[Entry]
    errors: list[Unranked]
    warnings: list[Notice]
    judge_warnings: list[Notice]


class _Unjudged(NamedTuple):
    """An entry that lacks only its precision, with the samples that the judge must see."""

    entry: Entry
    draws: Draws
    warnings: Sequence[Notice]


@dataclass(frozen=True, kw_only=True)
class Contest:
    """What all the grammars are measured against.

    Every file has been read already, so a contest can be sent to another machine. The totals are
    measured on `corpus`, which is `test` itself if the user gave only a test set.
    """

    unit: Unit
    corpus: Corpus
    test: Corpus | None
    examiner: Examiner
    settings: Settings
    ranked_by: Criterion
    is_by_weights: bool
    """Whether every grammar has weights, so that they are compared as language models."""

    def results(
        self, found: Sequence[GivenGrammar | Unranked], baselines: Sequence[Contender]
    ) -> ContestResults:
        """Return an entry for each grammar in the order given, and then one for each baseline."""
        examiner, judge_warnings = self.examiner, []
        warnings = [*self._input_warnings(found), *examiner.warnings()]
        _ = self._model  # Build it once here, so that the workers get it ready-made.
        attempts = parallel_map(self._attempt, found, self.settings, "Scoring grammars", PROCESSES)
        errors = [attempt for attempt in attempts if isinstance(attempt, Unranked)]
        measured = [attempt for attempt in attempts if isinstance(attempt, _Unjudged)]
        measured += map(self._measure, baselines)
        entries = [entry for entry, _, _ in measured]
        if examiner.judge:
            samples = [sentence for _, draws, _ in measured for sentence in chain(*draws)]
            is_valid = examiner.validity(samples)
            judge_warnings = examiner.accepts_too_much(is_valid)
            warnings += [*judge_warnings, *examiner.rejects_too_much(is_valid)]
            entries = [
                replace(entry, accuracy=entry.accuracy.with_precision(draws, is_valid))
                for entry, draws, _ in measured
            ]
        warnings += [notice for _, _, notices in measured for notice in notices]
        # The golden grammar may be ranked too, and would warn twice.
        return ContestResults(entries, errors, list(dict.fromkeys(warnings)), judge_warnings)

    def _attempt(self, contender: GivenGrammar | Unranked) -> _Unjudged | Unranked:
        if isinstance(contender, Unranked):
            return contender
        try:
            return self._measure(contender)
        except GrambitsError as error:
            return Unranked(contender.name, error)

    def _measure(self, contender: Contender) -> _Unjudged:
        score = contender.score(self.corpus.tokenised(self.unit), self.settings)
        covered = {self.corpus: [index not in score.failures for index in range(score.sentences)]}
        saving, warnings = self._saving(contender, score, covered.get(self.test or self.corpus))
        held_out = self._held_out(contender, score, saving)
        if self.test and held_out:
            covered[self.test] = list(held_out.covered)
        by_sentence = [
            dict(zip(corpus.tokenised(self.unit).sentences, flags, strict=True))
            for corpus, flags in covered.items()
        ]
        accuracy = self.examiner.coverage(score.grammar, contender.is_baseline, by_sentence)
        signature = "|".join([score.signature, *self._test_signature])
        entry = Entry(contender, score, signature, saving, held_out, accuracy)
        if contender.is_baseline:
            # The listing's samples are sentences of the corpus, and [no grammar] has none.
            samples = self.examiner.corpus_sample if score.grammar.rules else ()
            return _Unjudged(entry, Draws(samples), ())

        coverage_hints: list[Notice] = []
        if not self.examiner.is_drawn:
            for corpus, flags in covered.items():
                coverage_hints += hints(score.grammar, corpus, flags, self.settings)
        if is_empty(score.grammar) and not self.settings.free_stop:
            notice = Notice(
                f"the language of {contender.name} is empty", "add a rule that ends the recursion"
            )
            draws, problems = Draws(), [] if score.grammar.warnings else [notice]
        else:
            purpose = f"the precision of {contender.name}"
            draws, problems = self.examiner.draws(score.grammar, purpose)
        warnings += [*coverage_hints, *score.grammar.warnings, *problems]
        return _Unjudged(replace(entry, coverage_hints=coverage_hints), draws, warnings)

    def _saving(
        self, contender: Contender, score: Score, covered: Sequence[bool] | None
    ) -> tuple[Saving | None, list[Notice]]:
        """Return the saved bits, if the contender has any, and the warnings.

        If they are past a limit, that is an error only where they decide the ranking. `covered`
        says which of the measured sentences are covered, if that is known already.
        """
        from grambits.scoring.saving.saved_bits import (
            Saving,
            has_saved_bits,
            listing_saving,
            saving,
        )

        model = self._model
        if not has_saved_bits(score.grammar, self.settings):
            return None, []
        if isinstance(contender, Listing):
            return listing_saving(self._training.sentences, model), []
        if contender.is_baseline:
            # [no grammar] saves nothing, and needs no bits to say which sentences it misses.
            count = len(model.sentence_bits)
            return Saving([0.0] * count, [False] * count, 0.0, model.bits), []
        try:
            return saving(score.grammar, model, self.settings, covered), []
        except GrambitsError as error:
            if self.ranked_by == "saved_bits":
                raise
            cause = f"the saved bits of {contender.name} are not measured: {error.cause}"
            return None, [Notice(cause, error.remedy, error.place)]

    def _held_out(
        self, contender: Contender, score: Score, saving: Saving | None
    ) -> HeldOut | None:
        if self.test is None:
            return None
        if saving and self.ranked_by == "saved_bits":
            return HeldOut.of(saving, self._model)
        if self.test is self.corpus:
            score = contender.score(self._training, self.settings)
        return contender.held_out(score, self.test.tokenised(self.unit))

    @cached_property
    def _model(self) -> TextModel:
        """The bigram model of the text that all grammars share for their saved bits."""
        from grambits.scoring.saving.text_model import TextModel

        return TextModel((self.test or self.corpus).tokenised(self.unit), self.settings.alphabet)

    @cached_property
    def _training(self) -> TokenisedCorpus:
        """The sentences that a contender may memorise, which never include the test set."""
        return (Corpus([]) if self.corpus is self.test else self.corpus).tokenised(self.unit)

    @cached_property
    def _test_signature(self) -> list[str]:
        """The parts that a test set adds to a signature: its code, and its hash."""
        if self.test is None:
            return []
        code = ["saved"]
        if self.ranked_by == "test_bits":
            settings = self.settings if self.is_by_weights else self.settings.held_out()
            choices = "weights" if self.is_by_weights else settings.choices
            code = [choices, "sum" if settings.summed else "best"]
        return ["test", *code, self.test.tokenised(self.unit).digest]

    def _input_warnings(self, found: Sequence[GivenGrammar | Unranked]) -> Iterator[Notice]:
        seen = set(self._training.sentences)
        test = self.test.tokenised(self.unit).sentences if self.test else ()
        if overlap := sum(sentence in seen for sentence in test):
            yield Notice(
                f"{overlap} of the {len(test)} test sentences are also in the corpus",
                "a grammar that has memorised them will look better than it is",
            )
        golden = self.examiner.judge and self.examiner.judge.golden
        if golden and self.examiner.is_drawn and gap_symbols(golden):
            grammars = [given.grammar for given in found if isinstance(given, GivenGrammar)]
            if not all(map(gap_symbols, grammars)):
                cause = (
                    "the golden grammar's samples have random white space, so recall may be too low"
                )
                yield Notice(cause, "give --corpus or --test, to show how real text is spaced")


def criterion(grammars: Sequence[Grammar], settings: Settings, has_test: bool) -> Criterion:
    """Return what decides the ranking of these grammars."""
    from grambits.scoring.saving.saved_bits import has_saved_bits

    if not has_test:
        return "total_bits"
    is_explicit = settings.choices != "auto" or settings.ambiguity != "auto"
    can_save = all(has_saved_bits(grammar, settings) for grammar in grammars)
    if is_explicit or settings.free_stop or not can_save or is_by_weights(grammars, settings):
        return "test_bits"
    return "saved_bits"


def is_by_weights(grammars: Sequence[Grammar], settings: Settings) -> bool:
    """Return whether the grammars are compared as language models."""
    has_weights = bool(grammars) and all(grammar.weighted for grammar in grammars)
    return settings.choices == "weights" or (settings.choices == "auto" and has_weights)
