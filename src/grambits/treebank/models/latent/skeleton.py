"""The skeleton: the plain binary grammar whose symbols get the latent states.

    (NP (D a) (A b) (N c))  becomes  NP -> D rest-of-NP,  rest-of-NP -> A N

The rest of a phrase records nothing about its siblings: the states learn what is worth knowing.
This makes trees branch to the right. To branch to the left, they are mirrored first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from grambits.base.arrays import Int32s
from grambits.engines.forest.coarse import EMPTY
from grambits.engines.forest.forest import NO_ITEM
from grambits.errors import GrambitsError
from grambits.grammar.trees.tree import Tree

TREES_PER_BATCH = 64
"""The vectors of this many trees fit in a core's cache."""

Key = TypeVar("Key")
SymbolRole = Literal["empty", "root", "phrase", "rest", "tag"]
NumberedProduction = tuple[int, int, int]


class SkeletonSymbol(NamedTuple):
    """A symbol of the skeleton. A word with siblings gets a tag whose label is ""."""

    role: SymbolRole
    label: str


ROOT = 1


class Skeleton(NamedTuple):
    """The symbols, with the counts of their productions and of the lexicon's entries.

    Symbol 0 is EMPTY, and symbol 1 is the ROOT. An entry is a word with the symbol of its tag.
    """

    symbols: Sequence[SkeletonSymbol]
    productions: dict[NumberedProduction, int]
    entries: dict[tuple[str, int], int]
    unary_steps: int
    """The length of the longest chain of unary rules, counting that of the tag."""

    @property
    def labels(self) -> list[str]:
        """The label of each symbol in a tree, or "" if it is hidden."""
        return ["" if role == "rest" else label for role, label in self.symbols]


class TreeBatch(NamedTuple):
    """Some training trees as one forest. Edge i builds item i + 1, whose symbol is in `symbols`.

    The key of an edge is the number of its production or, for a leaf, of its word in the batch. For
    each word, `leaves` has its item and `entries` the number of its entry.
    """

    edges: Int32s
    symbols: Int32s
    roots: Int32s
    leaves: Int32s
    entries: Int32s


def mirrored(tree: Tree) -> Tree:
    return tree.fold(lambda node, below: Tree(node.label, below[::-1], node.place))


def read_off(trees: Sequence[Tree]) -> tuple[Skeleton, list[TreeBatch]]:
    """Return the skeleton of trees that all have the same root label, and the trees in batches."""
    reader = _Reader(trees[0].label)
    starts = range(0, len(trees), TREES_PER_BATCH)
    batches = [reader.batch(trees[start : start + TREES_PER_BATCH]) for start in starts]
    productions = _counted(reader.productions, reader.used_productions)
    entries = _counted(reader.entries, reader.used_entries)
    return Skeleton(list(reader.numbers), productions, entries, reader.unary_steps), batches


def _counted(numbers: dict[Key, int], used: list[int]) -> dict[Key, int]:
    counts = Counter(used)
    return {key: counts[number] for key, number in numbers.items()}


class _Reader:
    def __init__(self, root: str) -> None:
        self.numbers = {SkeletonSymbol("empty", ""): EMPTY, SkeletonSymbol("root", root): ROOT}
        self.productions: dict[NumberedProduction, int] = {}
        self.entries: dict[tuple[str, int], int] = {}
        self.used_productions: list[int] = []
        self.used_entries: list[int] = []
        self.unary_steps = 1

    def batch(self, trees: Sequence[Tree]) -> TreeBatch:
        self.edges: list[tuple[int, int, int, int]] = []
        self.symbols, self.heights = [EMPTY], [0]
        self.leaves: list[int] = []
        roots = [tree.fold(partial(self._node, tree)) for tree in trees]
        self.unary_steps = max(self.unary_steps, *self.heights)
        entries = self.used_entries[-len(self.leaves) :]
        columns = (self.edges, self.symbols, roots, self.leaves, entries)
        return TreeBatch(*(np.array(column, np.int32) for column in columns))

    def _node(self, root: Tree, node: Tree, below: list[int | str]) -> int:
        if node.is_tag and node is not root:
            return self._leaf(node.label, str(below[0]))
        if not below:
            cause = f"the node {node.label} has no children, and latent models have no empty nodes"
            raise GrambitsError(cause, "remove it, or give it a word", root.place)
        first, *others = [self._leaf("", c) if isinstance(c, str) else c for c in below]
        right = others.pop() if others else NO_ITEM
        for left in reversed(others):
            right = self._branch(SkeletonSymbol("rest", node.label), left, right)
        role: SymbolRole = "root" if node is root else "phrase"
        return self._branch(SkeletonSymbol(role, node.label), first, right)

    def _leaf(self, label: str, word: str) -> int:
        tag = self.numbers.setdefault(SkeletonSymbol("tag", label), len(self.numbers))
        self.used_entries.append(self.entries.setdefault((word, tag), len(self.entries)))
        self.leaves.append(self._item(tag, NO_ITEM, NO_ITEM, len(self.leaves)))
        return self.leaves[-1]

    def _branch(self, symbol: SkeletonSymbol, left: int, right: int) -> int:
        head = self.numbers.setdefault(symbol, len(self.numbers))
        production = head, self.symbols[left], self.symbols[right]
        self.used_productions.append(self.productions.setdefault(production, len(self.productions)))
        return self._item(head, left, right, self.used_productions[-1])

    def _item(self, symbol: int, left: int, right: int, key: int) -> int:
        self.edges.append((len(self.symbols), left, right, key))
        self.symbols.append(symbol)
        self.heights.append(self.heights[left] + 1 if right == NO_ITEM else 0)
        return len(self.edges)
