"""Keep a sum of probabilities within the range of a double, however long the sentence.

Every derivation matches each token once. So a token's matches may be multiplied by any factor, if
the total is divided by it again. After each position, the next token gets the power of two that
puts 1 midway between the least and the greatest cell. Powers of two round nothing.
"""

from __future__ import annotations

import math

from grambits.base.jit.decorators import inline
from grambits.engines.compiled import store
from grambits.engines.compiled.semirings import CompiledSemiring, extremes
from grambits.engines.compiled.tables import ChartTables
from grambits.engines.compiled.workspace import Workspace

# The smallest product in the chart is of two cells and two constants. It cannot underflow while
# the cells stay above this, and the constants below `tables.MOST_SAFE_BITS`.
LEAST_SAFE_CELL = 2.0**-400
GREATEST_SAFE_CELL = 2.0**500
GREATEST_WANTED_EXPONENT = 400

SAFE_TOTAL_BITS = 900
"""What underflows is below 2^-1022, so it cannot matter to a total of fewer bits than this."""


@inline
def begin(tables: ChartTables, space: Workspace) -> None:
    space.used.scaled_bits = 0
    space.used.may_have_underflowed = tables.has_tiny_weights
    space.scales[0] = 1.0


@inline
def rescale(semiring: CompiledSemiring, space: Workspace, end: int, length: int) -> bool:
    """Choose the factor of the token at `end`. Return False if a cell has grown too large."""
    first = store.cell_row(semiring, space, 1)
    last = store.cell_row(semiring, space, space.used.cells)
    least, greatest = extremes(semiring, space.values, first, last)
    if greatest > GREATEST_SAFE_CELL:
        return False
    if least < LEAST_SAFE_CELL:
        space.used.may_have_underflowed = True
    bits = 0
    if greatest > 0 and end < length:
        low, high = math.frexp(least)[1], math.frexp(greatest)[1]
        bits = max(0, min(-(low + high) // 2, GREATEST_WANTED_EXPONENT - max(0, high)))
    space.scales[end] = math.ldexp(1.0, bits)
    space.used.scaled_bits += bits
    return True


@inline
def is_exact(space: Workspace, bits: float) -> bool:
    """Return whether underflow cannot have changed a total of this many bits."""
    return bits < SAFE_TOTAL_BITS or not space.used.may_have_underflowed
