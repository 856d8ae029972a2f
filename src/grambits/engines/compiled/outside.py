"""Outside weights, by running the chart's own operations backwards (Eisner 2016).

Each position is parsed again with the tape on, from the last to the first. So the tape stays as
small as one position, and no second recurrence has to mirror the first.
"""

from __future__ import annotations

from typing import NamedTuple

from grambits.engines.compiled import store
from grambits.engines.compiled.chart import Parse, bucket_at, complete, open_items
from grambits.engines.compiled.jit import inline
from grambits.engines.compiled.semirings import add_row, dot, in_probabilities, plus, times, zero
from grambits.engines.compiled.tables import Integers, Numbers
from grambits.engines.compiled.workspace import (
    CELLS,
    FACTOR,
    FIELDS,
    NARROW,
    ORIGIN,
    PREVIOUS,
    RESULT,
    ROW,
    SPANS,
    SYMBOL,
    TAPE,
    WIDE,
)


class Wanted(NamedTuple):
    """How much each sentence counts. With labels, there is one, and its posteriors are wanted."""

    repeats: Numbers
    label_count: int
    labels: Integers
    posteriors: Numbers


@inline
def backward(parse: Parse, seed: float, wanted: Wanted) -> None:
    """Add `seed` times the derivative of the sentence's weight to the notes of the constants."""
    ring, tables, space = parse.ring, parse.tables, parse.space
    items = space.item_values
    _clear(parse, items, store.item_row(ring, space, space.counts[WIDE]))
    _clear(
        parse,
        store.item_row(ring, space, space.counts[NARROW]),
        store.item_row(ring, space, space.room.items),
    )
    for end in range(parse.length, -1, -1):
        bucket = bucket_at(parse, end)
        space.counts[WIDE], space.counts[NARROW] = space.wide_start[end], space.narrow_end[end]
        if end:
            complete(parse, end, bucket, 0, True)
        else:
            space.counts[CELLS] = space.counts[SPANS] = space.counts[TAPE] = 1
            space.counts[WIDE] += tables.is_wide[tables.start]  # The item that starts it all.
            space.counts[NARROW] -= 1 - tables.is_wide[tables.start]
        if end < parse.length:
            open_items(parse, end, bucket, False, True)
        _clear(parse, space.span_values, space.span_values + space.counts[SPANS])
        _clear(parse, space.cell_values, store.cell_row(ring, space, space.counts[CELLS]))
        if end == parse.length:
            goal = store.find_cell(ring, space, tables.nonterminals, 0)
            space.notes[store.cell_row(ring, space, goal)] = seed
        _rewind(parse)
        if wanted.label_count:
            _add_posteriors(parse, end, wanted)


@inline
def _clear(parse: Parse, first: int, last: int) -> None:
    for index in range(first, last):
        parse.space.notes[index] = zero(parse.ring)


@inline
def _rewind(parse: Parse) -> None:
    ring, tape = parse.ring, parse.space.tape
    inside, outside = parse.space.values, parse.space.notes
    for entry in range(FIELDS * (parse.space.counts[TAPE] - 1), 0, -FIELDS):
        result, row, factor = tape[entry + RESULT], tape[entry + ROW], tape[entry + FACTOR]
        if tape[entry + PREVIOUS] == store.SCALAR:
            outside[row] = plus(ring, outside[row], times(ring, outside[result], inside[factor]))
            gain = times(ring, outside[result], inside[row])
        else:
            add_row(ring, outside, row, result, inside[factor])
            gain = dot(ring, outside, result, inside, row)
        outside[factor] = plus(ring, outside[factor], gain)


@inline
def _add_posteriors(parse: Parse, end: int, wanted: Wanted) -> None:
    """Inside times outside, where a node may also stand lower in a chain of unit rules."""
    ring, tables, space = parse.ring, parse.tables, parse.space
    first = 1
    while first < space.counts[SPANS]:
        origin, last = space.spans[FIELDS * first + ORIGIN], first
        while last < space.counts[SPANS] and space.spans[FIELDS * last + ORIGIN] == origin:
            space.span_of[space.spans[FIELDS * last + SYMBOL]] = last
            last += 1
        for span in range(first, last):
            symbol = space.spans[FIELDS * span + SYMBOL]
            if symbol >= tables.nonterminals:
                continue
            outside = zero(ring)
            for chain in range(tables.chain_start[symbol], tables.chain_start[symbol + 1]):
                above = space.notes[space.span_values + space.span_of[tables.chain_symbol[chain]]]
                weight = space.values[tables.chain_weights + chain]
                outside = plus(ring, outside, times(ring, above, weight))
            share = times(ring, outside, space.values[space.span_values + span])
            place = (origin * (parse.length + 1) + end) * wanted.label_count + wanted.labels[symbol]
            wanted.posteriors[place] += share if in_probabilities(ring) else 2.0**-share
        for span in range(first, last):
            space.span_of[space.spans[FIELDS * span + SYMBOL]] = 0
        first = last
