"""Parse under a scanner: annotate the sentences, run a finer problem, and translate back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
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


class ScannedParser:
    """Answers as a `Parser` of `problem` would, if it knew only the allowed derivations.

    The finer problem depends on the sentences, so it is made when they come.
    """

    def __init__(self, problem: Problem, annotator: Annotator, execution: Execution) -> None:
        self.problem, self.annotator, self.execution = problem, annotator, execution
        self.engine: str = execution.engine
        self._annotated: dict[tuple[int, ...], Annotated] = {}
        self._refined: dict[bool, tuple[Refinement, ChartParser]] = {}

    def with_costs(
        self, costs: Sequence[float], terminals: Sequence[Mapping[int, float]] | None = None
    ) -> ScannedParser:
        parser = copy(self)
        terminals = self.problem.terminals if terminals is None else terminals
        parser.problem = problem = replace(self.problem, costs=costs, terminals=terminals)
        parser._refined = {}
        for cheapest_only, (fine, inner) in self._refined.items():
            matches = [fine.matches(terminal, problem) for terminal in fine.terminals]
            parser._refined[cheapest_only] = fine, inner.with_costs(fine.costs(problem), matches)
        return parser

    def parse(self, sentences: Sequence[Tokens], summed: bool = False) -> list[Outcome]:
        _, outcomes = self._ask(sentences, lambda inner, own: inner.parse(own, summed), not summed)
        pairs = zip(sentences, outcomes, strict=True)
        return [Outcome(cost, self._reached(tokens, at)) for tokens, (cost, at) in pairs]

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        _, counts = self._ask(sentences, ChartParser.counts)
        pairs = zip(sentences, counts, strict=True)
        return [(count, self._reached(tokens, at)) for tokens, (count, at) in pairs]

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        fine, found = self._ask(sentences, ChartParser.best_derivations, cheapest_only=True)
        return [_kept(fine.plain_rules, rules) if rules else None for rules in found]

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        fine, found = self._ask(sentences, lambda inner, own: inner.cheapest(own, most))
        return [[_kept(fine.plain_rules, rules) for rules in own] for own in found]

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        fine, found = self._ask(sentences, ChartParser.analyses, cheapest_only=True)
        analyses = []
        for tokens, (rules, terminals, reached, has_rivals) in zip(sentences, found, strict=True):
            rules, terminals = _kept(fine.plain_rules, rules), _kept(fine.plain_symbols, terminals)
            has_rivals = has_rivals or not fine.operators.isdisjoint(rules)
            analyses.append(Analysis(rules, terminals, self._reached(tokens, reached), has_rivals))
        return analyses

    def expected_uses(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        fine, (costs, uses) = self._ask(
            sentences, lambda inner, own: inner.expected_uses(own, repeats), one_bracketing
        )
        rules = [0.0] * len(self.problem.heads)
        for rule, times in zip(fine.plain_rules, uses.rules, strict=True):
            if rule is not None:
                rules[rule] += times
        matches: dict[tuple[int, int], float] = defaultdict(float)
        for (symbol, token), times in uses.matches.items():
            plain_symbol, plain_token = fine.plain_symbols[symbol], fine.plain_tokens[token]
            if plain_symbol is not None and plain_token is not None:
                matches[plain_symbol, plain_token] += times
        return costs, Uses(rules, dict(matches))

    def _ask(
        self,
        sentences: Sequence[Tokens],
        question: Callable[[ChartParser, list[Tokens]], Answer],
        cheapest_only: bool = False,
    ) -> tuple[Refinement, Answer]:
        annotated = [self._annotate(sentences, index).tokens for index in range(len(sentences))]
        known = self._refined.get(cheapest_only)
        if not known or known[0].plain_tokens != self.annotator.plain_tokens:
            fine = Refinement(self.annotator, self.problem, cheapest_only)
            wanted = self.execution
            inner = ChartParser(fine.problem, wanted.engine, wanted.jobs, wanted.scheduler)
            self._refined[cheapest_only] = fine, inner
        fine, inner = self._refined[cheapest_only]
        try:
            answer = question(inner, annotated)
        except ChartTooLarge as error:
            raise _too_large(sentences, error.index, error.args[1]) from None
        self.engine = inner.engine
        return fine, answer

    def _annotate(self, sentences: Sequence[Tokens], index: int) -> Annotated:
        if (sentence := tuple(sentences[index])) not in self._annotated:
            try:
                self._annotated[sentence] = self.annotator.annotate(sentence)
            except TooHardToScan as error:
                raise _too_large(sentences, index, error.limit) from None
        return self._annotated[sentence]

    def _reached(self, sentence: Tokens, fine_reached: int) -> int:
        return self._annotated[tuple(sentence)].positions[fine_reached]


def _kept(plain: list[int | None], numbers: Sequence[int]) -> list[int]:
    return [own for own in map(plain.__getitem__, numbers) if own is not None]


def _too_large(sentences: Sequence[Tokens], index: int, limit: str) -> ChartTooLarge:
    error = ChartTooLarge(sentences[index], limit)
    error.index = index
    return error
