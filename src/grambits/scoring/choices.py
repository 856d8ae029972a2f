"""What each choice of a derivation costs, as a problem for the engines."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from grambits.codes.events import AddOne, Pick
from grambits.codes.tallies import Tallies, Tally
from grambits.corpus.lexicon import Lexicon
from grambits.engines.parser import Parser
from grambits.engines.problem import Derivation, Tokens, build_problem
from grambits.grammar.classes import TokenClass
from grambits.grammar.properties import never_finishes
from grambits.grammar.rules import Grammar, Word
from grambits.scoring.pricing import PRICINGS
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
    """The choices of a grammar whose classes are narrowed to a lexicon, and their prices.

    Rule i of the problem is rule i of the grammar. The free stop is one more rule after them.
    """

    def __init__(
        self, grammar: Grammar, lexicon: Lexicon, choices: str = "uniform", free_stop: bool = False
    ) -> None:
        self.grammar, self.lexicon, self.pricing = grammar, lexicon, PRICINGS[choices]
        costs = zip(grammar.rules, rule_bits(grammar, choices), strict=True)
        rules = [(rule.head, rule.body, cost) for rule, cost in costs]
        if free_stop:
            rules.append((grammar.start, (), 0.0))
        self.problem, self.terminals = build_problem(
            len(grammar.names), grammar.start, rules, self._matches, len(lexicon)
        )
        self.members = [tuple(tokens) for tokens in self.problem.terminals]
        # Each nonterminal has a model. Then come the classes: those with equal members share one.
        self._class_members = list(dict.fromkeys(self.members))
        self.sizes = [*map(len, grammar.alternatives), *map(len, self._class_members)]
        models = {tokens: m for m, tokens in enumerate(self._class_members, len(grammar.names))}
        self.model_of = [*range(len(grammar.names)), *(models[tokens] for tokens in self.members)]

    def parser(self, settings: Settings) -> Parser:
        """A parser for the problem. Raises if the start symbol derives no sentence at all."""
        parser = Parser(self.problem, settings.engine, settings.jobs, settings.scheduler)
        if not parser.finishes:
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

    def picks(self, derivation: Derivation, tokens: Tokens) -> list[Pick]:
        """The model and key of each choice that a derivation makes."""
        table, models, steps = self._picks, self.model_of, self.steps(derivation, tokens)
        return [table[models[symbol]][key] for symbol, _, _, key, _ in steps if key is not None]

    def costs_after(self, counts: Counter[Pick]) -> tuple[list[float], list[dict[int, float]]]:
        """The costs of the rules and terminals under add-one models that have seen `counts`."""
        price = AddOne(self.sizes, counts).bits
        bits = [list(map(price, picks)) for picks in self._picks]
        costs = list(self.problem.costs)
        for head, indices in enumerate(self.grammar.alternatives):
            for index, cost in zip(indices, bits[head], strict=True):
                costs[index] = cost
        classes = zip(self.members, self.model_of[self.problem.nonterminals :], strict=True)
        return costs, [dict(zip(tokens, bits[model], strict=True)) for tokens, model in classes]

    def member_tallies(self, counts: Counter[Pick]) -> Tallies:
        """The tokens that were picked, by the set of their class's members."""
        tallies, first = Tallies(), self.problem.nonterminals
        for model, tally in Tallies.of(counts).items():
            if model >= first:
                tokens = self._class_members[model - first]
                tallies[frozenset(tokens)] = Tally({tokens[k]: n for k, n in tally.counts.items()})
        return tallies

    @cached_property
    def _picks(self) -> list[list[Pick]]:
        """One object for each pick, which saves memory on a large corpus."""
        return [[(model, key) for key in range(size)] for model, size in enumerate(self.sizes)]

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


def rule_bits(grammar: Grammar, choices: str) -> list[float]:
    """The cost of choosing each rule: infinite where its weight is 0."""
    bits = [math.inf] * len(grammar.rules)
    for indices in filter(None, grammar.alternatives):
        costs = PRICINGS[choices].rule_bits([grammar.rules[index] for index in indices])
        for index, cost in zip(indices, costs, strict=True):
            bits[index] = cost
    return bits
