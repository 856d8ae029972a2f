r"""Match a pattern whose match depends on the text around it.

Whether a lookaround holds depends only on the position in the text. So the lookarounds that hold at
each position, its *context*, are found first. The pattern is then an automaton that reads the
contexts along with the characters. In `if x`, the two lookarounds that make up `\b` say that a word
ends at position 2, so `/if\b/` may stop there.

Contexts also serve to find just the match that Python finds. For that, each one lists the *viable*
nodes of the pattern: those from which the rest of the text leads to a match.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from grambits.grammar.regular.determinise import (
    ACCEPT,
    Assertion,
    NfaThread,
    Threads,
    Undecided,
    after_free_moves,
    still_tried,
)
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.patterns import nfa_of


class _Lookahead:
    """Finds all positions where a lookahead matches, in one backward pass of its automaton.

    Python's matcher could take exponential time.
    """

    def __init__(self, automaton: Dfa) -> None:
        self.automaton, self.numbers = automaton, range(len(automaton.states))
        self.accepting = frozenset(n for n in self.numbers if automaton.states[n].accepts)

    def positions(self, text: str) -> Iterator[int]:
        step, viable = cache(self._before), self.accepting
        for position in reversed(range(len(text) + 1)):
            if position < len(text):
                viable = step(text[position], viable)
            if self.automaton.start in viable:
                yield position

    def _before(self, character: str, viable: frozenset[int]) -> frozenset[int]:
        """Return the states from which a match lies ahead, given those after `character`."""
        step = self.automaton.step
        return self.accepting.union(n for n in self.numbers if step(n, character) in viable)


ContextTest = re.Pattern[str] | _Lookahead

Context = frozenset[Hashable]
"""The lookarounds that match at one position, and the viable nodes of each `FirstMatcher`."""

_DECIDED: Undecided = frozenset()
"""A thread has no undecided lookaheads here, since the context decides each at once."""


def contexts(tests: Iterable[ContextTest], text: str) -> list[Context]:
    """Return the tests that hold at each position of `text`, its end included."""

    @cache  # Equal contexts are then one object, however long the text is.
    def extended(context: Context, test: ContextTest) -> Context:
        return context | {test}

    holding: list[Context] = [frozenset()] * (len(text) + 1)
    for test in tests:
        for position in _positions(test, text):
            holding[position] = extended(holding[position], test)
    return holding


def _positions(test: ContextTest, text: str) -> Iterator[int]:
    if isinstance(test, _Lookahead):
        return test.positions(text)
    return (match.start() for match in test.finditer(text))


def _test_of(look: Assertion) -> ContextTest:
    """Return a test for a lookaround.

    Python's matcher does a lookbehind, a single character, and whatever has no automaton.
    """
    if look.automaton is None or look.width is not None or look.automaton.one_character:
        return look.test()
    return _Lookahead(look.automaton)


class Matcher:
    """Finds every match of a pattern that its lookarounds allow."""

    def __init__(self, regex: str) -> None:
        self.nodes, self.first = nfa_of(regex)
        self._test_at = {n: _test_of(node.look) for n, node in enumerate(self.nodes) if node.look}
        self.tests = set(self._test_at.values())
        self._is_ordered = any(node.lazy for node in self.nodes)

    def start(self, context: Context) -> Threads:
        return self._closure(((self.first, False, _DECIDED),), context)

    def step(self, threads: Threads, character: str, after: Context) -> Threads:
        moved = tuple(
            (node.targets[0], lazy, _DECIDED)
            for number, lazy, _ in threads
            if (node := self.nodes[number]).characters and character in node.characters
        )
        return self._closure(moved, after)

    def matches(self, text: str, span: range, around: Sequence[Context]) -> bool:
        """Return whether the pattern matches exactly this span. `around` is the text's contexts."""
        threads = self.start(around[span.start])
        for position in span:
            threads = self.step(threads, text[position], around[position + 1])
        return self.accepts(threads)

    def accepts(self, threads: Threads) -> bool:
        return any(number == ACCEPT for number, _, _ in threads)

    def _closure(self, threads: Threads, context: Context) -> Threads:
        return still_tried(self._after_free_moves(threads, context), self._is_ordered)

    def _after_free_moves(self, threads: Threads, context: Context) -> Iterator[NfaThread]:
        def passed(number: int, undecided: Undecided) -> Undecided | None:
            look = self.nodes[number].look
            holds = not look or (self._test_at[number] in context) == look.is_positive
            return undecided if holds else None

        return after_free_moves(self.nodes, threads, passed)


class FirstMatcher(Matcher):
    """Finds only the match that Python finds: that of the first thread that succeeds.

    The contexts say which threads will succeed, so it follows that one and never backtracks.
    """

    def viable(self, character: str, after: Context) -> Context:
        """Return the nodes that are viable before `character`, given the context after it."""
        threads = ((number, False, _DECIDED) for number in range(len(self.nodes)))
        alive = (thread for thread in threads if self.step((thread,), character, after))
        return frozenset((self, number) for number, _, _ in alive)

    def _closure(self, threads: Threads, context: Context) -> Threads:
        for number, _, _ in self._after_free_moves(threads, context):
            if number == ACCEPT or (self, number) in context:
                return ((number, False, _DECIDED),)
        return ()


matcher_of = lru_cache(maxsize=256)(Matcher)
