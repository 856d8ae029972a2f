"""The questions that a learner has put to an oracle, and how many it has left.

    questions.ask(["[1]", "[1,]", "[[[]]]"])

gives `{"[1]": True, "[1,]": False}` if the oracle timed out on the third text.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Sequence
from itertools import islice

from grambits.base.tokens import Unit, joined
from grambits.judging.comparing.judge import Judge
from grambits.judging.comparing.oracle import OracleAnswer

SampleText = Sequence[str]
"""A string over characters, and a tuple of tokens over words, since a word may hold a space."""


class Questions:
    """The judge is asked about at most `most` texts, and about none twice."""

    def __init__(self, judge: Judge, most: int, unit: Unit) -> None:
        self.judge, self.most, self.unit = judge, most, unit
        self.answers: dict[SampleText, OracleAnswer] = {}

    @property
    def count(self) -> int:
        return len(self.answers)

    @property
    def left(self) -> int:
        return max(self.most - self.count, 0)

    @property
    def timeouts(self) -> int:
        return sum(answer is OracleAnswer.TIMED_OUT for answer in self.answers.values())

    def new(self, texts: Iterable[SampleText], most: int) -> list[SampleText]:
        """Return the first `most` distinct texts that have no answer yet."""
        unasked = (text for text in dict.fromkeys(texts) if text not in self.answers)
        return list(islice(unasked, most))

    def ask(self, texts: Sequence[SampleText], seconds: float = math.inf) -> dict[SampleText, bool]:
        """Return whether each text is valid, leaving out those that get no yes or no in time."""
        written = {text: joined(text, self.unit) for text in self.new(texts, self.left)}
        answers = self.judge.ask(written.values(), time.monotonic() + seconds)
        for text, sentence in written.items():
            if sentence in answers:
                self.answers[text] = answers[sentence]
        return {
            text: self.answers[text] is OracleAnswer.YES
            for text in texts
            if self.answers.get(text) in (OracleAnswer.YES, OracleAnswer.NO)
        }
