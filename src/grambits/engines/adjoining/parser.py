"""Answer the questions of a `Parser` for a tree-adjoining grammar."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from grambits import limits
from grambits.base.algebra.semirings import BEST, COUNT, INFINITELY_MANY, SUM
from grambits.base.parallel import PROCESSES, Execution, parallel_map
from grambits.engines.adjoining.binary import TreeRule
from grambits.engines.adjoining.chart import TooManySteps, TreeSet
from grambits.engines.adjoining.forest import TagForest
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
from grambits.engines.uses import Uses
from grambits.grammar.adjoining import Deriver
from grambits.grammar.rules import Grammar

Answer = TypeVar("Answer")

KEPT_EDGES = 1_000_000
"""Forests do not depend on the costs, so this many of their edges are kept for later questions."""


def tree_set(
    grammar: Grammar,
    costs: Sequence[float],
    retokenise: Callable[[TreeRule], TreeRule] = lambda r: r,
) -> TreeSet:
    """Return the rules of finite cost as trees. `retokenise` may give each rule other tokens.

    If there is one more cost than rules, it is that of the empty rule which `--free-stop` adds to
    the start symbol.
    """
    assert grammar.foot is not None
    heads = [*(rule.head for rule in grammar.rules), grammar.start]
    rows = enumerate(zip(heads, Deriver(grammar).trees, costs, strict=False))
    rules = [
        retokenise(TreeRule(number, head, tree))
        for number, (head, tree, cost) in rows
        if cost < math.inf and head != grammar.foot
    ]
    [foot_rule] = grammar.alternatives[grammar.foot]
    return TreeSet(rules, len(grammar.names), grammar.start, grammar.foot, foot_rule)


def for_each(
    question: Callable[[Any], Answer], sentences: Sequence[Sequence[Any]], execution: Execution
) -> list[Answer]:
    """Return each sentence's answer. Raise `ChartTooLarge` if one takes too many steps."""
    with indexing(sentences):
        return parallel_map(
            partial(_within_limit, question), sentences, execution, "Parsing", PROCESSES
        )


def _within_limit(question: Callable[[Tokens], Answer], sentence: Tokens) -> Answer:
    try:
        return question(sentence)
    except TooManySteps:
        raise ChartTooLarge(sentence, f"{limits.TAG_STEPS:,} steps") from None


class TagParser:
    """`problem` is the grammar of the derivations, and `words` has the text of each token.

    Neither of the context-free engines is used.
    """

    def __init__(
        self, grammar: Grammar, words: Sequence[str], problem: Problem, execution: Execution
    ) -> None:
        self.grammar, self.words, self.execution, self.engine = grammar, words, execution, "tag"
        self.costs = problem.costs
        terminals = enumerate(problem.terminals, problem.nonterminals)
        self.terminal_of = {token: symbol for symbol, tokens in terminals for token in tokens}
        self.forests = _Forests(tree_set(grammar, self.costs), words)

    def with_costs(
        self, costs: Sequence[float], terminals: Sequence[Mapping[int, float]] | None = None
    ) -> TagParser:
        """Ignore `terminals`: such a grammar has no classes, so no terminal has a cost."""
        parser = copy(self)
        parser.costs = costs
        if [cost < math.inf for cost in costs] != [cost < math.inf for cost in self.costs]:
            parser.forests = _Forests(tree_set(self.grammar, costs), self.words)
        return parser

    def parse(self, sentences: Sequence[Tokens], summed: bool = False) -> list[Outcome]:
        return for_each(partial(self._outcome, summed), sentences, self.execution)

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        return [found[0] if found else None for found in self.cheapest(sentences, 1)]

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        return for_each(self._analysis, sentences, self.execution)

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        return for_each(self._count, sentences, self.execution)

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        return for_each(partial(self._cheapest, most), sentences, self.execution)

    def expected_uses(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        answers = for_each(self._expected_uses, sentences, self.execution)
        rules = [0.0] * len(self.costs)
        for (_, uses), times in zip(answers, repeats, strict=True):
            for rule, expected in uses.items():
                rules[rule] += times * expected
        return [cost for cost, _ in answers], Uses(rules, {})

    def _outcome(self, summed: bool, tokens: Tokens) -> Outcome:
        if (forest := self.forests.of(tokens)) is None:
            return Outcome(math.inf, self.forests.reached(tokens))
        return Outcome(forest.inside(self.costs, SUM if summed else BEST)[forest.root], len(tokens))

    def _analysis(self, tokens: Tokens) -> Analysis:
        if (forest := self.forests.of(tokens)) is None:
            return Analysis((), (), self.forests.reached(tokens), False)
        terminals = [self.terminal_of[token] for token in tokens]
        has_rivals = forest.size > len(forest.edges)
        return Analysis(next(forest.derivations(self.costs)), terminals, len(tokens), has_rivals)

    def _count(self, tokens: Tokens) -> Count:
        if (forest := self.forests.of(tokens)) is None:
            return 0, self.forests.reached(tokens)
        count = int(forest.inside([1] * len(self.costs), COUNT)[forest.root])
        return None if count == INFINITELY_MANY else count, len(tokens)

    def _cheapest(self, most: int, tokens: Tokens) -> list[Derivation]:
        forest = self.forests.of(tokens) if most else None
        return [*islice(forest.derivations(self.costs), most)] if forest else []

    def _expected_uses(self, tokens: Tokens) -> tuple[float, dict[int, float]]:
        forest = self.forests.of(tokens)
        return forest.expected_uses(self.costs) if forest else (math.inf, {})


class _Forests:
    """Makes the forests of sentences, and keeps them while there is room."""

    def __init__(self, trees: TreeSet, words: Sequence[str]) -> None:
        self.trees, self.words = trees, words
        self.kept: dict[Tokens, TagForest | None] = {}
        self.room = KEPT_EDGES

    def of(self, tokens: Tokens) -> TagForest | None:
        if (tokens := tuple(tokens)) in self.kept:
            return self.kept[tokens]
        forest = self.trees.forest([(self.words[token],) for token in tokens])
        if (size := forest.size if forest else 1) <= self.room:
            self.kept[tokens] = forest
            self.room -= size
        return forest

    def reached(self, tokens: Tokens) -> int:
        return self.trees.reached([self.words[token] for token in tokens])

    def __reduce__(self) -> tuple[type[_Forests], tuple[TreeSet, Sequence[str]]]:
        """Leave out the kept forests: sending one to a worker takes as long as making it."""
        return _Forests, (self.trees, self.words)
