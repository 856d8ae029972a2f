"""Compute inside and outside sums over a forest whose items have several hidden states.

An item has a vector with an entry for each state, and a rule has a tensor:

    inside[target][a] += Σ rule[a, b, c] · inside[left][b] · inside[right][c]

So k states cost k³ multiplications an edge, where a `Refiner` would list k³ edges. An inside vector
is scaled to add up to one, and the scale is kept in bits, so that nothing underflows.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Float32s, Float64s, Int32s, Int64s
from grambits.base.jit.decorators import inline, kernel
from grambits.base.jit.lanes import LANES, add_scaled, dot
from grambits.engines.forest.forest import COPY, KEY, LEFT, NO_ITEM, RIGHT, TARGET

NO_SLOPES = np.zeros(0, np.float32)
"""Tells `outside_sums` that no derivatives are wanted."""

_FLOOR = 1e-10
"""The least entry of an inside vector. Products of smaller ones are subnormal, which is slow."""
_NEGLIGIBLE = 1e-7
"""A state with a lower posterior passes no outside weight to its children."""


def padded(size: int) -> int:
    """Return the size rounded up to a multiple of `LANES`."""
    return -(-size // LANES) * LANES


class Tensors(NamedTuple):
    """A tensor for each rule, one after the other in `values`. The last axis is padded with 0.

    A row of `shapes` has the numbers of states of the head and of the two children. A unary rule
    has one state for the first child, and its only child is the second.
    """

    shapes: Int64s
    starts: Int64s
    values: Float32s

    @staticmethod
    def zeros(shapes: Int64s) -> Tensors:
        sizes = shapes[:, 0] * shapes[:, 1] * (-(-shapes[:, 2] // LANES) * LANES)
        starts = np.concatenate([[0], np.cumsum(sizes)])
        return Tensors(shapes, starts, np.zeros(starts[-1], np.float32))

    def of(self, rule: int) -> Float32s:
        """Return a view of one rule's tensor, without the padding."""
        heads, lefts, rights = self.shapes[rule].tolist()
        block = self.values[self.starts[rule] : self.starts[rule + 1]]
        return block.reshape(heads, lefts, -1)[:, :, :rights]


class Inside(NamedTuple):
    """The inside probability of a state is `vectors[item, state]` times 2 ** -`bits[item]`."""

    vectors: Float32s
    bits: Float64s


@kernel
def inside_sums(edges: Int32s, items: int, rules: Tensors, leaves: Float32s) -> Inside:
    """Return each item's inside vector. The edges must be sorted by target.

    An edge without children has the vector `leaves[key]`. The rows of `leaves` are padded, and must
    be long enough for the states of any symbol.
    """
    width, weights = leaves.shape[1], rules.values
    vectors, bits = np.zeros((items, width), np.float32), np.full(items, np.inf)
    vectors[NO_ITEM, 0], bits[NO_ITEM] = 1.0, 0.0
    pairs = np.empty(width * width, np.float32)
    for edge in range(len(edges)):
        target, left, right, key = _parts(edges, edge)
        cost = bits[left] + bits[right]
        if cost < np.inf:
            # The sum so far is kept on the scale of its cheapest term.
            if cost < bits[target] < np.inf:
                _scale(vectors, target, np.exp2(cost - bits[target]), 0.0)
            bits[target] = min(cost, bits[target])
            share = 1.0 if cost == bits[target] else np.exp2(bits[target] - cost)
            if right == NO_ITEM:
                add_scaled(vectors, target * width, leaves, key * width, width, share)
            elif key == COPY:
                add_scaled(vectors, target * width, vectors, right * width, width, share)
            else:
                size, start = _pair_up(vectors, left, right, rules, key, pairs), rules.starts[key]
                for state in range(rules.shapes[key, 0]):
                    product = dot(weights, start + state * size, pairs, 0, size)
                    vectors[target, state] += share * product
        if edge + 1 == len(edges) or edges[edge + 1, TARGET] != target:
            total = 0.0
            for state in range(width):
                total += vectors[target, state]
            if total > 0:
                _scale(vectors, target, 1 / total, _FLOOR)
                bits[target] -= math.log2(total)
            else:
                bits[target] = np.inf
    return Inside(vectors, bits)


