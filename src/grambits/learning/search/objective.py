"""The constants of the objective, whose formula is in `pricing.bits`."""

from __future__ import annotations

import math

import numpy as np

from grambits.learning.pricing.bits import Costs
from grambits.learning.pricing.kernels import EDGE
from grambits.learning.search.parsing import Matches

LN2 = math.log(2)

RULES_WEIGHT, SMALL_CORPUS, GROWTH = 0.6, 2000, 0.25
"""The weight of the rules grows with this power of a corpus's tokens, beyond those of a small one.

People's habits show in a large corpus, and they are not syntax."""

PRIOR = 20.0
"""The count that each alternative starts with. It is high, since a sampler or a fuzzer takes a rare
alternative as often as a common one, so that a wrong one does much harm."""

CONCENTRATION, SYMBOL_BITS, NEW_PAIR_BITS, NEW_SYMBOL_BITS = 2.0, 2.5, 4.0, 2.0


def objective(matches: Matches, weight: float, tokens: int) -> Costs:
    """Return the costs for a corpus of so many tokens. `weight` is the user's."""
    token = np.zeros(EDGE)
    for terminal, matched in matches.items():
        token[ord(terminal)] = max(matched.values(), default=0.0) * LN2
    weight *= RULES_WEIGHT * max(tokens / SMALL_CORPUS, 1) ** GROWTH
    pairs, symbols = NEW_PAIR_BITS * LN2, NEW_SYMBOL_BITS * LN2
    return Costs(weight, PRIOR, CONCENTRATION, SYMBOL_BITS * LN2, pairs, symbols, token)
