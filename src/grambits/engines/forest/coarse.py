"""A binary PCFG as arrays: the first grammar of a coarse-to-fine parse."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from grambits.algebra.graphs import components, is_cycle
from grambits.engines.forest.forest import KEY, LEFT, NO_ITEM, RIGHT, TARGET, Floats, Forest, Ints
from grambits.engines.forest.refinement import Allowed, Refined, Refiner
from grambits.names import Numbers
from grambits.trees.tree import Tree

BINARY, UNARY = 0, 1
"""The keys of the edges between spans."""

EMPTY = 0
"""The symbol of the empty word, and the second child of a unary production."""

HIDDEN = 0
"""The column of the symbols that no tree shows."""

STEPS_IN_A_CYCLE = 3
"""How many unary rules of a cycle a parse may apply over one span, at least."""


class CoarseGrammar:
    """Each row of `productions` is a head and two symbols. Weights are normalised for each head.

    `labels` has the label that a tree shows for each symbol, or "". Here a label is a column:
    `shown` numbers them, and `columns` has that of each symbol. A symbol that is no head is a word.
    """

    def __init__(self, productions: Ints, weights: Floats, labels: list[str], start: int) -> None:
        keys = np.where(productions[:, RIGHT] == EMPTY, UNARY, BINARY)
        rules = np.column_stack([productions, keys]).astype(np.int32)
        totals = np.bincount(rules[:, TARGET], weights)[rules[:, TARGET]]
        self.refiner = Refiner(rules, np.log2(totals) - np.log2(weights), len(labels), start)
        self.keys: dict[tuple[int, int, int], int] = {
            (head, left, right): key
            for key, (head, left, right, _) in enumerate(self.refiner.rules.tolist())
        }
        """The key that the edges of each production have in a forest."""
        self.shown = Numbers({"": HIDDEN})
        self.columns = np.array([self.shown[label] for label in labels], np.int32)

    @cached_property
    def tags(self) -> dict[str, int]:
        """The symbol of each label that stands above one word."""
        shown, heads = list(self.shown), {head for head, _, _ in self.keys}
        return {
            shown[self.columns[head]]: head
            for head, left, right in self.keys
            if left != EMPTY and right == EMPTY and left not in heads
        }

    @cached_property
    def unary_chains(self) -> tuple[int, bool]:
        """How many unary rules to allow over one span, and whether a cycle could go on."""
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

    def forest_of(self, tree: Tree, terminal: Callable[[str], int | None]) -> Refined | None:
        """The derivations that show as this tree. `terminal` gives the symbol of a word."""
        edges: list[tuple[int, int, int, int]] = []
        wanted = [HIDDEN]

        def add(left: int, right: int, key: int | None, column: int | None) -> int:
            if key is None or column is None:
                raise LookupError
            edges.append((len(wanted), left, right, key))
            wanted.append(column)
            return len(edges)

        def build(node: Tree, below: list[int | str]) -> int:
            first, *others = [
                add(NO_ITEM, NO_ITEM, terminal(child), HIDDEN) if isinstance(child, str) else child
                for child in below
            ] or [add(NO_ITEM, NO_ITEM, EMPTY, HIDDEN)]
            right = others.pop() if others else NO_ITEM
            for left in reversed(others):
                right = add(left, right, BINARY, HIDDEN)
            return add(first, right, BINARY if right else UNARY, self.shown.get(node.label))

        try:
            root = tree.fold(build)
        except LookupError:
            return None
        spans = Forest.of(np.array(edges, np.int32), root + 1, root)
        columns, rows = np.unique(wanted, return_inverse=True)
        table = columns[:, None] == np.arange(len(self.shown))
        return self.refiner.refine(spans, Allowed(table, rows.astype(np.int32), self.columns))
