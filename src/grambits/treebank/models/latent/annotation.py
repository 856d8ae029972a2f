"""One latent grammar: the number of states of each symbol, and the counts of their rules.

The counts of a production form a tensor, indexed by the states of its head and its two children. To
smooth them, each state of the head shares a part of its counts with the other states.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits import limits
from grambits.base.arrays import Float32s, Float64s, Int64s
from grambits.base.jit.decorators import kernel
from grambits.base.jit.lanes import add_scaled, dot
from grambits.engines.forest.coarse import EMPTY
from grambits.engines.forest.dense import Tensors, padded
from grambits.errors import GrambitsError
from grambits.treebank.models.latent.skeleton import NumberedProduction, Skeleton

# Stored models hold only counts, so changing these constants would change their probabilities.
SHARED = 0.01
"""The share of a production's counts that all states of its head have in common."""
SHARED_IF_RARE = 1.0
"""This many more occurrences are shared too, which matters for a rare production."""

STEPS_PER_COUNT = 1000
"""A trained grammar has its counts rounded to thousandths, so most of them are 0."""

_LEAST_WEIGHT = 1e-15
"""Smaller weights become 0, since their products would be subnormal floats, which are slow."""
_BYTES_PER_COUNT = 16
"""A count takes four floats: itself, its probability, and two more copies in training."""


class Annotation(NamedTuple):
    """The expected counts of a grammar's rules in the treebank.

    `states` has the number of states of each symbol. `rules` has a tensor for each production, and
    `words` a row over the tag's states for each entry of the lexicon.
    """

    states: Int64s
    rules: Tensors
    words: Float32s

    @staticmethod
    def blank(skeleton: Skeleton, states: Int64s) -> Annotation:
        shapes = states[axes_of(skeleton.productions)]
        require_room_for(int(shapes.prod(axis=1).sum()))
        words = np.zeros((len(skeleton.entries), padded(int(states.max()))), np.float32)
        return Annotation(states, Tensors.zeros(shapes), words)

    @staticmethod
    def plain(skeleton: Skeleton) -> Annotation:
        """Return the grammar in which each symbol has one state."""
        plain = Annotation.blank(skeleton, np.ones(len(skeleton.symbols), np.int64))
        plain.rules.values[plain.rules.starts[:-1]] = list(skeleton.productions.values())
        plain.words[:, 0] = list(skeleton.entries.values())
        return plain

    def rounded(self) -> Annotation:
        """Return the counts rounded as in a file. No production's largest count becomes 0."""
        rules, words = self.rules.values.copy(), self.words.copy()
        least = np.float32(1 / STEPS_PER_COUNT)
        for start, stop in pairwise(self.rules.starts.tolist()):
            largest = start + rules[start:stop].argmax()
            rules[largest] = max(rules[largest], least)
        rules = from_steps(np.rint(rules * STEPS_PER_COUNT))
        words = from_steps(np.rint(words * STEPS_PER_COUNT))
        return Annotation(self.states, self.rules._replace(values=rules), words)

    def with_states(self, skeleton: Skeleton, shares: Sequence[Float32s]) -> Annotation:
        """Return the grammar with its states split or merged.

        `shares[symbol][old, new]` is the share of an old state's counts that goes to a new state.
        """
        new = Annotation.blank(skeleton, np.array([matrix.shape[1] for matrix in shares]))
        for rule, (head, left, right) in enumerate(axes_of(skeleton.productions).tolist()):
            children = shares[left].T @ self.rules.of(rule) @ shares[right]
            new.rules.of(rule)[:] = (children.T @ shares[head]).T
        tags = np.array([tag for _, tag in skeleton.entries])
        for tag in np.unique(tags):
            olds, news = shares[tag].shape
            new.words[tags == tag, :news] = self.words[tags == tag, :olds] @ shares[tag]
        return new


def require_room_for(counts: float, remedy: str = "lower --rounds") -> None:
    if counts * _BYTES_PER_COUNT > limits.CHART_BYTES:
        raise GrambitsError(f"the grammars need more than {limits.CHART_BYTES >> 20} MiB", remedy)


def from_steps(steps: NDArray[Any]) -> Float32s:
    """Turn thousandths into counts."""
    return np.array(steps.astype(float) / STEPS_PER_COUNT, np.float32)


def axes_of(productions: Iterable[NumberedProduction]) -> Int64s:
    """Return for each production the symbols along its tensor's axes. An only child comes last."""
    axes = np.array(list(productions))
    is_unary = axes[:, 2] == EMPTY
    axes[is_unary] = axes[is_unary][:, [0, 2, 1]]
    return axes


def probabilities(annotation: Annotation, heads: Int64s) -> tuple[Tensors, Float64s]:
    """Return the smoothed P(rule | head, state), and P(state | head).

    `heads` has the head of each production.
    """
    counts = annotation.rules
    uses = _uses(counts, annotation.words.shape[1])
    totals = np.zeros((len(annotation.states), uses.shape[1]))
    np.add.at(totals, heads, uses)
    has_state = np.arange(uses.shape[1]) < annotation.states[:, None]
    totals[has_state] += 1e-9  # A state that is never used gets the shared rules alone.
    priors = totals / totals.sum(axis=1, keepdims=True)

    occurrences = uses.sum(axis=1, keepdims=True)
    shared = SHARED + (1 - SHARED) * SHARED_IF_RARE / (SHARED_IF_RARE + occurrences)
    sums = np.where(has_state, 0.0, 1.0)
    np.add.at(sums, heads, (1 - shared) * uses + shared * occurrences * priors[heads])
    weights = _mixed(counts, (1 - shared) / sums[heads], shared * priors[heads] / sums[heads])
    return counts._replace(values=weights), priors


@kernel
def _uses(counts: Tensors, width: int) -> Float64s:
    """Return the total count of each production under each state of its head."""
    shapes, starts, values = counts
    uses, ones = np.zeros((len(shapes), width)), np.ones(width * width, np.float32)
    for rule in range(len(shapes)):
        size = (starts[rule + 1] - starts[rule]) // shapes[rule, 0]
        for state in range(shapes[rule, 0]):
            uses[rule, state] = dot(values, starts[rule] + state * size, ones, 0, size)
    return uses


@kernel
def _mixed(counts: Tensors, state_factors: Float64s, shared_factors: Float64s) -> Float32s:
    """Return each state's counts times `state_factors`, plus all states' times `shared_factors`."""
    shapes, starts, values = counts
    weights = np.zeros(len(values), np.float32)
    for rule in range(len(shapes)):
        size = (starts[rule + 1] - starts[rule]) // shapes[rule, 0]
        together = np.zeros(size, np.float32)
        for state in range(shapes[rule, 0]):
            add_scaled(together, 0, values, starts[rule] + state * size, size, 1.0)
        for state in range(shapes[rule, 0]):
            start = starts[rule] + state * size
            add_scaled(weights, start, values, start, size, state_factors[rule, state])
            add_scaled(weights, start, together, 0, size, shared_factors[rule, state])
    for index in range(len(weights)):
        weights[index] = weights[index] if weights[index] > _LEAST_WEIGHT else 0.0
    return weights
