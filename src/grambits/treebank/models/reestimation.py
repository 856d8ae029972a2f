"""Fit a fixed grammar's probabilities to sentences by inside-outside.

This is the EM algorithm of Baker (1979) and Lari and Young (1990).
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from math import fsum, inf
from typing import NamedTuple

from grambits.base.progress import track
from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar
from grambits.grammar.transforms import reweight
from grambits.inputs import located
from grambits.scoring.choices import ChoiceCode, rule_bits
from grambits.scoring.settings import Settings
from grambits.treebank.data import DataLike, as_data, corpus_of
from grambits.treebank.models.base import Model
from grambits.treebank.models.registry import ModelLike, as_model, model_of

ITERATIONS = 100
TOLERANCE = 1e-6


class Fit(NamedTuple):
    """The result of `inside_outside`.

    `bits` is -log₂ of the likelihood at the start and after each iteration. It never rises. The
    sentences that the grammar does not derive do not count in it: `left_out` says where they stand.
    """

    model: Model
    bits: Sequence[float]
    converged: bool
    left_out: Sequence[Place]

    @property
    def grammar(self) -> Grammar:
        return self.model.grammar


def inside_outside(
    grammar: ModelLike,
    data: DataLike,
    *,
    iterations: int = ITERATIONS,
    tolerance: float = TOLERANCE,
    seed: int | None = None,
    jobs: int | None = None,
) -> Fit:
    """Return the grammar with weights that locally maximise the likelihood of the sentences.

    It starts from the grammar's weights, and stops when an iteration lowers the bits by less than
    the share `tolerance`. `seed` scales each starting weight by a random factor from 1 to 2, to
    break symmetries.
    """
    if iterations < 0:
        raise GrambitsError(f"iterations cannot be {iterations}", "ask for 0 or more")
    model = as_model(grammar)
    tokenised = corpus_of(as_data(data, model.cleaning)).tokenised(model.unit)
    model = model.for_sentences(tokenised.sentences)
    weights = [2.0**-bits for bits in rule_bits(model.grammar, "weights")]
    if seed is not None:
        chance = random.Random(seed)
        weights = [weight * (1 + chance.random()) for weight in weights]
    current = _reweighted(model.grammar, weights)
    settings, history = Settings(engine="compiled", jobs=jobs), list[float]()
    parser = ChoiceCode(current, tokenised.lexicon, "weights").parser(settings)
    for done in track(range(iterations + 1), iterations + 1, "Estimating"):
        with located(tokenised):
            costs, (counts, _) = parser.expected_uses(tokenised.distinct, tokenised.repeats)
        if min(costs, default=inf) == inf:
            raise GrambitsError(
                "the grammar derives none of the sentences",
                "see why with `grambits score`",
                Place(current.path),
            )
        history.append(
            fsum(c * n for c, n in zip(costs, tokenised.repeats, strict=True) if c < inf)
        )
        converged = done > 0 and history[-2] - history[-1] <= tolerance * history[-1]
        if converged or done == iterations:
            break
        current = _reweighted(current, counts)
        parser = parser.with_costs(rule_bits(current, "weights"))
    pairs = zip(tokenised.places, tokenised.distinct_index, strict=True)
    left_out = [place for place, index in pairs if costs[index] == inf]
    fitted = model_of(current, {"iterations": len(history) - 1}, model.labels)
    return Fit(fitted, history, converged, left_out)


def _reweighted(grammar: Grammar, counts: Sequence[float]) -> Grammar:
    """Return the grammar with the counts' relative frequencies. Unused heads keep their weights."""
    weights = [rule.weight for rule in grammar.rules]
    for indices in grammar.alternatives:
        if total := fsum(counts[index] for index in indices):
            for index in indices:
                weights[index] = counts[index] / total
    return reweight(grammar, weights)
