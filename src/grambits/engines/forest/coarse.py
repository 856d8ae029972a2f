"""Hold a binary PCFG as arrays. It is the first grammar of a coarse-to-fine parse."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.algebra.graphs import components, is_cycle
from grambits.base.arrays import Bools, Float64s, Int32s
from grambits.base.names import Numbering
from grambits.engines.forest.forest import COPY, KEY, LEFT, NO_ITEM, RIGHT, TARGET, Forest
from grambits.engines.forest.refinement import Allowed, Refiner
from grambits.grammar.trees.outline import build, walk
from grambits.grammar.trees.tree import Tree

BINARY, UNARY = 0, 1
"""The keys of the edges in a forest of bare spans, whose items have no symbols yet."""

EMPTY = 0
"""The symbol of the empty word, and the second child of a unary production."""

HIDDEN = 0
"""The column of the symbols that no tree shows, such as those added by binarising."""

_NO_COLUMN = -1

STEPS_IN_A_CYCLE = 3
"""Over one span, a parse may apply at least this many unary rules of a cycle."""


class Chart(NamedTuple):
    """A forest of productions, with the symbol, span and layer (see pruning.py) of each item."""

    forest: Forest
    symbols: Int32s
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    layers: Int32s

    def keeping(self, kept: Bools) -> Chart:
        """Return a chart of only these edges, sorted by target, and of only their items."""
        edges = self.forest.edges[kept]
        is_named = np.zeros(self.forest.items, bool)
        is_named[edges[:, :KEY]] = is_named[[NO_ITEM, self.forest.root]] = True
        numbers = np.cumsum(is_named) - 1
        edges[:, :KEY] = numbers[edges[:, :KEY]]
        forest = Forest.of(edges, int(numbers[-1]) + 1, int(numbers[self.forest.root]))
        per_item = self.symbols, self.starts, self.ends, self.layers
        return Chart(forest, *(array[is_named] for array in per_item))  # type: ignore[arg-type]

    def tree(
        self, edges: Sequence[Sequence[int]], words: Sequence[str], labels: Sequence[str]
    ) -> Tree:
        """Return the tree that some edges make. The root's edge must come first.

        A symbol whose label is "" is left out, and its children take its place.
        """
        below, rest = {item: parts for item, *parts in edges}, iter(words)

        def branch(item: int | str) -> tuple[str | None, list[int | str]] | None:
            if isinstance(item, str):
                return None
            *children, key = below[item]
            label = None if key == COPY else labels[self.symbols[item]] or None
            return label, [child for child in children if child != NO_ITEM] or [next(rest)]

        outline: Any = walk(edges[0][TARGET], branch)
        return Tree.of(outline)


class CoarseGrammar:
    """Each row of `productions` is a head and two symbols. Weights are normalised for each head.

    `labels` has the label that a tree shows for each symbol, or "". Tables of posteriors have a
    *column* for each label: `shown` gives the column of a label, and `columns` that of a symbol. A
    symbol that is never a head is a word.
    """

    def __init__(
        self, productions: Int32s, weights: Float64s, labels: list[str], start: int
    ) -> None:
        self.root = labels[start]
        keys = np.where(productions[:, RIGHT] == EMPTY, UNARY, BINARY)
        rules = np.column_stack([productions, keys]).astype(np.int32)
        totals = np.bincount(rules[:, TARGET], weights)[rules[:, TARGET]]
        self.refiner = Refiner(rules, np.log2(totals) - np.log2(weights), len(labels), start)
        self.keys: dict[tuple[int, int, int], int] = {
            (head, left, right): key
            for key, (head, left, right, _) in enumerate(self.refiner.rules.tolist())
        }
        """The key that the edges of each production have in a forest."""
        self.labels, self.shown = labels, Numbering({"": HIDDEN})
        self.columns = np.array([self.shown[label] for label in labels], np.int32)

    @cached_property
    def tags(self) -> dict[str, int]:
        """Return the symbol of each label that can stand right above one word."""
        shown, heads = list(self.shown), {head for head, _, _ in self.keys}
        return {
            shown[self.columns[head]]: head
            for head, left, right in self.keys
            if left != EMPTY and right == EMPTY and left not in heads
        }

    @cached_property
    def unary_chains(self) -> tuple[int, bool]:
        """Return how many unary rules to allow over one span, and whether they have a cycle."""
        rules = self.refiner.rules
        unary = rules[rules[:, KEY] == UNARY][:, [TARGET, LEFT]]
        symbols, pairs = np.unique(unary, return_inverse=True)
        below: list[list[int]] = [[] for _ in symbols]
        for head, child in pairs.reshape(-1, 2).tolist():
            below[head].append(child)
        heights, is_cyclic = [0] * len(below), False
        for part in components(below):
            height = max((heights[child] + 1 for head in part for child in below[head]), default=0)
            if is_cycle(below, part):
                height, is_cyclic = height + max(STEPS_IN_A_CYCLE, len(part) - 1), True
            for head in part:
                heights[head] = height
        return max(heights, default=0), is_cyclic

    @cached_property
    def _has_hidden_unary(self) -> bool:
        rules = self.refiner.rules
        return bool((self.columns[rules[rules[:, KEY] == UNARY, TARGET]] == HIDDEN).any())

    def chart_of(self, tree: Tree, terminals: Callable[[str], Iterable[int]]) -> Chart | None:
        """Return the derivations that show as this tree, or None if there is none.

        `terminals` gives the symbols of a word. Hidden nodes may stand above the last children of a
        node, as binarising adds them, and above each single child.
        """
        edges: list[tuple[int, int, int, int]] = []
        items = [(HIDDEN, 0, 0)]  # For each item: the column that it must have, its start and end.
        position = 0

        def add(column: int, start: int, ways: Iterable[tuple[int, int, int]]) -> int:
            edges.extend((len(items), *way) for way in ways)
            items.append((column, start, position))
            return len(items) - 1

        def word(text: str) -> int:
            nonlocal position
            position += 1
            return add(HIDDEN, position - 1, [(NO_ITEM, NO_ITEM, key) for key in terminals(text)])

        def joined(column: int, left: int, right: int) -> int:
            return add(column, items[left][1], [(left, right, BINARY if right else UNARY)])

        def optional_hidden_parent(item: int) -> int:
            either = item, joined(HIDDEN, item, NO_ITEM)
            return add(HIDDEN, items[item][1], [(one, NO_ITEM, COPY) for one in either])

        def node(label: str, children: list[int]) -> int:
            if self._has_hidden_unary:
                children = [*map(optional_hidden_parent, children)]
            first, *others = children or [add(HIDDEN, position, [(NO_ITEM, NO_ITEM, EMPTY)])]
            right = others.pop() if others else NO_ITEM
            for left in reversed(others):
                right = joined(HIDDEN, left, right)
            return joined(self.shown.get(label, _NO_COLUMN), first, right)

        root = build(
            (word(part) if isinstance(part, str) else part for part in tree.outline()), node
        )
        wanted, starts, ends = np.array(items).T
        columns, rows = np.unique(wanted, return_inverse=True)
        table = columns[:, None] == np.arange(len(self.shown))
        spans = Forest.of(np.array(edges, np.int32), len(items), root)
        found = self.refiner.refine(spans, Allowed(table, rows.astype(np.int32), self.columns))
        if found is None:
            return None
        forest, symbols, owners = found
        return Chart(forest.sorted(), symbols, starts[owners], ends[owners], np.zeros_like(owners))
