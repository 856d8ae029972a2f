"""Parse with whichever engine finishes sooner, on as many cores as help."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from grambits.base.parallel import EngineName, Execution, each
from grambits.engines.expected_counts import rule_counts
from grambits.engines.lookahead import lookahead
from grambits.engines.problem import (
    Analysis,
    ChartTooLarge,
    Count,
    Derivation,
    Outcome,
    Problem,
    Tokens,
    indexing,
)
from grambits.engines.prolog import OverBudget, PrologEngine
from grambits.engines.selection import TRIAL_INFERENCES, trial
from grambits.engines.trie import Trie
from grambits.engines.uses import Uses
from grambits.engines.weights import Purpose, has_small_counts
from grambits.prolog import swipl

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from grambits.engines.automaton import LalrAutomaton
    from grambits.engines.compiled.engine import CompiledEngine

Answer = TypeVar("Answer")

# Prolog needs some kilobytes and tens of microseconds a token to read a tree off its chart.
MOST_TOKENS_FOR_PROLOG_TREES = 50_000

TOKENS_PER_AUTOMATON_STEP = 40
"""So an automaton that proves of no use adds at most a quarter to the fastest chart's time."""

TOKENS_PER_CHUNK = 1000
MOST_CHUNKS = 200


class ChartParser:
    """A `Parser` of plain context-free rules. It can also give posteriors."""

    def __init__(
        self,
        problem: Problem,
        engine: EngineName = "auto",
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.trie = Trie(problem)
        self.lookahead = lookahead(self.trie)
        self.engine: str = engine
        self.execution = Execution(engine=engine, jobs=jobs, scheduler=scheduler)
        self._prolog = PrologEngine(self.trie, self.lookahead)
        self._compiled: dict[Purpose, CompiledEngine] = {}
        self._automaton: LalrAutomaton | None = None

    def with_costs(
        self, costs: Sequence[float], terminals: Sequence[Mapping[int, float]] | None = None
    ) -> ChartParser:
        """The trie and the lookahead are shared, unless a cost has become infinite or finite."""
        old = self.trie.problem
        new = replace(old, costs=costs, terminals=old.terminals if terminals is None else terminals)
        if _allowed(new) != _allowed(old):
            return ChartParser(new, **asdict(self.execution))
        parser = copy(self)
        parser.trie, parser._compiled = self.trie.with_costs(new), {}
        parser._prolog = PrologEngine(parser.trie, self.lookahead)
        return parser

    def parse(self, sentences: Sequence[Tokens], summed: bool = False) -> list[Outcome]:
        with suppress(OverBudget):
            return self._in_prolog(partial(self._prolog.parse, summed=summed), sentences)
        return self._in_compiled(self.compiled("sum" if summed else "best").parse, sentences)

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        with suppress(OverBudget):
            return self._in_prolog(self._prolog.best_derivations, sentences)
        return self._compiled_derivations(sentences)

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        with suppress(OverBudget):
            return self._in_prolog(self._prolog_analyses, sentences)
        return self._in_compiled(self.compiled("derivation").analyses, sentences)

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        """Prolog counts, except that a large job's small numbers are left to the compiled chart."""
        found: list[Count | None] = [None] * len(sentences)
        if sum(map(len, sentences)) > MOST_TOKENS_FOR_PROLOG_TREES and has_small_counts(self.trie):
            found = self._in_chunks(self.compiled("count").counts, sentences)
        left = [tokens for tokens, count in zip(sentences, found, strict=True) if count is None]
        with indexing(sentences):
            others = iter(self._in_chunks(self._prolog.counts, left, shared=False))
        return [count or next(others) for count in found]

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        if not most:
            return [[] for _ in sentences]
        if most == 1 and sum(map(len, sentences)) > MOST_TOKENS_FOR_PROLOG_TREES:
            best = self._compiled_derivations(sentences)
            return [[derivation] if derivation else [] for derivation in best]
        return self._in_chunks(partial(self._prolog.cheapest, most=most), sentences, shared=False)

    def expected_uses(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        engine = self.compiled("expectation")
        tasks = [(sentences[part], repeats[part]) for part in _chunks(sentences)]
        with indexing(sentences):
            answers = each(partial(_expectations, engine), tasks, self.execution, "Parsing")
        costs = [cost for own, _ in answers for cost in own]
        empty = sum(
            times
            for tokens, times, cost in zip(sentences, repeats, costs, strict=True)
            if not tokens and cost < math.inf
        )
        uses = sum((own for _, own in answers), start=0 * engine.costs).tolist()
        matches = ((s, token) for token, own in enumerate(self.trie.terminals_of) for s in own)
        matched = zip(matches, uses[engine.tables.match_weights :], strict=False)
        rules = rule_counts(self.trie, engine.weights, uses, empty)
        return costs, Uses(rules, {match: times for match, times in matched if times})

    def posteriors(
        self, sentence: Tokens, labels: NDArray[np.int32]
    ) -> tuple[float, NDArray[np.float64]]:
        """The summed cost, and by start, end and label the expected number of such nodes.

        `labels` has one for each nonterminal. Nodes that span no token are left out.
        """
        engine = self.compiled("posteriors")
        [outcome], _, posteriors = engine.expectations([sentence], [1], labels.astype("int32"))
        return outcome.cost, posteriors

    def compiled(self, purpose: Purpose) -> CompiledEngine:
        from grambits.engines.compiled.engine import CompiledEngine

        self.engine = "compiled"
        trial.end()
        if purpose not in self._compiled:
            self._compiled[purpose] = CompiledEngine(self.trie, self.lookahead, purpose)
        return self._compiled[purpose]

    def _compiled_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        analyses = self._in_compiled(self.compiled("derivation").analyses, sentences)
        return [list(analysis.rules) or None for analysis in analyses]

    def _prolog_analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        analyses = []
        derivations, counts = (
            self._prolog.best_derivations(sentences),
            self._prolog.counts(sentences),
        )
        for derivation, (count, reached) in zip(derivations, counts, strict=True):
            if derivation:
                walked = self.trie.problem.walk(derivation)
                terminals = [symbol for symbol, rule in walked if rule is None]
                analyses.append(Analysis(derivation, terminals, reached, count != 1))
            else:
                analyses.append(Analysis((), (), reached, False))
        return analyses

    def _in_prolog(
        self, question: Callable[[Sequence[Tokens]], list[Answer]], sentences: Sequence[Tokens]
    ) -> list[Answer]:
        self.engine = "prolog"
        wanted, tokens = self.execution, sum(map(len, sentences))
        if wanted.engine == "prolog":
            return self._in_chunks(question, sentences, shared=False)
        if wanted.engine == "compiled" or wanted.scheduler:
            raise OverBudget
        if not trial.admits(self.trie, self.lookahead, tokens):
            raise OverBudget
        try:
            with trial.running(), self._prolog.budget(TRIAL_INFERENCES):
                return question(sentences)
        except (swipl.PrologUnavailable, swipl.PrologExhausted, ChartTooLarge):
            raise OverBudget from None

    def _in_compiled(
        self, question: Callable[..., list[Answer]], sentences: Sequence[Tokens]
    ) -> list[Answer]:
        from grambits.engines.automaton import automaton

        if self._automaton is None:
            steps = sum(map(len, sentences)) // TOKENS_PER_AUTOMATON_STEP
            self._automaton = automaton(self.trie, steps)
        return self._in_chunks(partial(question, automaton=self._automaton), sentences)

    def _in_chunks(
        self,
        question: Callable[[Sequence[Tokens]], list[Answer]],
        sentences: Sequence[Tokens],
        shared: bool = True,
    ) -> list[Answer]:
        tasks = [sentences[part] for part in _chunks(sentences)]
        with indexing(sentences):
            parts = each(
                question, tasks, self.execution if shared else Execution(jobs=1), "Parsing"
            )
        return [answer for answers in parts for answer in answers]


def _allowed(problem: Problem) -> tuple[list[bool], list[set[int]]]:
    """Which rules, and which tokens of each terminal, have a finite cost."""
    matched = [{t for t, cost in costs.items() if cost < math.inf} for costs in problem.terminals]
    return [cost < math.inf for cost in problem.costs], matched


def _chunks(sentences: Sequence[Tokens]) -> Iterator[slice]:
    """They depend on the sentences alone, so sums over them do not depend on the workers."""
    size = max(TOKENS_PER_CHUNK, sum(map(len, sentences)) // MOST_CHUNKS)
    start = tokens = 0
    for stop, sentence in enumerate(sentences, 1):
        tokens += len(sentence)
        if tokens >= size or stop == len(sentences):
            yield slice(start, stop)
            start, tokens = stop, 0


def _expectations(
    engine: CompiledEngine, task: tuple[Sequence[Tokens], Sequence[float]]
) -> tuple[list[float], NDArray[np.float64]]:
    outcomes, uses, _ = engine.expectations(*task)
    return [outcome.cost for outcome in outcomes], uses
