"""List the derivations of a packed forest in order of cost (Lawler 1972).

The *regret* of an edge is how much more it costs than the cheapest edge of its item. A heap holds
partial derivations, ordered by their total regret. The best is taken out, and finished with edges
of no regret. At each step of that, the variant that takes the next best edge goes into the heap.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any

from grambits import limits
from grambits.engines.problem import too_many_steps

Way = tuple[float, int, Sequence[int]]
"""An edge into an item: its regret, its label, and the items below it from left to right."""


def derivations_by_cost(root: int, ways_of: Callable[[int], Sequence[Way]]) -> Iterator[list[int]]:
    """Yield the labels of each derivation of `root`, parents first and from left to right.

    `ways_of` gives the edges of an item that have a finite cost, with the least regret first.
    """
    ways_of, order = cache(ways_of), count()
    # An entry has: its priority, a serial number, the regret so far, the edge to take next, the
    # items still to derive, and the labels so far. The last two are linked lists, to be shared.
    heap: list[tuple[float, int, float, int, Any, Any]] = []
    if ways_of(root):
        heap.append((0.0, next(order), 0.0, 0, (root, None), None))
    while heap:
        _, _, regret, choice, waiting, labels = heapq.heappop(heap)
        for _ in range(limits.DERIVATION_STEPS):
            if waiting is None:
                break
            ways = ways_of(waiting[0])
            if choice + 1 < len(ways):
                priority = regret + ways[choice + 1][0]
                heapq.heappush(heap, (priority, next(order), regret, choice + 1, waiting, labels))
            more, label, parts = ways[choice]
            regret, choice, waiting, labels = regret + more, 0, waiting[1], (label, labels)
            for part in reversed(parts):
                waiting = part, waiting
        else:
            raise too_many_steps()
        derivation = []
        while labels:
            label, labels = labels
            derivation.append(label)
        yield derivation[::-1]
