"""Make and find the items, cells, spans and pages of a workspace. chart.py explains the terms."""

from __future__ import annotations

from grambits.base.jit.decorators import inline
from grambits.base.jit.intrinsics import fill_row
from grambits.engines.compiled.semirings import CompiledSemiring, width, zero
from grambits.engines.compiled.tables import ChartTables
from grambits.engines.compiled.workspace import Workspace, WorkspaceFull

SCALAR = -1
"""The `previous` of a tape entry whose operands are single weights, not rows."""

FINISHED, INNER = 0, 1
"""A page's two lists of cells: those whose target is a nonterminal, and the others."""


@inline
def item_row(semiring: CompiledSemiring, space: Workspace, item: int) -> int:
    row: int = space.item_values + item * width(semiring)
    return row


@inline
def cell_row(semiring: CompiledSemiring, space: Workspace, cell: int) -> int:
    row: int = space.cell_values + cell * width(semiring)
    return row


@inline
def new_item(
    semiring: CompiledSemiring,
    space: Workspace,
    wide: int,
    symbol: int,
    target: int,
    block: int,
    edge: int,
) -> int:
    """Add an item that weighs zero, and return its index. `wide` is 1 or 0."""
    low, high = space.used.wide, space.used.narrow
    if low == high:
        raise WorkspaceFull("items")
    index: int = low if wide else high - 1
    space.used.wide, space.used.narrow = low + wide, high - 1 + wide
    item = space.items[index]
    item.symbol, item.target, item.block, item.edge = symbol, target, block, edge
    fill_row(semiring.lanes, space.values, item_row(semiring, space, index), zero(semiring))
    return index


@inline
def span_for(semiring: CompiledSemiring, space: Workspace, symbol: int, origin: int) -> int:
    """Return the symbol's span from the origin that is being completed. A new one weighs zero."""
    index: int = space.span_of[symbol]
    if not index:
        index = space.used.spans
        if index == space.room.spans:
            raise WorkspaceFull("spans")
        space.used.spans = index + 1
        space.span_of[symbol] = index
        span = space.spans[index]
        span.symbol, span.origin, span.cell = symbol, origin, 0
        space.values[space.span_values + index] = zero(semiring)
    return index


@inline
def cell_for(
    semiring: CompiledSemiring, tables: ChartTables, space: Workspace, target: int, block: int
) -> int:
    """Return the cell for a target and block. A new one weighs zero, and is listed in its page."""
    page = page_for(tables, space, block)
    index: int = space.pages[page + target]
    if not index:
        index = space.used.cells
        if index == space.room.cells:
            raise WorkspaceFull("cells")
        space.used.cells = index + 1
        head = page + tables.nodes + (FINISHED if target < tables.nonterminals else INNER)
        cell = space.cells[index]
        cell.target, cell.block, cell.next, cell.last_entry = target, block, space.pages[head], 0
        space.pages[page + target] = space.pages[head] = index
        fill_row(semiring.lanes, space.values, cell_row(semiring, space, index), zero(semiring))
    return index


@inline
def find_cell(semiring: CompiledSemiring, space: Workspace, target: int, origin: int) -> int:
    """Return a cell of the last position parsed, or 0. This searches, since the pages are gone."""
    for index in range(space.used.cells - 1, 0, -1):
        cell = space.cells[index]
        if cell.target == target and cell.block == origin // width(semiring):
            return index
    return 0


@inline
def page_for(tables: ChartTables, space: Workspace, block: int) -> int:
    """Return the block's page. A block that had none is also queued to be completed."""
    page: int = space.page_of[block]
    if not page:
        if space.used.free_pages:
            space.used.free_pages -= 1
            page = space.free_pages[space.used.free_pages]
        elif space.used.pages < space.room.pages:
            space.used.pages += 1
            page = space.used.pages * (tables.nodes + 2)
        else:
            raise WorkspaceFull("pages")
        space.page_of[block] = page
        _push_block(space, block)
    return page


@inline
def first_cell(tables: ChartTables, space: Workspace, block: int, kind: int) -> int:
    cell: int = space.pages[space.page_of[block] + tables.nodes + kind]
    return cell


@inline
def release_page(tables: ChartTables, space: Workspace, block: int) -> None:
    """Free the block's page. Only the entries that its two lists name need to be cleared."""
    page = space.page_of[block]
    for head in range(page + tables.nodes, page + tables.nodes + 2):
        cell, space.pages[head] = space.pages[head], 0
        while cell:
            space.pages[page + space.cells[cell].target] = 0
            cell = space.cells[cell].next
    space.page_of[block] = 0
    space.free_pages[space.used.free_pages] = page
    space.used.free_pages += 1


@inline
def _push_block(space: Workspace, block: int) -> None:
    heap, hole = space.blocks, space.used.blocks + 1
    space.used.blocks = hole
    while hole > 1 and heap[hole >> 1] < block:
        heap[hole] = heap[hole >> 1]
        hole >>= 1
    heap[hole] = block


@inline
def pop_latest_block(space: Workspace) -> int:
    heap, size = space.blocks, space.used.blocks - 1
    latest: int = heap[1]
    space.used.blocks = size
    hole, last = 1, heap[size + 1]
    while 2 * hole <= size:
        child = 2 * hole
        if child < size and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] < last:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = last
    return latest


@inline
def viable_edges(tables: ChartTables, space: Workspace, node: int, bucket: int) -> tuple[int, int]:
    """Return the range of `viable_lists` with the node's edges that the next token can start.

    The list is made when it is first asked for, and is preceded by the index of its end.
    """
    at = space.viable_at[bucket * tables.nodes + node]
    if not at:
        at = end = space.used.viable_lists
        first, last = tables.outgoing_start[node], tables.outgoing_start[node + 1]
        if at + last - first >= space.room.viable_lists:
            raise WorkspaceFull("viable_lists")
        for index in range(first, last):
            edge = tables.outgoing[index]
            if tables.may_start[bucket * tables.symbols + tables.edge_symbol[edge]]:
                end += 1
                space.viable_lists[end] = edge
        space.viable_lists[at] = space.used.viable_lists = end + 1
        space.viable_at[bucket * tables.nodes + node] = at
    return at + 1, space.viable_lists[at]


@inline
def record(space: Workspace, result: int, row: int, factor: int, previous: int) -> int:
    """Note on the tape that `values[result]` gained `values[row]` times `values[factor]`.

    Return the index of the new entry. `previous` links the entries of one cell.
    """
    index: int = space.used.tape
    if index == space.room.tape:
        raise WorkspaceFull("tape")
    space.used.tape = index + 1
    entry = space.tape[index]
    entry.result, entry.row, entry.factor, entry.previous = result, row, factor, previous
    return index
