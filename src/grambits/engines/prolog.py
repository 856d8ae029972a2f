"""The SWI-Prolog engine. It can count and list derivations, and it starts quickly.

The compiled engine is far faster, but is slow to load. So under `--engine auto` Prolog gets a
*trial*: in each process it may work for as long as that loading would take, on jobs that it is
likely to finish.
"""

from __future__ import annotations

import math
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from grambits import limits
from grambits.base.algebra.semirings import INFINITELY_MANY
from grambits.engines.lookahead import Lookahead
from grambits.engines.problem import (
    Analysis,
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

# Loading the compiled engine takes about this long, in Prolog's inferences and in seconds.
TRIAL_INFERENCES = 8_000_000
TRIAL_SECONDS = 0.4
# What a job needs at least: to load each edge, and for each token and each edge that it can start.
INFERENCES_PER_EDGE, INFERENCES_PER_TOKEN, INFERENCES_PER_VIABLE_EDGE = 400, 300, 15


class OverBudget(Exception):
    """The job is to be done by the compiled engine, and not by Prolog."""


class PrologEngine:
    """Asks Prolog about one trie. Prolog holds only the last one, so its memory does not grow."""

    trial_seconds_left = TRIAL_SECONDS
    _turn = threading.Lock()
    _loaded: tuple[weakref.ref[PrologEngine], Purpose] | None = None

    def __init__(self, trie: Trie, lookahead: Lookahead) -> None:
        self.trie, self.lookahead = trie, lookahead
        self.inferences = UNLIMITED

    def is_worth_a_trial(self, tokens: int) -> bool:
        """Return whether there is time left, and a job of this size is likely to finish in it."""
        edges, lookahead = self.trie.edges, self.lookahead
        left = TRIAL_INFERENCES - INFERENCES_PER_EDGE * len(edges)
        if PrologEngine.trial_seconds_left <= 0 or left < INFERENCES_PER_TOKEN * tokens:
            return False
        viable = sum(lookahead.first[edge.symbol].bit_count() for edge in edges)
        per_token = INFERENCES_PER_TOKEN + INFERENCES_PER_VIABLE_EDGE * viable / lookahead.buckets
        return per_token * tokens < left

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Count the time spent inside, and raise OverBudget there if a question takes too long."""
        self.inferences, started = TRIAL_INFERENCES, time.perf_counter()
        try:
            yield
        finally:
            self.inferences = UNLIMITED
            PrologEngine.trial_seconds_left -= time.perf_counter() - started

    def parse(self, sentences: Sequence[Tokens], summed: bool) -> list[Outcome]:
        answers = self._ask("sum" if summed else "best", "total", sentences)
        return [Outcome(total[0] if total else math.inf, reached) for total, reached in answers]

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        answers = self._ask("count", "total", sentences)
        # A count can be of any size, so it comes as hexadecimal text.
        counts = [(int(total[0], 16) if total else 0, reached) for total, reached in answers]
        return [(None if count == INFINITELY_MANY else count, at) for count, at in counts]

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        """Return up to `most` derivations of each sentence, cheapest first."""
        found = self._ask("derivation", "cheapest", sentences, most, limits.DERIVATION_STEPS)
        if "too_long" in found:
            raise too_many_steps()
        return found

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        return [found[0] if found else None for found in self.cheapest(sentences, 1)]

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        analyses = []
        derivations = self.best_derivations(sentences)
        for derivation, (count, reached) in zip(derivations, self.counts(sentences), strict=True):
            if derivation:
                walked = self.trie.problem.walk(derivation)
                terminals = [symbol for symbol, rule in walked if rule is None]
                analyses.append(Analysis(derivation, terminals, reached, count != 1))
            else:
                analyses.append(Analysis((), (), reached, False))
        return analyses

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
        """Return the arguments of engine:load/9."""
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
