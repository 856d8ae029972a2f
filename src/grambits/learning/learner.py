"""The one loop of learning: take the samples that the best grammar misses, patch it, and search.

    learner = Learner(["[]", "[1]", "[2,[3]]"], "chars", budget)
    learner.run()
    print(source_as_lark(learner.source()))

The rest of a large corpus, the negatives, an oracle and a user's grammar only feed that loop.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from random import Random

from grambits.learning.budget import Budget
from grambits.learning.lexing.guessing import guess_lexer
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.lexing.terminals import Sample, Terminals
from grambits.learning.oracle import Questions, Text
from grambits.learning.probing import Probes
from grambits.learning.search.descent import Evidence
from grambits.learning.search.parsing import TokenParser, Tree
from grambits.learning.search.patching import patched
from grambits.learning.search.rules import ROOT, Counts, listing, summed
from grambits.learning.search.runs import Found, Run
from grambits.learning.spelling.observations import Observations
from grambits.learning.spelling.spelling import spelled
from grambits.parallel import spread
from grambits.progress import track
from grambits.source.expressions import Source
from grambits.tokens import Unit

FRESH_STARTS, ROUNDS, PATIENCE = 4, 6, 3
"""At an effort of 1: the runs from nothing, the rounds after them, and how many rounds in a row
may bring nothing."""

RUNS_IN_A_ROUND = 2

WORK_PER_TOKEN, MOST_WORK = 2000, 3_000_000
"""The work of one run. A core does about 1.5 million units a second."""

WORK_FOR_PROCESSES = 1_000_000
"""Smaller runs do not repay starting processes."""

SEARCHED_TOKENS, JOINING_TOKENS = 12_000, 3000
"""The search begins with at most so many tokens, and so many more may join in each round."""

ORACLE_ROUNDS, FEWEST_ORACLE_ROUNDS = 10, 3
"""The questions are shared among so many further rounds: at an effort of 1, and at the least."""

NEGATIVE_COPIES = 4
"""A user's negative counts as so many of the oracle's, since it was chosen on purpose."""

GUESSED_CHARACTERS = 500_000
"""The lexer is guessed from so much of the corpus."""

FINISHING_FACTOR = 6.0
"""Spelling and scoring a grammar take about so many times as long as lexing the corpus."""

GRACE_SECONDS = 1.0
"""Even when the time is up, missed samples are patched for so long before the rest are listed."""


class Learner:
    """`texts` are distinct, and their order changes nothing.

    `start` returns a grammar over the terminals, which takes the place of the fresh starts.
    """

    def __init__(
        self,
        texts: Sequence[Text],
        unit: Unit,
        budget: Budget,
        negatives: Sequence[Text] = (),
        questions: Questions | None = None,
        *,
        lexer: Lexer | None = None,
        start: Callable[[Terminals], Counts] | None = None,
    ) -> None:
        self.unit, self.budget, self.questions = unit, budget, questions
        self.random, began = Random(budget.seed), time.time()
        texts = self.random.sample(sorted(texts, key=tuple), len(texts))
        if unit == "chars" and lexer is None:
            guessed_from = [texts[i] for i in fitting(map(len, texts), GUESSED_CHARACTERS)]
            lexer = guess_lexer(["".join(text) for text in guessed_from])
        self.terminals = Terminals(texts, lexer)
        budget.deadline -= FINISHING_FACTOR * (time.time() - began)
        self._start = start(self.terminals) if start else None
        self._confirmed: list[Sample] = []
        """What the oracle found valid."""
        self._refused: dict[str, int] = {
            self.terminals.sample(text).sentence: NEGATIVE_COPIES for text in negatives
        }
        """The sentences of invalid texts, and how many times each counts."""
        self.evidence = self._evidence(self._first_sentences())
        self._best: Found | None = None

    @property
    def best(self) -> Found:
        """The best grammar so far. Before any search, it is the one that a search starts from."""
        if self._best is None:
            start = self._start_for(self._start, self.evidence)
            self._best = Run(self.evidence, self.budget.weight, "", 0.0, start, 0).result()
        return self._best

    def run(self) -> None:
        """Search until rounds bring nothing, or the budget is spent, or Ctrl-C is pressed."""
        budget, candidates = self.budget, []
        with budget.interruptible():
            # An oracle gets at least half of the time.
            asking_time = (time.time() + budget.deadline) / 2 if self.questions else budget.deadline
            if not budget.is_over:
                runs = RUNS_IN_A_ROUND if self._start else budget.scaled(FRESH_STARTS)
                self._search(self._start, self.evidence, runs, asking_time)
            idle, rounds = 0, budget.scaled(ROUNDS)
            for _ in track(range(rounds), rounds, "Searching"):
                if budget.is_over or idle >= max(PATIENCE, budget.scaled(PATIENCE)):
                    break
                idle = 0 if self._round([], asking_time) else idle + 1
            rounds = max(budget.scaled(ORACLE_ROUNDS), FEWEST_ORACLE_ROUNDS)
            for rounds_left in range(rounds, 0, -1):
                if not self.questions or not self.questions.left or budget.is_over:
                    break
                candidates.append(self.best)
                if (confirmed := self._ask(self.questions, rounds_left)) is None:
                    break
                self._round(confirmed, budget.deadline)
        if candidates:
            self._best = min([self.best, *reversed(candidates)], key=self._wrong_answers)

    def source(self) -> Source:
        """Return the best grammar so far as one over text. It derives every sample."""
        samples = self.terminals.samples
        sentences = list(dict.fromkeys(sample.sentence for sample in samples))
        counts = self._covering(self.best.counts, sentences)
        trees = self._trees(counts, [*sentences, *(each.sentence for each in self._confirmed)])
        if not all(map(trees.get, sentences)):  # The patches have made it too ambiguous to parse.
            counts = listing(sentences)
            trees = self._trees(counts, sentences)
        used = {node.rule for tree in trees.values() if tree for node in tree}
        counts = {rule: uses for rule, uses in counts.items() if rule in used}
        seen = Observations(counts)
        for sample in chain(samples, self._confirmed):
            if tree := trees.get(sample.sentence):
                seen.add(tree, sample.tokens)
        return spelled(counts, seen, self.terminals, self.unit)

    def _first_sentences(self) -> list[str]:
        """Return what the search begins with. Repeats come last, so a large corpus gives none."""
        sentences = [sample.sentence for sample in self.terminals.samples]
        if sum(map(len, sentences)) <= SEARCHED_TOKENS:
            return sentences
        distinct = list(dict.fromkeys(sentences))
        if self.terminals.lexer is None or min(map(len, distinct)) > SEARCHED_TOKENS:
            distinct.sort(key=len)
        return [distinct[index] for index in fitting(map(len, distinct), SEARCHED_TOKENS)]

    def _evidence(self, sentences: Sequence[str]) -> Evidence:
        """A negative with the sentence of a valid text is wrong inside a token, not by any rule."""
        terminals = self.terminals
        valid = {sample.sentence for sample in chain(terminals.samples, self._confirmed)}
        negatives = [each for each in Counter(self._refused).elements() if each not in valid]
        brackets, delimiters = terminals.brackets(sentences), terminals.delimiters()
        return Evidence(terminals.matches(), brackets, sentences, delimiters, negatives)

    def _round(self, confirmed: Sequence[str], deadline: float) -> bool:
        """Let missed and `confirmed` sentences join, search, and return whether that helped."""
        before, searched = self.best, set(self.evidence.sentences)
        valid = (sample.sentence for sample in chain(self.terminals.samples, self._confirmed))
        missed = self._missed(before.counts, (each for each in valid if each not in searched))
        waiting = [each for each in dict.fromkeys([*missed, *confirmed]) if each not in searched]
        joining = [waiting[index] for index in fitting(map(len, waiting), JOINING_TOKENS)]
        evidence = self._evidence([*self.evidence.sentences, *joining])
        self._search(before.counts, evidence, RUNS_IN_A_ROUND, deadline)
        return bool(joining) or self.best.bits < before.bits - 1

    def _search(self, counts: Counts | None, evidence: Evidence, runs: int, until: float) -> None:
        """Keep the best of some runs. Each has its own seed, so the cores change nothing."""
        budget, start = self.budget, self._start_for(counts, evidence)
        work = min(WORK_PER_TOKEN * sum(map(len, evidence.sentences)), MOST_WORK)
        jobs = budget.execution.jobs if work >= WORK_FOR_PROCESSES else 1
        seeds = [str(self.random.random()) for _ in range(runs)]
        own_work = work if start else work // 2
        tasks = [Run(evidence, budget.weight, seed, until, start, own_work) for seed in seeds]
        best = None
        for found in spread(_result, tasks, jobs, budget.execution.scheduler, processes=True):
            if found and (best is None or found.bits < best.bits):
                self._best = best = found
                self.evidence = evidence
        budget.ran_out |= time.time() > until

    def _start_for(self, counts: Counts | None, evidence: Evidence) -> Counts | None:
        """Return the grammar patched for the evidence, or None if a run must start afresh."""
        if counts is None:
            return None
        counts = self._covering(counts, evidence.sentences)
        return None if self._missed(counts, evidence.sentences) else counts

    def _covering(self, counts: Counts, sentences: Sequence[str]) -> Counts:
        """Return the grammar patched for more and more sentences, until it misses none."""
        start = next(rule[1] for rule in counts if rule[0] == ROOT)
        missed, at_once, began = self._missed(counts, sentences), 4, time.time()
        matches, brackets = self.terminals.matches(), self.evidence.brackets
        while missed and (not self.budget.is_over or time.time() < began + GRACE_SECONDS):
            goals = {start + sentence: 1 for sentence in missed[:at_once]}
            counts = patched(counts, goals, matches, brackets)
            missed, at_once = self._missed(counts, missed[at_once:]), 2 * at_once
        return summed([*counts.items(), *((start + sentence, 1) for sentence in missed)])

    def _trees(self, counts: Counts, sentences: Iterable[str]) -> dict[str, Tree | None]:
        distinct = list(dict.fromkeys(sentences))
        if not distinct:
            return {}
        trees = TokenParser(counts, self.terminals.matches()).trees(distinct)
        return dict(zip(distinct, trees, strict=True))

    def _missed(self, counts: Counts, sentences: Iterable[str]) -> list[str]:
        """Return the sentences that the grammar does not derive, the shortest first."""
        trees = self._trees(counts, sentences)
        return sorted((sentence for sentence, tree in trees.items() if not tree), key=len)

    def _ask(self, questions: Questions, rounds_left: int) -> list[str] | None:
        """Put one round's questions. Return the valid sentences, or None if nothing is new."""
        wanted, confirmed, before = math.ceil(questions.left / rounds_left), [], questions.count
        searched = set(self.evidence.sentences)
        for propose, share in ((Probes.samples, (wanted + 1) // 2), (Probes.neighbours, wanted)):
            valid = [s for s in self.terminals.samples if s.sentence in searched] + self._confirmed
            probes = Probes(self.best.counts, self.terminals, valid, self.random)
            texts = questions.new(propose(probes, share), before + share - questions.count)
            # Half of the time is kept for learning from the answers.
            seconds = (self.budget.deadline - time.time()) / 2
            for text, is_valid in questions.ask(texts, seconds).items():
                sample = self.terminals.sample(text)
                if is_valid:
                    self._confirmed.append(sample)
                    confirmed.append(sample.sentence)
                else:
                    self._refused.setdefault(sample.sentence, 1)
            self.budget.ran_out |= bool(questions.new(texts, 1))
        return confirmed if questions.count > before else None

    def _wrong_answers(self, found: Found) -> int:
        """Return on how many of the oracle's answers and the negatives the grammar is wrong."""
        valid = [sample.sentence for sample in self._confirmed]
        trees = self._trees(found.counts, [*valid, *self._refused])
        return sum(not trees[s] for s in valid) + sum(bool(trees[s]) for s in self._refused)


def fitting(sizes: Iterable[int], room: int) -> list[int]:
    """Return the indices of the sizes that fit in turn, or of the first if none does."""
    listed, chosen = list(sizes), []
    for index, size in enumerate(listed):
        if size <= room:
            chosen.append(index)
            room -= size
    return chosen or [0][: len(listed)]


def _result(run: Run) -> Found | None:
    return run.result() if time.time() < run.deadline else None
