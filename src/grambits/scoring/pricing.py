"""The three prices of a choice, which `--choices` selects."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf, log, log1p, log2

from grambits.base.codes.tallies import Tally
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar, Rule


class Pricing:
    """Each of n alternatives costs log₂ n (Smith et al. 1994). The subclasses change that."""

    name = "uniform"
    adaptive = False

    def rule_bits(self, alternatives: Sequence[Rule]) -> list[float]:
        """What each rule of one nonterminal costs, before anything has been sent."""
        return [log2(len(alternatives))] * len(alternatives)

    def symbol_bits(self, size: float, uses: Tally) -> float:
        """The cost of all the uses of a model that has `size` symbols."""
        return uses.total * log2(size)

    def weight_bits(self, parameters: float, tokens: int) -> float:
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
        """Half of log₂ n for each free parameter (Rissanen 1978). An estimate, not a code."""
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
    """Each alternative of a nonterminal but one."""
    return sum(len(indices) - 1 for indices in grammar.alternatives if indices)


def resolve(choices: str, grammar: Grammar) -> str:
    """The name of the pricing that `--choices` means for keys and trees, which never adapt."""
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
    """The pricings among which a score takes the shortest. Without a grammar, of one unweighted."""
    if choices == "auto" and not (grammar and grammar.weighted):
        return UNIFORM, ADAPTIVE
    return [PRICINGS[resolve(choices, grammar) if grammar else choices]]
