"""The data that Sequitur works on: rules as linked lists, and a hash table of their digrams.

A digram is a pair of neighbouring symbols. A body is a ring of nodes, closed by a guard node. So
`R -> a b c` is stored as

    guard <-> a <-> b <-> c <-> guard

and the table holds the nodes `a` and `b`, for the digrams `a b` and `b c`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Int32s
from grambits.base.jit.decorators import inline

# A node's value is a token, or `tokens` plus the guard of the rule that it uses, or one of these.
RULE_GUARD, SENTENCE_GUARD, FREE = -1, -2, -3
NONE = 0
"""Node 0 is never used."""

NODE = np.dtype([(name, np.int32) for name in ("value", "before", "after", "link")], align=True)
"""`link` is a guard's number of uses, and for another node the next in its bucket or free list."""

TOP = np.dtype([(name, np.int64) for name in ("nodes", "free", "unchecked")], align=True)


class SequiturArrays(NamedTuple):
    tokens: int
    nodes: NDArray[np.void]
    buckets: Int32s
    """A hash table of digrams, each given by its first node."""
    unchecked: Int32s
    """A stack of the nodes whose digram may be new. A flag keeps each from being there twice."""
    is_unchecked: NDArray[np.bool_]
    top: Any
    """One record: the last node in use, the first free one, and the height of the stack."""


def empty_state(distinct_tokens: int, tokens: int, sentences: int) -> SequiturArrays:
    # A new rule takes one node more than it saves, and needs at least two tokens.
    most_nodes = 2 * tokens + sentences + 8
    return SequiturArrays(
        distinct_tokens,
        np.zeros(most_nodes, NODE),
        np.zeros(1 << (tokens // 2).bit_length(), np.int32),
        np.zeros(most_nodes, np.int32),
        np.zeros(most_nodes, bool),
        np.zeros(1, TOP)[0],
    )


@inline
def find_or_enter(state: SequiturArrays, node: int) -> int:
    """Return the table's node for the digram at `node`. If the digram is new, enter `node`."""
    bucket = _bucket(state, node)
    other: int = state.buckets[bucket]
    while other != NONE:
        if is_same_digram(state, node, other):
            return other
        other = state.nodes[other].link
    state.nodes[node].link, state.buckets[bucket] = state.buckets[bucket], node
    return node


@inline
def forget(state: SequiturArrays, node: int) -> None:
    """Take the digram at `node` out of the table, before it changes."""
    nodes = state.nodes
    if not is_digram(state, node):
        return
    bucket = _bucket(state, node)
    previous, other = NONE, state.buckets[bucket]
    while other != NONE and other != node:
        previous, other = other, nodes[other].link
    if other == NONE:
        return
    if previous == NONE:
        state.buckets[bucket] = nodes[node].link
    else:
        nodes[previous].link = nodes[node].link
    if nodes[node].value == nodes[nodes[node].after].value:
        # It may have stood in the table for an equal digram that overlaps it.
        check_later(state, nodes[node].before)
        check_later(state, nodes[node].after)


@inline
def is_digram(state: SequiturArrays, node: int) -> bool:
    return bool(state.nodes[node].value >= 0 and state.nodes[state.nodes[node].after].value >= 0)


@inline
def is_same_digram(state: SequiturArrays, node: int, other: int) -> bool:
    one, two = state.nodes[node], state.nodes[other]
    return bool(
        one.value == two.value and state.nodes[one.after].value == state.nodes[two.after].value
    )


@inline
def is_whole_rule(state: SequiturArrays, node: int) -> bool:
    """Return whether the digram at `node` is the whole body of a rule."""
    nodes, guard = state.nodes, state.nodes[node].before
    return bool(nodes[guard].value == RULE_GUARD and nodes[nodes[node].after].after == guard)


@inline
def _bucket(state: SequiturArrays, node: int) -> int:
    first, second = state.nodes[node].value, state.nodes[state.nodes[node].after].value
    mixed: int = (first * 2654435761 + second * 2246822519) >> 15
    return mixed & (len(state.buckets) - 1)


@inline
def check_later(state: SequiturArrays, node: int) -> None:
    if not state.is_unchecked[node]:
        state.is_unchecked[node] = True
        state.unchecked[state.top.unchecked] = node
        state.top.unchecked += 1


@inline
def count_use(state: SequiturArrays, value: int, change: int) -> None:
    if value >= state.tokens:
        state.nodes[value - state.tokens].link += change


@inline
def new_ring(state: SequiturArrays, value: int) -> int:
    """Return a new node that is its own neighbour on both sides."""
    node: int = state.top.free
    if node == NONE:
        state.top.nodes += 1
        node = state.top.nodes
    else:
        state.top.free = state.nodes[node].link
    state.nodes[node].value, state.nodes[node].link = value, 0
    join(state, node, node)
    return node


@inline
def append(state: SequiturArrays, guard: int, value: int) -> None:
    node = new_ring(state, value)
    join(state, state.nodes[guard].before, node)
    join(state, node, guard)
    count_use(state, value, 1)


@inline
def join(state: SequiturArrays, left: int, right: int) -> None:
    state.nodes[left].after, state.nodes[right].before = right, left


@inline
def release(state: SequiturArrays, node: int) -> None:
    """Put a node on the free list."""
    state.nodes[node].value, state.nodes[node].link = FREE, state.top.free
    state.top.free = node
