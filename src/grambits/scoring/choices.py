"""The choices that a derivation makes, and what each one costs.

A derivation chooses a rule for each nonterminal, and a token for each class of tokens. The number
of the alternative that it takes is the "key". With

    S -> 'very' S | 'good'

the sentence "very very good" has the keys 0, 0, 1. Each nonterminal and each class has a
probability model of its keys, and a "pick" is a pair of a model's number and a key. A step with
only one alternative is "forced", and costs nothing.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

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

if TYPE_CHECKING:
    from grambits.base.codes.running import IntegerArray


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
    """The bits of each rule, and of each token that each terminal matches, as in a `Problem`."""

    rules: Sequence[float]
    terminals: Sequence[Mapping[int, float]]


def add_one_price(weight: float, total: float) -> float:
    return math.log2(total / weight)


class ChoiceCode:
    """The choices of a grammar whose classes are narrowed to a lexicon, and their costs.

    `problem` is the grammar in the form that the parsers take, and its rule i is rule i of the
    grammar. With `free_stop` it has one more rule, by which the start symbol derives nothing at no
    cost. `sizes` has the number of keys of each model, and `model_of` the model of each symbol of
    the problem.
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
        # The models are numbered: first one for each nonterminal, then one for each distinct set
        # of tokens that a terminal matches, and last one for the free stop.
        self.class_members = list(dict.fromkeys(self.members))
        self.sizes = [*map(len, grammar.alternatives), *map(len, self.class_members), 1]
        models = {tokens: m for m, tokens in enumerate(self.class_members, len(grammar.names))}
        self.model_of = [*range(len(grammar.names)), *(models[tokens] for tokens in self.members)]

    def parser(self, settings: Settings, *, may_be_empty: bool = False) -> Parser:
        """Return a parser. Raise an error if the language is empty, unless it `may_be_empty`."""
        if self.problem.start in self.problem.unproductive and not may_be_empty:
            raise never_finishes(self.grammar)
        return parser_for(self.grammar, self.problem, self.terminals, self.lexicon.words, settings)

    def steps(self, derivation: Derivation, tokens: Tokens) -> Iterator[Step]:
        """Yield the steps of a derivation of `tokens`, in leftmost order."""
        rest = iter(tokens)
        for symbol, rule in self.problem.walk(derivation):
            if rule is None:
                yield self._token_steps[symbol - self.problem.nonterminals][next(rest)]
            else:
                yield self._rule_steps[rule]

    def picks_of_rules(self, rules: IntegerArray) -> tuple[IntegerArray, IntegerArray]:
        """Return the model and the key of each of these rules, as two arrays."""
        import numpy as np

        models, keys = np.array(self.rule_picks, np.int32).reshape(-1, 2).T
        return models[rules], keys[rules]

    def picks_of_tokens(
        self, terminals: IntegerArray, tokens: IntegerArray
    ) -> tuple[IntegerArray, IntegerArray]:
        """Return the model and the key with which each terminal matches the token beside it."""
        import numpy as np

        # Number each (model, token) so that the members of all classes form one sorted array.
        width, classes = self.problem.tokens, enumerate(self.class_members, len(self.grammar.names))
        pairs = np.array([model * width + token for model, members in classes for token in members])
        first_pair = np.searchsorted(pairs, np.arange(len(self.sizes)) * width)
        models = np.array(self.model_of)[terminals]
        return models, np.searchsorted(pairs, models * width + tokens) - first_pair[models]

    def counts(self, uses: Uses) -> Tallies:
        """Return how often each key of each model was chosen. Forced steps are left out."""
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
        """Return the cost of each choice once the adaptive models have seen `counts`.

        `price` turns two numbers into bits: a key's count plus 1, and the sum of that over all the
        keys of its model.
        """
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
        """Return the total bits of these uses of rules and tokens."""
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

    def _matches(self, terminal: Word | TokenClass) -> dict[int, float]:
        """Return `token_bits`, and enforce the limit on the members of all classes together."""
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
    """Return the id of each token that a terminal matches, with the bits of a uniform choice."""
    if isinstance(terminal, TokenClass):
        members = lexicon.members(terminal)
        return dict.fromkeys(members, math.log2(len(members) or 1))
    return {lexicon.ids[terminal]: 0.0} if terminal in lexicon.ids else {}


def rule_bits(grammar: Grammar, choices: str) -> list[float]:
    """Return the bits of choosing each rule. Under `weights`, a weight of 0 costs infinity."""
    bits = [math.inf] * len(grammar.rules)
    for indices in filter(None, grammar.alternatives):
        costs = PRICINGS[choices].rule_bits([grammar.rules[index] for index in indices])
        for index, cost in zip(indices, costs, strict=True):
            bits[index] = cost
    return bits
