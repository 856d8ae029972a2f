"""Ask the oracle about sentences of terminals, by spelling them as the samples do.

    NAME = NUMBER ;         is asked as         totaq = 12;

Each terminal gets the text, and each gap the white space, that is commonest between its neighbours.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from grambits.learning.lexing.checking import misspelled
from grambits.learning.lexing.lexer import is_name
from grambits.learning.lexing.markup import END_TAG, OPEN_TAG
from grambits.learning.lexing.terminals import Terminals
from grambits.learning.oracle import Questions, SampleText
from grambits.learning.rules import ROOT

T = TypeVar("T")


class Teacher:
    def __init__(self, terminals: Terminals, questions: Questions) -> None:
        self._questions, self._keys = questions, terminals.keys
        self._is_over_words = terminals.lexer is None
        self._answers: dict[str, bool | None] = {}
        values: dict[str, Counter[str]] = defaultdict(Counter)
        gaps: dict[str, Counter[str]] = defaultdict(Counter)
        for tokens, sentence in terminals.samples:
            padded = ROOT + sentence + ROOT
            for index, token in enumerate(tokens):
                for neighbourhood in (padded[index : index + 3], padded[index + 1]):
                    values[neighbourhood][token.text] += 1
                for neighbourhood in (padded[index : index + 2], padded[index + 1]):
                    gaps[neighbourhood][token.gap] += 1
        self._values = {key: max(seen, key=seen.__getitem__) for key, seen in values.items()}
        self._gaps = {key: max(seen, key=seen.__getitem__) for key, seen in gaps.items()}

    def answers(self, sentences: Collection[str]) -> dict[str, bool | None]:
        """Return whether each sentence is valid, or None where the oracle timed out."""
        new = [sentence for sentence in sentences if sentence not in self._answers]
        verdicts = self._questions.ask_all(list(map(self._text, new)))
        self._answers.update(zip(new, verdicts, strict=True))
        return {sentence: self._answers[sentence] for sentence in sentences}

    def passing(self, trials: Mapping[T, Iterable[str]]) -> list[T]:
        """Return the keys whose sentences are all valid. A trial ends at its first failure."""
        running = {key: iter(sentences) for key, sentences in trials.items()}
        passed = set()
        while running:
            current = {key: next(sentences, None) for key, sentences in running.items()}
            passed |= {key for key, sentence in current.items() if sentence is None}
            asked = {key: sentence for key, sentence in current.items() if sentence is not None}
            answers = self.answers(asked.values())
            running = {key: running[key] for key, sentence in asked.items() if answers[sentence]}
        return [key for key in trials if key in passed]

    def passes(self, sentences: Iterable[str]) -> bool:
        return bool(self.passing({True: sentences}))

    def _text(self, sentence: str) -> SampleText:
        if self._is_over_words:
            return tuple(self._values[symbol] for symbol in sentence)
        padded, written, open_tags = ROOT + sentence + ROOT, [""], []
        for index, symbol in enumerate(sentence):
            value = self._values.get(padded[index : index + 3], self._values[symbol])
            kind, fixed_text = self._keys[symbol]
            if is_name(kind) and not fixed_text:
                value = misspelled(value)  # A common name may have a meaning, as `true` has.
            elif kind == OPEN_TAG:
                open_tags.append(value)
            elif kind == END_TAG and open_tags:
                value = open_tags.pop().replace("<", "</", 1) + ">"
            written += [self._gap(padded[index], symbol, written[-1][-1:] + value[:1]), value]
        return "".join([*written, self._gap(padded[-2], ROOT, "")])

    def _gap(self, left: str, right: str, touching: str) -> str:
        """Return the gap between two terminals, given the characters that would meet without it."""
        if left + right in self._gaps:
            return self._gaps[left + right]
        if left == ROOT:
            return ""
        return self._gaps[right] or (" " if re.fullmatch(r"\w\w", touching) else "")
