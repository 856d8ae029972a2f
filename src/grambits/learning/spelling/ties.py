"""Two tokens of one rule that are always the same, such as a tag and the tag that closes it.

A context-free grammar can say that only by a copy of the rule for each value. That never saves bits
on a small corpus, but without it nearly every sample of the grammar is wrong.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import combinations
from math import log2
from typing import NamedTuple

from grambits.learning.search.drafts import Production
from grambits.learning.search.trees import Place
from grambits.learning.spelling.places import Places

LEAST_ODDS_BITS = 10.0
MOST_VALUES = 40
DEEPEST = 30


class Tie(NamedTuple):
    """`paths` has the places that lead from the two positions down to their tokens."""

    positions: tuple[int, int]
    values: Counter[str]
    paths: dict[Place, None]


def ties(places: Places, open_terminals: Collection[str]) -> dict[Production, Tie]:
    """`open_terminals` are those with many spellings."""
    found = {}
    for rule, own in places.trees.nodes.items():
        if len(own) < 4:
            continue
        for positions in combinations(range(len(rule[1])), 2):
            if tie := _tie(places, open_terminals, own, positions):
                found[rule] = tie
                break
    return found


def _tie(
    places: Places, open_terminals: Collection[str], nodes: list[int], positions: tuple[int, int]
) -> Tie | None:
    values, paths = Counter[str](), []
    for node in nodes:
        first, second = (_first_variable(places, open_terminals, node, at, 0) for at in positions)
        if first is None or second is None or first[0] != second[0]:
            return None
        values[first[0]] += 1
        paths += first[1][1:] + second[1][1:]
    odds = sum(times * log2(len(nodes) / times) for times in values.values())
    is_closed = 3 * list(values.values()).count(1) <= len(nodes) and len(values) <= MOST_VALUES
    return (
        Tie(positions, values, dict.fromkeys(paths))
        if odds > LEAST_ODDS_BITS and is_closed
        else None
    )


def _first_variable(
    places: Places, open_terminals: Collection[str], node: int, position: int, depth: int
) -> tuple[str, list[Place]] | None:
    """The first token under a place that could have been another, and the way down to it."""
    rule = places.trees.rules[node]
    place, child = (rule, position), places.trees.children[node].get(position)
    if child is None:
        is_variable = rule[1][position] in open_terminals or len(rule[1]) == 1
        sentence, bounds = places.bounds[node]
        return (sentence.texts[bounds[position]], [place]) if is_variable else None
    if depth < DEEPEST:
        for inner in range(len(places.trees.rules[child][1])):
            if found := _first_variable(places, open_terminals, child, inner, depth + 1):
                return found[0], [place, *found[1]]
    return None
