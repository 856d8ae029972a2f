"""The three ways to put a price in bits on a choice. `--choices` selects one of them."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf, log, log1p, log2

from grambits.base.codes.tallies import Tally
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar, Rule


class Pricing:
    """The uniform pricing: each of n alternatives costs log₂ n bits (Smith et al. 1994).

    The other pricings are its subclasses.
    """

    name = "uniform"
    adaptive = False

    def rule_bits(self, alternatives: Sequence[Rule]) -> list[float]:
        """Return the bits of each rule of one nonterminal, before anything has been sent."""
        return [log2(len(alternatives))] * len(alternatives)

    def symbol_bits(self, size: float, uses: Tally) -> float:
        """Return the total bits of these uses of a model that has `size` symbols."""
        return uses.total * log2(size)

    def weight_bits(self, parameters: float, tokens: int) -> float:
        """Return the bits that it takes to send the grammar's weights."""
        return 0.0


class _Weights(Pricing):
    """A rule costs -log₂ of its share of the weights, and infinity if it has none."""

    name = "weights"

    def rule_bits(self, alternatives: Sequence[Rule]) -> list[float]:
        weights = [rule.weight for rule in alternatives]
        total = fsum(weights)

        def bits(weight: float) -> float:
            if weight > total / 2:
                # A nearly certain rule must keep its tiny cost: a cycle's sum divides by it.
                return log1p(fsum([*weights, -weight]) / weight) / log(2)
            return log2(total) - log2(weight) if weight else inf

        return list(map(bits, weights))

    def weight_bits(self, parameters: float, tokens: int) -> float:
        """Return ½ log₂ n for each free parameter (Rissanen 1978).

        This is an estimate, and not the length of a real code.
        """
        return 0.5 * log2(tokens + 1) * parameters


class _Adaptive(Pricing):
    """Each nonterminal and each class has an add-one model, which starts out uniform."""

    name = "adaptive"
    adaptive = True

    def symbol_bits(self, size: float, uses: Tally) -> float:
        return uses.add_one_bits(size)


UNIFORM, WEIGHTS, ADAPTIVE = Pricing(), _Weights(), _Adaptive()
PRICINGS = {pricing.name: pricing for pricing in (UNIFORM, WEIGHTS, ADAPTIVE)}


def free_parameters(grammar: Grammar) -> int:
    """Return the number of free weights: for each nonterminal, one fewer than its rules."""
    return sum(len(indices) - 1 for indices in grammar.alternatives if indices)


def resolve(choices: str, grammar: Grammar) -> str:
    """Return the name of the pricing that `--choices` means where a single one is needed.

    Keys and trees are priced in this way. There `auto` never means the adaptive code.
    """
    if choices == "auto":
        return "weights" if grammar.weighted else "uniform"
    if choices == "weights" and not grammar.weighted:
        raise GrambitsError(
            "the grammar has no weights",
            "give it some, as in S -> 'a' [3], or drop --choices weights",
            grammar.place_of(grammar.start),
        )
    return choices


def candidates(choices: str, grammar: Grammar | None = None) -> Sequence[Pricing]:
    """Return the pricings that a score tries, to keep the shortest.

    If no grammar is given, it is taken to have no weights.
    """
    if choices == "auto" and not (grammar and grammar.weighted):
        return UNIFORM, ADAPTIVE
    return [PRICINGS[resolve(choices, grammar) if grammar else choices]]
