"""Limit the depth of random derivations as Arvada does (Kulkarni, Lemieux and Sen 2021).

The start symbol has depth 0. From the limit on, a nonterminal chooses among its alternatives that
hold no nonterminal, if it has any. So `list -> 'a' list | 'b'` with a limit of 1 becomes

    list at 0 -> 'a' (list at 1) | 'b'
    list at 1 -> 'b'
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from grambits.base.algebra.graphs import reachable
from grambits.grammar.properties import nonterminals_in
from grambits.grammar.rules import Grammar, Nonterminal

Leaf = TypeVar("Leaf")
NumberedBody = tuple[int | Leaf, ...]
WeightedBodies = list[tuple[NumberedBody[Leaf], float]]
"""Bodies with their weights."""


def by_depth(
    grammar: Grammar, alternatives: Sequence[WeightedBodies[Leaf]], max_depth: int
) -> list[WeightedBodies[Leaf]]:
    """A copy of each nonterminal's alternatives for each depth. The last stands for all below.

    A helper, such as the one for `x*`, adds no depth. One that only spells text is a terminal.
    """
    size, phrases = len(grammar.names), _phrases(grammar)
    copies: list[WeightedBodies[Leaf]] = []
    for depth in range(max_depth + 1):
        for head, own in enumerate(alternatives):
            if depth == max_depth:
                own = [(body, weight) for body, weight in own if phrases.isdisjoint(body)] or own
            below = depth if head in grammar.helpers else min(depth + 1, max_depth)
            copies.append([(_shifted(body, below * size), weight) for body, weight in own])
    return copies


def _phrases(grammar: Grammar) -> set[Nonterminal]:
    """The written nonterminals, and the helpers that lead to one."""
    users: list[list[int]] = [[] for _ in grammar.names]
    for rule in grammar.rules:
        for symbol in nonterminals_in(rule):
            users[symbol].append(rule.head)
    return reachable(users, set(range(len(users))) - grammar.helpers)


def _shifted(body: NumberedBody[Leaf], offset: int) -> NumberedBody[Leaf]:
    return tuple(symbol + offset if isinstance(symbol, int) else symbol for symbol in body)
