"""Hold the derivations of one sentence as a hypergraph, which may have cycles."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grambits.base.algebra.equations import Monomial, solve
from grambits.base.algebra.graphs import components, is_cycle
from grambits.base.algebra.semirings import BEST, SUM, Semiring
from grambits.engines.cheapest_first import Way, derivations_by_cost

NO_RULE = -1

LEAST_COST = 2.0**-32
"""Every rule must cost something, or the cheapest derivation could cycle for ever."""

TagEdge = tuple[int, tuple[int, ...]]
"""One way to make an item: the rule that it applies, if any, and its parts in leftmost order."""


class TagForest(NamedTuple):
    """`edges` lists the edges of each item. Except in cycles, an item comes after its parts."""

    edges: Sequence[Sequence[TagEdge]]
    root: int
    has_cycle: bool

    @property
    def size(self) -> int:
        return sum(map(len, self.edges))

    def inside(self, weights: Sequence[float], semiring: Semiring) -> list[float]:
        """Return the weight of all derivations of each item, given the weight of each rule."""
        one, zero = semiring.one, semiring.zero
        terms = (
            (item, parts, one if rule == NO_RULE else weights[rule])
            for item, edges in enumerate(self.edges)
            for rule, parts in edges
            if rule == NO_RULE or weights[rule] != zero
        )
        return self._solved(terms, semiring)

    def expected_uses(self, costs: Sequence[float]) -> tuple[float, dict[int, float]]:
        """Return the summed cost, and each rule's expected count (by inside-outside)."""
        inside = self.inside(costs, SUM)
        if (total := inside[self.root]) == math.inf:
            return total, {}
        terms: list[tuple[int, Sequence[int], float]] = [(self.root, (), 0.0)]
        applied = []
        for item in reversed(range(len(self.edges))):
            for rule, parts in self.edges[item]:
                rule_cost = 0.0 if rule == NO_RULE else costs[rule]
                below = [inside[part] for part in parts]
                if (cost := rule_cost + sum(below)) < math.inf:
                    for part, part_cost in zip(parts, below, strict=True):
                        terms.append((part, (item,), cost - part_cost))
                    if rule != NO_RULE:
                        applied.append((rule, item, cost))
        outside, uses = self._solved(terms, SUM), dict[int, float]()
        for rule, item, cost in applied:
            uses[rule] = uses.get(rule, 0.0) + 2.0 ** (total - outside[item] - cost)
        return total, uses

    def _solved(
        self, terms: Iterable[tuple[int, Sequence[int], float]], semiring: Semiring
    ) -> list[float]:
        """Return each item's value. Without cycles the terms are in order, so one pass will do."""
        if self.has_cycle:
            return solve(len(self.edges), [Monomial(*term) for term in terms], semiring)
        values, plus, times = [semiring.zero] * len(self.edges), semiring.plus, semiring.times
        for head, factors, weight in terms:
            for factor in factors:
                weight = times(weight, values[factor])
            values[head] = plus(values[head], weight)
        return values

    def derivations(self, costs: Sequence[float]) -> Iterator[list[int]]:
        """Yield the rules of each derivation in leftmost order, the cheapest derivation first."""
        costs = [max(cost, LEAST_COST) for cost in costs]
        best = self.inside(costs, BEST)

        def ways(item: int) -> list[Way]:
            found: list[Way] = []
            for rule, parts in self.edges[item]:
                cost = sum([best[part] for part in parts], 0.0 if rule == NO_RULE else costs[rule])
                if cost < math.inf:
                    found.append((cost - best[item], rule, parts))
            return sorted(found)

        for rules in derivations_by_cost(self.root, ways):
            yield [rule for rule in rules if rule != NO_RULE]


def forest_below(root: int, edges: Sequence[Sequence[TagEdge]]) -> TagForest:
    """Return the forest of those items of a chart that `root` uses."""
    used, position, graph = [root], {root: 0}, []
    for item in used:
        below = dict.fromkeys([part for _, parts in edges[item] for part in parts])
        for part in below:
            if part not in position:
                position[part] = len(used)
                used.append(part)
        graph.append([position[part] for part in below])
    groups = components(graph)
    parts_first = [used[node] for group in groups for node in group]
    number = {item: new for new, item in enumerate(parts_first)}
    renumbered = [
        [(rule, tuple([number[part] for part in parts])) for rule, parts in edges[item]]
        for item in number
    ]
    return TagForest(renumbered, number[root], any(is_cycle(graph, group) for group in groups))
