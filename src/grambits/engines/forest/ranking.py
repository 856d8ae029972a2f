"""List the derivations of a `Forest` in order of cost."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from grambits.engines.cheapest_first import Way, derivations_by_cost
from grambits.engines.forest.forest import LEFT, NO_ITEM, RIGHT, TARGET, Forest


def cheapest_first(forest: Forest) -> Iterator[list[int]]:
    """Yield the edges of each derivation, parents first and from left to right."""
    edges, least = forest.edges, forest.least_bits()
    costs = forest.bits + least[edges[:, LEFT]] + least[edges[:, RIGHT]]
    order = np.lexsort((costs, edges[:, TARGET]))
    order = order[costs[order] < np.inf]
    starts = np.searchsorted(edges[order, TARGET], np.arange(forest.items + 1))

    def ways(item: int) -> list[Way]:
        ways_in = order[starts[item] : starts[item + 1]]
        regrets = (costs[ways_in] - costs[ways_in[:1]]).tolist()
        pairs = edges[ways_in][:, [LEFT, RIGHT]].tolist()
        parts = [[part for part in pair if part != NO_ITEM] for pair in pairs]
        return list(zip(regrets, ways_in.tolist(), parts, strict=True))

    return derivations_by_cost(forest.root, ways)
