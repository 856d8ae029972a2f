"""Match a pattern whose lookarounds look past its own text.

Whether a lookaround holds depends only on the position in the text. So Python's own matcher
finds those positions once, and the pattern is then an automaton that reads them with the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from grambits.regular.determinise import ACCEPT
from grambits.regular.patterns import graph_of

Context = frozenset[re.Pattern[str]]
"""The lookarounds that hold at one position."""

Threads = tuple[tuple[int, bool], ...]
"""Nodes in the order in which a matcher tries them, each with whether it passed a lazy repeat."""


def contexts(tests: Iterable[re.Pattern[str]], text: str) -> list[Context]:
    """One for each position, the end included."""
    holding: list[list[re.Pattern[str]]] = [[] for _ in range(len(text) + 1)]
    for test in tests:
        for match in test.finditer(text):
            holding[match.start()].append(test)
    return list(map(frozenset, holding))


class Matcher:
    def __init__(self, regex: str) -> None:
        self.nodes, self.first = graph_of(regex)

        self._test_at = {n: node.look.test() for n, node in enumerate(self.nodes) if node.look}
        self.tests = set(self._test_at.values())
        self._is_ordered = any(node.lazy for node in self.nodes)

    def start(self, context: Context) -> Threads:
        return self._closure([(self.first, False)], context)

    def step(self, threads: Threads, character: str, after: Context) -> Threads:
        moved = [
            (node.targets[0], lazy)
            for number, lazy in threads
            if (node := self.nodes[number]).characters and character in node.characters
        ]
        return self._closure(moved, after)

    def accepts(self, threads: Threads) -> bool:
        return any(number == ACCEPT for number, _ in threads)

    def _closure(self, threads: list[tuple[int, bool]], context: Context) -> Threads:
        waiting, seen, resting, has_ended = threads[::-1], set(), [], False
        while waiting:
            if (thread := waiting.pop()) in seen:
                continue
            seen.add(thread)
            number, lazy = thread
            node = self.nodes[number]
            if node.characters or number == ACCEPT:
                # A matcher stops at a lazy match, and never tries the later ways of the repeat.
                if not (lazy and has_ended):
                    resting.append(thread)
                has_ended |= lazy and number == ACCEPT
            elif not node.look or (self._test_at[number] in context) == node.look.wanted:
                lazy = lazy if node.lazy is None else node.lazy
                waiting += [(target, lazy) for target in reversed(node.targets)]
        return tuple(resting if self._is_ordered else sorted(resting))


matcher_of = lru_cache(maxsize=256)(Matcher)
