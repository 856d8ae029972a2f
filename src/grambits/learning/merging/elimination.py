"""Turn an automaton into rules, by eliminating each state that has one way in or one way out.

    INITIAL -x-> 1      1 -,-> 2      2 -x-> 1      1 -> FINAL

becomes `S -> x L` with `L -> ε | L , x`. A state with more ways in and out gets a nonterminal.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from grambits.learning.rules import RuleString

INITIAL, FINAL = "initial", "final"
"""No edge leads to the first state, and none leaves the second."""

StateEdges = dict[tuple[Hashable, Hashable], list[str]]
"""For two states, the bodies that lead from the first to the second."""


def as_rules(head: str, edges: StateEdges, names: Iterator[str]) -> list[RuleString]:
    """Return rules by which `head` derives the paths. New nonterminals are taken from `names`."""
    return _Elimination(edges, names).rules_for(head)


class _Elimination:
    def __init__(self, edges: StateEdges, names: Iterator[str]) -> None:
        self._edges, self._names = dict(edges), names
        self._rules: list[RuleString] = []

    def rules_for(self, head: str) -> list[RuleString]:
        states = list(dict.fromkeys(source for source, _ in self._edges if source != INITIAL))
        while eliminable := [s for s in states if 1 in map(len, self._neighbours(s))]:
            state = min(eliminable, key=lambda state: sum(map(len, self._neighbours(state))))
            self._eliminate(state)
            states.remove(state)
        heads = {INITIAL: head, FINAL: ""} | {state: next(self._names) for state in states}
        for state in [INITIAL, *states]:
            _, targets = self._neighbours(state)
            bodies = [self._joined(state, target) + heads[target] for target in targets]
            if loop := self._loop(state):
                bodies = [loop + self._choice(bodies)]
            self._rules += [heads[state] + body for body in bodies]
        return self._rules

    def _neighbours(self, state: Hashable) -> tuple[list[Hashable], list[Hashable]]:
        """Return the other states that lead to a state, and those that it leads to."""
        sources = [source for source, target in self._edges if target == state != source]
        targets = [target for source, target in self._edges if source == state != target]
        return sources, targets

    def _eliminate(self, state: Hashable) -> None:
        sources, targets = self._neighbours(state)
        ways_in = {source: self._joined(source, state) for source in sources}
        ways_out = {target: self._joined(state, target) for target in targets}
        loop = self._loop(state)
        for source, way_in in ways_in.items():
            for target, way_out in ways_out.items():
                self._edges.setdefault((source, target), []).append(way_in + loop + way_out)

    def _joined(self, source: Hashable, target: Hashable) -> str:
        """Remove the edge between two states, and return one body that stands for all of its."""
        return self._choice(self._edges.pop((source, target)))

    def _loop(self, state: Hashable) -> str:
        """Remove the edge from a state to itself, and return a nonterminal that repeats it."""
        if (state, state) not in self._edges:
            return ""
        head, item = next(self._names), self._joined(state, state)
        self._rules += [head, head + head + item]
        return head

    def _choice(self, bodies: list[str]) -> str:
        if len(bodies) == 1:
            return bodies[0]
        head = next(self._names)
        self._rules += [head + body for body in bodies]
        return head
