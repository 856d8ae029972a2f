"""Make right recursion linear, after Leo (1991).

An item that would finish A, where only one earlier item waits for A, is retired. A new item goes
straight to that one's target, with the product of their weights. In `A -> a A`, each item then
leads out of the whole recursion in one step.
"""

from __future__ import annotations

from grambits.base.jit.decorators import inline
from grambits.engines.compiled import store
from grambits.engines.compiled.semirings import CompiledSemiring, times
from grambits.engines.compiled.tables import ChartTables
from grambits.engines.compiled.workspace import Workspace

NO_EDGE = -1


@inline
def shorten_tail_calls(
    semiring: CompiledSemiring, tables: ChartTables, space: Workspace, end: int, taping: bool
) -> None:
    """Rows have one lane here, so a block is an origin."""
    items, values = space.items, space.values
    for item in range(space.wide_start[end], space.used.wide):
        if not tables.edge_is_tail_call[items[item].edge]:
            continue
        finished, origin = items[item].target, items[item].block
        caller, chain = _only_caller(tables, space, finished, origin)
        if not chain:
            continue
        symbol = items[item].symbol
        items[item].symbol = tables.symbols
        target, block = items[caller].target, items[caller].block
        shortcut = store.new_item(semiring, space, 1, symbol, target, block, NO_EDGE)
        result, own = (
            store.item_row(semiring, space, shortcut),
            store.item_row(semiring, space, item),
        )
        callers = store.item_row(semiring, space, caller)
        onward = times(semiring, values[chain], values[callers])
        values[result] = times(semiring, values[own], onward)
        if taping:
            product = space.span_values + store.span_for(semiring, space, tables.symbols, end)
            space.span_of[tables.symbols], values[product] = 0, onward
            store.record(space, product, callers, chain, store.SCALAR)
            store.record(space, result, own, product, store.SCALAR)


@inline
def _only_caller(
    tables: ChartTables, space: Workspace, symbol: int, origin: int
) -> tuple[int, int]:
    """The one item at `origin` that `symbol` would advance, and its unit chain's weight, or 0."""
    caller = weight = 0
    for item in range(space.wide_start[origin], space.wide_start[origin + 1]):
        for chain in range(tables.chain_start[symbol], tables.chain_start[symbol + 1]):
            if space.items[item].symbol == tables.chain_symbol[chain]:
                if weight:
                    return 0, 0
                caller, weight = item, tables.chain_weights + chain
    return caller, weight


@inline
def restore_tail_calls(tables: ChartTables, space: Workspace) -> None:
    """Retire the shortcuts instead, so that parsing a position again meets every node."""
    for item in range(space.used.wide):
        edge = space.items[item].edge
        if edge == NO_EDGE:
            space.items[item].symbol = tables.symbols
        elif space.items[item].symbol == tables.symbols:
            space.items[item].symbol = tables.edge_symbol[edge]
