"""Parse under a scanner: annotate the sentences, parse those, and translate the answers back."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TypeVar

from grambits.base.parallel import Execution
from grambits.engines.parser import ChartParser
from grambits.engines.problem import (
    Analysis,
    ChartTooLarge,
    Count,
    Derivation,
    Outcome,
    Problem,
    Tokens,
    TooHardToScan,
)
from grambits.engines.scanning.refinement import Annotated, Annotator, Refinement
from grambits.engines.uses import Uses

Answer = TypeVar("Answer")

_MOST_WITHOUT_NUMPY = 5000
"""Fewer numbers are translated in under a millisecond, so loading numpy would not pay."""


class ScannedParser:
    """A `Parser` of `problem` that finds only the derivations that a scanner allows.

    The refined problem depends on the sentences, so it is built when they are first parsed.
    """

    def __init__(self, problem: Problem, annotator: Annotator, execution: Execution) -> None:
        self.problem, self.annotator, self.execution = problem, annotator, execution
        self.engine: str = execution.engine
        self._annotated: dict[bytes, Annotated] = {}
        self._refined: dict[bool, tuple[Refinement, ChartParser]] = {}

    def with_costs(
        self, costs: Sequence[float], terminals: Sequence[Mapping[int, float]] | None = None
    ) -> ScannedParser:
        parser = copy(self)
        terminals = self.problem.terminals if terminals is None else terminals
        parser.problem = problem = replace(self.problem, costs=costs, terminals=terminals)
        parser._refined = {}
        for one_bracketing, (refined, inner) in self._refined.items():
            matches = [refined.matches(terminal, problem) for terminal in refined.terminals]
            parser._refined[one_bracketing] = (
                refined,
                inner.with_costs(refined.costs(problem), matches),
            )
        return parser

    def parse(self, sentences: Sequence[Tokens], summed: bool = False) -> list[Outcome]:
        question = partial(ChartParser.parse, summed=summed)
        refined, annotated, outcomes = self._ask(sentences, question, one_bracketing=not summed)
        return [
            Outcome(cost, refined.plain_position(sentence, reached))
            for sentence, (cost, reached) in zip(annotated, outcomes, strict=True)
        ]

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        refined, annotated, counts = self._ask(sentences, ChartParser.counts)
        return [
            (count, refined.plain_position(sentence, reached))
            for sentence, (count, reached) in zip(annotated, counts, strict=True)
        ]

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        refined, _, found = self._ask(sentences, ChartParser.best_derivations, one_bracketing=True)
        derivations = _translated([rules or () for rules in found], refined.plain_rules)
        return [list(rules) or None for rules in derivations]

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        refined, _, found = self._ask(sentences, partial(ChartParser.cheapest, most=most))
        return [list(map(list, _translated(ranked, refined.plain_rules))) for ranked in found]

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        refined, annotated, found = self._ask(sentences, ChartParser.analyses, one_bracketing=True)
        rules = _translated([analysis.rules for analysis in found], refined.plain_rules)
        terminals = _translated([analysis.terminals for analysis in found], refined.plain_symbols)
        analyses = []
        for index, analysis in enumerate(found):
            reached = refined.plain_position(annotated[index], analysis.reached)
            # An operator may have other bracketings, which the refined problem does not see.
            has_rivals = analysis.has_rivals or not refined.operators.isdisjoint(rules[index])
            analyses.append(Analysis(rules[index], terminals[index], reached, has_rivals))
        return analyses

    def expected_uses(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        question = partial(ChartParser.expected_uses, repeats=repeats)
        refined, _, (costs, uses) = self._ask(sentences, question, one_bracketing)
        rules = [0.0] * len(self.problem.heads)
        for rule, times in zip(refined.plain_rules, uses.rules, strict=True):
            if rule is not None:
                rules[rule] += times
        matches: dict[tuple[int, int], float] = defaultdict(float)
        for (symbol, token), times in uses.matches.items():
            plain_symbol, plain_token = refined.plain_symbols[symbol], refined.plain_tokens[token]
            if plain_symbol is not None and plain_token is not None:
                matches[plain_symbol, plain_token] += times
        return costs, Uses(rules, dict(matches))

    def _ask(
        self,
        sentences: Sequence[Tokens],
        question: Callable[[ChartParser, Sequence[Tokens]], Answer],
        one_bracketing: bool = False,
    ) -> tuple[Refinement, list[Annotated], Answer]:
        """Put a question to the parser of the refined problem, and return its answer as it is."""
        annotated = [self._annotate(sentences, index) for index in range(len(sentences))]
        known = self._refined.get(one_bracketing)
        if not known or known[0].plain_tokens != self.annotator.plain_tokens:
            refined = Refinement(self.annotator, self.problem, one_bracketing)
            wanted = self.execution
            inner = ChartParser(refined.problem, wanted.engine, wanted.jobs, wanted.scheduler)
            self._refined[one_bracketing] = refined, inner
        refined, inner = self._refined[one_bracketing]
        try:
            answer = question(inner, [sentence.tokens for sentence in annotated])
        except ChartTooLarge as error:
            raise _too_large(sentences, error.index, error.limit) from None
        self.engine = inner.engine
        return refined, annotated, answer

    def _annotate(self, sentences: Sequence[Tokens], index: int) -> Annotated:
        key = array("I", sentences[index]).tobytes()
        if key not in self._annotated:
            try:
                self._annotated[key] = self.annotator.annotate(sentences[index])
            except TooHardToScan as error:
                raise _too_large(sentences, index, error.limit) from None
        return self._annotated[key]


def _translated(rows: Sequence[Sequence[int]], plain: list[int | None]) -> list[Sequence[int]]:
    """Return the rows with each number n replaced by `plain[n]`, or left out if that is None."""
    if sum(map(len, rows)) <= _MOST_WITHOUT_NUMPY:
        return [[old for number in row if (old := plain[number]) is not None] for row in rows]
    import numpy as np

    table = np.array([-1 if number is None else number for number in plain], np.int32)
    looked_up = (table.take(np.asarray(row, np.int32)) for row in rows)
    return [array("i", row[row >= 0].tobytes()) for row in looked_up]


def _too_large(sentences: Sequence[Tokens], index: int, limit: str) -> ChartTooLarge:
    error = ChartTooLarge(sentences[index], limit)
    error.index = index
    return error
