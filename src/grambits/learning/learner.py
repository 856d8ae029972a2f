"""Learn a grammar in two ways, and prefer the one that the samples bear out.

    learner = Learner(["[]", "[1]", "[2,[3]]"], "chars", budget)
    learner.run()
    print(source_as_lark(learner.source()))

Merging is quick and cautious, and sees the whole corpus. The search for a short description finds
deeper structure. But where the samples show many things only once, as files that people wrote do,
its guesses about those let in much that is invalid.

Neither asks an oracle. If there is one, `infer` also runs the learner in asking/.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cached_property
from random import Random

from grambits.base.progress import track
from grambits.base.tokens import Unit
from grambits.grammar.source.expressions import Source
from grambits.learning.budget import Budget
from grambits.learning.corpus import LexedCorpus, shuffled
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.merging.grammar import merged_grammar
from grambits.learning.oracle import SampleText
from grambits.learning.rounds import Rounds
from grambits.learning.rules import RuleCounts
from grambits.learning.thresholds import FEW_SAMPLES

ROUNDS, PATIENCE = 10, 4
"""At an effort of 1 the search has at most `ROUNDS`. It ends after `PATIENCE` idle ones."""

RECALL_LEAD, RECALL_FACTOR, PROMISING_RECALL = 1 / 3, 4, 0.9
"""The search beats merging if its estimated recall is higher by the lead, or by the factor.

A search that has not won yet gets more rounds only if its recall is at least `PROMISING_RECALL`.
"""

FINISHING_FACTOR = 6.0
"""Writing and scoring a grammar take about so many times as long as lexing the corpus."""


class Learner:
    """Learns a grammar from distinct `texts`. Their order does not change the result."""

    def __init__(
        self,
        texts: Sequence[SampleText],
        unit: Unit,
        budget: Budget,
        negatives: Sequence[SampleText] = (),
        *,
        lexer: Lexer | None = None,
    ) -> None:
        self.budget, random, began = budget, Random(budget.seed), time.time()
        self.corpus = corpus = LexedCorpus(shuffled(texts, random), unit, lexer, negatives)
        budget.deadline -= FINISHING_FACTOR * (time.time() - began)
        self.merged = merged_grammar(corpus.balanced(corpus.sentences), corpus.roles)
        self._rounds = Rounds(corpus, budget, random)

    def run(self, share: float = 1.0) -> None:
        """Search until rounds bring nothing, or Ctrl-C, or this share of the time is spent."""
        with self.budget.interruptible():
            self._search(time.time() + share * (self.budget.deadline - time.time()))

    @property
    def has_search_won(self) -> bool:
        found = self._rounds.found
        return bool(found) and self._beats_merging(found[0].counts)

    def source(self) -> Source:
        """Return the grammar to prefer as one over text. It derives every sample."""
        corpus, rounds = self.corpus, self._rounds
        if not self.has_search_won:
            return corpus.source(self.merged)
        sentences = corpus.balanced(corpus.sentences)
        return corpus.source(rounds.covering(rounds.found[0].counts, sentences))

    @cached_property
    def _merged_recall(self) -> float:
        return self.corpus.recall(self.merged)

    def _beats_merging(self, searched: RuleCounts) -> bool:
        """Return whether to prefer the searched grammar to the merged one.

        Negatives decide first. Otherwise the search wins if every rule that it found is used by
        several samples, if its recall is much higher, or if the samples are too few for merging.
        """
        corpus = self.corpus
        errors = [len(corpus.trees(counts, corpus.invalid)) for counts in (searched, self.merged)]
        if errors[0] != errors[1]:
            return errors[0] < errors[1]
        recall = corpus.recall(searched)
        merged = self._merged_recall
        has_lead = recall > min(merged + RECALL_LEAD, RECALL_FACTOR * merged)
        return recall == 1 or has_lead or len(corpus.sentences) < FEW_SAMPLES

    def _search(self, deadline: float) -> None:
        budget, rounds = self.budget, self._rounds
        if budget.is_over or not rounds.evidence.sentences:
            return
        rounds.start(deadline)
        idle, most = 0, budget.scaled(ROUNDS)
        for number in track(range(most), most, "Searching"):
            if budget.is_over or time.time() > deadline or not rounds.found or idle >= PATIENCE:
                break
            best = rounds.found[0].counts
            is_promising = number < PATIENCE / 2 and self.corpus.recall(best) >= PROMISING_RECALL
            if not is_promising and not self._beats_merging(best):
                break
            idle = 0 if rounds.next(deadline, afresh=number % 2 == 0) else idle + 1
