"""Turn the expected uses of a trie's edges and unit chains into expected uses of rules.

The chart sees a chain of unit rules, or an empty derivation, only as one weight (see weights.py).
Here the uses of that weight are shared out among the rules that it sums over.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from grambits.base.algebra.equations import add, closure
from grambits.base.algebra.semirings import SUM
from grambits.engines.trie import Trie
from grambits.engines.weights import Weights, empty_terms

# A cycle of empty rules with probability 1 has an infinite expected count. Raising its cost a
# little makes the count large but finite.
_FINITE_SUM = SUM._replace(star=lambda cost: SUM.star(max(cost, 1e-9)))


def rule_counts(
    trie: Trie, weights: Weights, uses: Sequence[float], empty_sentences: float
) -> list[float]:
    """Return how often each rule is expected to be applied.

    `uses` has a count for each edge, and then one for each entry of `weights.chains`.
    """
    edge_uses = list(uses[: len(trie.edges)])
    _unfold_chains(trie, weights, uses[len(edge_uses) :], edge_uses)
    counts = [0.0] * len(trie.problem.heads)
    vanished = [0.0] * trie.nonterminals
    vanished[trie.problem.start] = empty_sentences
    for edge, used in zip(trie.edges, edge_uses, strict=True):
        if used:
            if edge.target < trie.nonterminals:
                counts[edge.rule] += used
            for symbol in (*edge.empty_before, *edge.empty_after):
                vanished[symbol] += used
    if any(vanished):
        _unfold_empties(trie, weights, vanished, counts)
    return counts


def _unfold_chains(
    trie: Trie, weights: Weights, chain_uses: Sequence[float], edge_uses: list[float]
) -> None:
    """Add the uses of the unit chains to those of the unit edges in them.

    Let U[x][y] be the weight of all chains from x up to y. An edge of weight w from b up to a is
    expected U[x][b] · w · U[a][y] / U[x][y] times in such a chain.
    """
    chains, uses = weights.chains, iter(chain_uses)
    units: list[list[int]] = [[] for _ in range(trie.symbols)]
    for index in trie.units:
        units[trie.edges[index].symbol].append(index)
    for row in chains:
        tops = {
            top: -math.log2(used) - row[top] for top, used in zip(row, uses, strict=False) if used
        }
        if not tops:
            continue
        outside: dict[int, float] = {}
        for middle in row:
            for top, cost in chains[middle].items():
                if top in tops:
                    add(outside, middle, cost + tops[top], SUM)
        for below in outside:
            for index in units[below]:
                above = outside.get(trie.edges[index].target, math.inf)
                edge_uses[index] += 2 ** -(row[below] + weights.edges[index] + above)


def _unfold_empties(
    trie: Trie, weights: Weights, vanished: list[float], counts: list[float]
) -> None:
    """Add the rules of the empty derivations to `counts`, by solving a branching process.

    `vanished` says how often each nonterminal is skipped.
    """
    terms = empty_terms(trie, weights.rules)
    shares = [
        weight + sum(weights.empty[factor] for factor in factors) - weights.empty[head]
        for head, factors, weight in terms
    ]
    children: list[dict[int, float]] = [{} for _ in vanished]
    for term, share in zip(terms, shares, strict=True):
        for factor in term.factors:
            add(children[term.head], factor, share, SUM)
    visits = [0.0] * len(vanished)
    for times, descendants in zip(vanished, closure(children, _FINITE_SUM), strict=True):
        if times:
            for symbol, cost in descendants.items():
                visits[symbol] += times * 2**-cost
    for rule, term, share in zip(trie.empty_rules, terms, shares, strict=True):
        counts[rule] += visits[term.head] * 2**-share
