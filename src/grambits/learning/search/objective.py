"""Price drafts by the score's own codes, and parse with them by the compiled engine."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from grambits.engines.parser import Parser
from grambits.engines.problem import ChartTooLarge, Derivation, Problem, Tokens
from grambits.learning.search.brackets import Brackets
from grambits.learning.search.drafts import TOP, Draft, Production, alternatives, summed, tidied
from grambits.learning.search.prices import Grouped, choice_bits, context_bits, ebnf_bits
from grambits.learning.search.trees import Trees

LITERAL_BITS = 2.0
"""What a keyword or sign pays beyond a name. A true grammar seldom has one in many rules."""

SYMBOL_BITS = 5.0
"""About what a symbol of a rule costs."""

# Work is counted in the time that the engine takes to prepare one symbol of a grammar.
TOKENS_PER_WORK, RULES_PER_WORK, SYMBOLS_PER_WORK, WORK_PER_PARSE = 30, 5, 25, 60


@dataclass(frozen=True)
class Evidence:
    """What a draft has to explain. Tokens are numbered below `tokens`."""

    matches: Mapping[str, Mapping[int, float]]
    """For each terminal, its tokens and their costs."""
    tokens: int
    brackets: Brackets
    sentences: Sequence[Tokens]
    negatives: Sequence[Tokens] = ()
    literals: Collection[str] = ()
    """The terminals that stand for one fixed text."""
    kept: Collection[str] = ()
    """The nonterminals that may have one alternative."""
    fixed: Mapping[Production, float] = field(default_factory=dict)
    """Rules, with their costs, for the terminals that stand for rows of tokens."""
    negative_bits: float = 20.0
    """What a draft pays for each negative that it derives, as if in its own size."""


@dataclass
class Parsed:
    """A draft that was read off the derivations of all the sentences by `rules`."""

    draft: Draft
    bits: float
    rules: Sequence[Production]
    derivations: Sequence[Derivation]
    wrong: Sequence[Derivation]
    """The derivations of negatives."""
    is_settled: bool
    """Whether the derivations are by the draft's own rules, which tidying may have changed."""

    @cached_property
    def trees(self) -> Trees:
        return Trees(self.rules, self.derivations)

    @cached_property
    def wrong_trees(self) -> Trees:
        return Trees(self.rules, self.wrong)


