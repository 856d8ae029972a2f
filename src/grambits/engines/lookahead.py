"""Compute FIRST and FOLLOW sets, with which a chart leaves out what the next token rules out.

The sets hold *buckets* of tokens, to keep them small. They only save work, so it is safe for any
tokens to share a bucket.
"""

from __future__ import annotations

from typing import NamedTuple

from grambits.base.algebra.graphs import unions
from grambits.engines.trie import Trie

END = 0
"""The bucket of the end of a sentence."""

MOST_BUCKETS = 512
MOST_TABLE_CELLS = 2**24


class Lookahead(NamedTuple):
    """Sets of buckets are bit masks."""

    buckets: int
    bucket_of: list[int]
    """For each token."""
    first: list[int]
    """For each symbol, what it can start with."""
    follow: list[int]
    """For each node, what can come once it is reached."""


def lookahead(trie: Trie) -> Lookahead:
    limit = trie.nonterminals
    bucket_of = buckets_of(trie)
    first = first_sets(trie, bucket_of)
    follow = [0] * trie.nodes
    follow[trie.goal] = follow[trie.problem.start] = 1 << END
    for edge in trie.edges:
        if edge.source >= limit:
            follow[edge.source] |= first[edge.symbol]
    ends: list[set[int]] = [set() for _ in range(limit)]
    for edge in trie.edges:
        if edge.symbol < limit:
            if edge.target < limit:
                ends[edge.symbol].add(edge.target)
            else:
                follow[edge.symbol] |= follow[edge.target]
    follow[:limit] = unions(ends, follow[:limit])
    return Lookahead(max(bucket_of, default=END) + 1, bucket_of, first, follow)


def first_sets(trie: Trie, bucket_of: list[int]) -> list[int]:
    """Return for each symbol the buckets of the tokens that it can start with."""
    limit = trie.nonterminals
    first = [0] * trie.symbols
    for bucket, matches in zip(bucket_of, trie.terminals_of, strict=True):
        for symbol in matches:
            first[symbol] |= 1 << bucket

    starts: list[set[int]] = [set() for _ in range(limit)]
    for edge in trie.edges:
        if edge.source < limit:
            if edge.symbol < limit:
                starts[edge.source].add(edge.symbol)
            else:
                first[edge.source] |= first[edge.symbol]
    first[:limit] = unions(starts, first[:limit])
    return first


def buckets_of(trie: Trie) -> list[int]:
    """Return the bucket of each token.

    Tokens that label the same edges are of one kind. The first kinds, which are the common ones,
    get a bucket each. The rest share the other half of the buckets.
    """
    limit = trie.nonterminals
    uses: list[list[int]] = [[] for _ in trie.problem.terminals]
    for edge in trie.edges:
        if edge.symbol >= limit:
            uses[edge.symbol - limit] += (edge.source, edge.target)
    half = max(1, min(MOST_BUCKETS, MOST_TABLE_CELLS // trie.nodes) // 2)
    kinds: dict[tuple[int, ...], int] = {}
    numbers = [
        kinds.setdefault(tuple(n for symbol in matches for n in uses[symbol - limit]), len(kinds))
        for matches in trie.terminals_of
    ]
    return [END + 1 + (kind if kind < half else half + kind % half) for kind in numbers]
