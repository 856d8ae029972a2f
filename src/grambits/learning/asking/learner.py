"""Learn a grammar by asking an oracle, in a loop of three steps.

1. Cover: add rules until the samples are derived.
2. Refute: ask about samples of the grammar, and take out the rules that are to blame.
3. Borrow: give each state the bodies of other states that are valid in it too.

states.py says what a state is, and is the place to start.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from grambits.base.progress import track
from grambits.learning.asking.borrowing import borrow
from grambits.learning.asking.classes import Alphabet
from grambits.learning.asking.compacting import compacted
from grambits.learning.asking.covering import Coverer
from grambits.learning.asking.refuting import refute
from grambits.learning.asking.snapshot import Snapshot
from grambits.learning.asking.states import States
from grambits.learning.asking.teacher import Teacher
from grambits.learning.corpus import LexedCorpus
from grambits.learning.lexing.lexer import SIGN
from grambits.learning.oracle import Questions
from grambits.learning.result import Share
from grambits.learning.rules import RuleCounts
from grambits.learning.search.phrases import PhraseBoundaries
from grambits.learning.thresholds import FEW_SAMPLES, FOLDS, VERY_RARE, first_that_fit

FIRST_TOKENS, MOST_TOKENS = 20_000, 200_000
"""The learner begins with so much of the corpus, and never sees more than the second amount."""

LONGEST_SENTENCE = 1000
"""Longer samples are not learned from, since each question about one would be as long."""

BORROWINGS, MOST_ROUNDS = 2, 50
"""How often a stage borrows, and how often it may refute in between."""

STAGE_SHARE = 0.6
"""A stage that adds rules may spend this share of the questions and the time that are left."""

DRAWS = 200
"""A round of refuting draws so many sentences, but at most a fiftieth of the questions."""

LAST_FAILURES = 0.01
"""Refuting ends once at most this share of the grammar's samples is invalid."""


class AskingLearner:
    def __init__(self, corpus: LexedCorpus, questions: Questions, seed: int) -> None:
        self._questions, self._random = questions, Random(seed)
        self._teacher = Teacher(corpus.terminals, questions)
        self._sentences = first_that_fit(corpus.sentences, MOST_TOKENS)
        self._draws = min(DRAWS, math.ceil(questions.most / 50))
        self._brackets = dict(corpus.brackets)
        angles = [corpus.terminals.symbols.get((SIGN, sign), "") for sign in "<>"]
        if all(angles):  # They may be operators as well. The oracle refutes a wrong pairing.
            self._brackets.setdefault(*angles)
        first = first_that_fit(_learnable(self._sentences), FIRST_TOKENS)
        boundaries = PhraseBoundaries.of(first, corpus.brackets, corpus.roles)
        self._alphabet = Alphabet(first, corpus.brackets, boundaries)
        self._snapshot = Snapshot([])
        """The grammar when it last covered the samples. Work that is cut short does not harm it."""
        self.recall: Share | None = None
        """Of a fifth of the samples, those that were derived before they were learned from."""

    def run(self) -> None:
        """Learn until the grammar passes its tests, the budget is spent, or Ctrl-C is pressed."""
        stages = [self._find_classes, self._learn_from_some, self._learn_from_all, self._finish]
        for stage in track(stages, len(stages), "Asking"):
            stage()

    def rules(self) -> RuleCounts:
        """Return the grammar. It is empty if no sample could be covered."""
        return compacted(self._snapshot.rules)

    def _find_classes(self) -> None:
        with self._questions.spending(1 / 4):
            self._alphabet.ask(self._teacher)
        self._states = States(self._alphabet)
        self._coverer = Coverer(self._states, self._alphabet, self._brackets, self._teacher)

    def _learn_from_some(self) -> None:
        """Learn from four fifths of the first samples, and measure the recall on the others."""
        first = first_that_fit(self._sentences, FIRST_TOKENS)
        split = len(first) // FOLDS if len(first) >= FEW_SAMPLES else 0
        held_out, trained = first[:split], first[split:]
        with self._questions.spending(STAGE_SHARE):
            self._grow(trained)
        if held_out:
            # The classes know the terminals of the held-out samples too, which must not count.
            known, missed = set("".join(trained)), self._missed(held_out, self._snapshot)
            passed = sum(known.issuperset(s) and s not in missed for s in held_out)
            self.recall = Share(passed, len(held_out))

    def _learn_from_all(self) -> None:
        with self._questions.spending(STAGE_SHARE):
            self._grow(self._sentences)

    def _finish(self) -> None:
        """Test the grammar more strictly, without taking on further samples."""
        missed = set(self._missed(self._sentences, self._snapshot))
        with self._questions.spending(1):
            self._settle([s for s in self._sentences if s not in missed], LAST_FAILURES)

    def _grow(self, sentences: Sequence[str]) -> None:
        for _ in range(BORROWINGS):
            self._settle(sentences, VERY_RARE)
            borrow(self._states, self._snapshot, self._alphabet, self._teacher)
        self._settle(sentences, VERY_RARE)

    def _settle(self, sentences: Sequence[str], most_failures: float) -> None:
        """Cover and refute in turn, until at most this share of the grammar's samples fails."""
        for _ in range(MOST_ROUNDS):
            self._cover(sentences)
            failures = refute(
                self._states, self._snapshot, self._teacher, self._draws, self._random
            )
            if failures <= most_failures:
                break
        self._cover(sentences)

    def _cover(self, sentences: Sequence[str]) -> None:
        snapshot = Snapshot(self._states.rules())
        if missed := self._missed(_learnable(sentences), snapshot):
            # A sample can be invalid as the teacher spells it, for example if names must differ.
            is_valid = self._teacher.answers(missed)
            self._coverer.cover(list(filter(is_valid.get, missed)), snapshot)
            snapshot = Snapshot(self._states.rules())
        self._snapshot = snapshot

    def _missed(self, sentences: Sequence[str], snapshot: Snapshot) -> list[str]:
        """Return the distinct sentences that are not derived, the shortest first."""
        distinct = sorted(dict.fromkeys(sentences), key=len)
        derived = snapshot.derives([self._states.start + sentence for sentence in distinct])
        return [sentence for sentence, is_in in zip(distinct, derived, strict=True) if not is_in]


def _learnable(sentences: Sequence[str]) -> list[str]:
    return [sentence for sentence in dict.fromkeys(sentences) if len(sentence) <= LONGEST_SENTENCE]
