"""The judge of what is valid, which is a golden grammar or an oracle command."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from grambits.base.tokens import Unit, joined, tokenise
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.engines.protocol import Parser
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar
from grambits.judging.comparing.accuracy import derived_by, derives, questions, recogniser
from grambits.judging.comparing.oracle import Oracle, OracleAnswer
from grambits.scoring.settings import Settings

SENTENCES_PER_PARSER = 5000
"""A parser remembers how it scanned each sentence, so it is replaced after so many."""


class _KeptParser:
    """A learner asks thousands of small questions, and building a parser takes longer than one."""

    def __init__(self) -> None:
        self._lexicon, self._parsed = Lexicon([]), 0
        self._parser: Parser | None = None

    def derives(
        self, grammar: Grammar, sentences: Iterable[Sentence], settings: Settings
    ) -> dict[Sentence, bool]:
        asked = questions(sentences, grammar.unit)
        has_new_token = not asked.lexicon.ids.keys() <= self._lexicon.ids.keys()
        if self._parser is None or has_new_token or self._parsed > SENTENCES_PER_PARSER:
            self._lexicon, self._parsed = Lexicon(self._lexicon.words + asked.lexicon.words), 0
            self._parser = recogniser(grammar, self._lexicon, settings)
        self._parsed += len(asked.sentences)
        return derived_by(self._parser, replace(asked, lexicon=self._lexicon))


@dataclass(frozen=True)
class Judge:
    """Says whether texts are valid. `settings` say how a golden grammar parses."""

    source: Grammar | Oracle
    settings: Settings
    _golden_parser: _KeptParser = field(default_factory=_KeptParser, init=False, compare=False)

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
        sentences = {text: tokenise(text, self.source.unit) for text in texts}
        if not sentences or time.monotonic() >= deadline:
            return {}
        is_valid = self._golden_parser.derives(self.source, sentences.values(), self.settings)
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
