"""Fill a weighted Earley chart (Stolcke 1995) over the trie of trie.py, in any semiring.

An *item* waits for a symbol, and would then reach a *target*: a node of the trie. A *span* is a
symbol that ends at the current position, and a *cell* is a target that is reached there. Each has
an *origin*, where its rule or symbol began. With `S -> 'a' S | 'b'` at one bit a rule, the trie is
S --a--> 1 --S--> S and S --b--> S, and `a b` is parsed like this:

    position  `complete` finds                               `open_items` adds
    0                                                        item: S, to the goal, origin 0
                                                             item: a, to 1, origin 0 (predicted)
    1         span a from 0, so cell 1 from 0                item: S, to S, origin 0, 1 bit
    2         span b from 1, so cell and span S from 1, 1 bit
              so cell and span S from 0, 2 bits
              so the goal's cell from 0, 2 bits

The other terms in this folder name ways to save time:

    block   Eight neighbouring origins, or one. An item or cell serves a whole block: it has a *row*
            of weights with a *lane* for each origin, and rows are added by one vector instruction.
    page    A table that finds one block's cells by target, while that block is being completed.
    wide    An item that waits for a symbol which can span two tokens. A *narrow* one matters only
            for the next token, and is then dropped.
    slot    Edges with the same symbol and target share one, and their items merge.
    bucket  The class of the next token (lookahead.py). No cell or item that it rules out is made.
    tape    A log of every operation at one position. Only items are kept after their position, so
            whoever needs its cells and spans later parses it again, with the tape on.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from grambits.base.arrays import Int32s
from grambits.base.jit.decorators import inline
from grambits.base.jit.intrinsics import note_winner
from grambits.engines.compiled import store
from grambits.engines.compiled.rescaling import rescale
from grambits.engines.compiled.semirings import (
    CompiledSemiring,
    add_row,
    in_probabilities,
    one,
    plus,
    times,
    width,
    zero,
)
from grambits.engines.compiled.tables import ChartTables
from grambits.engines.compiled.tail_calls import shorten_tail_calls
from grambits.engines.compiled.workspace import Workspace
from grambits.engines.lookahead import END

GAVE_UP = -math.inf
"""Returned in place of a weight if the sentence needs another semiring, or too much work."""

# What a pass can be asked to leave behind.
TOTAL = 0  # Only the weight of the sentence.
ITEMS = 1  # All the items too, for outside.py.
WINNERS = 2  # All the items, and the edge that gave each its cheapest cost, for trace.py.
TAPE = 3  # The tape of one position.


class ChartBatch(NamedTuple):
    """Sentences to parse. Sentence i is `tokens[starts[i] : starts[i + 1]]`.

    Once a sentence has taken `patience` operations, it is given up if it is on course to exceed
    `most_work` or `most_work_per_token`.
    """

    tokens: Int32s
    starts: Int32s
    patience: int
    most_work: int
    most_work_per_token: int


class ChartPass(NamedTuple):
    """All that is needed for one pass over the sentence that starts at `offset` in the batch."""

    semiring: CompiledSemiring
    tables: ChartTables
    space: Workspace
    batch: ChartBatch
    offset: int
    length: int
    wants: int


@inline
def taped(parse: ChartPass) -> ChartPass:
    """Return the same pass with the tape on."""
    semiring, tables, space, batch, offset, length, _ = parse
    return ChartPass(semiring, tables, space, batch, offset, length, TAPE)


@inline
def forward(parse: ChartPass) -> tuple[float, int]:
    """Return the weight of a sentence that is not empty, and how many tokens were consumed."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    space.used.wide = space.wide_start[0] = 0
    space.used.narrow = space.narrow_end[0] = space.room.items
    start, goal = tables.start, tables.nonterminals
    seed = store.new_item(semiring, space, tables.is_wide[start], start, goal, 0, 0)
    space.values[store.item_row(semiring, space, seed)] = one(semiring)
    end, bucket, work = 0, bucket_at(parse, 0), 0
    pace = min(parse.batch.most_work // parse.length, parse.batch.most_work_per_token)
    while True:
        if end:
            advanced = complete(parse, 0, end, bucket)
            if in_probabilities(semiring) and not rescale(semiring, space, end, parse.length):
                return GAVE_UP, end
            if bucket == tables.any_bucket:
                return zero(semiring), end if advanced else end - 1
            if not advanced:
                # Either the last token or the next one is wrong. To find out which, parse this
                # position again without the lookahead.
                bucket = tables.any_bucket
                continue
            if end == parse.length:
                cell = store.find_cell(semiring, space, goal, 0)
                row = store.cell_row(semiring, space, cell)
                return space.values[row] if cell else zero(semiring), end
            work += advanced
            if work > parse.batch.patience and work > pace * end:
                return GAVE_UP, end
            if parse.wants == TOTAL:
                space.used.narrow = space.narrow_end[end] = space.room.items
        open_items(parse, end, bucket)
        end += 1
        space.wide_start[end], space.narrow_end[end] = space.used.wide, space.used.narrow
        bucket = bucket_at(parse, end)


@inline
def bucket_at(parse: ChartPass, position: int) -> int:
    if position == parse.length:
        return END
    bucket: int = parse.tables.bucket_of[parse.batch.tokens[parse.offset + position]]
    return bucket


@inline
def complete(parse: ChartPass, earliest: int, end: int, bucket: int) -> int:
    """Fill the cells that end at `end`, and return how many items advanced.

    Origins go from the latest back to `earliest`, so a span has its whole weight before it is used.
    The cells of inner nodes are left for `open_items` in one linked list, whose head is cell 0.
    """
    tables, space, lanes = parse.tables, parse.space, width(parse.semiring)
    space.used.cells = space.used.spans = space.used.tape = 1
    _match_token(parse, end - 1, bucket)
    advanced, first_span, last_inner = 0, 1, 0
    while space.used.blocks:
        block = store.pop_latest_block(space)
        origin = min((block + 1) * lanes, end)
        while origin > max(block * lanes, earliest):
            origin -= 1
            _close_units(parse, store.first_cell(tables, space, block, store.FINISHED), origin)
            if first_span < space.used.spans:
                advanced += _advance(parse, earliest, origin, end, bucket)
                for span in range(first_span, space.used.spans):
                    space.span_of[space.spans[span].symbol] = 0
                if parse.wants != TAPE:
                    space.used.spans = 1
                first_span = space.used.spans
        inner = store.first_cell(tables, space, block, store.INNER)
        store.release_page(tables, space, block)
        space.cells[last_inner].next = inner
        while inner:
            last_inner, inner = inner, space.cells[inner].next
    return advanced


@inline
def _match_token(parse: ChartPass, origin: int, bucket: int) -> None:
    """Make a span for each terminal that matches, and a cell for each unit edge over it."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    token, block = parse.batch.tokens[parse.offset + origin], origin // width(semiring)
    store.page_for(tables, space, block)
    if in_probabilities(semiring):
        space.values[tables.scale_weight] = space.scales[origin]
    for match in range(tables.match_start[token], tables.match_start[token + 1]):
        terminal = tables.match_symbol[match]
        span = space.span_values + store.span_for(semiring, space, terminal, origin)
        _add_product(parse, span, tables.scale_weight, tables.match_weights + match)
        for unit in range(tables.units_start[terminal], tables.units_start[terminal + 1]):
            edge = tables.units[unit]
            if tables.may_follow[bucket * tables.nodes + tables.edge_target[edge]]:
                cell = store.cell_for(semiring, tables, space, tables.edge_target[edge], block)
                lane = store.cell_row(semiring, space, cell) + origin % width(semiring)
                _add_product(parse, lane, span, edge)


@inline
def _close_units(parse: ChartPass, cell: int, origin: int) -> None:
    """Make spans from a list of finished cells, and for all that derive those by unit edges."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    while cell:
        lane = store.cell_row(semiring, space, cell) + origin % width(semiring)
        symbol = space.cells[cell].target
        if space.values[lane] != zero(semiring):
            for chain in range(tables.chain_start[symbol], tables.chain_start[symbol + 1]):
                span = store.span_for(semiring, space, tables.chain_symbol[chain], origin)
                _add_product(parse, space.span_values + span, lane, tables.chain_weights + chain)
            if parse.wants == TAPE:
                space.spans[space.span_of[symbol]].cell = cell
        cell = space.cells[cell].next


@inline
def _advance(parse: ChartPass, earliest: int, origin: int, end: int, bucket: int) -> int:
    """Move the items at `origin` over the spans from there to `end`, and return how many moved."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    found = _select(parse, space.wide_start[origin], space.wide_start[origin + 1], bucket, 0)
    if origin == end - 1:
        found = _select(parse, space.narrow_end[end], space.narrow_end[origin], bucket, found)
    for index in range(found):
        number = space.agenda[index]
        item = space.items[number]
        if item.block >= earliest // width(semiring):
            cell = store.cell_for(semiring, tables, space, item.target, item.block)
            result = store.cell_row(semiring, space, cell)
            row = store.item_row(semiring, space, number)
            span = space.span_values + space.span_of[item.symbol]
            add_row(semiring, space.values, result, row, space.values[span])
            if parse.wants == TAPE:
                previous = space.cells[cell].last_entry
                space.cells[cell].last_entry = store.record(space, result, row, span, previous)
    return found


@inline
def _select(parse: ChartPass, first: int, last: int, bucket: int, found: int) -> int:
    """Append the items that can advance to an agenda of `found` items, and return its length."""
    tables, space = parse.tables, parse.space
    for index in range(first, last):
        # The hottest loop. An `if` here could not be predicted, so each item is written, and
        # only those that qualify are counted.
        space.agenda[found] = index
        item = space.items[index]
        is_spanned = space.span_of[item.symbol] != 0
        found += is_spanned & tables.may_follow[bucket * tables.nodes + item.target]
    return found


@inline
def _add_product(parse: ChartPass, result: int, left: int, right: int) -> None:
    """Add the product of the weights at `left` and `right` to the weight at `result`."""
    semiring, values = parse.semiring, parse.space.values
    values[result] = plus(semiring, values[result], times(semiring, values[left], values[right]))
    if parse.wants == TAPE:
        store.record(parse.space, result, left, right, store.SCALAR)


@inline
def open_items(parse: ChartPass, end: int, bucket: int) -> None:
    """Turn the edges out of each inner cell into items, and predict what those wait for."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    cell, block, stamp = space.cells[0].next if end else 0, -1, space.used.stamp
    while cell:
        if block != space.cells[cell].block:  # Items merge only within a block.
            block, stamp = space.cells[cell].block, stamp + 1
        row = store.cell_row(semiring, space, cell)
        first, last = store.viable_edges(tables, space, space.cells[cell].target, bucket)
        for index in range(first, last):
            edge = space.viable_lists[index]
            slot, weight = tables.edge_slot[edge], space.values[edge]
            if space.slot_stamp[slot] != stamp:
                space.slot_stamp[slot] = stamp
                space.slot_item[slot] = _item_for_edge(parse, edge, block)
            elif parse.wants == WINNERS:
                space.used.alternatives += 1  # `trace` will see only the cheaper of the two.
            result = store.item_row(semiring, space, space.slot_item[slot])
            if parse.wants == WINNERS:
                note_winner(semiring.lanes, space.values, space.notes, result, row, weight, edge)
            add_row(semiring, space.values, result, row, weight)
            if parse.wants == TAPE:
                store.record(space, result, row, edge, 0)
        cell = space.cells[cell].next
    space.used.stamp = stamp + 1
    if width(semiring) == 1 and tables.has_tail_calls and end:
        shorten_tail_calls(semiring, tables, space, end, parse.wants == TAPE)
    _predict(parse, end, bucket)


@inline
def _predict(parse: ChartPass, origin: int, bucket: int) -> None:
    """Start the rules of each symbol that a wide item waits for here."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    waiting = 0
    space.predicted_stamp[tables.symbols] = space.used.stamp  # Retired items have this symbol.
    for item in range(space.wide_start[origin], space.used.wide):
        waiting = _expect(space, space.items[item].symbol, waiting)
    while waiting:
        waiting -= 1
        first, last = store.viable_edges(tables, space, space.agenda[waiting], bucket)
        for index in range(first, last):
            edge = space.viable_lists[index]
            if tables.is_wide[tables.edge_symbol[edge]]:
                waiting = _expect(space, tables.edge_symbol[edge], waiting)
            if tables.edge_target[edge] >= tables.nonterminals:  # A unit edge needs no item.
                item = _item_for_edge(parse, edge, origin // width(semiring))
                lane = store.item_row(semiring, space, item) + origin % width(semiring)
                space.values[lane] = space.values[edge]
                if parse.wants == WINNERS:
                    space.notes[lane] = edge
                if parse.wants == TAPE:
                    store.record(space, lane, tables.one_weight, edge, store.SCALAR)


@inline
def _expect(space: Workspace, symbol: int, waiting: int) -> int:
    """Append a symbol to the agenda unless it is predicted already, and return the new length.

    Like `_select`, this is faster without an `if`.
    """
    space.agenda[waiting] = symbol
    is_new: bool = space.predicted_stamp[symbol] != space.used.stamp
    space.predicted_stamp[symbol] = space.used.stamp
    return waiting + is_new


@inline
def _item_for_edge(parse: ChartPass, edge: int, block: int) -> int:
    tables, symbol = parse.tables, parse.tables.edge_symbol[edge]
    wide, target = tables.is_wide[symbol], tables.edge_target[edge]
    return store.new_item(parse.semiring, parse.space, wide, symbol, target, block, edge)
