"""The chance that a grammar's random choices end in a sentence.

The engines solve such equations as costs, for the few rules that can vanish. Here every rule
takes part and every value is near 1, so plain probabilities and matrices serve better.
"""

from __future__ import annotations

import math

from grambits.algebra.equations import NEWTON_ROUNDS, Term
from grambits.algebra.graphs import components, is_cycle
from grambits.grammar import properties
from grambits.grammar.rules import Grammar
from grambits.scoring.choices import resolve, rule_bits

NEGLIGIBLE_LOSS = 1e-6
"""A grammar on the edge of losing any is solved to only half the digits of a double."""

_RESIDUAL = 1e-14
_LARGEST_MATRIX = 1500
_ITERATED_FACTORS = 500_000_000


def lost_probability(grammar: Grammar) -> float | None:
    """None if a very large cycle of rules does not settle in good time."""
    productive = properties.productive(grammar)
    terms_of: list[list[Term]] = [[] for _ in grammar.names]
    for term in properties.terms(grammar, rule_bits(grammar, resolve("auto", grammar))):
        if term.weight < math.inf and productive.issuperset(term.factors):
            terms_of[term.head].append(term)
    graph = [{factor for term in terms for factor in term.factors} for terms in terms_of]
    ends = [0.0] * len(graph)
    for component in components(graph):
        position = {head: index for index, head in enumerate(component)}
        terms = [
            Term(
                position[head],
                [position[factor] for factor in factors if factor in position],
                2**-bits * math.prod(ends[factor] for factor in factors if factor not in position),
            )
            for member in component
            for head, factors, bits in terms_of[member]
        ]
        values: list[float] | None = [math.fsum(term.weight for term in terms if not term.factors)]
        if is_cycle(graph, component):
            values = _least_solution(len(component), terms)
        if values is None:
            return None
        for head, value in zip(component, values, strict=True):
            ends[head] = 1.0 if value > 1 - NEGLIGIBLE_LOSS else value
    return 1 - ends[grammar.start]


def _least_solution(size: int, terms: list[Term]) -> list[float] | None:
    """Of x = F(x), by Newton's method (Etessami and Yannakakis 2009), or if too large, by steps."""
    import numpy as np

    heads = np.array([term.head for term in terms])
    weights = np.array([term.weight for term in terms])
    owners = np.repeat(np.arange(len(terms)), [len(term.factors) for term in terms])
    factors = np.array([factor for term in terms for factor in term.factors])
    tiny = np.finfo(float).tiny  # In place of 0, so that a factor can be divided out.
    values = np.full(size, tiny)
    by_newton = size <= _LARGEST_MATRIX
    for _ in range(
        NEWTON_ROUNDS if by_newton else _ITERATED_FACTORS // (len(factors) + len(terms))
    ):
        logs = np.log(values)[factors]
        products = np.bincount(owners, logs, len(terms))
        step = np.bincount(heads, weights * np.exp(products), size) - values
        if np.abs(step).max() < _RESIDUAL:
            return [float(value) for value in values]
        if by_newton:
            slopes = weights[owners] * np.exp(products[owners] - logs)
            jacobian = np.bincount(heads[owners] * size + factors, slopes, size * size)
            matrix = np.eye(size) * (1 + _RESIDUAL) - jacobian.reshape(size, size)
            step[:] = np.linalg.solve(matrix, step)
        values = np.clip(values + step, tiny, 1)
    return None
