"""Parse plain context-free rules with whichever engine finishes sooner, on several cores."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from grambits.base.parallel import EngineName, Execution, parallel_map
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
from grambits.engines.trie import Trie
from grambits.engines.uses import Uses
from grambits.engines.weights import Purpose, has_small_counts
from grambits.prolog import swipl

if TYPE_CHECKING:
    from grambits.base.arrays import Float64s, Int32s
    from grambits.engines.automaton import LalrAutomaton
    from grambits.engines.compiled.engine import CompiledEngine

Answer = TypeVar("Answer")

# Prolog needs some kilobytes and tens of microseconds a token to read a tree off its chart.
MOST_TOKENS_FOR_PROLOG_TREES = 50_000

TOKENS_PER_AUTOMATON_STEP = 40
"""Building the LALR automaton may take one step for this many tokens of the job.

An automaton that proves to be of no use then adds at most a quarter to the fastest chart's time.
"""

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
        """Share the trie and the lookahead, unless a cost has become infinite or finite."""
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
            return self._in_prolog(self._prolog.analyses, sentences)
        return self._in_compiled(self.compiled("derivation").analyses, sentences)

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        """Count in Prolog, except that the compiled chart finds a large job's small counts."""
        found: list[Count | None] = [None] * len(sentences)
        if sum(map(len, sentences)) > MOST_TOKENS_FOR_PROLOG_TREES and has_small_counts(self.trie):
            found = self._in_chunks(self.compiled("count").counts, sentences)
        left = [tokens for tokens, count in zip(sentences, found, strict=True) if count is None]
        with indexing(sentences):
            others = iter(self._in_chunks(self._prolog.counts, left, in_parallel=False))
        return [count or next(others) for count in found]

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        if not most:
            return [[] for _ in sentences]
        if most == 1 and sum(map(len, sentences)) > MOST_TOKENS_FOR_PROLOG_TREES:
            best = self._compiled_derivations(sentences)
            return [[derivation] if derivation else [] for derivation in best]
        return self._in_chunks(
            partial(self._prolog.cheapest, most=most), sentences, in_parallel=False
        )

    def expected_uses(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        engine = self.compiled("expectation")
        tasks = [(sentences[part], repeats[part]) for part in _chunks(sentences)]
        with indexing(sentences):
            answers = parallel_map(partial(_expectations, engine), tasks, self.execution, "Parsing")
        costs = [cost for chunk_costs, _ in answers for cost in chunk_costs]
        empty_sentences = sum(
            times
            for tokens, times, cost in zip(sentences, repeats, costs, strict=True)
            if not tokens and cost < math.inf
        )
        uses = sum((chunk_uses for _, chunk_uses in answers), start=0 * engine.costs).tolist()
        matches = (
            (terminal, token)
            for token, terminals in enumerate(self.trie.terminals_of)
            for terminal in terminals
        )
        matched = zip(matches, uses[engine.tables.match_weights :], strict=False)
        rules = rule_counts(self.trie, engine.weights, uses, empty_sentences)
        return costs, Uses(rules, {match: times for match, times in matched if times})

    def posteriors(self, sentence: Tokens, labels: Int32s) -> tuple[float, Float64s]:
        """Return the summed cost, and the expected number of nodes by start, end and label.

        `labels` has a label for each nonterminal. Nodes that span no token are left out.
        """
        engine = self.compiled("posteriors")
        [outcome], _, posteriors = engine.expectations([sentence], [1], labels.astype("int32"))
        return outcome.cost, posteriors

    def compiled(self, purpose: Purpose) -> CompiledEngine:
        """Return the compiled engine for a purpose. It is imported here, since that is slow."""
        from grambits.engines.compiled.engine import CompiledEngine

        self.engine = "compiled"
        PrologEngine.trial_seconds_left = 0  # Once this is loaded, Prolog saves no more time.
        if purpose not in self._compiled:
            self._compiled[purpose] = CompiledEngine(self.trie, self.lookahead, purpose)
        return self._compiled[purpose]

    def _compiled_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        analyses = self._in_compiled(self.compiled("derivation").analyses, sentences)
        return [list(analysis.rules) or None for analysis in analyses]

    def _in_prolog(
        self, question: Callable[[Sequence[Tokens]], list[Answer]], sentences: Sequence[Tokens]
    ) -> list[Answer]:
        """Return Prolog's answers, or raise OverBudget if the compiled engine should do the job."""
        self.engine = "prolog"
        if self.execution.engine == "prolog":
            return self._in_chunks(question, sentences, in_parallel=False)
        if self.execution.engine == "compiled" or self.execution.scheduler:
            raise OverBudget
        if not self._prolog.is_worth_a_trial(sum(map(len, sentences))):
            raise OverBudget
        try:
            with self._prolog.trial():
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
        in_parallel: bool = True,
    ) -> list[Answer]:
        tasks = [sentences[part] for part in _chunks(sentences)]
        execution = self.execution if in_parallel else Execution(jobs=1)
        with indexing(sentences):
            parts = parallel_map(question, tasks, execution, "Parsing")
        return [answer for answers in parts for answer in answers]


def _allowed(problem: Problem) -> tuple[list[bool], list[set[int]]]:
    """Return which rules, and which tokens of each terminal, have a finite cost."""
    return [cost < math.inf for cost in problem.costs], list(map(set, problem.matched_tokens()))


def _chunks(sentences: Sequence[Tokens]) -> Iterator[slice]:
    """Yield slices of the sentences that have about equally many tokens.

    They do not depend on the number of workers, so neither does the rounding of a sum over them.
    """
    size = max(TOKENS_PER_CHUNK, sum(map(len, sentences)) // MOST_CHUNKS)
    start = tokens = 0
    for stop, sentence in enumerate(sentences, 1):
        tokens += len(sentence)
        if tokens >= size or stop == len(sentences):
            yield slice(start, stop)
            start, tokens = stop, 0


def _expectations(
    engine: CompiledEngine, task: tuple[Sequence[Tokens], Sequence[float]]
) -> tuple[list[float], Float64s]:
    outcomes, uses, _ = engine.expectations(*task)
    return [outcome.cost for outcome in outcomes], uses
