"""The SWI-Prolog engine. It counts and lists derivations, and starts in a moment."""

from __future__ import annotations

import math
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from grambits import limits
from grambits.base.algebra.semirings import INFINITELY_MANY
from grambits.engines.lookahead import Lookahead
from grambits.engines.problem import (
    ChartTooLarge,
    Count,
    Derivation,
    Outcome,
    Tokens,
    too_many_steps,
)
from grambits.engines.trie import Trie
from grambits.engines.weights import Purpose, weigh
from grambits.prolog.swipl import PrologExhausted, ask

UNLIMITED = -1


class OverBudget(Exception):
    """The job is larger than it was worth trying in Prolog."""


class PrologEngine:
    """Prolog holds one trie at a time, so nothing piles up there over many grammars."""

    _turn = threading.Lock()
    _loaded: tuple[weakref.ref[PrologEngine], Purpose] | None = None

    def __init__(self, trie: Trie, lookahead: Lookahead) -> None:
        self.trie, self.lookahead = trie, lookahead
        self.inferences = UNLIMITED

    @contextmanager
    def budget(self, inferences: int) -> Iterator[None]:
        """Inside, a question that takes more than `inferences` raises OverBudget."""
        self.inferences = inferences
        try:
            yield
        finally:
            self.inferences = UNLIMITED

    def parse(self, sentences: Sequence[Tokens], summed: bool) -> list[Outcome]:
        answers = self._ask("sum" if summed else "best", "total", sentences)
        return [Outcome(total[0] if total else math.inf, reached) for total, reached in answers]

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        answers = self._ask("count", "total", sentences)
        counts = [(int(total[0], 16) if total else 0, reached) for total, reached in answers]
        return [(None if count == INFINITELY_MANY else count, at) for count, at in counts]

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        """Up to `most` derivations of each sentence, cheapest first."""
        found = self._ask("derivation", "cheapest", sentences, most, limits.DERIVATION_STEPS)
        if "too_long" in found:
            raise too_many_steps()
        return found

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        return [found[0] if found else None for found in self.cheapest(sentences, 1)]

    def _ask(
        self, purpose: Purpose, question: str, sentences: Sequence[Tokens], *options: int
    ) -> list[Any]:
        with self._turn:
            if PrologEngine._loaded != (weakref.ref(self), purpose):
                PrologEngine._loaded = None
                ask("engine", "load", *self._tables(purpose))
                PrologEngine._loaded = (weakref.ref(self), purpose)
            batch = list(map(list, sentences))
            try:
                answers: list[Any] = ask("engine", question, *options, batch, self.inferences)
            except PrologExhausted:
                raise ChartTooLarge(max(sentences, key=len)) from None
        if len(answers) < len(sentences):
            raise OverBudget
        if "too_slow" in answers:
            limit = f"{limits.PROLOG_INFERENCES:,} inferences in Prolog"
            raise ChartTooLarge(sentences[answers.index("too_slow")], limit)
        return answers

    def _tables(self, purpose: Purpose) -> list[object]:
        """The arguments of engine:load/9."""
        trie, lookahead = self.trie, self.lookahead
        problem, weights = trie.problem, weigh(trie, purpose)
        tail_calls = trie.tail_calls if purpose == "derivation" else set()
        edges = [
            [*edge, weight, int((edge.symbol, edge.target) in tail_calls)]
            for edge, weight in zip(trie.edges, weights.edges, strict=True)
        ]
        empty_rules = [
            [problem.heads[rule], rule, problem.bodies[rule], weights.rules[rule]]
            for rule in trie.empty_rules
        ]
        empty: list[object] = [
            weight if symbol in trie.nullable else [] for symbol, weight in enumerate(weights.empty)
        ]
        return [
            [weights.semiring.name, problem.start, limits.CHART_PATIENCE, limits.PROLOG_INFERENCES],
            edges,
            [list(chain.items()) for chain in weights.chains],
            list(zip(lookahead.bucket_of, weights.matches, strict=True)),
            lookahead.first,
            lookahead.follow,
            empty,
            empty_rules,
        ]
