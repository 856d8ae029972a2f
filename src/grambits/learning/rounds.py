"""The one loop of the search: take what its grammar gets wrong, patch it in, and search again.

The search begins with a few thousand tokens. The rest of the corpus and the negatives join in the
same way, a few in each round.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from grambits.base.parallel import spread
from grambits.learning.budget import Budget
from grambits.learning.corpus import LexedCorpus
from grambits.learning.rules import RuleCounts, start_of, summed
from grambits.learning.search.descent import TrainingSet
from grambits.learning.search.lengths import is_cut_off
from grambits.learning.search.patching import patched
from grambits.learning.search.runs import Fresh, ScoredRules, SearchRun
from grambits.learning.thresholds import first_that_fit

FIRST_TOKENS, JOINING_TOKENS, NEGATIVE_TOKENS = 2500, 250, 1500
"""The tokens that the search begins with, that join in each round, and that it has of negatives."""

WORK_PER_TOKEN, MOST_WORK = 6000, 10_000_000
"""These set the work of one run at an effort of 1, in the units of `Clock`.

A core does about a million a second.
"""

NEGATIVE_COPIES = 4
"""A negative counts so many times, since it was chosen on purpose."""

WORK_FOR_PROCESSES = 3_000_000
"""Smaller runs do not repay starting processes."""


class Rounds:
    """`found` has the best grammars so far, the best first. They derive the evidence."""

    def __init__(self, corpus: LexedCorpus, budget: Budget, random: Random) -> None:
        self.corpus, self.budget, self.random = corpus, budget, random
        self.found: list[ScoredRules] = []
        sentences = corpus.balanced(corpus.sentences)
        if sum(map(len, sentences)) > FIRST_TOKENS:
            sentences = list(dict.fromkeys(sentences))
            if corpus.terminals.lexer is None:
                sentences.sort(key=len)
            sentences = first_that_fit(sentences, FIRST_TOKENS)
        matches = corpus.terminals.matches()
        self.evidence = TrainingSet(
            matches, corpus.brackets, sentences, [], corpus.roles, is_cut_off(sentences)
        )

    def start(self, deadline: float) -> None:
        """Search from nothing."""
        self.evidence = replace(self.evidence, negatives=_negatives(self.corpus.invalid))
        self._search(self.evidence, list(Fresh), deadline)

    def next(self, deadline: float, *, afresh: bool) -> bool:
        """Let more evidence join, search again, and return whether anything has changed.

        One run goes on from the best grammar, and another from the second best or else `afresh`.
        """
        corpus, before, old = self.corpus, self.found[0], self.evidence
        missed = corpus.missed(before.counts, corpus.balanced(corpus.sentences))
        joining = first_that_fit(missed, JOINING_TOKENS)
        sentences = [*old.sentences, *joining]
        first, *others = (self.covering(scored.counts, sentences) for scored in self.found[:2])
        derived = sorted(corpus.trees(first, corpus.invalid), key=len)
        negatives = _negatives([*first_that_fit(derived, NEGATIVE_TOKENS // 2), *old.negatives])
        evidence = replace(old, sentences=sentences, negatives=negatives)
        second = self.random.choice(list(Fresh)) if afresh or not others else others[0]
        self._search(evidence, [first, second], deadline)
        return bool(joining) or abs(self.found[0].bits - before.bits) > 1

    def covering(self, counts: RuleCounts, sentences: Sequence[str]) -> RuleCounts:
        """Return the grammar with new rules for the sentences. If time runs out, it lists them."""
        corpus, start = self.corpus, start_of(counts)
        missed, at_once = corpus.missed(counts, sentences), 4
        while missed and not self.budget.is_over:
            goals = {start + sentence: 1 for sentence in missed[:at_once]}
            counts = patched(counts, goals, corpus.terminals.matches(), corpus.brackets)
            missed, at_once = corpus.missed(counts, missed[at_once:]), 2 * at_once
        return summed([*counts.items(), *((start + sentence, 1) for sentence in missed)])

    def _search(
        self, evidence: TrainingSet, starts: Sequence[RuleCounts | Fresh], deadline: float
    ) -> None:
        """Make a run from each start. Each has a seed, so the number of cores changes nothing."""
        budget = self.budget
        work = min(WORK_PER_TOKEN * sum(map(len, evidence.sentences)), budget.scaled(MOST_WORK))
        jobs = budget.execution.jobs if work >= WORK_FOR_PROCESSES else 1
        runs = [
            SearchRun(evidence, budget.weight, str(self.random.random()), deadline, start, work)
            for start in starts
        ]
        results = spread(_result, runs, jobs, budget.execution.scheduler, processes=True)
        found = list(filter(None, results))
        if found:
            self.evidence, self.found = evidence, sorted(found, key=lambda scored: scored.bits)
        budget.ran_out |= time.time() > deadline


def _negatives(sentences: Iterable[str]) -> list[str]:
    """Return the first few invalid sentences. Each is repeated as often as it counts."""
    some = first_that_fit(list(dict.fromkeys(sentences)), NEGATIVE_TOKENS)
    return [sentence for sentence in some for _ in range(NEGATIVE_COPIES)]


def _result(run: SearchRun) -> ScoredRules | None:
    return run.result() if time.time() < run.deadline else None
