"""Weigh a trie in a semiring, with empty derivations and unit chains summed beforehand."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

from grambits.base.algebra.equations import Monomial, add, closure, solve
from grambits.base.algebra.semirings import BEST, COUNT, SUM, Semiring
from grambits.engines.trie import Trie

Purpose = Literal["best", "derivation", "sum", "expectation", "posteriors", "count"]

# Costs on a grid add up exactly in any order, so every engine sees the same ties and totals.
# Totals want a fine grid, which is exact up to 2^13 bits a sentence. The choice of a derivation
# must be exact at any length, and its bits are counted again afterwards.
TOTAL_GRID = 2.0**-40
DERIVATION_GRID = 2.0**-24

SMALL_COUNT = 2**42
"""Doubles add and multiply such integers exactly, and their logarithms still tell them apart."""


class Weights(NamedTuple):
    semiring: Semiring
    rules: list[float]
    edges: list[float]
    empty: list[float]
    """For each nonterminal, the weight of deriving nothing."""
    chains: list[dict[int, float]]
    """For each nonterminal, those that derive it by unit edges alone, itself included.

    Only expectations need this for a nonterminal that is never the lowest of its chain.
    """
    matches: list[list[tuple[int, float]]]
    """For each token, the terminals that match it."""


def weigh(trie: Trie, purpose: Purpose) -> Weights:
    problem, limit = trie.problem, trie.nonterminals
    semiring, weight_of = _PURPOSES[purpose]
    rules = list(map(weight_of, problem.costs))
    if purpose == "derivation":
        # No choice is free, or the cheapest derivation could go round a cycle for ever.
        alternatives = Counter(problem.heads)
        for rule, head in enumerate(problem.heads):
            if not rules[rule] and alternatives[head] > 1:
                rules[rule] = DERIVATION_GRID

    empty = [semiring.zero] * limit
    edges = [rules[edge.rule] if edge.target < limit else semiring.one for edge in trie.edges]
    if trie.nullable:
        empty = solve(limit, empty_terms(trie, rules), semiring)
        for index, edge in enumerate(trie.edges):
            for symbol in (*edge.empty_before, *edge.empty_after):
                edges[index] = semiring.times(edges[index], empty[symbol])

    parents: list[dict[int, float]] = [{} for _ in range(limit)]
    for index in trie.units:
        if (edge := trie.edges[index]).symbol < limit:
            add(parents[edge.symbol], edge.target, edges[index], semiring)
    matches = [
        [(symbol, weight_of(problem.terminals[symbol - limit][token])) for symbol in symbols]
        for token, symbols in enumerate(trie.terminals_of)
    ]
    sources = None if purpose in ("expectation", "posteriors") else _lowest(trie)
    chains = closure(parents, semiring, sources)
    return Weights(semiring, rules, edges, empty, chains, matches)


def has_small_counts(trie: Trie) -> bool:
    """Whether all the ways to skip a symbol, or to climb unit rules, can be counted in doubles."""
    weights = weigh(trie, "count")
    chains = [count for row in weights.chains for count in row.values()]
    return all(0 <= count < SMALL_COUNT for count in weights.edges + chains)


def _lowest(trie: Trie) -> set[int]:
    """The nonterminals that can be finished by an edge other than one from a nonterminal alone."""
    limit, terminals = trie.nonterminals, trie.problem.terminals
    return {
        target
        for source, symbol, target, _, _, _, _ in trie.edges
        if target < limit and (source >= limit or (symbol >= limit and terminals[symbol - limit]))
    }


def empty_terms(trie: Trie, weights: list[float]) -> list[Monomial]:
    """One term for each of the trie's `empty_rules`."""
    heads, bodies = trie.problem.heads, trie.problem.bodies
    return [Monomial(heads[rule], bodies[rule], weights[rule]) for rule in trie.empty_rules]


def _on_grid(step: float) -> Callable[[float], float]:
    return lambda cost: round(cost / step) * step if cost < math.inf else cost


_PURPOSES: dict[Purpose, tuple[Semiring, Callable[[float], float]]] = {
    "best": (BEST, _on_grid(TOTAL_GRID)),
    "derivation": (BEST, _on_grid(DERIVATION_GRID)),
    "sum": (SUM, float),
    "expectation": (SUM, float),
    "posteriors": (SUM, float),
    "count": (COUNT, lambda cost: 1),
}
