"""A weighted trie as the flat arrays that the kernels read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Sized
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Float64s, Int32s, UInt8s
from grambits.engines.lookahead import Lookahead
from grambits.engines.trie import Trie
from grambits.engines.weights import Weights

MOST_SAFE_BITS = 110
"""A weight that costs more could underflow unseen: see rescaling.py."""


class ChartTables(NamedTuple):
    """The list for x in `foo` runs from `foo_start[x]` to `foo_start[x + 1]`."""

    nonterminals: int
    symbols: int
    nodes: int
    start: int
    any_bucket: int
    """A bucket that allows everything."""
    has_tail_calls: bool
    has_tiny_weights: bool

    edge_symbol: Int32s
    edge_target: Int32s
    edge_slot: Int32s
    """Edges with one symbol and one target share a slot, and their items merge."""
    edge_is_tail_call: UInt8s
    is_wide: UInt8s
    outgoing_start: Int32s
    outgoing: Int32s
    """By node. A root has its unit edges here only where they predict something."""
    units_start: Int32s
    units: Int32s
    """By symbol."""
    chain_start: Int32s
    chain_symbol: Int32s
    match_start: Int32s
    match_symbol: Int32s
    bucket_of: Int32s
    may_start: UInt8s
    """By bucket and symbol."""
    may_follow: UInt8s
    """By bucket and node."""

    # Where the weights of the chains and of the matches begin. Those of the edges begin at 0.
    chain_weights: int
    match_weights: int
    one_weight: int
    """Where the semiring's one is."""
    scale_weight: int
    """Where the last constant is, which is the factor of the current token."""


class Expansions(NamedTuple):
    """What turns edges back into rules."""

    edge_source: Int32s
    edge_rule: Int32s
    edge_position: Int32s
    node_position: Int32s
    body_start: Int32s
    body: Int32s
    empty_rule: Int32s
    """For each nonterminal, the rule that starts its cheapest empty derivation."""
    empty_rules: Int32s
    """For each nonterminal, how many of its rules can derive nothing."""


def tables(trie: Trie, lookahead: Lookahead, weights: Weights) -> tuple[ChartTables, Float64s]:
    """The tables, and the costs of their edges, chains and matches."""
    limit, edges = trie.nonterminals, trie.edges
    source, symbol, target = (_integers([edge[field] for edge in edges]) for field in range(3))
    is_wide = np.zeros(trie.symbols, np.uint8)
    is_wide[list(trie.wide)] = 1
    is_unit = (source < limit) & (target < limit)
    tail_calls = trie.tail_calls
    is_tail_call = np.array([edge[1:3] in tail_calls for edge in edges], bool) & ~is_unit
    slot = np.unique(target.astype(np.int64) * trie.symbols + symbol, return_inverse=True)[1]
    outgoing = _grouped(source, ~is_unit | (is_wide[symbol] > 0), trie.nodes)
    units = _grouped(symbol, is_unit, trie.symbols)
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
        limit,
        trie.symbols,
        trie.nodes,
        trie.problem.start,
        lookahead.buckets,
        bool(is_tail_call.any()),
        bool((costs[costs < np.inf] > MOST_SAFE_BITS).any()),
        symbol,
        target,
        slot.astype(np.int32),
        is_tail_call.view(np.uint8),
        is_wide,
        *outgoing,
        *units,
        starts(weights.chains),
        chain_symbol,
        starts(weights.matches),
        _integers(terminal for terminal, _ in matches),
        _integers(lookahead.bucket_of),
        _by_bucket(lookahead.first, lookahead.buckets),
        _by_bucket(lookahead.follow, lookahead.buckets),
        len(edges),
        len(edges) + len(chain_symbol),
        len(costs) - 2,
        len(costs) - 1,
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


def starts(lists: Sequence[Sized]) -> Int32s:
    return np.cumsum([0, *map(len, lists)], dtype=np.int32)


def _integers(values: Iterable[Any]) -> Int32s:
    return np.fromiter(values, np.int32)


def _grouped(keys: Int32s, wanted: NDArray[np.bool_], size: int) -> tuple[Int32s, Int32s]:
    indices = np.flatnonzero(wanted)
    indices = indices[np.argsort(keys[indices], kind="stable")]
    bounds = np.searchsorted(keys[indices], np.arange(size + 1))
    return bounds.astype(np.int32), indices.astype(np.int32)


def _by_bucket(masks: Sequence[int], buckets: int) -> UInt8s:
    size = buckets // 8 + 1
    packed = np.frombuffer(b"".join([mask.to_bytes(size, "little") for mask in masks]), np.uint8)
    flags = np.unpackbits(packed.reshape(-1, size).T, axis=0, count=buckets + 1, bitorder="little")
    flags[buckets] = 1
    return np.ascontiguousarray(flags)
