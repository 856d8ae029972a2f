"""The entry points. Each parses a batch of sentences, and keeps the current one in `space.used`."""

from __future__ import annotations

import math
from typing import NamedTuple

from grambits.base.arrays import Float64s, Int32s
from grambits.base.jit.decorators import inline, kernel
from grambits.base.jit.pointers import pointers
from grambits.engines.compiled import rescaling
from grambits.engines.compiled.chart import (
    GAVE_UP,
    ITEMS,
    TOTAL,
    WINNERS,
    ChartBatch,
    ChartPass,
    forward,
)
from grambits.engines.compiled.outside import Wanted, backward
from grambits.engines.compiled.semirings import CompiledSemiring, in_probabilities
from grambits.engines.compiled.tables import ChartTables, Expansions
from grambits.engines.compiled.trace import trace
from grambits.engines.compiled.workspace import Workspace


class KernelResults(NamedTuple):
    """By sentence. `costs` starts as the cost of the empty sentence."""

    costs: Float64s
    reached: Int32s
    step_ends: Int32s
    rivals: Int32s
    terminals: Int32s
    """By token of the batch."""


@kernel
def total(
    semiring: CompiledSemiring,
    tables: ChartTables,
    space: Workspace,
    batch: ChartBatch,
    results: KernelResults,
) -> None:
    blank = ChartPass(semiring, pointers(tables), pointers(space), pointers(batch), 0, 0, TOTAL)
    for index in range(len(results.costs)):
        parse = _begin(blank, index)
        _weigh(parse, pointers(results), index)


@kernel
def derive(
    semiring: CompiledSemiring,
    tables: ChartTables,
    space: Workspace,
    batch: ChartBatch,
    results: KernelResults,
    rules: Expansions,
) -> None:
    blank = ChartPass(semiring, pointers(tables), pointers(space), pointers(batch), 0, 0, WINNERS)
    for index in range(len(results.costs)):
        parse = _begin(blank, index)
        space.used.rivals = 0
        if GAVE_UP < _weigh(parse, pointers(results), index) < math.inf:
            trace(parse, pointers(rules), pointers(results).terminals)
            results.rivals[index] = space.used.rivals > 0
        results.step_ends[index] = space.used.steps


@kernel
def expect(
    semiring: CompiledSemiring,
    tables: ChartTables,
    space: Workspace,
    batch: ChartBatch,
    results: KernelResults,
    wanted: Wanted,
) -> None:
    blank = ChartPass(semiring, pointers(tables), pointers(space), pointers(batch), 0, 0, ITEMS)
    for index in range(len(results.costs)):
        parse = _begin(blank, index)
        cost = _weigh(parse, pointers(results), index)
        if parse.length and GAVE_UP < cost < math.inf:
            seed = space.used.scaled_bits - cost - math.log2(wanted.repeats[index])
            backward(parse, 2.0**-seed if in_probabilities(semiring) else seed, pointers(wanted))


@inline
def _begin(blank: ChartPass, index: int) -> ChartPass:
    semiring, tables, space, batch, _, _, wants = blank
    space.used.sentence = index
    offset = int(batch.starts[index])
    return ChartPass(
        semiring, tables, space, batch, offset, batch.starts[index + 1] - offset, wants
    )


@inline
def _weigh(parse: ChartPass, results: KernelResults, index: int) -> float:
    if parse.length:
        rescaling.begin(parse.tables, parse.space)
        weight, results.reached[index] = forward(parse)
        if in_probabilities(parse.semiring) and weight != GAVE_UP:
            bits = parse.space.used.scaled_bits - math.log2(weight)
            weight = bits if rescaling.is_exact(parse.space, bits) else GAVE_UP
        results.costs[index] = weight
    cost: float = results.costs[index]
    return cost
