"""What each choice of a derivation costs, as a problem for the engines."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from grambits.corpus.lexicon import Lexicon
from grambits.engines.parser import Parser
from grambits.engines.problem import Derivation, Tokens, build_problem
from grambits.errors import GrambitsError
from grambits.grammar.classes import TokenClass
from grambits.grammar.properties import never_finishes
from grambits.grammar.rules import Grammar, Word
from grambits.scoring.settings import Settings


class Step(NamedTuple):
    """A rule that is applied, or a token that is matched. A forced step has no key.

    `symbol` is numbered as in the problem. `rule` is None for a token, and `token` for a rule.
    """

    symbol: int
    rule: int | None
    token: int | None
    key: int | None
    bits: float


class ChoiceCode:
    """The `uniform` or `weights` code of a grammar whose classes are narrowed to a lexicon.

    Rule i of the problem is rule i of the grammar. The free stop is one more rule after them.
    """

    def __init__(
        self, grammar: Grammar, lexicon: Lexicon, choices: str = "uniform", free_stop: bool = False
    ) -> None:
        self.grammar, self.lexicon = grammar, lexicon
        costs = zip(grammar.rules, rule_bits(grammar, choices), strict=True)
        rules = [(rule.head, rule.body, cost) for rule, cost in costs]
        if free_stop:
            rules.append((grammar.start, (), 0.0))
        self.problem, self.terminals = build_problem(
            len(grammar.names), grammar.start, rules, self._matches, len(lexicon)
        )
        self.members = [tuple(tokens) for tokens in self.problem.terminals]

    def parser(self, settings: Settings) -> Parser:
        """A parser for the problem. Raises if the start symbol derives no sentence at all."""
        parser = Parser(self.problem, settings.engine, settings.jobs, settings.scheduler)
        if not parser.automaton.finishes:
            raise never_finishes(self.grammar)
        return parser

    def steps(self, derivation: Derivation, tokens: Tokens) -> Iterator[Step]:
        """Walk a derivation of `tokens` in leftmost order."""
        rest = iter(tokens)
        for symbol, rule in self.problem.walk(derivation):
            if rule is None:
                yield self._token_steps[symbol - self.problem.nonterminals][next(rest)]
            else:
                yield self._rule_steps[rule]

    def _matches(self, terminal: Word | TokenClass) -> dict[int, float]:
        if isinstance(terminal, TokenClass):
            members = self.lexicon.members(terminal)
            return dict.fromkeys(members, math.log2(len(members) or 1))
        return {self.lexicon.ids[terminal]: 0.0} if terminal in self.lexicon.ids else {}

    @cached_property
    def _rule_steps(self) -> list[Step]:
        keys: dict[int, int] = {}
        for indices in self.grammar.alternatives:
            if len(indices) > 1:
                keys.update((rule, key) for key, rule in enumerate(indices))
        pairs = enumerate(zip(self.problem.heads, self.problem.costs, strict=True))
        return [Step(head, rule, None, keys.get(rule), bits) for rule, (head, bits) in pairs]

    @cached_property
    def _token_steps(self) -> list[dict[int, Step]]:
        return [
            {
                token: Step(symbol, None, token, key if len(costs) > 1 else None, bits)
                for key, (token, bits) in enumerate(costs.items())
            }
            for symbol, costs in enumerate(self.problem.terminals, self.problem.nonterminals)
        ]


def resolve(choices: str, grammar: Grammar) -> str:
    """The code that `--choices` means for this grammar."""
    if choices == "auto":
        return "weights" if grammar.weighted else "uniform"
    if choices == "weights" and not grammar.weighted:
        raise GrambitsError(
            "the grammar has no weights",
            "give it some, as in S -> 'a' [3], or drop --choices weights",
            grammar.place_of(grammar.start),
        )
    return choices


def rule_bits(grammar: Grammar, choices: str) -> list[float]:
    """The cost of choosing each rule: infinite where its weight is 0."""
    bits = [math.inf] * len(grammar.rules)
    for indices in filter(None, grammar.alternatives):
        weights = [grammar.rules[i].weight if choices == "weights" else 1.0 for i in indices]
        total = math.fsum(weights)
        for index, weight in zip(indices, weights, strict=True):
            if weight > total / 2:
                # A nearly certain rule must keep its tiny cost: a cycle's sum divides by it.
                bits[index] = math.log1p(math.fsum([*weights, -weight]) / weight) / math.log(2)
            elif weight:
                bits[index] = math.log2(total) - math.log2(weight)
    return bits


def weight_bits(grammar: Grammar, tokens: int) -> float:
    """Half of log₂ n for each free parameter (Rissanen 1978). An estimate, not a code."""
    parameters = sum(len(indices) - 1 for indices in grammar.alternatives if indices)
    return 0.5 * math.log2(tokens + 1) * parameters
