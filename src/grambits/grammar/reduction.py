"""Reduce a tree-substitution grammar to a binary PCFG that gives each tree the same probability.

The PCFG's symbols are the numbers of nodes. A label is represented by its substitution site, and
each inner node of a fragment becomes a nonterminal of its as_root.

If the grammar has all the fragments of some trees, this is Goodman's (1996) reduction. Each child
of a node is either cut off, which gives one fragment, or kept, which gives as many as are rooted at
that child. The rules are weighted by those numbers. With A@j for the node j of label A:

    (A (B ..) (C ..)):    A@j -> B C | B@k C | B C@l | B@k C@l,    and the same four for A

A node with over two children hands all but its first to a helper, at which nothing is ever cut.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grambits.grammar.fragments import NOTHING, Nodes, Stsg

REST = ""
"""The label of a helper. No tree has an empty label."""

BinaryRule = tuple[int, int, int]
"""A head and two symbols. The second is NOTHING in a unary rule."""


class Reduction(NamedTuple):
    """A binary PCFG, with the `bits` of each rule, and a coarse PCFG to prune its parses."""

    nodes: Nodes
    start: int
    bits: dict[BinaryRule, float]
    coarse: dict[int, int]
    """For an inner node, the symbol that stands for it in the coarse PCFG."""
    usage: dict[BinaryRule, float]
    """The coarse PCFG's weights: roughly, how often the grammar's trees use each production."""


def reduce(stsg: Stsg, nodes: Nodes | None = None) -> Reduction:
    """Return the PCFG. The helpers and sites that it needs are added to `nodes`.

    By default those are the grammar's nodes. Pass a copy to leave the grammar unchanged.
    """
    reducer = _Reducer(stsg, nodes or stsg.nodes)
    if stsg.sharing:
        reducer.add_all_fragments()
    reducer.add_listed_fragments()
    start, bits = reducer.nodes.number((stsg.start,)), reducer.inner | _normalised(reducer.roots)
    return Reduction(reducer.nodes, start, bits, reducer.coarse, reducer.usage)


class _Reducer:
    """This collects the rules: `inner` for the inner nodes, in bits, and `roots` for the labels."""

    def __init__(self, stsg: Stsg, nodes: Nodes) -> None:
        self.stsg, self.nodes = stsg, nodes
        self.inner: dict[BinaryRule, float] = {}
        self.roots: dict[BinaryRule, float] = {}
        """The base-2 logarithms of weights, since a tree can have more than 1e308 fragments."""
        self.coarse: dict[int, int] = {}
        self.usage: dict[BinaryRule, float] = defaultdict(float)

    def steps(self, number: int, label: str, children: tuple[int, ...]) -> list[BinaryRule]:
        """Return a node as binary rules. Those of its helpers come first."""
        coarse, steps = self.coarse, []
        right = children[-1] if len(children) > 1 else NOTHING
        for left in children[-2:0:-1]:
            helper = self.nodes.number((REST, left, right))
            plain = (REST, coarse.get(left, left), coarse.get(right, right))
            coarse[helper] = self.nodes.number(plain)
            steps.append((helper, left, right))
            right = helper
        coarse[number] = self.nodes.number((label,))
        return [*steps, (number, children[0], right)]

    def production(self, rule: BinaryRule) -> BinaryRule:
        """Return the rule of the coarse PCFG that stands for this one."""
        head, left, right = rule
        return self.coarse[head], self.coarse.get(left, left), self.coarse.get(right, right)

    def add_listed_fragments(self) -> None:
        """Add the listed fragments. Each of their inner nodes has one rule, which costs nothing."""
        weights, usage, inner = self.stsg.fragments, self.usage, self.inner
        above = [0.0] * len(self.nodes)  # The greatest weight of a fragment with the node inside.
        used = []
        for number, label, children in reversed([*self.nodes.branches()]):
            as_root = weights.get(number, 0.0)
            weight = as_root if as_root > above[number] else above[number]
            if weight and label != REST:
                used.append((number, label, children, as_root, weight))
                for child in children:
                    if weight > above[child]:
                        above[child] = weight
        for number, label, children, as_root, weight in reversed(used):
            for rule in self.steps(number, label, children):
                production = self.production(rule)
                if weight > usage[production]:
                    usage[production] = weight
                if above[number] or rule[0] != number:
                    inner[rule] = 0.0
            if as_root:
                self.roots[production[0], rule[1], rule[2]] = math.log2(as_root)

    def add_all_fragments(self) -> None:
        """Add every fragment of the trees, by Goodman's reduction."""
        stsg, nodes = self.stsg, self.nodes
        counts = nodes.occurrences(stsg.trees)
        listed = set(map(nodes.label, stsg.fragments))
        branches = [branch for branch in nodes.branches() if counts[branch[0]]]
        below = {child for _, _, children in branches for child in children}
        # The ways to use a node as a child: each a symbol, and log2 of its number of fragments.
        ways: dict[int, list[tuple[int, float]]] = {}
        for number, label, children in branches:
            replaced = label in listed and nodes.is_tag(number)
            for rule in self.steps(number, label, children):
                head, left, right = rule
                bodies = [
                    (first, second, first_size + second_size)
                    for first, first_size in ways.get(left) or [(left, 0.0)]
                    for second, second_size in ways.get(right) or [(right, 0.0)]
                ]
                size = _log_sum(body[2] for body in bodies)
                if head != number or number in below:
                    for first, second, part in bodies:
                        self.inner[head, first, second] = size - part
                ways[head] = [(head, size)]
                # A larger fragment keeps a tag's word even where the listed ones lack it.
                if not replaced or not stsg.fragments.get(number):
                    self.usage[self.production(rule)] += counts[number]
            site = self.coarse[number]
            ways[number].append((site, 0.0))
            log_weight = math.log2(counts[number]) - (size if stsg.sharing == "dop-equal" else 0.0)
            if replaced:
                continue
            for first, second, part in bodies:
                root, weight = (site, first, second), log_weight + part
                known = self.roots.get(root)
                self.roots[root] = weight if known is None else _log_sum((known, weight))


def _normalised(weights: dict[BinaryRule, float]) -> dict[BinaryRule, float]:
    """Return each rule's bits, given the base-2 logarithms of the weights."""
    by_head: dict[int, list[float]] = defaultdict(list)
    for rule, weight in weights.items():
        by_head[rule[0]].append(weight)
    totals = {head: _log_sum(terms) for head, terms in by_head.items()}
    return {rule: totals[rule[0]] - weight for rule, weight in weights.items()}


def _log_sum(logarithms: Iterable[float]) -> float:
    terms = list(logarithms)
    largest = max(terms)
    return largest + math.log2(math.fsum([2.0 ** (term - largest) for term in terms]))