class Objective:
    """`weight` multiplies the grammar's bits. `work` counts effort, the same on any machine."""

    def __init__(self, evidence: Evidence, weight: float, by_context: bool = False) -> None:
        self.evidence, self.weight, self.by_context, self.work = evidence, weight, by_context, 0
        self.negative_bits = weight * evidence.negative_bits
        self._size = 0
        """Of the last draft that was parsed. Those that are priced are much like it."""
        self._surcharges = dict.fromkeys(evidence.literals, LITERAL_BITS)
        self._class_bits = {
            symbol: math.log2(len(tokens))
            for symbol, tokens in evidence.matches.items()
            if len(tokens) > 1
        }
        self._lengths = Counter(map(len, evidence.sentences))
        self._cut_off = _is_cut_off(Counter(map(len, set(map(tuple, evidence.sentences)))))
        tokens = sum(map(len, chain(evidence.sentences, evidence.negatives)))
        self._parse_work = WORK_PER_PARSE + tokens // TOKENS_PER_WORK

    def bits(self, draft: Draft) -> float:
        self.work += 2 + len(draft) // RULES_PER_WORK + self._size // SYMBOLS_PER_WORK
        grouped = alternatives(draft)
        size = context_bits(grouped) if self.by_context else ebnf_bits(grouped, self._surcharges)
        return self.weight * size + self.choice_bits(grouped)

    def choice_bits(self, grouped: Grouped) -> float:
        """Under the adaptive code, but with the members of a class all equally likely."""
        bits = sum([choice_bits(tuple(bodies.values())) for bodies in grouped.values()])
        for symbol, each in self._class_bits.items():
            for bodies in grouped.values():
                bits += each * sum([uses * body.count(symbol) for body, uses in bodies.items()])
        return bits

    def parsed(self, draft: Draft) -> Parsed | None:
        """The draft after parsing again, or None if it misses a sentence."""
        sentences, negatives = self.evidence.sentences, self.evidence.negatives
        found = self.derive(self.costs(draft), [*sentences, *negatives])
        derivations = list(filter(None, found[: len(sentences)]))
        if len(derivations) < len(sentences):
            return None
        rules, uses = list(draft), Counter(chain.from_iterable(derivations))
        used = summed((rule, uses[index]) for index, rule in enumerate(rules))
        tidy = tidied(used, self.evidence.kept)
        derived = list(filter(None, found[len(sentences) :]))
        wrong = [each for each in derived if all(map(uses.get, each))]
        bits = self.bits(tidy) + self.negative_bits * len(wrong)
        if self._cut_off:
            bits -= self._length_bits(tidy)
        is_settled = tidy is used and len(wrong) == len(derived)
        return Parsed(tidy, bits, rules, derivations, wrong, is_settled)

    def costs(self, draft: Draft, shared: bool = True) -> dict[Production, float]:
        """A rule costs its choice, and its size shared among its uses. So a rare rule dies where
        others can stand in for it.
        """
        totals = {head: sum(own.values()) for head, own in alternatives(draft).items()}
        per_symbol = self.weight * SYMBOL_BITS if shared else 0
        return {
            (head, body): math.log2(totals[head] / uses) + per_symbol * (len(body) + 1) / uses
            for (head, body), uses in draft.items()
        }

    def derive(
        self, costs: Mapping[Production, float], sentences: Sequence[Tokens]
    ) -> list[Derivation | None]:
        """The cheapest derivations by these rules. Too much ambiguity counts as none."""
        parser = self._parser(costs, self.evidence.matches)
        try:
            analyses = parser.compiled("derivation").analyses(sentences)
        except ChartTooLarge:
            return [None] * len(sentences)
        if self.evidence.fixed:
            return [[r for r in each.rules or () if r < len(costs)] or None for each in analyses]
        return [analysis.rules or None for analysis in analyses]

    def _length_bits(self, draft: Draft) -> float:
        """What the draft spends on the lengths of the sentences, beyond a flat code for them.

        A row of tokens that match every terminal weighs as much as all sentences of its length.
        """
        wild = {symbol: {0: 0.0} for symbol in self.evidence.matches}
        parser = self._parser(self.costs(draft, shared=False), wild)
        rows = [[0] * length for length in range(max(self._lengths) + 1)]
        costs = [outcome.cost for outcome in parser.compiled("sum").parse(rows)]
        flat = math.log2(sum(map(math.isfinite, costs)))
        return sum(times * (costs[length] - flat) for length, times in self._lengths.items())

    def _parser(
        self, costs: Mapping[Production, float], matches: Mapping[str, Mapping[int, float]]
    ) -> Parser:
        costs = {**costs, **self.evidence.fixed}
        text = "".join(map("".join, costs))
        self.work += self._parse_work + len(text)
        self._size = len(text)
        symbols = dict.fromkeys(TOP + text)
        terminals = [symbol for symbol in symbols if symbol in matches]
        nonterminals = [symbol for symbol in symbols if symbol not in matches]
        number = {symbol: n for n, symbol in enumerate(nonterminals + terminals)}.__getitem__
        problem = Problem(
            nonterminals=len(nonterminals),
            start=0,
            heads=[number(head) for head, _ in costs],
            bodies=[list(map(number, body)) for _, body in costs],
            costs=list(costs.values()),
            terminals=[matches[symbol] for symbol in terminals],
            tokens=self.evidence.tokens,
        )
        return Parser(problem)


def _is_cut_off(lengths: Counter[int]) -> bool:
    """Whether the distinct sentences pile up at a greatest length, as a sampler's limit makes them.

    A grammar should not be paid for learning that limit.
    """
    longest = max(lengths, default=0)
    return len(lengths) > 3 and longest <= 40 and lengths[longest] >= 0.9 * max(lengths.values())
