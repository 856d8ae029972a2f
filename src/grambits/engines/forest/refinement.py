"""Replace each edge of a forest by the rules of a finer grammar that fit it.

An *item* is a node of the forest, and an *edge* builds one item, its target, from two children. For
example, the coarse edge NP -> Det N may become NP1 -> Det1 N2 and NP2 -> Det1 N1, and its target
then becomes two items, NP1 and NP2. This is done twice in a parse: from spans without labels to a
PCFG's productions, and from those to a finer grammar's.

An edge's *key* says what it is. That is the number of its rule, or the symbol of a leaf, which has
no children, or `COPY` for an edge that only passes its child on under the same symbol.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from grambits import limits
from grambits.base.arrays import Bools, Float64s, Int32s
from grambits.base.jit.decorators import kernel
from grambits.engines.forest.forest import COPY, KEY, LEFT, NO_ITEM, RIGHT, TARGET, Forest
from grambits.errors import GrambitsError

BYTES_AN_EDGE = 64
"""The memory that an edge takes, with its share of the items and of the sums over them."""


class Allowed(NamedTuple):
    """A coarse item may have a symbol if `table[rows[item], columns[symbol]]`."""

    table: Bools
    rows: Int32s
    columns: Int32s


_EVERYTHING = Allowed(np.zeros((0, 0), bool), np.zeros(0, np.int32), np.zeros(0, np.int32))


class Refined(NamedTuple):
    """A fine forest. For each item, `symbols` has its symbol, and `owners` its coarse item."""

    forest: Forest
    symbols: Int32s
    owners: Int32s


class Refiner:
    """Each row of `rules` is a head, two symbols, and the key of the coarse edges that it fits.

    The rules are sorted here, and the key of a new edge is its rule's index in that order.
    """

    def __init__(self, rules: Int32s, bits: Float64s, symbols: int, start: int) -> None:
        order = np.lexsort((rules[:, KEY], rules[:, LEFT]))
        self.rules, self.bits, self.start = rules[order], bits[order], start
        self.starts = np.searchsorted(self.rules[:, LEFT], np.arange(symbols + 1)).astype(np.int32)
        self.room = 1024

    def refine(self, coarse: Forest, allowed: Allowed = _EVERYTHING) -> Refined | None:
        """Return the fine forest, or None if it has no root. `coarse` must be sorted by target."""
        while True:
            edges = np.empty((self.room, 4), np.int32)
            bits, (symbols, owners) = np.empty(len(edges)), np.empty((2, len(edges) + 1), np.int32)
            size, items = _refine(
                coarse.edges,
                coarse.items,
                (self.rules, self.bits, self.starts),
                allowed,
                (edges, bits, symbols, owners),
            )
            if size >= 0:
                break
            require_room(2 * len(edges) * BYTES_AN_EDGE)
            self.room = 2 * len(edges)
        symbols, owners = symbols[:items], owners[:items]
        roots = np.flatnonzero((owners == coarse.root) & (symbols == self.start))
        if not len(roots):
            return None
        return Refined(Forest(edges[:size], bits[:size], items, int(roots[0])), symbols, owners)


def require_room(size_in_bytes: int, remedy: str = "raise --prune, or lower --max-length") -> None:
    if size_in_bytes > limits.CHART_BYTES:
        raise GrambitsError(f"the forest needs more than {limits.CHART_BYTES >> 20} MiB", remedy)


@kernel
def _refine(
    coarse: Int32s,
    coarse_items: int,
    grammar: tuple[Int32s, Float64s, Int32s],
    allowed: Allowed,
    output: tuple[Int32s, Float64s, Int32s, Int32s],
) -> tuple[int, int]:
    """Fill `output`, and return the numbers of edges and items. Both are -1 if it is too short."""
    rules, rule_bits, starts = grammar
    table, rows, columns = allowed
    edges, bits, symbols, owners = output
    # A coarse item's fine items are numbered from its entry in `firsts` up to that in `stops`.
    # `built` maps a symbol to the target's fine item with that symbol, and `on_right` to the right
    # child's. They need no clearing: an entry is valid only if it lies in that coarse item's range.
    firsts, stops = np.zeros(coarse_items, np.int32), np.zeros(coarse_items, np.int32)
    built, on_right = np.zeros(len(starts), np.int32), np.zeros(len(starts), np.int32)
    symbols[NO_ITEM], owners[NO_ITEM], stops[NO_ITEM] = 0, NO_ITEM, 1
    size, items, current = 0, 1, NO_ITEM
    for edge in range(len(coarse)):
        target, key = coarse[edge, TARGET], coarse[edge, KEY]
        left, right = coarse[edge, LEFT], coarse[edge, RIGHT]
        if target != current:
            current, firsts[target] = target, items
        right_first, right_stop = firsts[right], stops[right]
        for item in range(right_first, right_stop):
            on_right[symbols[item]] = item
        by_rule = left != NO_ITEM and key != COPY
        for child in range(firsts[left], stops[left]):
            low, high = 0, 1  # A leaf or a copy makes one edge.
            if by_rule:  # Search the rules of this left symbol for the first with this key.
                low, high = starts[symbols[child]], starts[symbols[child] + 1]
                bound = high
                while low < bound:
                    middle = (low + bound) >> 1
                    if rules[middle, KEY] < key:
                        low = middle + 1
                    else:
                        bound = middle
            for rule in range(low, high):
                if by_rule:
                    if rules[rule, KEY] != key:
                        break
                    head, partner = rules[rule, TARGET], on_right[rules[rule, RIGHT]]
                    if partner < right_first or partner >= right_stop:
                        continue
                    if len(rows) and not table[rows[target], columns[head]]:
                        continue
                else:
                    head = symbols[child] if key == COPY else key
                    partner = NO_ITEM
                if size == len(edges):
                    return -1, -1
                if built[head] < firsts[target]:
                    built[head], symbols[items], owners[items] = items, head, target
                    items += 1
                edges[size, TARGET], edges[size, LEFT] = built[head], child
                edges[size, RIGHT], edges[size, KEY] = partner, rule if by_rule else key
                bits[size] = rule_bits[rule] if by_rule else 0.0
                size += 1
        stops[target] = items
    return size, items
