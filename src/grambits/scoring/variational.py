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
from grambits.inputs import located
from grambits.scoring.choices import Costs
from grambits.scoring.coding import Coding
from grambits.scoring.derived import ROUNDS, CorpusAnalyses

_LEAST_GAIN_BITS = 1e-6
"""A round that gains less has converged. It is also above the rounding of the sums."""


def summed(derived: CorpusAnalyses, parser: Parser) -> Coding:
    """Start from the counts of `derived`, and take expected counts while the bits fall."""
    best, code, tokenised = derived.adaptive(), derived.code, derived.tokenised
    if not derived.ambiguous:
        return best
    repeats = [tokenised.repeats[index] for index in derived.ambiguous]
    settled, uses = derived.before.plus(derived.settled), derived.uses(derived.ambiguous)
    for replaced in range(ROUNDS + 1):
        counts = settled.plus(code.counts(uses))
        costs = code.costs_after(counts, _expected_price)
        parser = parser.with_costs(*costs)
        with located(tokenised):
            sums, expected = parser.expected_uses(derived.ambiguous_sentences, repeats)
        # A settled sentence costs what the divergence takes off for it, so both are left out.
        summed_bits = fsum([times * bits for times, bits in zip(repeats, sums, strict=True)])
        bits = summed_bits + derived.adaptive_bits(counts) - code.cost_of(uses, costs)
        if bits < best.choice_bits - _LEAST_GAIN_BITS:
            each = partial(_sentence_bits, derived, costs, sums, bits)
            best = replace(best, choice_bits=bits, each_choice_bits=each, counts=counts)
        elif replaced:
            break
        uses = expected
    return replace(best, engine=parser.engine)


def _sentence_bits(
    derived: CorpusAnalyses, costs: Costs, sums: list[float], total: float
) -> list[float]:
    """-log₂ of each sentence's summed weight, with a share of the divergence in proportion."""
    distinct = derived.fixed_bits(costs)
    for index, bits in zip(derived.ambiguous, sums, strict=True):
        distinct[index] = max(0.0, bits)
    each = [distinct[index] for index in derived.tokenised.distinct_index]
    scale = total / (fsum(each) or 1)
    return [bits * scale for bits in each]


def _expected_price(weight: float, total: float) -> float:
    return (digamma(total) - digamma(weight)) / LN2


def digamma(x: float) -> float:
    """ψ(x) for x ≥ 1, to 1e-15: by ψ(x) = ψ(x+1) - 1/x up to 20, then the asymptotic series."""
    below = 0.0
    while x < 20:
        below += 1 / x
        x += 1
    s = 1 / (x * x)
    series = s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s / 132))))
    return log(x) - 0.5 / x - series - below
