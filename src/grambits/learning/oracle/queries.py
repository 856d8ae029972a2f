"""The questions to an oracle, which is a command or a golden grammar, and its answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from grambits.comparing.accuracy import derives, questions
from grambits.grammar.rules import Grammar
from grambits.scoring.settings import Settings
from grambits.tokens import Unit, joined, tokenise

Judgement = Callable[[Sequence[str]], list[bool]]


class Queries:
    """The oracle is asked about each text once, and about at most `most` texts."""

    def __init__(self, judgement: Judgement, most: int) -> None:
        self.judgement, self.most, self.count = judgement, most, 0
        self.answers: dict[str, bool] = {}

    @property
    def left(self) -> int:
        return self.most - self.count

    def ask(self, texts: Iterable[str]) -> dict[str, bool]:
        """The answers, but for the texts that come after the last query."""
        texts = list(dict.fromkeys(texts))
        new = [text for text in texts if text not in self.answers][: self.left]
        if new:
            self.answers.update(zip(new, self.judgement(new), strict=True))
            self.count += len(new)
        return {text: self.answers[text] for text in texts if text in self.answers}


def golden_judgement(golden: Grammar, unit: Unit) -> Judgement:
    """Only yes or no comes of it, so nothing of its rules reaches the search."""

    def accepts(texts: Sequence[str]) -> list[bool]:
        sentences = [tokenise(joined(tokenise(text, unit), unit), golden.unit) for text in texts]
        answers = derives(golden, questions(sentences, golden.unit), Settings(engine="compiled"))
        return [answers[sentence] for sentence in sentences]

    return accepts
