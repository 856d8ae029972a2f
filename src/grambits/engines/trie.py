"""Turn rules into the trie that both engines run.

Each nonterminal's bodies share a prefix trie, and every edge consumes a symbol that spans at least
one token. Extra edges jump over nullable symbols, so no engine ever meets an empty span:

    A -> B N C,  N nullable:     A --B--> 1 --N--> 2 --C--> A,   and  1 --C--> A  skipping N

The nodes numbered below `nonterminals` are the nonterminals. As an edge's source, such a node is
the root of that nonterminal's trie. As a target, it is the finished constituent. The others are
*inner* nodes. A *unit* edge goes from a root straight to the finished constituent.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from grambits import limits
from grambits.base.algebra.equations import Monomial, cheapest
from grambits.base.algebra.graphs import components, reachable
from grambits.engines.problem import Problem
from grambits.errors import GrambitsError


class Edge(NamedTuple):
    """Consumes `symbol`, which is at `position` in `rule`, and skips nullable symbols around it.

    An edge into a nonterminal finishes its rule, and carries the rule's cost. Other edges may be
    shared by later rules with the same prefix.
    """

    source: int
    symbol: int
    target: int
    rule: int
    position: int
    empty_before: Sequence[int] = ()
    empty_after: Sequence[int] = ()


class Trie:
    """The edges are in order of rule, position and source. At equal cost, the earlier one wins."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nonterminals = problem.nonterminals
        self.symbols = problem.nonterminals + len(problem.terminals)
        self.goal = problem.nonterminals
        """The node that is reached by consuming the start symbol."""
        self.nodes = self.goal + 1
        self.edges: list[Edge] = []
        self._children: dict[tuple[int, int], int] = {}
        self._skips = 0

        self.rules = rules = self._finishing_rules()
        self.nullable = self._nullable(rules)
        self.empty_rules = [
            rule for rule in rules if self.nullable.issuperset(problem.bodies[rule])
        ]
        self._always_empty = self.nullable - self._token_derivers(rules) if self.nullable else set()
        for rule in rules:
            self._add_rule(rule)

    def with_costs(self, problem: Problem) -> Trie:
        """Return the trie of a problem that differs from this one's only in its finite costs."""
        trie = copy(self)
        trie.problem = problem
        return trie

    @cached_property
    def units(self) -> list[int]:
        """Return the indices of the unit edges."""
        limit = self.nonterminals
        return [
            index
            for index, edge in enumerate(self.edges)
            if edge.source < limit and edge.target < limit
        ]

    @cached_property
    def wide(self) -> set[int]:
        """Return the nonterminals that can span two tokens. No others need to be predicted."""
        limit = self.nonterminals
        parents: list[list[int]] = [[] for _ in range(limit)]
        starters = set()
        for edge in self.edges:
            if edge.source < limit:
                if edge.target >= limit:
                    starters.add(edge.source)
                elif edge.symbol < limit:
                    parents[edge.symbol].append(edge.source)
        return reachable(parents, starters)

    @cached_property
    def tail_calls(self) -> set[tuple[int, int]]:
        """Return the (symbol, target) of each edge that closes a right recursion."""
        limit = self.nonterminals
        pairs = {
            (edge.symbol, edge.target)
            for edge in self.edges
            if edge.symbol < limit and edge.target < limit
        }
        parents: list[list[int]] = [[] for _ in range(limit)]
        for symbol, target in pairs:
            parents[symbol].append(target)
        group = {node: part[0] for part in components(parents) for node in part}
        return {(symbol, target) for symbol, target in pairs if group[symbol] == group[target]}

    @cached_property
    def terminals_of(self) -> list[list[int]]:
        """Return for each token the terminals that match it."""
        matches: list[list[int]] = [[] for _ in range(self.problem.tokens)]
        for symbol, tokens in enumerate(self.problem.matched_tokens(), self.nonterminals):
            for token in tokens:
                matches[token].append(symbol)
        return matches

    def _finishing_rules(self) -> list[int]:
        """Return the rules of finite cost whose nonterminals are all productive."""
        problem, dead = self.problem, self.problem.unproductive
        return [
            rule
            for rule, (body, cost) in enumerate(zip(problem.bodies, problem.costs, strict=True))
            if cost < math.inf and dead.isdisjoint(body)
        ]

    def _nullable(self, rules: list[int]) -> set[int]:
        heads, bodies = self.problem.heads, self.problem.bodies
        if all(bodies):
            return set()
        costs = cheapest(
            self.nonterminals, [Monomial(heads[rule], bodies[rule], 0) for rule in rules]
        )
        return {symbol for symbol, cost in enumerate(costs) if not cost}

    def _token_derivers(self, rules: list[int]) -> set[int]:
        """Return the symbols that can derive at least one token."""
        users: list[list[int]] = [[] for _ in range(self.symbols)]
        for rule in rules:
            for symbol in self.problem.bodies[rule]:
                users[symbol].append(self.problem.heads[rule])
        return reachable(users, range(self.nonterminals, self.symbols))

    def _add_rule(self, rule: int) -> None:
        head, body = self.problem.heads[rule], self.problem.bodies[rule]
        # The rule can end at its last symbol that is not nullable, or at any later one.
        last = first_end = len(body) - 1
        while first_end > 0 and body[first_end] in self.nullable:
            first_end -= 1
        # The nodes that `symbol` can follow, each with the position that it stands before.
        node, sources = head, [(head, 0)]
        for position, symbol in enumerate(body):
            if position >= first_end:
                self._add_edges(sources, head, rule, position, body[position + 1 :])
            if position == last:
                break
            if (child := self._children.get((node, symbol))) is None:
                child = self._children[node, symbol] = self.nodes
                self.nodes += 1
                self._add_edges(sources, child, rule, position, ())
            node = child
            if symbol not in self.nullable:
                sources = [(node, position + 1)]
            elif symbol not in self._always_empty:
                sources.append((node, position + 1))

    def _add_edges(
        self,
        sources: list[tuple[int, int]],
        target: int,
        rule: int,
        position: int,
        after: Sequence[int],
    ) -> None:
        body = self.problem.bodies[rule]
        if body[position] in self._always_empty:
            return
        for source, depth in sources:
            before = body[depth:position]
            self.edges.append(Edge(source, body[position], target, rule, position, before, after))
            self._skips += len(before) + len(after)
        if self._skips > limits.OPTIONAL_SKIPS:
            raise GrambitsError(
                f"a rule of {len(body):,} symbols has too many optional ones in a row",
                "split it into rules of at most 100 optional symbols",
            )
