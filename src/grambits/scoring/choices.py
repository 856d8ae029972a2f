"""What each choice of a derivation costs, as a problem for the engines."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from grambits import limits
from grambits.base.codes.events import Pick
from grambits.base.codes.tallies import Tallies
from grambits.corpus.lexicon import Lexicon
from grambits.engines.factory import parser_for
from grambits.engines.problem import Derivation, Tokens, build_problem
from grambits.engines.protocol import Parser
from grambits.engines.uses import Uses
from grambits.errors import GrambitsError, Place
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


class Costs(NamedTuple):
    """As in a problem: of each rule, and of each token of each terminal."""

    rules: Sequence[float]
    terminals: Sequence[Mapping[int, float]]


def add_one_price(weight: float, total: float) -> float:
    return math.log2(total / weight)


class ChoiceCode:
    """The choices of a grammar whose classes are narrowed to a lexicon, and their prices.

    Rule i of the problem is rule i of the grammar. The free stop is one more rule after them.
    """

    def __init__(
        self, grammar: Grammar, lexicon: Lexicon, choices: str = "uniform", free_stop: bool = False
    ) -> None:
        self.grammar, self.lexicon = grammar, lexicon
        self._members_left = limits.CLASS_MEMBERS
        costs = zip(grammar.rules, rule_bits(grammar, choices), strict=True)
        rules = [(rule.head, rule.body, cost) for rule, cost in costs]
        if free_stop:
            rules.append((grammar.start, (), 0.0))
        self.problem, self.terminals = build_problem(
            len(grammar.names), grammar.start, rules, self._matches, len(lexicon)
        )
        self.members = [tuple(tokens) for tokens in self.problem.terminals]
        # Each nonterminal has a model. Then come the classes, where those with equal members share
        # one, and last the free stop.
        self.class_members = list(dict.fromkeys(self.members))
        self.sizes = [*map(len, grammar.alternatives), *map(len, self.class_members), 1]
        models = {tokens: m for m, tokens in enumerate(self.class_members, len(grammar.names))}
        self.model_of = [*range(len(grammar.names)), *(models[tokens] for tokens in self.members)]

    def parser(self, settings: Settings, *, may_be_empty: bool = False) -> Parser:
        """A parser for the problem. Unless the language `may_be_empty`, an empty one is refused."""
        if self.problem.start in self.problem.unproductive and not may_be_empty:
            raise never_finishes(self.grammar)
        return parser_for(self.grammar, self.problem, self.terminals, self.lexicon.words, settings)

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

    def counts(self, uses: Uses) -> Tallies:
        """How often each key of each model was chosen. Forced steps are left out."""
        counts: dict[Pick, float] = defaultdict(int)
        for (model, key), times in zip(self.rule_picks, uses.rules, strict=True):
            if times and self.sizes[model] > 1:
                counts[model, key] = times
        for (terminal, token), times in uses.matches.items():
            members = self.members[terminal - self.problem.nonterminals]
            if len(members) > 1:
                counts[self.model_of[terminal], bisect_left(members, token)] += times
        return Tallies.of(counts)

    def costs_after(
        self, counts: Tallies, price: Callable[[float, float], float] = add_one_price
    ) -> Costs:
        """`price` is given a key's count plus 1, and the sum of those over the key's model."""
        bits = []
        for model, size in enumerate(self.sizes):
            tally = counts[model]
            bits.append([price(1, tally.total + size)] * size if size else [])
            for key, count in tally.counts.items():
                bits[model][key] = price(count + 1, tally.total + size)
        classes = zip(self.members, self.model_of[self.problem.nonterminals :], strict=True)
        return Costs(
            [bits[model][key] for model, key in self.rule_picks],
            [dict(zip(tokens, bits[model], strict=True)) for tokens, model in classes],
        )

    def cost_of(self, uses: Uses, costs: Costs) -> float:
        first = self.problem.nonterminals
        bits = [times * cost for times, cost in zip(uses.rules, costs.rules, strict=True)]
        for (terminal, token), times in uses.matches.items():
            bits.append(times * costs.terminals[terminal - first][token])
        return math.fsum(bits)

    @cached_property
    def rule_picks(self) -> list[Pick]:
        """The model and key of each rule of the problem, forced or not."""
        picks = [(len(self.sizes) - 1, 0)] * len(self.problem.heads)
        for head, indices in enumerate(self.grammar.alternatives):
            for key, rule in enumerate(indices):
                picks[rule] = head, key
        return picks

    @cached_property
    def _picks(self) -> list[list[Pick]]:
        """One object for each pick, which saves memory on a large corpus."""
        return [[(model, key) for key in range(size)] for model, size in enumerate(self.sizes)]

    def _matches(self, terminal: Word | TokenClass) -> dict[int, float]:
        costs = token_bits(terminal, self.lexicon)
        if isinstance(terminal, TokenClass):
            self._members_left -= len(costs)
            if self._members_left < 0:
                cause = f"the classes have more than {limits.CLASS_MEMBERS:,} members in the corpus"
                remedy = "use fewer patterns that match most words"
                raise GrambitsError(cause, remedy, Place(self.grammar.path))
        return costs

    @cached_property
    def _rule_steps(self) -> list[Step]:
        rows = enumerate(zip(self.problem.heads, self.rule_picks, self.problem.costs, strict=True))
        return [
            Step(head, rule, None, key if self.sizes[model] > 1 else None, bits)
            for rule, (head, (model, key), bits) in rows
        ]

    @cached_property
    def _token_steps(self) -> list[dict[int, Step]]:
        return [
            {
                token: Step(symbol, None, token, key if len(costs) > 1 else None, bits)
                for key, (token, bits) in enumerate(costs.items())
            }
            for symbol, costs in enumerate(self.problem.terminals, self.problem.nonterminals)
        ]


def token_bits(terminal: Word | TokenClass, lexicon: Lexicon) -> dict[int, float]:
    """The tokens that a terminal matches, each at the cost of a uniform choice among them."""
    if isinstance(terminal, TokenClass):
        members = lexicon.members(terminal)
        return dict.fromkeys(members, math.log2(len(members) or 1))
    return {lexicon.ids[terminal]: 0.0} if terminal in lexicon.ids else {}


def rule_bits(grammar: Grammar, choices: str) -> list[float]:
    """The cost of choosing each rule: infinite where its weight is 0."""
    bits = [math.inf] * len(grammar.rules)
    for indices in filter(None, grammar.alternatives):
        costs = PRICINGS[choices].rule_bits([grammar.rules[index] for index in indices])
        for index, cost in zip(indices, costs, strict=True):
            bits[index] = cost
    return bits
