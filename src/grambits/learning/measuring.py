"""Measure the precision and the recall of a learned grammar, and choose between two grammars."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from statistics import harmonic_mean
from typing import NamedTuple

from grambits.base.tokens import Unit
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.grammar.rules import Grammar
from grambits.judging.comparing.accuracy import Sampling, derives, questions
from grambits.learning.budget import Budget
from grambits.learning.corpus import RECALL_TOKENS, shuffled
from grambits.learning.learner import Learner
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.oracle import Questions, SampleText, sample_text
from grambits.learning.result import EbnfGrammar, Share
from grambits.learning.thresholds import FEW_SAMPLES, FOLDS, first_that_fit
from grambits.scoring.settings import Settings

PRECISION_SAMPLES = 200
"""A precision is measured on so many samples, but with at most a tenth of the queries."""

HELD_OUT_SAMPLES = 30
"""Merging is quick, so it is measured on further folds until so many samples were held out."""

ASKING_LEAD = 0.03
"""A grammar that was learned by asking is harder to read, so its F1 must be higher by this."""


class Candidate(NamedTuple):
    """A grammar, and those of its measures that could be taken."""

    written: EbnfGrammar
    precision: Share | None = None
    recall: Share | None = None

    @property
    def f1(self) -> float:
        """The F1, in which a measure that is missing counts as perfect."""
        shares = self.precision, self.recall
        return harmonic_mean([share.value if share else 1 for share in shares])


def does_asking_win(unasked: Candidate, asked: Candidate, lexicon: Lexicon, budget: Budget) -> bool:
    """Compare the two by F1.

    A few held-out samples can understate the first grammar's recall. So it counts as at least the
    share of the second's samples that the first derives.
    """
    sampling = Sampling(PRECISION_SAMPLES, budget.seed, seeks_counterexamples=False)
    drawn = sampling.draws(asked.written.grammar, lexicon).counted
    of_drawn = Share(len(derived(unasked.written.grammar, drawn, _quick(budget))), len(drawn) or 1)
    if not (unasked.recall and asked.recall) or of_drawn.value > unasked.recall.value:
        unasked = unasked._replace(recall=of_drawn)
    return asked.f1 > unasked.f1 + ASKING_LEAD


def derived(grammar: Grammar, texts: Sequence[SampleText], settings: Settings) -> list[Sentence]:
    answers = derives(grammar, questions(map(tuple, texts), grammar.unit), settings)
    return [sentence for sentence, is_derived in answers.items() if is_derived]


def precision_of(
    written: EbnfGrammar, asked: Questions, samples: int, lexicon: Lexicon, budget: Budget
) -> Share | None:
    """Return how many samples of the grammar the oracle accepts, or None if there is no time."""
    with budget.interruptible():
        if samples and budget.seconds_left:
            sampling = Sampling(samples, budget.seed, seeks_counterexamples=False)
            drawn = sampling.draws(written.grammar, lexicon).counted
            if answers := asked.ask([sample_text(sentence, asked.unit) for sentence in drawn]):
                return Share(sum(answers.values()), len(answers))
    return None


def held_out_recall(
    texts: Sequence[SampleText],
    unit: Unit,
    negatives: Sequence[SampleText],
    lexer: Lexer | None,
    budget: Budget,
    *,
    searches: bool,
) -> Share | None:
    """Learn anew without a fifth of the texts, and return how many of that fifth are derived."""
    chosen = first_that_fit(shuffled(texts, Random(budget.seed)), RECALL_TOKENS)
    passed = tried = 0
    with budget.interruptible():
        for fold in range(1 if searches else FOLDS):
            if len(chosen) < FEW_SAMPLES or tried >= HELD_OUT_SAMPLES or budget.is_over:
                break
            held_out = chosen[fold::FOLDS]
            trained = [text for index, text in enumerate(chosen) if index % FOLDS != fold]
            learner = Learner(trained, unit, budget, negatives, lexer=lexer)
            if searches:
                learner.run()
            if budget.is_over:  # A search that was cut short would mislead.
                break
            passed += len(derived(EbnfGrammar(learner.source()).grammar, held_out, _quick(budget)))
            tried += len(held_out)
    return Share(passed, tried) if tried else None


def _quick(budget: Budget) -> Settings:
    return Settings(engine="compiled", jobs=budget.execution.jobs)
