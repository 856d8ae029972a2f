"""Find tokens as ANTLR does: the longest match, then the first rule, in the current mode.

A thread is one way through the network, and a state is all threads, best first. States are made
when a text first needs them, since a recursive rule has infinitely many. Predicates are not run,
so a match that passed one is only possible, and the next best is possible too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grambits import limits
from grambits.engines.problem import TooHardToScan
from grambits.grammar.scanner import Ending, ModeChange, Network, TokenType

Characters = Sequence[str]

TokenEnd = tuple[TokenType, int]
"""A token's type, and where it ends."""

NO_PREDICATE = -1
END_OF_TEXT = ""
_THREADS_PER_STEP = 20
"""Trying a character on so many threads takes about as long as one free move."""

_LONG_DETOUR = 32
"""A search that runs this far past its last match is remembered, so that it is not repeated."""


@dataclass(eq=False, slots=True)
class Stack:
    """A stack of modes, or of nodes to return to. Equal stacks are one object."""

    top: int = 0
    below: Stack | None = None
    above: dict[int, Stack] = field(default_factory=dict, repr=False)

    def push(self, top: int) -> Stack:
        if top not in self.above:
            self.above[top] = Stack(top, self)
        return self.above[top]


class LexerThread(NamedTuple):
    """One way through the network.

    `rule` is the first node of its rule, and `predicate` is the last predicate that it passed.
    """

    node: int
    returns: Stack
    rule: int
    is_lazy: bool
    predicate: int


@dataclass(eq=False, slots=True)
class LexerState:
    """All the threads after some text, best first.

    `matches` end here, each with its predicate. `tested` has the predicates of the last step.
    """

    threads: tuple[LexerThread, ...]
    matches: tuple[tuple[Ending, int], ...]
    tested: frozenset[int]
    moves: dict[str, LexerState] = field(default_factory=dict, repr=False)


class ScannedToken(NamedTuple):
    type: TokenType
    end: int
    modes: Stack


