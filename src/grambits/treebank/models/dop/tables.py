"""A tree-substitution grammar as arrays, and the forest of one tree's derivations."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import chain

import numpy as np

from grambits.algebra.graphs import components, is_cycle
from grambits.engines.forest.forest import KEY, LEFT, NO_ITEM, RIGHT, TARGET, Floats, Forest, Ints
from grambits.engines.forest.refinement import Allowed, Refined, Refiner
from grambits.errors import GrambitsError
from grambits.grammar.fragments import NOTHING, Stsg
from grambits.grammar.reduction import REST, Reduction, Rule
from grambits.names import Numbers
from grambits.trees.markovise import Labels
from grambits.trees.tree import Tree

BINARY, UNARY = 0, 1
"""The keys of the edges between spans."""

HIDDEN = 0
"""The column of the symbols that no tree shows."""

STEPS_IN_A_CYCLE = 3
"""How many unary rules of a cycle a parse may apply over one span, at least."""

# More than the bits of any derivation, so that bits only decide between those of equal length.
_BITS_A_FRAGMENT = 2.0**24


class Tables:
    """`pcfg` turns spans into productions, and `fragments` turns those into derivations.

    `columns` gives each label's symbol the place in `shown` of the label that a tree shows for it.
    """

    def __init__(self, stsg: Stsg, reduction: Reduction, labels: Labels) -> None:
        self.nodes = nodes = stsg.nodes
        start = nodes.number((stsg.start,))
        productions, usage = _arrays(reduction.usage)
        productions[:, KEY] = np.where(productions[:, RIGHT] == NOTHING, UNARY, BINARY)
        totals = np.bincount(productions[:, TARGET], usage)[productions[:, TARGET]]
        self.pcfg = Refiner(productions, np.log2(totals) - np.log2(usage), len(nodes), start)
        self.productions: dict[Rule, int] = {
            (head, left, right): key
            for key, (head, left, right, _) in enumerate(self.pcfg.rules.tolist())
        }

        rules, bits = _arrays(reduction.bits)
        coarse = np.arange(len(nodes), dtype=np.int32)
        coarse[list(reduction.coarse)] = list(reduction.coarse.values())
        projected = zip(*coarse[rules[:, :KEY]].T.tolist(), strict=True)
        rules[:, KEY] = [self.productions[production] for production in projected]
        self.fragments = Refiner(rules, bits, len(nodes), start)

        self.shown = Numbers({REST: HIDDEN})
        self.columns = np.zeros(len(nodes), np.int32)
        self.is_site = np.zeros(len(nodes), bool)
        for symbol in np.unique(productions[:, TARGET]).tolist():
            name = nodes.label(symbol)
            self.is_site[symbol] = name != REST
            label = labels.get(name, name) or (name if symbol == start else REST)
            self.columns[symbol] = self.shown[label]

    @cached_property
    def tags(self) -> dict[str, int]:
        """The symbol of each label that stands above one word."""
        shown = list(self.shown)
        return {
            shown[self.columns[head]]: head
            for head, left, right in self.productions
            if left != NOTHING and right == NOTHING and not isinstance(self.nodes[left], tuple)
        }

    @cached_property
    def unary_chains(self) -> tuple[int, bool]:
        """How many unary rules to allow over one span, and whether a cycle could go on."""
        unary = self.pcfg.rules[self.pcfg.rules[:, KEY] == UNARY][:, [TARGET, LEFT]]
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

    def derivations(self, tree: Tree, terminal: Callable[[str], int | None]) -> Refined | None:
        """Of any tree that shows as this one, or None. `terminal` gives the symbol of a word."""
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
            ] or [add(NO_ITEM, NO_ITEM, NOTHING, HIDDEN)]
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
        try:
            found = self.pcfg.refine(spans, Allowed(table, rows.astype(np.int32), self.columns))
            return found and self.fragments.refine(found.forest.with_edges(found.forest.edges))
        except GrambitsError as error:
            raise GrambitsError(error.cause, "leave this tree out", tree.place) from None

    def shortest(self, found: Refined) -> list[int]:
        """The derivation with the fewest fragments, and of those the most probable."""
        forest = found.forest
        roots = self.is_site[found.symbols[forest.edges[:, TARGET]]] & (forest.edges[:, KEY] >= 0)
        return forest._replace(bits=forest.bits + _BITS_A_FRAGMENT * roots).cheapest()


def _arrays(values: dict[Rule, float]) -> tuple[Ints, Floats]:
    rules = np.zeros((len(values), 4), np.int32)
    rules[:, :KEY] = np.fromiter(chain.from_iterable(values), np.int32).reshape(-1, 3)
    return rules, np.fromiter(values.values(), np.float64)
