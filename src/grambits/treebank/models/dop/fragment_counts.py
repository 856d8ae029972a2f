"""Count a treebank's fragments exactly, without listing them.

A subtree with children k roots a = ∏(1 + aₖ) fragments (Goodman 1996), which gives the occurrences.
To count each distinct fragment once, those of a subtree are sorted into classes by the set of all
subtrees that root them, and a class counts at the first of those. Classes combine as fragments do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import prod

from grambits import limits
from grambits.base.progress import track
from grambits.grammar.fragments import Nodes
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.dop.estimators import add_tree

_A_STEP = 256

Classes = dict[int, int]
"""How many fragments have each set of roots. A set is a bit mask over the subtrees that have one
production, in order of first appearance."""


def fragment_counts(trees: Sequence[Tree], sizes: Sequence[int]) -> list[tuple[int | None, int]]:
    """The distinct fragments and their occurrences in the first trees, for each size.

    Distinct ones are hard to count in general, and are None for the sizes that are past a limit.
    """
    nodes = Nodes()
    roots, lasts = [], []
    for tree in trees:
        roots.append(add_tree(nodes, tree))
        lasts.append(len(nodes) - 1)
    rooted, within = [0] * len(nodes), [0] * len(nodes)
    for number, _, children in nodes.branches():
        rooted[number] = prod([1 + rooted[child] for child in children])
        within[number] = rooted[number] + sum([within[child] for child in children])
    occurrences = [*accumulate(within[root] for root in roots)]

    bounds = [lasts[size - 1] for size in sizes if lasts[size - 1] < limits.COUNTED_SUBTREES]
    distinct = [*accumulate(_new_fragments(nodes, max(bounds, default=0)))]
    return [
        (
            distinct[last] if (last := lasts[size - 1]) < len(distinct) else None,
            occurrences[size - 1],
        )
        for size in sizes
    ]


def _new_fragments(nodes: Nodes, last: int) -> list[int]:
    """For each node up to `last`, or to the limit, the fragments that no earlier one roots."""
    members: dict[int, int] = defaultdict(int)
    places: dict[int, tuple[int, int]] = {}
    slots: dict[tuple[int, int, int], _Slot] = defaultdict(_Slot)
    for number, kind in nodes.productions().items():
        if number > last:
            break
        places[number] = kind, members[kind]
        for position, child in enumerate(nodes.children(number)):
            if child in places:
                slots[kind, position, places[child][0]].add(places[child][1], members[kind])
        members[kind] += 1

    classes: dict[int, Classes] = {}
    new, steps = [0] * (last + 1), 0
    for number in track(places, len(places), "Counting fragments"):
        kind, place = places[number]
        everything = (1 << members[kind]) - 1
        combined = {everything: 1}
        for position, child in enumerate(nodes.children(number)):
            if child in places:
                options: Classes = {everything: 1}
                slot = slots[kind, position, places[child][0]]
                for roots, count in classes[child].items():
                    parents = slot[roots & slot.children]
                    options[parents] = options.get(parents, 0) + count
                # Long masks are slow, and so are many of them: their hashes often collide.
                effort = (1 + members[kind] // _A_STEP) * (1 + len(options) // _A_STEP) ** 2
                steps += len(combined) * len(options) * effort
                if steps > limits.COUNTING_STEPS:
                    return new[:number]
                combined = _intersections(combined, options)
        classes[number], earlier = combined, (1 << place) - 1
        new[number] = sum([count for roots, count in combined.items() if not roots & earlier])
    return new


class _Slot(dict[int, int]):
    """For one production below another: maps a set of children to the set of their parents."""

    def __init__(self) -> None:
        self.children = 0
        self.parents: dict[int, int] = defaultdict(int)

    def add(self, child: int, parent: int) -> None:
        self.children |= 1 << child
        self.parents[child] |= 1 << parent

    def __missing__(self, children: int) -> int:
        parents, left = 0, children
        while left:
            child = left.bit_length() - 1
            parents |= self.parents[child]
            left ^= 1 << child
        self[children] = parents
        return parents


def _intersections(firsts: Classes, seconds: Classes) -> Classes:
    combined: Classes = defaultdict(int)
    for first, count in firsts.items():
        for second, other in seconds.items():
            combined[first & second] += count * other
    return combined
