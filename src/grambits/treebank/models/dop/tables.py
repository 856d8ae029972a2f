"""A tree-substitution grammar as the arrays that the forest parser takes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from grambits.engines.forest.coarse import CoarseGrammar
from grambits.engines.forest.forest import KEY, TARGET, Floats, Ints
from grambits.engines.forest.refinement import Refined, Refiner
from grambits.errors import GrambitsError
from grambits.grammar.fragments import NOTHING
from grambits.grammar.reduction import REST, BinaryRule, Reduction
from grambits.grammar.rules import Grammar, Rule
from grambits.treebank.models.pcfg import Pcfg
from grambits.trees.markovise import Labels
from grambits.trees.tree import Tree

# More than the bits of any derivation, so that bits only decide between those of equal length.
_BITS_A_FRAGMENT = 2.0**24


class Tables:
    """`pcfg` turns spans into productions, and `fragments` turns those into derivations."""

    def __init__(self, reduction: Reduction, labels: Labels) -> None:
        self.reduction, self.labels = reduction, labels
        self.nodes, start = reduction.nodes, reduction.start
        productions, usage = _arrays(reduction.usage)
        shown = [""] * len(self.nodes)
        self.is_site = np.zeros(len(self.nodes), bool)
        for symbol in np.unique(productions[:, TARGET]).tolist():
            name = self.nodes.label(symbol)
            self.is_site[symbol] = name != REST
            shown[symbol] = labels.get(name, name) or (name if symbol == start else "")
        self.pcfg = CoarseGrammar(productions, usage, shown, start)

        rules, bits = _arrays(reduction.bits)
        coarse = np.arange(len(self.nodes), dtype=np.int32)
        coarse[list(reduction.coarse)] = list(reduction.coarse.values())
        keys = [self.pcfg.keys[rule] for rule in zip(*coarse[rules].T.tolist(), strict=True)]
        rules = np.column_stack([rules, keys]).astype(np.int32)
        self.fragments = Refiner(rules, bits, len(self.nodes), start)

    @cached_property
    def backbone(self) -> tuple[Pcfg, Ints]:
        """`pcfg` for the chart engine, and the column of each of its nonterminals."""
        nodes: list[Any] = self.nodes
        used = [self.reduction.start, *chain.from_iterable(self.reduction.usage)]
        symbols = [symbol for symbol in dict.fromkeys(used) if isinstance(nodes[symbol], tuple)]
        numbers = {symbol: number for number, symbol in enumerate(symbols)}
        names = tuple(nodes[symbol][0] or f"rest {symbol}" for symbol in symbols)
        rules = [
            Rule(numbers[head], tuple([numbers.get(s, nodes[s]) for s in body if s]), weight)
            for (head, *body), weight in self.reduction.usage.items()
            if body[0] != NOTHING
        ]
        helpers = dict.fromkeys(names[numbers[s]] for s in symbols if nodes[s][0] == REST)
        grammar = Grammar(names, tuple(rules), weighted=True)
        return Pcfg("pcfg", grammar, {}, {**self.labels, **helpers}), self.pcfg.columns[symbols]

    def derivations(self, tree: Tree, terminal: Callable[[str], int | None]) -> Refined | None:
        """Of any tree that shows as this one, or None. `terminal` gives the symbol of a word."""
        try:
            found = self.pcfg.forest_of(tree, terminal)
            return found and self.fragments.refine(found.forest.sorted())
        except GrambitsError as error:
            raise GrambitsError(error.cause, "leave this tree out", tree.place) from None

    def shortest(self, found: Refined) -> list[int]:
        """The derivation with the fewest fragments, and of those the most probable."""
        forest = found.forest
        roots = self.is_site[found.symbols[forest.edges[:, TARGET]]] & (forest.edges[:, KEY] >= 0)
        return forest._replace(bits=forest.bits + np.where(roots, _BITS_A_FRAGMENT, 0)).cheapest()


def _arrays(values: dict[BinaryRule, float]) -> tuple[Ints, Floats]:
    rules = np.fromiter(chain.from_iterable(values), np.int32).reshape(-1, 3)
    return rules, np.fromiter(values.values(), np.float64)
