"""Compute outside weights, by running the chart's own operations backwards (Eisner 2016).

Each position is parsed again with the tape on, from the last to the first. So the tape holds only
one position at a time, and no second recurrence has to mirror the first.
"""

from __future__ import annotations

from typing import NamedTuple

from grambits.base.arrays import Float64s, Int32s
from grambits.base.jit.decorators import inline
from grambits.engines.compiled import store
from grambits.engines.compiled.chart import ChartPass, bucket_at, complete, open_items, taped
from grambits.engines.compiled.semirings import add_row, dot, in_probabilities, plus, times, zero


class OutsideQuery(NamedTuple):
    """`repeats` says how often each sentence counts.

    If `label_count` is not 0, the batch has one sentence, and `labels` has a label for each
    nonterminal. `posteriors[start, end, label]` then gains the expected number of such nodes.
    """

    repeats: Float64s
    label_count: int
    labels: Int32s
    posteriors: Float64s


@inline
def backward(parse: ChartPass, seed: float, query: OutsideQuery) -> None:
    """Add `seed` times the derivative of the sentence's weight to the notes of the constants."""
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    top = store.item_row(semiring, space, space.room.items)
    _clear(parse, space.item_values, store.item_row(semiring, space, space.used.wide))
    _clear(parse, store.item_row(semiring, space, space.used.narrow), top)
    for end in range(parse.length, -1, -1):
        bucket = bucket_at(parse, end)
        space.used.wide, space.used.narrow = space.wide_start[end], space.narrow_end[end]
        if end:
            complete(taped(parse), 0, end, bucket)
        else:
            space.used.cells = space.used.spans = space.used.tape = 1
            if tables.is_wide[tables.start]:  # Keep the item that waits for the start symbol.
                space.used.wide += 1
            else:
                space.used.narrow -= 1
        if end < parse.length:
            open_items(taped(parse), end, bucket)
        _clear(parse, space.span_values, space.span_values + space.used.spans)
        _clear(parse, space.cell_values, store.cell_row(semiring, space, space.used.cells))
        if end == parse.length:
            goal = store.find_cell(semiring, space, tables.nonterminals, 0)
            space.notes[store.cell_row(semiring, space, goal)] = seed
        _rewind(parse)
        if query.label_count:
            _add_posteriors(parse, end, query)


@inline
def _clear(parse: ChartPass, first: int, last: int) -> None:
    for index in range(first, last):
        parse.space.notes[index] = zero(parse.semiring)


@inline
def _rewind(parse: ChartPass) -> None:
    """Read the tape backwards, and pass each result's outside weight on to its two operands."""
    semiring, tape = parse.semiring, parse.space.tape
    inside, outside = parse.space.values, parse.space.notes
    for index in range(parse.space.used.tape - 1, 0, -1):
        result, row, factor = tape[index].result, tape[index].row, tape[index].factor
        if tape[index].previous == store.SCALAR:
            gain = times(semiring, outside[result], inside[factor])
            outside[row] = plus(semiring, outside[row], gain)
            gain = times(semiring, outside[result], inside[row])
        else:
            add_row(semiring, outside, row, result, inside[factor])
            gain = dot(semiring, outside, result, inside, row)
        outside[factor] = plus(semiring, outside[factor], gain)


@inline
def _add_posteriors(parse: ChartPass, end: int, query: OutsideQuery) -> None:
    """Add inside times outside for each span that ends at `end`.

    A node may also stand low in a chain of unit rules, so its outside weight sums over all such
    chains.
    """
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    first = 1
    while first < space.used.spans:
        origin, last = space.spans[first].origin, first
        while last < space.used.spans and space.spans[last].origin == origin:
            space.span_of[space.spans[last].symbol] = last
            last += 1
        for span in range(first, last):
            symbol = space.spans[span].symbol
            if symbol >= tables.nonterminals:
                continue
            outside = zero(semiring)
            for chain in range(tables.chain_start[symbol], tables.chain_start[symbol + 1]):
                above = space.notes[space.span_values + space.span_of[tables.chain_symbol[chain]]]
                weight = space.values[tables.chain_weights + chain]
                outside = plus(semiring, outside, times(semiring, above, weight))
            share = times(semiring, outside, space.values[space.span_values + span])
            index = (origin * (parse.length + 1) + end) * query.label_count + query.labels[symbol]
            query.posteriors[index] += share if in_probabilities(semiring) else 2.0**-share
        for span in range(first, last):
            space.span_of[space.spans[span].symbol] = 0
        first = last