class AntlrLexer:
    """Makes the states of a network as they are needed, in at most `most_steps` for one text."""

    def __init__(self, network: Network, most_steps: int) -> None:
        self.nodes, self.entries = network
        self.first_modes = Stack().push(0)
        self._forgotten = Stack()
        self._most_steps = self._steps_left = most_steps
        self._drop_states()

    def begin_text(self) -> None:
        """States are kept from text to text, until too many steps have gone into them."""
        self._steps_kept += self._most_steps - self._steps_left
        self._steps_left = self._most_steps
        if self._steps_kept > limits.LEXER_STEPS:
            self._drop_states()

    def _drop_states(self) -> None:
        self._no_returns = Stack()
        self._states: dict[object, LexerState] = {}
        self._closures: dict[object, LexerState] = {}
        self._starts: dict[int, LexerState] = {}
        self._steps_kept: int = 0

    def forgetting(self, modes: Stack) -> Stack:
        """Return a stack that keeps only the current mode, so `popMode` may lead to any mode."""
        return self._forgotten.push(modes.top)

    def changed(self, modes: Stack, changes: Iterable[ModeChange]) -> list[Stack]:
        """Return the stacks that the commands can lead to, or none if they pop the last mode."""
        stacks = [modes]
        for command, mode in changes:
            unders = [stack.below for stack in stacks if stack.below]
            if command == "pushMode":
                stacks = [stack.push(mode) for stack in stacks]
            elif command == "mode":
                stacks = [under.push(mode) for under in unders]
            else:
                stacks = [under for under in unders if under.below]
                if self._forgotten in unders:
                    stacks += map(self._forgotten.push, range(len(self.entries)))
        return list(dict.fromkeys(stacks))

    def start(self, mode: int) -> LexerState:
        if mode not in self._starts:
            entries = self.entries[mode] if mode < len(self.entries) else ()
            threads = [LexerThread(e, self._no_returns, e, False, NO_PREDICATE) for e in entries]
            self._starts[mode] = self._closure(threads)
        return self._starts[mode]

    def step(self, state: LexerState, character: str) -> LexerState:
        at_end, nodes = character == END_OF_TEXT, self.nodes
        self._spend(len(state.threads) // _THREADS_PER_STEP)
        moved = tuple(
            LexerThread(node.targets[0], *thread[1:])
            for thread in state.threads
            if ((node := nodes[thread.node]).characters and character in node.characters)
            or (at_end and node.kind == "end")
        )
        if (moved, at_end) not in self._closures:
            self._closures[moved, at_end] = self._closure(moved, at_end)
        state.moves[character] = after = self._closures[moved, at_end]
        return after

    def _closure(self, threads: Sequence[LexerThread], at_end: bool = False) -> LexerState:
        """Make every free move. Once a rule has matched, its later lazy threads are dropped."""
        waiting, seen = list(reversed(threads)), set()
        resting, matches, tested = [], [], set()
        matched: set[tuple[int, int]] = set()
        while waiting:
            if (thread := waiting.pop()) in seen:
                continue
            seen.add(thread)
            self._spend(1)
            number, returns, rule, is_lazy, predicate = thread
            kind, targets, _, ending = self.nodes[number]
            if kind == "read" or (kind == "end" and not at_end):
                if not (is_lazy and {(rule, NO_PREDICATE), (rule, predicate)} & matched):
                    resting.append(thread)
            elif kind == "stop" and returns.below:
                waiting.append(LexerThread(returns.top, returns.below, rule, is_lazy, predicate))
            elif ending:
                matched.add((rule, predicate))
                matches.append((ending, predicate))
            elif kind == "call":
                waiting.append(LexerThread(targets[0], returns.push(targets[1]), *thread[2:]))
            else:
                if kind == "predicate":
                    tested.add(predicate := number)
                rest = (returns, rule, is_lazy or kind == "lazy", predicate)
                waiting += [LexerThread(target, *rest) for target in reversed(targets)]
        key = (tuple(resting), tuple(matches), frozenset(tested))
        return self._states.setdefault(key, LexerState(*key))

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooHardToScan(f"{self._most_steps:,} steps to find the lexer's states")


def best_matches(walk: Sequence[tuple[LexerState, int]]) -> list[tuple[Ending, int, int]]:
    """Return the longest match of a walk, and the next best for as long as a predicate may fail.

    The walk has states with their positions. Each match comes with its predicate and its end.
    """
    found = []
    spent: set[int] = set()  # Predicates whose failure would also fail a better match.
    for state, end in reversed(walk):
        for ending, predicate in state.matches:
            if predicate not in spent:
                found.append((ending, predicate, end))
                if predicate == NO_PREDICATE:
                    return found
                spent.add(predicate)
        spent -= state.tested
    return found


class Scan:
    """A lexer at work on one text."""

    def __init__(self, lexer: AntlrLexer, text: Characters) -> None:
        lexer.begin_text()
        self.lexer, self.text = lexer, text
        self._hopeless: set[tuple[LexerState, int]] = set()
        self._readings_left = limits.SCANNED_EXTRA + limits.SCANNED_PER_CHARACTER * len(text)

    def tokens(self, start: int, stacks: Iterable[Stack]) -> list[ScannedToken]:
        """Return the tokens that can begin at `start`. Without predicates there is at most one."""
        found = []
        waiting = [(start, modes) for modes in stacks]
        seen = set(waiting)
        matches: dict[tuple[int, int], list[tuple[Ending, int]]] = {}
        for position, modes in waiting:
            if (key := (position, modes.top)) not in matches:
                matches[key] = self._matches(*key)
            for (token_type, changes), end in matches[key]:
                self._read(end - position + 1)
                for after in self.lexer.changed(modes, changes) if changes else [modes]:
                    if token_type:
                        found.append(ScannedToken(token_type, end, after))
                    elif (end, after) not in seen:
                        seen.add((end, after))
                        waiting.append((end, after))
        return found

    def certain_tokens(self, position: int, mode: int) -> list[TokenEnd]:
        """Return the next tokens quickly, until the last or one with a predicate or mode change."""
        pieces: list[TokenEnd] = []
        length = len(self.text)
        while True:
            state, end = self._walk(position, mode)[-1]
            if not state.matches or not position < end < length:
                return pieces
            (token_type, changes), predicate = state.matches[0]
            if changes or not token_type or predicate != NO_PREDICATE:
                return pieces
            pieces.append((token_type, end))
            position = end

    def _matches(self, position: int, mode: int) -> list[tuple[Ending, int]]:
        """Return the matches that a token at `position` can be, each with its end."""
        walk = self._walk(position, mode)
        self._read(walk[-1][1] - position)
        return [(ending, end) for ending, _, end in best_matches(walk)]

    def _read(self, characters: int) -> None:
        self._readings_left -= characters
        if self._readings_left < 0:
            raise TooHardToScan(f"{limits.SCANNED_PER_CHARACTER} readings of each character")

    def _walk(self, position: int, mode: int) -> list[tuple[LexerState, int]]:
        """Return the states after `position` that match or test a predicate, with their ends."""
        text, lexer, hopeless = self.text, self.lexer, self._hopeless
        state = lexer.start(mode)
        noted, length = [(state, position)], len(text)
        while state.threads:
            if position == length:
                state = state.moves.get(END_OF_TEXT) or lexer.step(state, END_OF_TEXT)
                if state.matches:
                    noted.append((state, position))
                break
            state = state.moves.get(text[position]) or lexer.step(state, text[position])
            position += 1
            if state.matches or state.tested:
                noted.append((state, position))
            elif hopeless and (state, position) in hopeless:
                break
        state, last = noted[-1]
        if position - last > _LONG_DETOUR:
            for index in range(last, position):
                state = state.moves[text[index]]
                hopeless.add((state, index + 1))
        return noted
