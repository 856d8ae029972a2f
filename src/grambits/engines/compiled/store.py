"""Make and find the records of a workspace."""

from __future__ import annotations

from grambits.engines.compiled.jit import inline
from grambits.engines.compiled.semirings import Ring, fill_row, width, zero
from grambits.engines.compiled.tables import Tables
from grambits.engines.compiled.workspace import (
    BLOCK,
    BLOCKS,
    CELL,
    CELLS,
    EDGE,
    FACTOR,
    FIELDS,
    FREE_PAGES,
    LAST_ENTRY,
    NARROW,
    NEXT,
    ORIGIN,
    PAGES,
    POOL,
    PREVIOUS,
    RESULT,
    ROW,
    SPANS,
    SYMBOL,
    TAPE,
    TARGET,
    WIDE,
    Full,
    Workspace,
)

# The `previous` of a tape entry whose operands are single weights, not rows.
SCALAR = -1


@inline
def item_row(ring: Ring, space: Workspace, item: int) -> int:
    row: int = space.item_values + item * width(ring)
    return row


@inline
def cell_row(ring: Ring, space: Workspace, cell: int) -> int:
    row: int = space.cell_values + cell * width(ring)
    return row


@inline
def new_item(
    ring: Ring, space: Workspace, is_wide: int, symbol: int, target: int, block: int, edge: int
) -> int:
    wide, narrow = space.counts[WIDE], space.counts[NARROW]
    if wide == narrow:
        raise Full("items")
    item: int = wide if is_wide else narrow - 1
    space.counts[WIDE], space.counts[NARROW] = wide + is_wide, narrow - 1 + is_wide
    space.items[FIELDS * item + SYMBOL] = symbol
    space.items[FIELDS * item + TARGET] = target
    space.items[FIELDS * item + BLOCK] = block
    space.items[FIELDS * item + EDGE] = edge
    fill_row(ring, space.values, item_row(ring, space, item), zero(ring))
    return item


@inline
def span_for(ring: Ring, space: Workspace, symbol: int, origin: int) -> int:
    span: int = space.span_of[symbol]
    if not span:
        span = space.counts[SPANS]
        if span == space.room.spans:
            raise Full("spans")
        space.counts[SPANS] = span + 1
        space.span_of[symbol] = span
        space.spans[FIELDS * span + SYMBOL] = symbol
        space.spans[FIELDS * span + ORIGIN] = origin
        space.spans[FIELDS * span + CELL] = 0
        space.values[space.span_values + span] = zero(ring)
    return span


@inline
def cell_for(ring: Ring, tables: Tables, space: Workspace, target: int, block: int) -> int:
    page = page_for(tables, space, block)
    cell: int = space.pages[page + target]
    if not cell:
        cell = space.counts[CELLS]
        if cell == space.room.cells:
            raise Full("cells")
        space.counts[CELLS] = cell + 1
        space.pages[page + target] = cell
        first = page + tables.nodes + (target >= tables.nonterminals)
        space.cells[FIELDS * cell + NEXT] = space.pages[first]
        space.pages[first] = cell
        space.cells[FIELDS * cell + TARGET] = target
        space.cells[FIELDS * cell + BLOCK] = block
        space.cells[FIELDS * cell + LAST_ENTRY] = 0
        fill_row(ring, space.values, cell_row(ring, space, cell), zero(ring))
    return cell


@inline
def find_cell(ring: Ring, space: Workspace, target: int, origin: int) -> int:
    """The cell of the last position parsed, or 0. Its page is gone by now."""
    for cell in range(space.counts[CELLS] - 1, 0, -1):
        block = space.cells[FIELDS * cell + BLOCK]
        if space.cells[FIELDS * cell + TARGET] == target and block == origin // width(ring):
            return cell
    return 0


@inline
def page_for(tables: Tables, space: Workspace, block: int) -> int:
    page: int = space.page_of[block]
    if not page:
        if space.counts[FREE_PAGES]:
            space.counts[FREE_PAGES] -= 1
            page = space.free_pages[space.counts[FREE_PAGES]]
        elif space.counts[PAGES] < space.room.pages:
            space.counts[PAGES] += 1
            page = space.counts[PAGES] * (tables.nodes + 2)
        else:
            raise Full("pages")
        space.page_of[block] = page
        _push_block(space, block)
    return page


@inline
def release_page(tables: Tables, space: Workspace, block: int) -> None:
    page = space.page_of[block]
    for first in range(page + tables.nodes, page + tables.nodes + 2):
        cell = space.pages[first]
        space.pages[first] = 0
        while cell:
            space.pages[page + space.cells[FIELDS * cell + TARGET]] = 0
            cell = space.cells[FIELDS * cell + NEXT]
    space.page_of[block] = 0
    space.free_pages[space.counts[FREE_PAGES]] = page
    space.counts[FREE_PAGES] += 1


@inline
def _push_block(space: Workspace, block: int) -> None:
    hole = space.counts[BLOCKS] + 1
    space.counts[BLOCKS] = hole
    while hole > 1 and space.blocks[hole >> 1] < block:
        space.blocks[hole] = space.blocks[hole >> 1]
        hole >>= 1
    space.blocks[hole] = block


@inline
def pop_latest_block(space: Workspace) -> int:
    heap, size = space.blocks, space.counts[BLOCKS] - 1
    latest: int = heap[1]
    space.counts[BLOCKS] = size
    hole, last = 1, heap[size + 1]
    while 2 * hole <= size:
        child = 2 * hole
        child += child < size and heap[child + 1] > heap[child]
        if heap[child] < last:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = last
    return latest


@inline
def viable_edges(tables: Tables, space: Workspace, node: int, bucket: int) -> tuple[int, int]:
    """The range of `pool` with the node's edges whose symbol the next token can start."""
    at = space.viable_at[bucket * tables.nodes + node]
    if not at:
        at = end = space.counts[POOL]
        first, last = tables.outgoing_start[node], tables.outgoing_start[node + 1]
        if at + last - first >= space.room.pool:
            raise Full("pool")
        for index in range(first, last):
            edge = tables.outgoing[index]
            space.pool[end + 1] = edge
            end += tables.may_start[bucket * tables.symbols + tables.edge_symbol[edge]]
        space.pool[at] = space.counts[POOL] = end + 1
        space.viable_at[bucket * tables.nodes + node] = at
    return at + 1, space.pool[at]


@inline
def record(space: Workspace, result: int, row: int, factor: int, previous: int) -> int:
    """Note on the tape that `values[result]` gained `values[row]` times `values[factor]`."""
    entry: int = space.counts[TAPE]
    if entry == space.room.tape:
        raise Full("tape")
    space.counts[TAPE] = entry + 1
    space.tape[FIELDS * entry + RESULT] = result
    space.tape[FIELDS * entry + ROW] = row
    space.tape[FIELDS * entry + FACTOR] = factor
    space.tape[FIELDS * entry + PREVIOUS] = previous
    return entry
