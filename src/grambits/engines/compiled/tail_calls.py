"""Parse right recursion in linear time, after Leo (1991).

Suppose that an item would finish A, and that only one earlier item, its *caller*, waits for A. Then
the item is *retired*, and a *shortcut* replaces it: an item that goes straight to the caller's
target, with the product of both weights. In `A -> a A`, each item then leads out of the whole
recursion in one step.

chart.py explains the other terms. Only *wide* items matter here, which are those that are kept
after the next token.
"""

from __future__ import annotations

from grambits.base.jit.decorators import inline
from grambits.engines.compiled import store
from grambits.engines.compiled.semirings import CompiledSemiring, times
from grambits.engines.compiled.tables import ChartTables
from grambits.engines.compiled.workspace import Workspace

NO_EDGE = -1
"""The edge of a shortcut."""

NO_CALLER = 0
"""No unit chain has its weight at this index."""


@inline
def shorten_tail_calls(
    semiring: CompiledSemiring, tables: ChartTables, space: Workspace, end: int, taping: bool
) -> None:
    """Add the shortcuts of the items at the position `end`.

    This needs a chart whose items each have a single origin, which is then their `block`.
    """
    items, values = space.items, space.values
    no_symbol = tables.symbols
    for item in range(space.wide_start[end], space.used.wide):
        if not tables.edge_is_tail_call[items[item].edge]:
            continue
        finished, origin = items[item].target, items[item].block
        caller, chain_weight = _only_caller(tables, space, finished, origin)
        if chain_weight == NO_CALLER:
            continue
        symbol = items[item].symbol
        items[item].symbol = no_symbol  # No span can advance the item now, so it is retired.
        target, block = items[caller].target, items[caller].block
        shortcut = store.new_item(semiring, space, 1, symbol, target, block, NO_EDGE)
        result = store.item_row(semiring, space, shortcut)
        retired = store.item_row(semiring, space, item)
        caller_row = store.item_row(semiring, space, caller)
        onward = times(semiring, values[chain_weight], values[caller_row])
        values[result] = times(semiring, values[retired], onward)
        if taping:
            # The tape records products of two factors, so a spare span holds the first product.
            product = space.span_values + store.span_for(semiring, space, no_symbol, end)
            space.span_of[no_symbol] = 0
            values[product] = onward
            store.record(space, product, caller_row, chain_weight, store.SCALAR)
            store.record(space, result, retired, product, store.SCALAR)


@inline
def _only_caller(
    tables: ChartTables, space: Workspace, symbol: int, origin: int
) -> tuple[int, int]:
    """Return the one item at `origin` that `symbol` would advance, and the index of a weight.

    The item may wait for another symbol, which derives `symbol` by a chain of unit rules. The
    weight is that chain's. Its index is `NO_CALLER` if there is no such item, or more than one.
    """
    caller, weight = 0, NO_CALLER
    for item in range(space.wide_start[origin], space.wide_start[origin + 1]):
        for chain in range(tables.chain_start[symbol], tables.chain_start[symbol + 1]):
            if space.items[item].symbol == tables.chain_symbol[chain]:
                if weight != NO_CALLER:
                    return 0, NO_CALLER
                caller, weight = item, tables.chain_weights + chain
    return caller, weight


@inline
def restore_tail_calls(tables: ChartTables, space: Workspace) -> None:
    """Bring the retired items back and retire the shortcuts, so that `trace` meets every node."""
    for item in range(space.used.wide):
        edge = space.items[item].edge
        if edge == NO_EDGE:
            space.items[item].symbol = tables.symbols
        elif space.items[item].symbol == tables.symbols:
            space.items[item].symbol = tables.edge_symbol[edge]
