"""The chart's entry points. Each parses a batch of sentences, and writes into `results`.

`space.used.sentence` is the index of the current sentence, so the caller knows which one failed.
"""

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
from grambits.engines.compiled.outside import OutsideQuery, backward
from grambits.engines.compiled.semirings import CompiledSemiring, in_probabilities
from grambits.engines.compiled.tables import ChartTables, Expansions
from grambits.engines.compiled.trace import trace
from grambits.engines.compiled.workspace import Workspace


class KernelResults(NamedTuple):
    """What a kernel finds for each sentence of a batch."""

    costs: Float64s
    reached: Int32s
    """How many tokens could be consumed."""
    step_ends: Int32s
    """Where the rules of its derivation end in `steps`."""
    alternatives: Int32s
    """1 if the sentence has another derivation, and else 0."""
    terminals: Int32s
    """For each token of the batch, the terminal that matched it."""


@kernel
def total(
    semiring: CompiledSemiring,
    tables: ChartTables,
    space: Workspace,
    batch: ChartBatch,
    results: KernelResults,
) -> None:
    """Find the cost of each sentence."""
    template = ChartPass(semiring, pointers(tables), pointers(space), pointers(batch), 0, 0, TOTAL)
    for index in range(len(results.costs)):
        parse = _begin(template, index)
        _cost_of(parse, pointers(results), index)


@kernel
def derive(
    semiring: CompiledSemiring,
    tables: ChartTables,
    space: Workspace,
    batch: ChartBatch,
    results: KernelResults,
    rules: Expansions,
) -> None:
    """Find the cheapest derivation of each sentence, and append its rules to `space.steps`."""
    template = ChartPass(
        semiring, pointers(tables), pointers(space), pointers(batch), 0, 0, WINNERS
    )
    for index in range(len(results.costs)):
        parse = _begin(template, index)
        space.used.alternatives = 0
        if GAVE_UP < _cost_of(parse, pointers(results), index) < math.inf:
            trace(parse, pointers(rules), pointers(results).terminals)
            results.alternatives[index] = space.used.alternatives > 0
        results.step_ends[index] = space.used.steps


@kernel
def expect(
    semiring: CompiledSemiring,
    tables: ChartTables,
    space: Workspace,
    batch: ChartBatch,
    results: KernelResults,
    query: OutsideQuery,
) -> None:
    """Find the summed cost of each sentence, and add outside weights to `space.notes`."""
    template = ChartPass(semiring, pointers(tables), pointers(space), pointers(batch), 0, 0, ITEMS)
    for index in range(len(results.costs)):
        parse = _begin(template, index)
        cost = _cost_of(parse, pointers(results), index)
        if parse.length and GAVE_UP < cost < math.inf:
            seed = space.used.scaled_bits - cost - math.log2(query.repeats[index])
            backward(parse, 2.0**-seed if in_probabilities(semiring) else seed, pointers(query))


@inline
def _begin(template: ChartPass, index: int) -> ChartPass:
    """Return the pass over the sentence at `index`."""
    semiring, tables, space, batch, _, _, wants = template
    space.used.sentence = index
    offset = int(batch.starts[index])
    return ChartPass(
        semiring, tables, space, batch, offset, batch.starts[index + 1] - offset, wants
    )


@inline
def _cost_of(parse: ChartPass, results: KernelResults, index: int) -> float:
    """Fill the chart of one sentence, note its results, and return its cost in bits."""
    if parse.length:
        rescaling.begin(parse.tables, parse.space)
        weight, results.reached[index] = forward(parse)
        if in_probabilities(parse.semiring) and weight != GAVE_UP:
            bits = parse.space.used.scaled_bits - math.log2(weight)
            weight = bits if rescaling.is_exact(parse.space, bits) else GAVE_UP
        results.costs[index] = weight
    cost: float = results.costs[index]
    return cost
