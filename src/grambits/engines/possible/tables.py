"""Turn a problem into the flat arrays that the recogniser of earley.py reads."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Int32s, Int64s, starts
from grambits.engines.lookahead import buckets_of, first_sets
from grambits.engines.possible.memory import packed, set_words
from grambits.engines.problem import Problem
from grambits.engines.trie import Trie
from grambits.engines.uses import joined


class RecogniserTables(NamedTuple):
    """The grammar as the recogniser reads it.

    A pair `foo_start` and `foo` holds a list for each x, which is `foo[foo_start[x] : foo_start[x +
    1]]`. The end of a sentence is one more token, which one more terminal matches.
    """

    nonterminals: int
    symbols: int
    first_node: int
    """The node that waits for the start symbol."""
    end_token: int
    symbol_words: int
    token_words: int
    bucket_words: int
    """How many words a set of symbols, of tokens and of buckets takes."""

    edge_start: Int32s
    edge_symbol: Int32s
    edge_target: Int32s
    """For each node, its edges."""
    use_start: Int32s
    use_head: Int32s
    use_target: Int32s
    """For each symbol, the edges that begin a rule with it."""
    member_start: Int32s
    members: Int32s
    """For each symbol, the tokens that it matches."""
    match_start: Int32s
    match_symbol: Int32s
    """For each token, the symbols that match it."""
    bucket_of: Int32s
    first: Int64s
    """For each symbol, the set of the buckets (lookahead.py) that it can start with."""


def tables_of(problem: Problem) -> RecogniserTables:
    """Return the tables of the rules that have a finite cost, and derive some string of tokens."""
    trie = Trie(problem.without_unmatched())
    end_symbol, first_node, after_end = trie.symbols, trie.nodes, trie.nodes + 1
    edges = [edge[:3] for edge in trie.edges]
    edges += [(first_node, problem.start, trie.goal), (trie.goal, end_symbol, after_end)]
    if problem.start in trie.nullable:
        edges.append((first_node, end_symbol, after_end))
    source, symbol, target = np.array(list(dict.fromkeys(edges)), np.int32).T
    by_node = np.argsort(source, kind="stable")
    by_symbol = np.argsort(symbol, kind="stable")
    by_symbol = by_symbol[source[by_symbol] < trie.nonterminals]

    members: list[list[int]] = [[]] * trie.nonterminals
    members += [*problem.matched_tokens(), [problem.tokens]]
    bucket_of = buckets_of(trie)
    bucket_words = set_words(max(bucket_of, default=0) + 1)
    first = [packed(buckets, bucket_words) for buckets in [*first_sets(trie, bucket_of), 0]]
    return RecogniserTables(
        nonterminals=trie.nonterminals,
        symbols=end_symbol + 1,
        first_node=first_node,
        end_token=problem.tokens,
        symbol_words=set_words(end_symbol + 1),
        token_words=set_words(problem.tokens + 1),
        bucket_words=bucket_words,
        edge_start=np.searchsorted(source[by_node], np.arange(after_end + 2)).astype(np.int32),
        edge_symbol=symbol[by_node],
        edge_target=target[by_node],
        use_start=np.searchsorted(symbol[by_symbol], np.arange(end_symbol + 2)).astype(np.int32),
        use_head=source[by_symbol],
        use_target=target[by_symbol],
        member_start=starts(members),
        members=joined(members),
        match_start=starts(trie.terminals_of),
        match_symbol=joined(trie.terminals_of),
        bucket_of=np.array(bucket_of, np.int32),
        first=np.frombuffer(b"".join(first), np.int64),
    )
