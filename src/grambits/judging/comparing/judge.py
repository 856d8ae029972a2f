"""The judge of what is valid, which is a golden grammar or an oracle command."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from grambits.base.tokens import Unit, joined, tokenise
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar
from grambits.judging.comparing.accuracy import derives, questions
from grambits.judging.comparing.oracle import Oracle, OracleAnswer
from grambits.scoring.settings import Settings


@dataclass(frozen=True)
class Judge:
    """Says whether texts are valid. `settings` say how a golden grammar parses."""

    source: Grammar | Oracle
    settings: Settings

    @classmethod
    def of(cls, golden: Grammar | None, oracle: Oracle | None, settings: Settings) -> Judge | None:
        """Return the judge that was given, or None if there is neither a grammar nor an oracle."""
        require_one_judge(golden, oracle)
        source = golden or oracle
        return None if source is None else cls(source, replace(settings, choices="auto"))

    @property
    def golden(self) -> Grammar | None:
        return self.source if isinstance(self.source, Grammar) else None

    @property
    def oracle(self) -> Oracle | None:
        return self.source if isinstance(self.source, Oracle) else None

    def ask(self, texts: Iterable[str], deadline: float = math.inf) -> dict[str, OracleAnswer]:
        """Return the answer for each distinct text, except those that `deadline` cuts off.

        The deadline is a time of `time.monotonic()`. A golden grammar parses all texts or none.
        """
        if isinstance(self.source, Oracle):
            return self.source.ask(texts, deadline)
        if time.monotonic() >= deadline:
            return {}
        sentences = {text: tokenise(text, self.source.unit) for text in texts}
        is_valid = self.validity(sentences.values(), self.source.unit)
        return {
            text: OracleAnswer.YES if is_valid[sentence] else OracleAnswer.NO
            for text, sentence in sentences.items()
        }

    def validity(self, sentences: Iterable[Sentence], unit: Unit) -> dict[Sentence, bool]:
        """Return whether each sentence is valid. One on which an oracle times out is not."""
        if isinstance(self.source, Grammar) and self.source.unit == unit:
            return derives(self.source, questions(sentences, unit), self.settings)
        texts = {sentence: joined(sentence, unit) for sentence in sentences}
        answers = self.ask(texts.values())
        return {sentence: answers[text] is OracleAnswer.YES for sentence, text in texts.items()}


def require_one_judge(golden: object, oracle: object) -> None:
    if golden is not None and oracle is not None:
        raise GrambitsError("--golden and --oracle both say what is valid", "give only one of them")
