"""Build an LALR(1) automaton, which has a grammar's item sets and their transitions ready.

A chart finds its items anew at each position. Where the next token always leaves one action, a
stack of these states does the same work several times as fast. A sentence that meets a conflict
goes to the chart, so the grammar need not be LALR(1), and no conflict is ever resolved.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.algebra.graphs import unions
from grambits.base.arrays import Int32s
from grambits.engines.lookahead import END, first_sets
from grambits.engines.trie import Trie

DottedRule = tuple[int, int]
"""A rule, and how many of its symbols stand before the dot."""

GIVE_UP, ACCEPT = 0, -1
"""Two actions. A greater one shifts to the row that starts there, and a lesser one reduces."""

FIRST_REDUCTION = -2
"""Rule r is reduced by the action `FIRST_REDUCTION - r`."""

CELLS_PER_STEP = 20
"""Filling this many cells of the table takes about as long as one step of finding the states."""


class LalrAutomaton(NamedTuple):
    """Each state has a row of `actions`, and the first row is the start.

    A row has a column for the end, for each kind of token, and for each nonterminal.
    """

    actions: Int32s
    token_column: Int32s
    head_column: Int32s
    """For each rule, the column of its head."""


def automaton(trie: Trie, most_steps: int) -> LalrAutomaton | None:
    """Return the automaton, or None if it takes over `most_steps` of about a microsecond each."""
    if most_steps < len(trie.edges):
        return None
    sets = _ItemSets(trie)
    while len(sets.shifts) < len(sets.kernels):
        sets.close_next()
        if sets.steps > most_steps:
            return None
    return sets.automaton()


class _ItemSets:
    """Finds the LR(0) states and their lookaheads.

    Tokens that match the same terminals are of one *kind*, and have one column. Shifting such a
    token moves the dot over all of those terminals.
    """

    def __init__(self, trie: Trie) -> None:
        problem = trie.problem
        self.trie, self.goal = trie, len(problem.heads)
        self.heads = [*problem.heads, trie.symbols]
        self.bodies = [*problem.bodies, [problem.start]]
        self.alternatives: dict[int, list[DottedRule]] = defaultdict(list)
        for rule in trie.rules:
            self.alternatives[problem.heads[rule]].append((rule, 0))

        kinds: dict[tuple[int, ...], int] = {}
        self.token_column = [kinds.setdefault(tuple(s), len(kinds) + 1) for s in trie.terminals_of]
        self.kinds = len(kinds) + 1
        self.width = self.kinds + trie.nonterminals
        self.columns = [[column] for column in range(self.kinds, self.width)]
        self.columns += [[] for _ in problem.terminals]
        for terminals, column in kinds.items():
            for terminal in terminals:
                self.columns[terminal].append(column)
        self.first = first_sets(trie, self.token_column)

        self.kernels: list[tuple[DottedRule, ...]] = [((self.goal, 0),)]
        self.states = {self.kernels[0]: 0}
        self.shifts: list[dict[int, int]] = []
        self.reductions: list[tuple[int, int, int]] = []
        self.steps = 0

        # The items are the nodes of a graph. An item's lookahead is its own bit mask in `next`,
        # with the lookaheads of all the nodes that it `inherits` from.
        self.nodes: dict[tuple[int, int, int], int] = {}
        self.next: list[int] = []
        self.inherits: list[list[int]] = []
        self.next[self._node(0, self.goal, 0)] = 1 << END

    def close_next(self) -> None:
        """Predict in the first state that is still open, and find its transitions."""
        state = len(self.shifts)
        items, predicted = list(self.kernels[state]), set()
        moves: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for rule, dot in items:
            body, node = self.bodies[rule], self._node(state, rule, dot)
            if dot == len(body):
                self.reductions.append((state, rule, node))
                continue
            symbol = body[dot]
            for column in self.columns[symbol]:
                moves[column].append((rule, dot + 1, node))
            if self.alternatives.get(symbol):
                self._follow(
                    self._node(state, *self.alternatives[symbol][0]), body[dot + 1 :], node
                )
                if symbol not in predicted:
                    predicted.add(symbol)
                    items += self.alternatives[symbol]
        self.shifts.append({column: self._target(moved) for column, moved in moves.items()})
        self.steps += len(items) + sum(map(len, moves.values())) + self.width // CELLS_PER_STEP

    def _node(self, state: int, rule: int, dot: int) -> int:
        """Return an item's node. The rules that a state predicts for one nonterminal share one."""
        key = (state, rule, dot) if dot else (state, self.heads[rule], 0)
        if key not in self.nodes:
            self.nodes[key] = len(self.next)
            self.next.append(0)
            self.inherits.append([])
        return self.nodes[key]

    def _follow(self, node: int, rest: Sequence[int], caller: int) -> None:
        """Let a node look ahead to the start of `rest`, and past it if `rest` is nullable."""
        for symbol in rest:
            self.next[node] |= self.first[symbol]
            if symbol not in self.trie.nullable:
                return
        self.inherits[node].append(caller)

    def _target(self, moved: list[tuple[int, int, int]]) -> int:
        """Return the state whose kernel is these items. Each has its node before the move."""
        kernel = tuple(sorted([(rule, dot) for rule, dot, _ in moved]))
        state = self.states.setdefault(kernel, len(self.kernels))
        if state == len(self.kernels):
            self.kernels.append(kernel)
        for rule, dot, before in moved:
            self.inherits[self._node(state, rule, dot)].append(before)
        return state

    def automaton(self) -> LalrAutomaton:
        @cache
        def columns_of(mask: int) -> NDArray[np.intp]:
            return np.flatnonzero([mask >> column & 1 for column in range(self.kinds)])

        actions = np.zeros((len(self.shifts), self.width), np.int32)
        for state, shifts in enumerate(self.shifts):
            for column, target in shifts.items():
                actions[state, column] = target * self.width
        choices = (actions != GIVE_UP).astype(np.int32)
        lookaheads = unions(self.inherits, self.next)
        for state, rule, node in self.reductions:
            columns = columns_of(lookaheads[node])
            actions[state, columns] = ACCEPT if rule == self.goal else FIRST_REDUCTION - rule
            choices[state, columns] += 1
        actions[choices > 1] = GIVE_UP
        head_column = np.array(self.heads, np.int32) + self.kinds
        return LalrAutomaton(actions.ravel(), np.array(self.token_column, np.int32), head_column)
