"""The recurrence: a weighted Earley chart (Stolcke 1995), for every ring.

A position is parsed in two halves. `complete` finds everything that ends there, from the latest
origin to the earliest. `open_items` then says what may come next. Only items outlive the position:
whoever needs more parses that position again, with the tape on.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from grambits.engines.compiled import store
from grambits.engines.compiled.jit import inline
from grambits.engines.compiled.semirings import (
    Ring,
    add_row,
    note_winner,
    one,
    plus,
    times,
    width,
    zero,
)
from grambits.engines.compiled.tables import Integers, Tables
from grambits.engines.compiled.tail_calls import shorten_tail_calls
from grambits.engines.compiled.workspace import (
    BLOCK,
    BLOCKS,
    CELL,
    CELLS,
    FIELDS,
    LAST_ENTRY,
    NARROW,
    NEXT,
    SPANS,
    SYMBOL,
    TAPE,
    TARGET,
    TICK,
    WIDE,
    Workspace,
)
from grambits.engines.lookahead import END

GAVE_UP = -math.inf
"""In place of a weight: this ring is not the one for this sentence."""


class Batch(NamedTuple):
    """Sentence i is `tokens[starts[i] : starts[i + 1]]`.

    After `patience` operations, a sentence is given up if its pace would pass a bound on work.
    """

    tokens: Integers
    starts: Integers
    patience: int
    most_work: int
    most_work_per_token: int


class Parse(NamedTuple):
    """All that a kernel has at hand while it parses one sentence."""

    ring: Ring
    tables: Tables
    space: Workspace
    batch: Batch
    offset: int
    length: int


@inline
def forward(parse: Parse, keep: bool, winners: bool) -> tuple[float, int]:
    """The weight of a sentence that is not empty, and how many tokens could be consumed.

    `keep` keeps the narrow items too, and `winners` notes which edge each item came by.
    """
    ring, tables, space = parse.ring, parse.tables, parse.space
    space.counts[WIDE] = space.wide_start[0] = 0
    space.counts[NARROW] = space.narrow_end[0] = space.room.items
    goal = tables.nonterminals
    seed = store.new_item(ring, space, tables.is_wide[tables.start], tables.start, goal, 0, 0)
    space.values[store.item_row(ring, space, seed)] = one(ring)
    end, bucket, work = 0, bucket_at(parse, 0), 0
    pace = min(parse.batch.most_work // parse.length, parse.batch.most_work_per_token)
    while True:
        if end:
            advanced = complete(parse, end, bucket, 0, False)
            if bucket == tables.any_bucket:
                return zero(ring), end - (not advanced)
            if not advanced:
                # Either of two tokens is to blame. Without the lookahead it shows which.
                bucket = tables.any_bucket
                continue
            if end == parse.length:
                cell = store.find_cell(ring, space, goal, 0)
                return space.values[store.cell_row(ring, space, cell)] if cell else zero(ring), end
            work += advanced
            if work > parse.batch.patience and work > pace * end:
                return GAVE_UP, end
            if not keep:
                space.counts[NARROW] = space.narrow_end[end] = space.room.items
        open_items(parse, end, bucket, winners, False)
        end += 1
        space.wide_start[end], space.narrow_end[end] = space.counts[WIDE], space.counts[NARROW]
        bucket = bucket_at(parse, end)


@inline
def bucket_at(parse: Parse, position: int) -> int:
    if position == parse.length:
        return END
    bucket: int = parse.tables.bucket_of[parse.batch.tokens[parse.offset + position]]
    return bucket


@inline
def complete(parse: Parse, end: int, bucket: int, floor: int, taping: bool) -> int:
    """Fill the cells that end at `end` and start at `floor` or later. Count the items advanced.

    The lists of inner cells are joined to one, latest block first, which cell 0 heads.
    """
    ring, tables, space = parse.ring, parse.tables, parse.space
    space.counts[CELLS] = space.counts[SPANS] = space.counts[TAPE] = 1
    _match_token(parse, end - 1, bucket, taping)
    advanced, first_span, tail = 0, 1, 0
    while space.counts[BLOCKS]:
        block = store.pop_latest_block(space)
        lists = space.page_of[block] + tables.nodes
        lowest = block * width(ring)
        origin = min(lowest + width(ring), end)
        while origin > max(lowest, floor):
            origin -= 1
            _close_units(parse, space.pages[lists], origin, taping)
            if first_span < space.counts[SPANS]:
                advanced += _advance(parse, origin, end, bucket, floor, taping)
                for span in range(first_span, space.counts[SPANS]):
                    space.span_of[space.spans[FIELDS * span + SYMBOL]] = 0
                first_span = space.counts[SPANS] = space.counts[SPANS] if taping else 1
        inner = space.pages[lists + 1]
        store.release_page(tables, space, block)
        space.cells[FIELDS * tail + NEXT] = inner
        while inner:
            tail, inner = inner, space.cells[FIELDS * inner + NEXT]
    return advanced


@inline
def _match_token(parse: Parse, origin: int, bucket: int, taping: bool) -> None:
    ring, tables, space = parse.ring, parse.tables, parse.space
    token, block = parse.batch.tokens[parse.offset + origin], origin // width(ring)
    store.page_for(tables, space, block)
    for match in range(tables.match_start[token], tables.match_start[token + 1]):
        terminal = tables.match_symbol[match]
        span = space.span_values + store.span_for(ring, space, terminal, origin)
        space.values[span] = space.values[tables.match_weights + match]
        for unit in range(tables.units_start[terminal], tables.units_start[terminal + 1]):
            edge = tables.units[unit]
            if tables.may_follow[bucket * tables.nodes + tables.edge_target[edge]]:
                cell = store.cell_for(ring, tables, space, tables.edge_target[edge], block)
                lane = store.cell_row(ring, space, cell) + origin % width(ring)
                _add_product(parse, lane, span, edge, taping)


@inline
def _close_units(parse: Parse, cell: int, origin: int, taping: bool) -> None:
    """Make a span for each nonterminal in the list of `cell`, and for all that derive it alone."""
    ring, tables, space = parse.ring, parse.tables, parse.space
    while cell:
        lane = store.cell_row(ring, space, cell) + origin % width(ring)
        symbol = space.cells[FIELDS * cell + TARGET]
        if space.values[lane] != zero(ring):
            for chain in range(tables.chain_start[symbol], tables.chain_start[symbol + 1]):
                span = store.span_for(ring, space, tables.chain_symbol[chain], origin)
                weight = tables.chain_weights + chain
                _add_product(parse, space.span_values + span, lane, weight, taping)
            if taping:
                space.spans[FIELDS * space.span_of[symbol] + CELL] = cell
        cell = space.cells[FIELDS * cell + NEXT]


@inline
def _advance(parse: Parse, origin: int, end: int, bucket: int, floor: int, taping: bool) -> int:
    """Move the items at `origin` over the spans from there to `end`."""
    ring, tables, space = parse.ring, parse.tables, parse.space
    found = _select(parse, space.wide_start[origin], space.wide_start[origin + 1], bucket, 0)
    if origin == end - 1:
        found = _select(parse, space.narrow_end[end], space.narrow_end[origin], bucket, found)
    for index in range(found):
        item = space.agenda[index]
        block = space.items[FIELDS * item + BLOCK]
        if block >= floor // width(ring):
            cell = store.cell_for(ring, tables, space, space.items[FIELDS * item + TARGET], block)
            result, row = store.cell_row(ring, space, cell), store.item_row(ring, space, item)
            span = space.span_values + space.span_of[space.items[FIELDS * item + SYMBOL]]
            add_row(ring, space.values, result, row, space.values[span])
            if taping:
                last = FIELDS * cell + LAST_ENTRY
                space.cells[last] = store.record(space, result, row, span, space.cells[last])
    return found


@inline
def _select(parse: Parse, first: int, last: int, bucket: int, found: int) -> int:
    """List the items that can advance. There is no branch, as it could not be predicted."""
    tables, space = parse.tables, parse.space
    for item in range(first, last):
        space.agenda[found] = item
        is_spanned = space.span_of[space.items[FIELDS * item + SYMBOL]] != 0
        target = space.items[FIELDS * item + TARGET]
        found += is_spanned & tables.may_follow[bucket * tables.nodes + target]
    return found


@inline
def _add_product(parse: Parse, result: int, left: int, right: int, taping: bool) -> None:
    ring, values = parse.ring, parse.space.values
    values[result] = plus(ring, values[result], times(ring, values[left], values[right]))
    if taping:
        store.record(parse.space, result, left, right, store.SCALAR)


@inline
def open_items(parse: Parse, end: int, bucket: int, winners: bool, taping: bool) -> None:
    """Turn the edges out of each inner cell into items, and predict what those wait for."""
    ring, tables, space = parse.ring, parse.tables, parse.space
    cell, block, tick = space.cells[NEXT] if end else 0, -1, space.counts[TICK]
    while cell:
        tick += block != space.cells[FIELDS * cell + BLOCK]
        block, row = space.cells[FIELDS * cell + BLOCK], store.cell_row(ring, space, cell)
        first, last = store.viable_edges(tables, space, space.cells[FIELDS * cell + TARGET], bucket)
        for index in range(first, last):
            edge = space.pool[index]
            slot = tables.edge_slot[edge]
            if space.slot_tick[slot] != tick:
                space.slot_tick[slot] = tick
                space.slot_item[slot] = _item_for_edge(parse, edge, block)
            result = store.item_row(ring, space, space.slot_item[slot])
            if winners:
                note_winner(ring, space.values, space.notes, result, row, space.values[edge], edge)
            add_row(ring, space.values, result, row, space.values[edge])
            if taping:
                store.record(space, result, row, edge, 0)
        cell = space.cells[FIELDS * cell + NEXT]
    space.counts[TICK] = tick + 1
    if width(ring) == 1 and tables.has_tail_calls:
        shorten_tail_calls(ring, tables, space, end, taping)
    _predict(parse, end, bucket, winners, taping)


@inline
def _predict(parse: Parse, origin: int, bucket: int, winners: bool, taping: bool) -> None:
    ring, tables, space = parse.ring, parse.tables, parse.space
    waiting = 0
    space.predicted_tick[tables.symbols] = space.counts[TICK]  # What retired items wait for.
    for item in range(space.wide_start[origin], space.counts[WIDE]):
        waiting = _expect(space, space.items[FIELDS * item + SYMBOL], waiting)
    while waiting:
        waiting -= 1
        first, last = store.viable_edges(tables, space, space.agenda[waiting], bucket)
        for index in range(first, last):
            edge = space.pool[index]
            if tables.is_wide[tables.edge_symbol[edge]]:
                waiting = _expect(space, tables.edge_symbol[edge], waiting)
            if tables.edge_target[edge] >= tables.nonterminals:
                item = _item_for_edge(parse, edge, origin // width(ring))
                lane = store.item_row(ring, space, item) + origin % width(ring)
                space.values[lane] = space.values[edge]
                if winners:
                    space.notes[lane] = edge
                if taping:
                    store.record(space, lane, tables.one_weight, edge, store.SCALAR)


@inline
def _expect(space: Workspace, symbol: int, waiting: int) -> int:
    space.agenda[waiting] = symbol
    is_new: bool = space.predicted_tick[symbol] != space.counts[TICK]
    space.predicted_tick[symbol] = space.counts[TICK]
    return waiting + is_new


@inline
def _item_for_edge(parse: Parse, edge: int, block: int) -> int:
    tables, symbol = parse.tables, parse.tables.edge_symbol[edge]
    is_wide, target = tables.is_wide[symbol], tables.edge_target[edge]
    return store.new_item(parse.ring, parse.space, is_wide, symbol, target, block, edge)
