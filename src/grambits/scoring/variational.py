"""The adaptive code summed over derivations, as a variational bound (Kurihara and Sato 2004).

An add-one code is the Bayesian mixture over a model's probabilities under a flat Dirichlet prior.
Summed over derivations the mixture has no closed form. With counts c and total t for a model of A
symbols, let a choice weigh exp(ψ(c+1) - ψ(t+A)). For any counts the mixture costs at most

    Σ over sentences of -log₂(summed weight)  +  Σ over models of KL(Dirichlet(1+c) ‖ the prior)

and the divergence is the add-one bits of the counts, less what they cost at those weights.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from math import fsum, log

from grambits.base.codes.tallies import LN2
from grambits.engines.protocol import Parser
from grambits.scoring.choices import Costs
from grambits.scoring.coding import Coding
from grambits.scoring.derived import ROUNDS, CorpusAnalyses

_LEAST_GAIN_BITS = 1e-6
"""A round that gains less has converged. It is also above the rounding of the sums."""


def summed(derived: CorpusAnalyses, parser: Parser) -> Coding:
    """Return the cost of the corpus by the lowest bound that is found.

    The first counts are those of the derivations in `derived`. Each round replaces them by the
    expected counts at the weights that they give, for as long as the bound falls.
    """
    best, code = derived.adaptive(), derived.code
    if not derived.ambiguous:
        return best
    repeats = [parsed.repeats for parsed in derived.ambiguous.values()]
    uses = derived.ambiguous_uses
    for round_number in range(ROUNDS + 1):
        counts = derived.counts_with(uses)
        costs = code.costs_after(counts, _expected_price)
        parser = parser.with_costs(*costs)
        sums, expected = derived.expected_uses(parser)
        # An unambiguous sentence adds to the first sum just what it takes off the divergence,
        # so it is left out of both.
        summed_bits = fsum([times * bits for times, bits in zip(repeats, sums, strict=True)])
        bits = summed_bits + derived.adaptive_bits(counts) - code.cost_of(uses, costs)
        if bits < best.choice_bits - _LEAST_GAIN_BITS:
            by_sentence = partial(_sentence_bits, derived, costs, sums, bits)
            best = replace(
                best, choice_bits=bits, choice_bits_by_sentence=by_sentence, counts=counts
            )
        elif round_number > 0:
            break
        uses = expected
    return replace(best, engine=parser.engine)


def _sentence_bits(
    derived: CorpusAnalyses, costs: Costs, sums: list[float], total: float
) -> list[float]:
    """Return -log₂ of each sentence's summed weight, scaled so that they add up to `total`.

    The scaling gives each sentence a proportional share of the divergence.
    """
    distinct = derived.fixed_bits(costs)
    for index, bits in zip(derived.ambiguous, sums, strict=True):
        distinct[index] = max(0.0, bits)
    unscaled = [distinct[index] for index in derived.tokenised.distinct_index]
    scale = total / (fsum(unscaled) or 1)
    return [bits * scale for bits in unscaled]


def _expected_price(weight: float, total: float) -> float:
    return (digamma(total) - digamma(weight)) / LN2


def digamma(x: float) -> float:
    """Return ψ(x) for x ≥ 1, to within 1e-15.

    The recurrence ψ(x) = ψ(x+1) - 1/x raises x to 20, where the asymptotic series is that exact.
    """
    below = 0.0
    while x < 20:
        below += 1 / x
        x += 1
    s = 1 / (x * x)
    series = s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s / 132))))
    return log(x) - 0.5 / x - series - below
