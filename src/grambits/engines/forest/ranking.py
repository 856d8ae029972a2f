"""The derivations of a forest in order of cost (Lawler 1972)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import Any

import numpy as np

from grambits.engines.forest.forest import LEFT, NO_ITEM, RIGHT, TARGET, Forest


def cheapest_first(forest: Forest) -> Iterator[list[int]]:
    """The edges of each derivation, parents first and left to right.

    A candidate is the top of a derivation, and the rank of the edge that its next item takes. Below
    that it takes the cheapest edges, and each of those choices gives a new candidate.
    """
    edges, least = forest.edges, forest.least_bits()
    costs = forest.bits + least[edges[:, LEFT]] + least[edges[:, RIGHT]]
    order = np.lexsort((costs, edges[:, TARGET]))
    order = order[costs[order] < np.inf]
    starts = np.searchsorted(edges[order, TARGET], np.arange(forest.items + 1))

    @cache
    def options(item: int) -> list[int]:
        return order[starts[item] : starts[item + 1]].tolist()  # type: ignore[no-any-return]

    # Candidates share their parts: the items that wait are a linked list, and of the edges of the
    # derivation that one came from, it keeps the first few.
    ties = count()
    candidates: list[Any] = [(least[forest.root], next(ties), 0, (forest.root, None), [], 0)]
    while candidates and options(forest.root):
        bits, _, rank, waiting, earlier, kept = heappop(candidates)
        chosen = earlier[:kept]
        while waiting:
            item, rest = waiting
            edge, *others = options(item)[rank : rank + 2]
            if others:
                dearer = bits + costs[others[0]] - costs[edge]
                heappush(candidates, (dearer, next(ties), rank + 1, waiting, chosen, len(chosen)))
            chosen.append(edge)
            rank, waiting = 0, rest
            for child in (edges.item(edge, RIGHT), edges.item(edge, LEFT)):
                if child != NO_ITEM:
                    waiting = child, waiting
        yield chosen
