"""Turn a tree-substitution grammar into the arrays that the forest parser takes.

Both the grammar and the PCFG that approximates it are binary rules over the same symbols: the
numbers of the nodes in the grammar's reduction (see grammar/reduction.py).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from grambits.base.arrays import Float64s, Int32s
from grambits.engines.forest.coarse import CoarseGrammar
from grambits.engines.forest.forest import KEY, LEFT, NO_ITEM, RIGHT, TARGET, sums_by
from grambits.engines.forest.refinement import Refined, Refiner
from grambits.errors import GrambitsError
from grambits.grammar.fragments import NOTHING
from grambits.grammar.reduction import REST, BinaryRule, Reduction
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.trees.markovise import Labels
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.pcfg import Pcfg
from grambits.treebank.models.unseen import UNSEEN_SYMBOLS, Unseen, binary_unseen_rules

# More than the bits of any derivation, so that bits only decide between those of equal length.
BITS_PER_FRAGMENT = 2.0**24


class DopTables:
    """`pcfg` turns likely spans into productions, and `fragments` turns those into derivations.

    The fragments always give up their share to unseen productions, but the tables have those
    productions only under `with_unseen`.
    """

    def __init__(
        self, reduction: Reduction, labels: Labels, unseen: Unseen, with_unseen: bool = False
    ) -> None:
        self.reduction, self.nodes, start = reduction, reduction.nodes, reduction.start
        size = len(self.nodes) + UNSEEN_SYMBOLS
        productions, usage = _arrays(reduction.usage)
        self.labels = [""] * size
        """The label of each symbol in a tree, or "" if it is hidden."""
        self.is_site = np.zeros(size, bool)
        """Whether a symbol is a substitution site, at which a new fragment starts."""
        self.is_word = np.ones(size, bool)
        for symbol in np.unique(productions[:, TARGET]).tolist():
            name = self.nodes.label(symbol)
            self.is_site[symbol] = name != REST
            self.labels[symbol] = labels.get(name, name) or (name if symbol == start else "")

        rules, bits = _arrays(reduction.bits)
        self.is_word[rules[:, TARGET]] = False
        is_phrase = self._is_phrase(rules) & np.array([*map(bool, self.labels)])[rules[:, TARGET]]
        reserved = unseen.new_productions * sums_by(rules[is_phrase, TARGET], 2 ** -bits[is_phrase])
        bits[is_phrase] -= np.log2(1 - unseen.new_productions)
        if with_unseen:
            new, new_bits = _arrays(self._unseen_rules(reserved))
            rules, bits = np.concatenate([rules, new]), np.concatenate([bits, new_bits])
            productions = np.concatenate([productions, new])
            usage = np.concatenate([usage, 2**-new_bits])

        self.pcfg = CoarseGrammar(productions, usage, self.labels, start)
        coarse = np.arange(size, dtype=np.int32)
        coarse[list(reduction.coarse)] = list(reduction.coarse.values())
        keys = [self.pcfg.keys[rule] for rule in zip(*coarse[rules].T.tolist(), strict=True)]
        self.fragments = Refiner(np.column_stack([rules, keys]).astype(np.int32), bits, size, start)

    def _is_phrase(self, rules: Int32s) -> Any:
        """Return for each rule whether it derives anything other than a single word."""
        return ~self.is_word[rules[:, LEFT]] | (rules[:, RIGHT] != NOTHING)

    def _unseen_rules(self, reserved: Float64s) -> dict[BinaryRule, float]:
        usage = self.reduction.usage
        are_phrases = self._is_phrase(_arrays(usage)[0])
        phrases = []
        for (rule, count), is_phrase in zip(usage.items(), are_phrases, strict=True):
            if is_phrase and self.is_site[rule[0]]:
                phrases.append((rule[0], self._children(rule), count))
        shares = {head: share for head, share in enumerate(reserved.tolist()) if share}
        hidden = {s for s in np.flatnonzero(~self.is_word).tolist() if not self.labels[s]}
        return binary_unseen_rules(phrases, shares, hidden, len(self.nodes))

    def _children(self, production: BinaryRule) -> list[int]:
        """Return the children that a production had before it was binarised."""
        children = [child for child in production[1:] if child != NOTHING]
        while children and (rest := self.nodes.children(children[-1])):
            children[-1:] = rest
        return children

    @cached_property
    def backbone(self) -> tuple[Pcfg, Int32s]:
        """The approximating PCFG as a model, and the label number of each of its nonterminals."""
        pcfg, symbols = self._as_pcfg(self.reduction.usage.items())
        return pcfg, self.pcfg.columns[symbols]

    def reduced(self) -> Pcfg:
        """Return the whole grammar as a PCFG that gives every tree the same probability."""
        rules, weights = self.fragments.rules[:, :KEY], 2**-self.fragments.bits
        return self._as_pcfg(zip(rules.tolist(), weights.tolist(), strict=True))[0]

    def _as_pcfg(self, weighted: Iterable[tuple[Any, float]]) -> tuple[Pcfg, list[int]]:
        """Return weighted binary rules as a model, and the symbol of each of its nonterminals."""
        nodes: list[Any] = [*self.nodes, *[(REST,)] * UNSEEN_SYMBOLS]
        numbers = {self.reduction.start: 0}

        def symbol(node: int) -> Any:
            is_nonterminal = isinstance(nodes[node], tuple)
            return numbers.setdefault(node, len(numbers)) if is_nonterminal else nodes[node]

        rules = tuple(
            Rule(symbol(head), tuple([symbol(node) for node in body if node != NOTHING]), weight)
            for (head, *body), weight in weighted
        )
        # No label has a space, so the names of inner nodes and helpers are new.
        names = [
            nodes[s][0] if len(nodes[s]) == 1 and nodes[s][0] else f"node {s}" for s in numbers
        ]
        shown = (self.labels[self.reduction.coarse.get(s, s)] or None for s in numbers)
        labels = dict(zip(names, shown, strict=True))
        grammar = Grammar(tuple(names), rules, weighted=True)
        return Pcfg.of("pcfg", grammar, {}, labels), list(numbers)

    def derivations(
        self, tree: Tree, terminals: Callable[[str], Mapping[int, float]]
    ) -> Refined | None:
        """Return the forest of the derivations that give this tree, or None if there are none.

        `terminals` returns the symbols that match a word, each with its bits.
        """
        try:
            chart = self.pcfg.chart_of(tree, terminals)
            found = chart and self.fragments.refine(chart.forest)
        except GrambitsError as error:
            raise GrambitsError(error.cause, "leave this tree out", tree.place) from None
        if chart is None or found is None:
            return None
        edges, words = found.forest.edges, tree.words()
        leaves = np.flatnonzero((edges[:, LEFT] == NO_ITEM) & (edges[:, KEY] != NOTHING))
        positions = chart.starts[found.owners[edges[leaves, TARGET]]]
        for edge, position in zip(leaves.tolist(), positions.tolist(), strict=True):
            found.forest.bits[edge] = terminals(words[position])[edges.item(edge, KEY)]
        return found

    def shortest(self, found: Refined) -> list[int]:
        """Return the derivation with the fewest fragments, and of those the most probable."""
        forest = found.forest
        heads = found.symbols[forest.edges[:, TARGET]]
        starts_a_fragment = self.is_site[heads] & (forest.edges[:, KEY] >= 0)
        penalties = np.where(starts_a_fragment, BITS_PER_FRAGMENT, 0)
        return forest._replace(bits=forest.bits + penalties).cheapest()


def _arrays(values: dict[BinaryRule, float]) -> tuple[Int32s, Float64s]:
    rules = np.fromiter(chain.from_iterable(values), np.int32).reshape(-1, 3)
    return rules, np.fromiter(values.values(), np.float64)
