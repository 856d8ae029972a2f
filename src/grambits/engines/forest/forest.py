"""A packed forest of derivations: their summed cost, the cheapest one, and random ones."""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Float64s, Int32s
from grambits.base.jit.decorators import kernel

TARGET, LEFT, RIGHT, KEY = range(4)
"""The columns of an edge."""
NO_ITEM = 0
"""Stands for a missing child. It costs nothing."""
COPY = -1
"""The key of an edge that applies no rule, and only passes its left child on to its target."""

_LEAST_POSTERIOR = 1e-30


def sums_by(groups: NDArray[Any], values: NDArray[Any], size: int = 0) -> Float64s:
    """Return for each group number the sum of its values, with at least `size` entries."""
    return np.asarray(np.bincount(groups, values, size), float)


class Forest(NamedTuple):
    """Each row of `edges` builds a target item from two earlier items, at a cost in `bits`.

    An edge's key names a rule or, if the edge has no children, the symbol of a leaf. Before an item
    is used as a child, all of its edges are listed, and so are those of all items with lower
    numbers.
    """

    edges: Int32s
    bits: Float64s
    items: int
    root: int

    @staticmethod
    def of(edges: Int32s, items: int, root: int) -> Forest:
        """Return a forest without costs, with its edges sorted by target as a `Refiner` needs."""
        in_order = edges[np.argsort(edges[:, TARGET], kind="stable")]
        return Forest(in_order, np.zeros(len(edges)), items, root)

    def with_edges(self, edges: Int32s) -> Forest:
        return Forest.of(edges, self.items, self.root)

    def sorted(self) -> Forest:
        return self.with_edges(self.edges)

    def total_bits(self) -> float:
        """Return the cost of all derivations together."""
        return float(_inside(self.edges, self.bits, self.items)[self.root])

    def posteriors(self) -> Float64s:
        """Return for each edge the share of the total probability that passes through it."""
        inside = _inside(self.edges, self.bits, self.items)
        shares: Float64s = _posteriors(self.edges, self.bits, inside, self.root)
        return shares

    def choice_bits(self, posteriors: Float64s) -> Float64s:
        """Return for each edge -log₂ of its share in the posterior of its target."""
        targets, positive = self.edges[:, TARGET], np.maximum(posteriors, _LEAST_POSTERIOR)
        return np.log2(np.bincount(targets, positive)[targets] / positive)

    def cheapest(self) -> list[int]:
        """Return the edges of the cheapest derivation, parents first and from left to right."""
        return self._derivation(_cheapest(self.edges, self.bits, self.items)[1].item)

    def least_bits(self) -> Float64s:
        """Return for each item the cost of its cheapest derivation."""
        return _cheapest(self.edges, self.bits, self.items)[0]

    def samples(self, count: int, chance: random.Random) -> Iterator[list[int]]:
        """Yield derivations that are drawn by their probabilities."""
        shares = self.posteriors()
        order = np.argsort(self.edges[:, TARGET], kind="stable")
        starts = np.searchsorted(self.edges[order, TARGET], np.arange(self.items + 1))

        @cache
        def options(item: int) -> tuple[list[int], list[float]]:
            edges = order[starts[item] : starts[item + 1]]
            return edges.tolist(), shares[edges].cumsum().tolist()

        def choose(item: int) -> int:
            edges, sums = options(item)
            return edges[bisect(sums, chance.random() * sums[-1], hi=len(sums) - 1)]

        return (self._derivation(choose) for _ in range(count))

    def _derivation(self, choose: Callable[[int], int]) -> list[int]:
        chosen, waiting, column = [], [self.root], self.edges.item
        while waiting:
            if (item := waiting.pop()) != NO_ITEM:
                chosen.append(edge := choose(item))
                waiting += (column(edge, RIGHT), column(edge, LEFT))
        return chosen


@kernel
def _inside(edges: Int32s, bits: Float64s, items: int) -> Float64s:
    """Return for each item the cost of all of its derivations together.

    So that nothing underflows, a sum is kept as its cheapest term, in `inside`, and as a multiple
    of that, in `relative`. The two are combined just before the item is first used.
    """
    inside, relative = np.full(items, np.inf), np.zeros(items)
    inside[NO_ITEM] = 0.0
    finished = NO_ITEM
    for edge in range(len(edges) + 1):
        needed = max(edges[edge, LEFT], edges[edge, RIGHT]) if edge < len(edges) else items - 1
        while finished < needed:
            finished += 1
            if relative[finished] > 1.0:
                inside[finished] -= math.log2(relative[finished])
        if edge < len(edges):
            target = edges[edge, TARGET]
            cost = bits[edge] + inside[edges[edge, LEFT]] + inside[edges[edge, RIGHT]]
            if cost >= inside[target]:
                relative[target] += np.exp2(inside[target] - cost)
            elif relative[target]:
                relative[target] = 1.0 + relative[target] * np.exp2(cost - inside[target])
                inside[target] = cost
            else:
                relative[target], inside[target] = 1.0, cost
    return inside


@kernel
def _posteriors(edges: Int32s, bits: Float64s, inside: Float64s, root: int) -> Float64s:
    of_items, of_edges = np.zeros(len(inside)), np.zeros(len(edges))
    of_items[root] = 1.0
    for edge in range(len(edges) - 1, -1, -1):
        target, left, right = edges[edge, TARGET], edges[edge, LEFT], edges[edge, RIGHT]
        if of_items[target]:
            cost = bits[edge] + inside[left] + inside[right]
            of_edges[edge] = of_items[target] * np.exp2(inside[target] - cost)
            of_items[left] += of_edges[edge]
            of_items[right] += of_edges[edge]
    return of_edges


@kernel
def _cheapest(edges: Int32s, bits: Float64s, items: int) -> tuple[Float64s, Int32s]:
    """Return for each item the cost of its cheapest derivation, and the top edge of that."""
    costs, choices = np.full(items, np.inf), np.zeros(items, np.int32)
    costs[NO_ITEM] = 0.0
    for edge in range(len(edges)):
        cost = bits[edge] + costs[edges[edge, LEFT]] + costs[edges[edge, RIGHT]]
        if cost < costs[edges[edge, TARGET]]:
            costs[edges[edge, TARGET]], choices[edges[edge, TARGET]] = cost, edge
    return costs, choices
