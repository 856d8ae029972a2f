"""Match a pattern whose lookarounds look past its own text.

Whether a lookaround holds depends only on the position in the text. So those positions are found
once, and the pattern is then an automaton that reads them with the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from grambits.regular.determinise import ACCEPT, Look
from grambits.regular.dfa import Automaton
from grambits.regular.patterns import graph_of


class _Lookahead:
    """Runs its automaton backwards, once. Python's matcher could take exponential time."""

    def __init__(self, automaton: Automaton) -> None:
        self.automaton, self.numbers = automaton, range(len(automaton.states))
        self.accepting = frozenset(n for n in self.numbers if automaton.states[n].accepts)

    def positions(self, text: str) -> Iterator[int]:
        step, hopeful = cache(self._before), self.accepting
        for position in reversed(range(len(text) + 1)):
            if position < len(text):
                hopeful = step(text[position], hopeful)
            if self.automaton.start in hopeful:
                yield position

    def _before(self, character: str, hopeful: frozenset[int]) -> frozenset[int]:
        """The states from which a match lies ahead, given those after `character`."""
        step = self.automaton.step
        return self.accepting.union(n for n in self.numbers if step(n, character) in hopeful)


Test = re.Pattern[str] | _Lookahead

Context = frozenset[Test]
"""The lookarounds that hold at one position."""

Threads = tuple[tuple[int, bool], ...]
"""Nodes in the order in which a matcher tries them, each with whether it passed a lazy repeat."""


def contexts(tests: Iterable[Test], text: str) -> list[Context]:
    """One for each position, the end included."""
    holding: list[list[Test]] = [[] for _ in range(len(text) + 1)]
    for test in tests:
        for position in _positions(test, text):
            holding[position].append(test)
    return list(map(frozenset, holding))


def _positions(test: Test, text: str) -> Iterator[int]:
    if isinstance(test, _Lookahead):
        return test.positions(text)
    return (match.start() for match in test.finditer(text))


def _test_of(look: Look) -> Test:
    """Python's matcher is kept for a lookbehind, for one character, and where nothing else can."""
    if look.automaton is None or look.width is not None or look.automaton.one_character:
        return look.test()
    return _Lookahead(look.automaton)


class Matcher:
    def __init__(self, regex: str) -> None:
        self.nodes, self.first = graph_of(regex)
        self._test_at = {n: _test_of(node.look) for n, node in enumerate(self.nodes) if node.look}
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

    def matches(self, text: str, span: range, around: Sequence[Context]) -> bool:
        """Whether it matches just this part of a text, whose `contexts` are `around`."""
        threads = self.start(around[span.start])
        for position in span:
            threads = self.step(threads, text[position], around[position + 1])
        return self.accepts(threads)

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
