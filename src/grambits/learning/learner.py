"""Learn a grammar in two ways, and prefer the one that the samples bear out.

    learner = Learner(["[]", "[1]", "[2,[3]]"], "chars", budget)
    learner.run()
    print(source_as_lark(learner.source()))

Merging is quick and cautious, and sees the whole corpus. The search for a short description finds
deeper structure. But where the samples show many things only once, as files that people wrote do,
its guesses about those let in much that is invalid.
"""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from random import Random

from grambits.base.progress import track
from grambits.base.tokens import Unit
from grambits.grammar.source.expressions import Source
from grambits.learning.budget import Budget
from grambits.learning.corpus import LexedCorpus
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.merging.grammar import merged_grammar
from grambits.learning.oracle import Questions, SampleText
from grambits.learning.probing import Probes
from grambits.learning.rounds import Rounds
from grambits.learning.rules import RuleCounts

ROUNDS, PATIENCE = 10, 4
"""At an effort of 1 the search has at most `ROUNDS`. It ends after `PATIENCE` idle ones."""

FEWEST_ORACLE_ROUNDS = 3

FEW_SAMPLES = 15
"""Fewer samples say too little about a grammar's recall."""

RECALL_LEAD, PROMISING_RECALL = 1 / 3, 0.9
"""The search beats merging if its estimated recall is higher by `RECALL_LEAD`.

A search that has not won yet gets more rounds only if its recall is at least `PROMISING_RECALL`.
"""

NEGATIVE_COPIES = 4
"""A user's negative counts as so many of the oracle's, since it was chosen on purpose."""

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
        questions: Questions | None = None,
        *,
        lexer: Lexer | None = None,
    ) -> None:
        self.budget, self.questions = budget, questions
        self.random, began = Random(budget.seed), time.time()
        shuffled = self.random.sample(sorted(texts, key=tuple), len(texts))
        self.corpus = corpus = LexedCorpus(shuffled, unit, lexer)
        budget.deadline -= FINISHING_FACTOR * (time.time() - began)
        for text in negatives:
            corpus.refused[corpus.terminals.sample(text).sentence] = NEGATIVE_COPIES
        self.merged = merged_grammar(corpus.balanced(corpus.sentences), corpus.roles)
        self._merged_recall = corpus.recall(self.merged)
        self._rounds = Rounds(corpus, budget, self.random)
        self._searched: list[RuleCounts] = []
        """The best grammar of the search before each round with the oracle, and at the end."""

    def run(self) -> None:
        """Search until rounds bring nothing, or the budget is spent, or Ctrl-C is pressed."""
        with self.budget.interruptible():
            self._search()
            if self.questions and self._rounds.found:
                self._ask_and_search(self.questions)
        self._searched += [best.counts for best in self._rounds.found[:1]]

    def grammars(self) -> list[RuleCounts]:
        """Return the grammar to prefer, and then the other if there is an oracle to test both."""
        if not self._searched:
            return [self.merged]
        searched = min(reversed(self._searched), key=self.corpus.wrong_answers)
        does_search_win = self._beats_merging(searched)
        if not does_search_win and not self.questions:
            return [self.merged]
        searched = self._rounds.covering(searched, self.corpus.balanced(self.corpus.sentences))
        both = [searched, self.merged] if does_search_win else [self.merged, searched]
        return both if self.questions else both[:1]

    def source(self) -> Source:
        """Return the grammar to prefer as one over text. It derives every sample."""
        return self.corpus.source(self.grammars()[0])

    def _beats_merging(self, searched: RuleCounts) -> bool:
        """Return whether to prefer the searched grammar to the merged one.

        Known errors decide first. Otherwise the search wins if every rule that it found is used by
        several samples, if its recall is much higher, or if the samples are too few for merging.
        """
        corpus = self.corpus
        errors = corpus.wrong_answers(searched), corpus.wrong_answers(self.merged)
        if errors[0] != errors[1]:
            return errors[0] < errors[1]
        recall = corpus.recall(searched)
        has_lead = recall >= self._merged_recall + RECALL_LEAD
        return recall == 1 or has_lead or len(corpus.sentences) < FEW_SAMPLES

    def _search(self) -> None:
        budget, rounds = self.budget, self._rounds
        # An oracle gets at least half of the time.
        deadline = (time.time() + budget.deadline) / 2 if self.questions else budget.deadline
        if budget.is_over or not rounds.evidence.sentences:
            return
        rounds.start(deadline)
        idle, most = 0, budget.scaled(ROUNDS)
        for number in track(range(most), most, "Searching"):
            if budget.is_over or not rounds.found or idle >= (1 if self.questions else PATIENCE):
                break
            best = rounds.found[0].counts
            is_promising = number < PATIENCE / 2 and self.corpus.recall(best) >= PROMISING_RECALL
            if not is_promising and not self._beats_merging(best):
                break
            idle = 0 if rounds.next(deadline, afresh=number % 2 == 0) else idle + 1

    def _ask_and_search(self, questions: Questions) -> None:
        """Alternate between asking and searching, until two rounds in a row find no error."""
        most = max(self.budget.scaled(ROUNDS), FEWEST_ORACLE_ROUNDS)
        flawless_rounds = 0
        for rounds_left in track(range(most, 0, -1), most, "Asking"):
            if not questions.left or self.budget.is_over or flawless_rounds == 2:
                break
            self._searched.append(before := self._rounds.found[0].counts)
            self._ask(questions, math.ceil(questions.left / rounds_left))
            errors = self.corpus.wrong_answers(before)
            flawless_rounds = 0 if errors else flawless_rounds + 1
            if errors:
                self._rounds.next(self.budget.deadline, afresh=rounds_left % 3 == 0)

    def _ask(self, questions: Questions, wanted: int) -> None:
        """Ask about samples of the best grammar, and then about valid texts with one change."""
        corpus, goal = self.corpus, questions.count + wanted
        searched = set(self._rounds.evidence.sentences)
        for propose, left_over in ((Probes.samples, wanted // 2), (Probes.neighbours, 0)):
            valid = [sample for sample in corpus.terminals.samples if sample.sentence in searched]
            counts = self._rounds.found[0].counts
            probes = Probes(counts, corpus.terminals, valid + corpus.confirmed, self.random)
            most = goal - left_over - questions.count
            texts = questions.new(propose(probes, most), most)
            # Half of the time is kept for learning from the answers.
            seconds = (self.budget.deadline - time.time()) / 2
            for text, is_valid in questions.ask(texts, seconds).items():
                sample = corpus.terminals.sample(text)
                if is_valid:
                    corpus.confirmed.append(sample)
                else:
                    corpus.refused.setdefault(sample.sentence, 1)
            self.budget.ran_out |= bool(questions.new(texts, 1))
