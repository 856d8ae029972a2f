"""The memory that a kernel parses in.

Kernels never allocate. One that runs out of room raises `WorkspaceFull`, and is run again with
more. Read the example and the list of terms at the top of chart.py first. In short, an *item* is a
rule that waits for a symbol, a *span* is a symbol that has just been found, and a *cell* adds up
the ways in which a rule has just been advanced. An item or a cell has one weight for each origin in
a *block* of neighbouring positions, and `width` is the number of those: one or eight.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from grambits.base.arrays import Float64s, Int32s, Int64s, record_type
from grambits.engines.compiled.tables import ChartTables

Records = Any
"""An array with named fields. For cells, spans and tape entries, the index 0 means none."""


ITEM = record_type("symbol target block edge", np.int32)
CELL = record_type("target block next last_entry", np.int32)
SPAN = record_type("symbol origin cell", np.int32)
ENTRY = record_type("result row factor previous", np.int32)
GOAL = record_type("kind subject origin end", np.int32)
COUNTS = record_type(
    "wide narrow cells spans pages free_pages blocks tape viable_lists stamp sentence steps "
    "alternatives scaled_bits may_have_underflowed",
    np.int64,
)

DOUBLES_IN_A_CACHE_LINE = 8


class WorkspaceFull(Exception):
    """Its argument names the field of `Room` that is too small."""


class Room(NamedTuple):
    """How many entries each of the arrays that can fill up has."""

    items: int
    cells: int
    spans: int
    pages: int
    viable_lists: int
    tape: int
    steps: int


class Workspace(NamedTuple):
    room: Room
    used: Any
    """A `COUNTS` record, which says how much of each array is in use."""

    values: Float64s
    """Every weight: the grammar's constants, then those of the spans, cells and items."""
    notes: Float64s
    """For each of the `values`, the edge that gave the cheapest cost, or the outside weight."""
    span_values: int
    cell_values: int
    item_values: int
    scales: Float64s
    """For each position, the factor by which its token is rescaled: see rescaling.py."""

    items: Records
    wide_start: Int32s
    """For each position, where its wide items begin. They fill `items` from the bottom.

    A wide item waits for a symbol that can span several tokens, and so must be kept.
    """
    narrow_end: Int32s
    """For each position, where its narrow items end. They fill `items` from the top.

    A narrow item matters only for the next token.
    """
    cells: Records
    spans: Records
    span_of: Int32s
    """For each symbol, its span from the origin that is being completed, or 0."""

    page_of: Int32s
    """For each block, where its page starts in `pages`, or 0."""
    pages: Int32s
    """A page is a table that gives one block's cell for each node of the trie.

    Its last two entries begin two linked lists: of the cells that finish a rule, and of the others.
    """
    free_pages: Int32s
    blocks: Int32s
    """A heap of the blocks that have a page, with the latest on top."""

    slot_item: Int32s
    """For each pair of a symbol and a target, the item into which its weights are being added."""
    slot_stamp: Int64s
    """An entry is valid only if its stamp is the current one, so none has to be cleared."""
    predicted_stamp: Int64s
    agenda: Int32s
    viable_at: Int32s
    """For each class of next token and each node, where its list begins in `viable_lists`."""
    viable_lists: Int32s
    """Lists of the edges of a node that can begin with such a token. Each is made on first use."""

    tape: Records
    goals: Records
    """The stack of trace.py."""
    steps: Int32s
    """The rules of the derivations that were found."""


def least_room(tables: ChartTables, longest: int, tokens: int, width: int) -> Room:
    """Return a first guess at the room for some `tokens`, in sentences up to the `longest`.

    The numbers affect only the speed. They are generous, since untouched memory costs nothing.
    """
    edges = len(tables.edge_symbol)
    return Room(
        items=3 * longest + min(longest, 64) * min(edges, 8192) + 1024,
        cells=min(tables.nodes, 8192) * (64 // width) + 1024,
        spans=4 * tables.symbols + 1024,
        pages=16,
        viable_lists=8 * edges + 4096,
        tape=2**14,
        steps=4 * tokens + 2**12,
    )


def size_in_bytes(tables: ChartTables, room: Room, width: int, has_notes: bool) -> int:
    """Return roughly the memory of the arrays that grow with the room."""
    with_row = ITEM.itemsize + (16 if has_notes else 8) * width
    integers = room.pages * tables.nodes + room.viable_lists
    records = ENTRY.itemsize * room.tape + GOAL.itemsize * room.steps
    return with_row * (room.items + room.cells + room.spans) + 4 * integers + records


def workspace(
    tables: ChartTables, constants: Float64s, room: Room, longest: int, width: int, has_notes: bool
) -> Workspace:
    span_values = len(constants)
    cell_values = -(-(span_values + room.spans) // width) * width  # Rounded up to a whole row.
    item_values = cell_values + room.cells * width
    values = _aligned(item_values + room.items * width)
    values[:span_values] = constants
    used = np.zeros(1, COUNTS)[0]
    used["viable_lists"] = 1
    edges = len(tables.edge_symbol)
    return Workspace(
        room,
        used,
        values,
        _aligned(len(values) if has_notes else 0),
        span_values,
        cell_values,
        item_values,
        scales=np.empty(longest + 1),
        items=np.empty(room.items, ITEM),
        wide_start=np.empty(longest + 2, np.int32),
        narrow_end=np.empty(longest + 2, np.int32),
        cells=np.empty(room.cells, CELL),
        spans=np.empty(room.spans, SPAN),
        span_of=np.zeros(tables.symbols + 1, np.int32),
        page_of=np.zeros(longest + 1, np.int32),
        pages=np.zeros((room.pages + 1) * (tables.nodes + 2), np.int32),
        free_pages=np.empty(room.pages + 1, np.int32),
        blocks=np.empty(room.pages + 1, np.int32),
        slot_item=np.empty(edges, np.int32),
        slot_stamp=np.zeros(edges, np.int64),
        predicted_stamp=np.zeros(tables.symbols + 1, np.int64),
        agenda=np.empty(max(room.items, tables.symbols) + 1, np.int32),
        viable_at=np.zeros((tables.any_bucket + 1) * tables.nodes, np.int32),
        viable_lists=np.empty(room.viable_lists, np.int32),
        tape=np.empty(room.tape, ENTRY),
        goals=np.empty(room.steps, GOAL),
        steps=np.empty(room.steps, np.int32),
    )


def _aligned(size: int) -> Float64s:
    """Return an empty array that starts on a cache line, so that no row lies across two."""
    memory = np.empty(size + DOUBLES_IN_A_CACHE_LINE)
    skip = -(memory.ctypes.data // memory.itemsize) % DOUBLES_IN_A_CACHE_LINE
    return memory[skip : skip + size]
