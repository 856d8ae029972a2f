"""The questions that a learner has put to an oracle, and how many it has left.

    questions.ask(["[1]", "[1,]", "[[[]]]"])

gives `{"[1]": True, "[1,]": False}` if the oracle timed out on the third text.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from grambits.base.tokens import Unit, joined
from grambits.corpus.tokenised import Sentence
from grambits.judging.comparing.judge import Judge
from grambits.judging.comparing.oracle import OracleAnswer
from grambits.learning.budget import Budget

SampleText = Sequence[str]
"""A string over characters, and a tuple of tokens over words, since a word may hold a space."""


def sample_text(sentence: Sentence, unit: Unit) -> SampleText:
    return "".join(sentence) if unit == "chars" else sentence


class OutOfQuestions(Exception):
    """The questions or the time that some work may spend are used up."""


class Questions:
    """The judge is asked about at most `most` texts, and about none twice."""

    def __init__(self, judge: Judge, most: int, unit: Unit, budget: Budget) -> None:
        self.judge, self.most, self.unit, self._budget = judge, most, unit, budget
        self.answers: dict[SampleText, OracleAnswer] = {}
        self._deadline = math.inf

    @property
    def count(self) -> int:
        return len(self.answers)

    @property
    def _left(self) -> int:
        return max(self.most - self.count, 0)

    @property
    def timeouts(self) -> int:
        return sum(answer is OracleAnswer.TIMED_OUT for answer in self.answers.values())

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """Let the work inside use this share of the questions and of the time that are left.

        `OutOfQuestions` or Ctrl-C ends that work, and the program goes on after it.
        """
        most, now = self.most, time.time()
        self.most = self.count + round(share * self._left)
        self._deadline = now + share * (self._budget.deadline - now)
        with self._budget.interruptible(), suppress(OutOfQuestions):
            yield
        self.most, self._deadline = most, math.inf

    def ask(self, texts: Sequence[SampleText]) -> dict[SampleText, bool]:
        """Return whether each text is valid, leaving out those that get no yes or no in time."""
        unasked = [text for text in dict.fromkeys(texts) if text not in self.answers]
        written = {text: joined(text, self.unit) for text in unasked[: self._left]}
        # Half of the command's time is always kept for what follows.
        seconds = min(self._deadline - time.time(), self._budget.seconds_left / 2)
        answers = self.judge.ask(written.values(), time.monotonic() + seconds) if written else {}
        for text, sentence in written.items():
            if sentence in answers:
                self.answers[text] = answers[sentence]
            else:
                self._budget.ran_out = True
        return {
            text: self.answers[text] is OracleAnswer.YES
            for text in texts
            if self.answers.get(text) in (OracleAnswer.YES, OracleAnswer.NO)
        }

    def ask_all(self, texts: Sequence[SampleText]) -> list[bool | None]:
        """Return for each text whether it is valid, or None if the oracle timed out on it."""
        verdicts = self.ask(texts)
        if not all(text in self.answers for text in texts):
            raise OutOfQuestions
        return list(map(verdicts.get, texts))