@kernel
def outside_sums(
    edges: Int32s, roots: Int32s, rules: Tensors, inside: Inside, slopes: Float32s
) -> tuple[Float32s, Float64s]:
    """Return each item's outside vector, and each edge's posterior. A root has one state.

    The vectors are scaled so that outside times inside is the posterior of a state. Unless `slopes`
    is empty, it gains the derivative of the log probability by each entry of each rule. An entry
    times its slope is its expected count.
    """
    vectors, bits = inside
    width, weights = vectors.shape[1], rules.values
    outside, posteriors = np.zeros(vectors.shape, np.float32), np.zeros(len(edges))
    for root in roots:
        outside[root, 0] = 1.0
    pairs, above = np.empty(width * width, np.float32), np.empty(width * width, np.float32)
    for edge in range(len(edges) - 1, -1, -1):
        target, left, right, key = _parts(edges, edge)
        cost = bits[left] + bits[right]
        if cost == np.inf or bits[target] == np.inf:
            continue
        share = np.exp2(bits[target] - cost)
        if right == NO_ITEM:
            posteriors[edge] = dot(outside, target * width, vectors, target * width, width)
        elif key == COPY:
            add_scaled(outside, right * width, outside, target * width, width, share)
            posteriors[edge] = share * dot(outside, target * width, vectors, right * width, width)
        else:
            size = _pair_up(vectors, left, right, rules, key, pairs)
            _clear(above, size)
            for state in range(rules.shapes[key, 0]):
                if outside[target, state] * vectors[target, state] > _NEGLIGIBLE:
                    start, factor = rules.starts[key] + state * size, share * outside[target, state]
                    add_scaled(above, 0, weights, start, size, factor)
                    if len(slopes):
                        add_scaled(slopes, start, pairs, 0, size, factor)
            row = _row_length(rules, key)
            for state in range(rules.shapes[key, 1]):
                of_left = dot(above, state * row, vectors, right * width, row)
                outside[left, state] += of_left
                posteriors[edge] += of_left * vectors[left, state]
                add_scaled(outside, right * width, above, state * row, row, vectors[left, state])
    return outside, posteriors


@inline
def _parts(edges: Int32s, edge: int) -> tuple[int, int, int, int]:
    """Return an edge's four columns. An only child goes on the right, along the padded axis."""
    left, right = edges[edge, LEFT], edges[edge, RIGHT]
    if right == NO_ITEM:
        left, right = right, left
    return edges[edge, TARGET], left, right, edges[edge, KEY]


@inline
def _pair_up(
    vectors: Float32s, left: int, right: int, rules: Tensors, key: int, pairs: Float32s
) -> int:
    """Put the outer product of two vectors in `pairs`, and return its size."""
    lefts, row = rules.shapes[key, 1], _row_length(rules, key)
    _clear(pairs, lefts * row)
    for state in range(lefts):
        add_scaled(pairs, state * row, vectors, right * vectors.shape[1], row, vectors[left, state])
    return lefts * row  # type: ignore[no-any-return]


@inline
def _row_length(rules: Tensors, key: int) -> int:
    return (rules.shapes[key, 2] + LANES - 1) // LANES * LANES  # type: ignore[no-any-return]


@inline
def _clear(values: Float32s, size: int) -> None:
    for index in range(size):
        values[index] = 0.0


@inline
def _scale(vectors: Float32s, item: int, factor: float, floor: float) -> None:
    for state in range(vectors.shape[1]):
        vectors[item, state] = max(vectors[item, state] * factor, floor)
