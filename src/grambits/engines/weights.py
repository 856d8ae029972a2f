"""Give the edges of a trie their weights in a semiring.

Empty derivations and chains of unit rules are summed here, cycles included. So a chart never meets
an empty span or a cycle, and fills each cell once.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

from grambits.base.algebra.equations import Monomial, add, closure, solve
from grambits.base.algebra.semirings import BEST, COUNT, SUM, Semiring
from grambits.engines.trie import Trie

Purpose = Literal["best", "derivation", "sum", "expectation", "posteriors", "count"]

# Costs are rounded to a grid, so that they add up exactly in any order. Every engine then gets the
# same totals, and sees the same derivations as equally cheap. Totals use a fine grid, which is
# exact up to 2^13 bits a sentence. Choosing a derivation must be exact at any length, so it uses a
# coarse grid, and the bits of the chosen derivation are counted again afterwards.
TOTAL_GRID = 2.0**-40
DERIVATION_GRID = 2.0**-24

SMALL_COUNT = 2**42
"""Doubles add and multiply smaller integers exactly, and their logarithms tell them apart."""


class Weights(NamedTuple):
    semiring: Semiring
    rules: list[float]
    edges: list[float]
    empty: list[float]
    """For each nonterminal, the weight of deriving nothing."""
    chains: list[dict[int, float]]
    """For each nonterminal, those that derive it by unit edges alone, itself included.

    Except for expectations, this is empty for a nonterminal that is never the lowest of a chain.
    """
    matches: list[list[tuple[int, float]]]
    """For each token, the terminals that match it, each with its weight."""


def weigh(trie: Trie, purpose: Purpose) -> Weights:
    problem, limit = trie.problem, trie.nonterminals
    semiring, weight_of = _PURPOSES[purpose]
    rules = list(map(weight_of, problem.costs))
    if purpose == "derivation":
        # Every choice must cost something, or the cheapest derivation could cycle for ever.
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
    """Return whether doubles can count all the ways to skip symbols and to climb unit rules."""
    weights = weigh(trie, "count")
    chains = [count for row in weights.chains for count in row.values()]
    return all(0 <= count < SMALL_COUNT for count in weights.edges + chains)


def _lowest(trie: Trie) -> set[int]:
    """Return the nonterminals that can be finished other than by a unit edge over a nonterminal."""
    limit, terminals = trie.nonterminals, trie.problem.terminals
    return {
        target
        for source, symbol, target, _, _, _, _ in trie.edges
        if target < limit and (source >= limit or (symbol >= limit and terminals[symbol - limit]))
    }


def empty_terms(trie: Trie, weights: list[float]) -> list[Monomial]:
    """Return a term of an equation for each of the trie's `empty_rules`."""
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
