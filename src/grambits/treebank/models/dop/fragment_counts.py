"""Count a treebank's fragments exactly, without listing them.

A subtree with children k is the root of a = ∏(1 + aₖ) fragments (Goodman 1996). Summing that gives
the number of occurrences.

Counting distinct fragments is harder, since several subtrees can have the same fragment at their
root. So the fragments of a subtree are grouped into *classes* by the set of all subtrees that have
them, and a class is counted only at the first of those. A parent's classes follow from its
children's by intersecting these sets, so only the size of each class is needed.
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

_SIZE_OF_A_STEP = 256
"""In the estimate of effort, this many bits of a mask, or this many masks, count as one step."""

Classes = dict[int, int]
"""The number of fragments for each set of subtrees. A set is a bit mask over the subtrees that have
the same production, in order of first appearance."""


def fragment_counts(trees: Sequence[Tree], sizes: Sequence[int]) -> list[tuple[int | None, int]]:
    """Return for each size the number of distinct fragments, and of occurrences, in so many trees.

    Distinct fragments are hard to count in general. Their number is None for a size past a limit.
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
    counts = []
    for size in sizes:
        last = lasts[size - 1]
        counts.append((distinct[last] if last < len(distinct) else None, occurrences[size - 1]))
    return counts


def _new_fragments(nodes: Nodes, last: int) -> list[int]:
    """Return for each node up to `last` how many of its fragments no earlier node has.

    The list ends early if the work passes its limit.
    """
    members: dict[int, int] = defaultdict(int)
    numbered: dict[int, tuple[int, int]] = {}  # A subtree's production, and its bit in the masks.
    slots: dict[tuple[int, int, int], _Slot] = defaultdict(_Slot)
    for number, production in nodes.productions().items():
        if number > last:
            break
        numbered[number] = production, members[production]
        for position, child in enumerate(nodes.children(number)):
            if child in numbered:
                slots[production, position, numbered[child][0]].add(
                    numbered[child][1], members[production]
                )
        members[production] += 1

    classes: dict[int, Classes] = {}
    new, steps = [0] * (last + 1), 0
    for number in track(numbered, len(numbered), "Counting fragments"):
        production, index = numbered[number]
        everything = (1 << members[production]) - 1
        combined = {everything: 1}
        for position, child in enumerate(nodes.children(number)):
            if child in numbered:
                options: Classes = {everything: 1}
                slot = slots[production, position, numbered[child][0]]
                for roots, count in classes[child].items():
                    parents = slot[roots & slot.children]
                    options[parents] = options.get(parents, 0) + count
                # Long masks are slow, and so are many of them: their hashes often collide.
                effort = (1 + members[production] // _SIZE_OF_A_STEP) * (
                    1 + len(options) // _SIZE_OF_A_STEP
                ) ** 2
                steps += len(combined) * len(options) * effort
                if steps > limits.COUNTING_STEPS:
                    return new[:number]
                combined = _intersections(combined, options)
        classes[number], earlier = combined, (1 << index) - 1
        new[number] = sum([count for roots, count in combined.items() if not roots & earlier])
    return new


class _Slot(dict[int, int]):
    """Maps a set of child subtrees to the set of their parents, both as bit masks.

    There is one for each production of the parent, position of the child, and production of the
    child.
    """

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
