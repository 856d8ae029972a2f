"""The entry points. Each parses a batch of sentences, and keeps the current one in `counts`."""

from __future__ import annotations

import math
from typing import NamedTuple

from grambits.engines.compiled.bare import pointers
from grambits.engines.compiled.chart import GAVE_UP, Batch, Parse, forward
from grambits.engines.compiled.jit import inline, kernel
from grambits.engines.compiled.outside import Wanted, backward
from grambits.engines.compiled.semirings import Ring, in_probabilities
from grambits.engines.compiled.tables import Expansions, Integers, Numbers, Tables
from grambits.engines.compiled.trace import trace
from grambits.engines.compiled.workspace import SENTENCE, STEPS, Workspace

# Whatever underflows is below 2^-1022, and all weights are probabilities. So it cannot matter to
# a sum that is far above that. Any other sentence is parsed again, with costs.
LEAST_SAFE_PROBABILITY = 2.0**-900


class Results(NamedTuple):
    """By sentence. `costs` starts as the cost of the empty sentence."""

    costs: Numbers
    reached: Integers
    step_ends: Integers


@kernel
def total(ring: Ring, tables: Tables, space: Workspace, batch: Batch, results: Results) -> None:
    for index in range(len(results.costs)):
        parse = _begin(ring, pointers(tables), pointers(space), pointers(batch), index)
        _weigh(parse, pointers(results), index, False, False)


@kernel
def derive(
    ring: Ring, tables: Tables, space: Workspace, batch: Batch, results: Results, rules: Expansions
) -> None:
    for index in range(len(results.costs)):
        parse = _begin(ring, pointers(tables), pointers(space), pointers(batch), index)
        if GAVE_UP < _weigh(parse, pointers(results), index, True, True) < math.inf:
            trace(parse, pointers(rules))
        results.step_ends[index] = space.counts[STEPS]


@kernel
def expect(
    ring: Ring, tables: Tables, space: Workspace, batch: Batch, results: Results, wanted: Wanted
) -> None:
    for index in range(len(results.costs)):
        parse = _begin(ring, pointers(tables), pointers(space), pointers(batch), index)
        cost = _weigh(parse, pointers(results), index, True, False)
        if parse.length and GAVE_UP < cost < math.inf:
            seed = -cost - math.log2(wanted.repeats[index])
            backward(parse, 2.0**-seed if in_probabilities(ring) else seed, pointers(wanted))


@inline
def _begin(ring: Ring, tables: Tables, space: Workspace, batch: Batch, index: int) -> Parse:
    space.counts[SENTENCE] = index
    offset = int(batch.starts[index])
    return Parse(ring, tables, space, batch, offset, batch.starts[index + 1] - offset)


@inline
def _weigh(parse: Parse, results: Results, index: int, keep: bool, winners: bool) -> float:
    if parse.length:
        weight, results.reached[index] = forward(parse, keep, winners)
        if in_probabilities(parse.ring):
            weight = -math.log2(weight) if weight > LEAST_SAFE_PROBABILITY else GAVE_UP
        results.costs[index] = weight
    cost: float = results.costs[index]
    return cost
