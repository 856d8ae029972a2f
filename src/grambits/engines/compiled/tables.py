"""Turn a trie and its weights into the flat arrays that the chart's kernels read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from grambits.base.arrays import Bools, Float64s, Int32s, UInt8s, starts
from grambits.engines.lookahead import Lookahead
from grambits.engines.trie import Trie
from grambits.engines.weights import Weights

MOST_SAFE_BITS = 110
"""A product with a weight that costs more than this could underflow: see rescaling.py."""


class ChartTables(NamedTuple):
    """The grammar as the chart reads it. chart.py explains the terms.

    A pair `foo_start` and `foo` holds a list for each x, which is `foo[foo_start[x] : foo_start[x +
    1]]`.
    """

    nonterminals: int
    symbols: int
    nodes: int
    start: int
    any_bucket: int
    """An extra bucket (see lookahead.py), which allows every symbol and node."""
    has_tail_calls: bool
    has_tiny_weights: bool

    edge_symbol: Int32s
    edge_target: Int32s
    edge_slot: Int32s
    """Edges with one symbol and one target share a slot, and their items merge."""
    edge_is_tail_call: UInt8s
    is_wide: UInt8s
    """For each symbol, whether it can span two tokens or more."""
    outgoing_start: Int32s
    outgoing: Int32s
    """For each node, its edges. A unit edge is listed only if its symbol is wide."""
    units_start: Int32s
    units: Int32s
    """For each symbol, the unit edges that consume it."""
    chain_start: Int32s
    chain_symbol: Int32s
    """For each nonterminal, those that derive it by unit edges alone, itself included."""
    match_start: Int32s
    match_symbol: Int32s
    """For each token, the terminals that match it."""
    bucket_of: Int32s
    may_start: UInt8s
    """For each bucket and symbol, whether the symbol can start with such a token."""
    may_follow: UInt8s
    """For each bucket and node, whether such a token can come once the node is reached."""

    # The constant weights lie in one array: first those of the edges, and then from these indices
    # on, those of the chains and of the matches.
    chain_weights: int
    match_weights: int
    one_weight: int
    """The index of the semiring's one."""
    scale_weight: int
    """The index of the factor by which the current token is rescaled."""


class Expansions(NamedTuple):
    """The tables with which trace.py turns a path of edges back into rules."""

    edge_source: Int32s
    edge_rule: Int32s
    edge_position: Int32s
    node_position: Int32s
    """For each node, how many symbols of its rules lie before it."""
    body_start: Int32s
    body: Int32s
    empty_rule: Int32s
    """For each nonterminal, the rule that starts its cheapest empty derivation."""
    empty_rules: Int32s
    """For each nonterminal, how many of its rules can derive nothing."""


def tables(trie: Trie, lookahead: Lookahead, weights: Weights) -> tuple[ChartTables, Float64s]:
    """Return the tables, and the costs of their edges, chains and matches in one array."""
    limit, edges = trie.nonterminals, trie.edges
    source, symbol, target = (_integers([edge[field] for edge in edges]) for field in range(3))
    is_wide = np.zeros(trie.symbols, np.uint8)
    is_wide[list(trie.wide)] = 1
    is_unit = (source < limit) & (target < limit)
    tail_calls = trie.tail_calls
    is_tail_call = np.array([edge[1:3] in tail_calls for edge in edges], bool) & ~is_unit
    slot = np.unique(target.astype(np.int64) * trie.symbols + symbol, return_inverse=True)[1]
    outgoing_start, outgoing = _grouped(source, ~is_unit | (is_wide[symbol] > 0), trie.nodes)
    units_start, units = _grouped(symbol, is_unit, trie.symbols)
    chain_symbol = _integers(chain.from_iterable(weights.chains))
    matches = list(chain.from_iterable(weights.matches))
    constants = chain(
        weights.edges,
        chain.from_iterable(row.values() for row in weights.chains),
        (cost for _, cost in matches),
        [weights.semiring.one] * 2,
    )
    costs = np.fromiter(constants, np.float64)
    return ChartTables(
        nonterminals=limit,
        symbols=trie.symbols,
        nodes=trie.nodes,
        start=trie.problem.start,
        any_bucket=lookahead.buckets,
        has_tail_calls=bool(is_tail_call.any()),
        has_tiny_weights=bool((costs[costs < np.inf] > MOST_SAFE_BITS).any()),
        edge_symbol=symbol,
        edge_target=target,
        edge_slot=slot.astype(np.int32),
        edge_is_tail_call=is_tail_call.view(np.uint8),
        is_wide=is_wide,
        outgoing_start=outgoing_start,
        outgoing=outgoing,
        units_start=units_start,
        units=units,
        chain_start=starts(weights.chains),
        chain_symbol=chain_symbol,
        match_start=starts(weights.matches),
        match_symbol=_integers(terminal for terminal, _ in matches),
        bucket_of=_integers(lookahead.bucket_of),
        may_start=_by_bucket(lookahead.first, lookahead.buckets),
        may_follow=_by_bucket(lookahead.follow, lookahead.buckets),
        chain_weights=len(edges),
        match_weights=len(edges) + len(chain_symbol),
        one_weight=len(costs) - 2,
        scale_weight=len(costs) - 1,
    ), costs


def expansions(trie: Trie, weights: Weights) -> Expansions:
    problem, edges = trie.problem, trie.edges
    target, rule, position = (_integers([edge[field] for edge in edges]) for field in (2, 3, 4))
    node_position = np.zeros(trie.nodes, np.int32)
    node_position[target] = position + 1
    node_position[: trie.nonterminals] = 0
    empty_rule, empty_rules = np.zeros((2, trie.nonterminals), np.int32)
    for index in reversed(trie.empty_rules):
        empty_rules[problem.heads[index]] += 1
        cost = weights.rules[index] + sum(weights.empty[symbol] for symbol in problem.bodies[index])
        if cost == weights.empty[problem.heads[index]]:
            empty_rule[problem.heads[index]] = index
    return Expansions(
        _integers(edge.source for edge in edges),
        rule,
        position,
        node_position,
        starts(problem.bodies),
        _integers(chain.from_iterable(problem.bodies)),
        empty_rule,
        empty_rules,
    )


def _integers(values: Iterable[Any]) -> Int32s:
    return np.fromiter(values, np.int32)


def _grouped(keys: Int32s, is_wanted: Bools, size: int) -> tuple[Int32s, Int32s]:
    """Return the wanted indices in the order of their keys, after where each key's run starts."""
    indices = np.flatnonzero(is_wanted)
    indices = indices[np.argsort(keys[indices], kind="stable")]
    bounds = np.searchsorted(keys[indices], np.arange(size + 1))
    return bounds.astype(np.int32), indices.astype(np.int32)


def _by_bucket(masks: Sequence[int], buckets: int) -> UInt8s:
    """Return a table with a row for each bucket, from a bit mask of buckets for each column.

    A last row of ones is added for `any_bucket`.
    """
    size = buckets // 8 + 1
    packed = np.frombuffer(b"".join([mask.to_bytes(size, "little") for mask in masks]), np.uint8)
    flags = np.unpackbits(packed.reshape(-1, size).T, axis=0, count=buckets + 1, bitorder="little")
    flags[buckets] = 1
    return np.ascontiguousarray(flags)
