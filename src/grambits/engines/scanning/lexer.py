"""Find tokens as ANTLR does: the longest match, then the first rule, in the current mode.

The lexer's rules form a nondeterministic automaton, the `Network`. A *thread* is one path through
it, and a *state* is the list of all live threads, in order of priority. This is the subset
construction, but a state is built only when a text first needs it, since a recursive rule has
infinitely many.

Predicates are code in another language, and are not run. So a match that passed a predicate may or
may not be the token, and the next best match is a candidate too:

    KEY: 'k' {p()}? ;  ID: [a-z]+ ;        reads `k` as either KEY or ID
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grambits import limits
from grambits.engines.problem import TooHardToScan
from grambits.grammar.scanner import Ending, ModeChange, Network, TokenType

TokenEnd = tuple[TokenType, int]
"""A token's type, and where it ends."""

NO_PREDICATE = -1
END_OF_TEXT = ""
_THREADS_PER_STEP = 20
"""Trying a character on this many threads takes about as long as one step of a closure."""

_LONG_DETOUR = 32
"""If a search fails this far past its last match, its path is remembered and not tried again."""


@dataclass(eq=False, slots=True)
class Stack:
    """An immutable stack of modes, or of nodes to return to. Equal stacks are the same object."""

    top: int = 0
    below: Stack | None = None
    above: dict[int, Stack] = field(default_factory=dict, repr=False)

    def push(self, top: int) -> Stack:
        if top not in self.above:
            self.above[top] = Stack(top, self)
        return self.above[top]


class LexerThread(NamedTuple):
    """One path through the network, which has got as far as `node`.

    `rule` is the first node of the rule that it began in. It `is_lazy` once it has entered a lazy
    repeat. `predicate` is the node of the last predicate that it passed.
    """

    node: int
    returns: Stack
    rule: int
    is_lazy: bool
    predicate: int


@dataclass(eq=False, slots=True)
class LexerState:
    """The threads that are alive after some text, in order of priority."""

    threads: tuple[LexerThread, ...]
    matches: tuple[tuple[Ending, int], ...]
    """The matches that end here, best first, each with the predicate that it depends on."""
    tested: frozenset[int]
    """The predicates that were passed since the last character."""
    moves: dict[str, LexerState] = field(default_factory=dict, repr=False)


class ScannedToken(NamedTuple):
    """A token, with the stack of `modes` that the lexer has after it."""

    type: TokenType
    end: int
    modes: Stack


class CertainTokens(NamedTuple):
    """Tokens in a row, with the stacks of modes after them. The last may be empty."""

    tokens: list[TokenEnd]
    stacks: list[Stack]
    ends_with_empty: bool


class AntlrLexer:
    """Builds the states of a network on demand. One text may spend `most_steps` on new states."""

    def __init__(self, network: Network, most_steps: int) -> None:
        self.nodes, self.entries = network
        self.first_modes = Stack().push(0)
        self._unknown_modes = Stack()
        self._commands_done: dict[tuple[Stack, tuple[ModeChange, ...]], list[Stack]] = {}
        self._most_steps = self._steps_left = most_steps
        self._drop_states()

    def begin_text(self) -> None:
        """Renew the budget of steps. The states so far are kept, unless there are too many."""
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
        self.dead_state = self._closure(())

    def only_current_mode(self, modes: Stack) -> Stack:
        """Return a stack that keeps only the current mode, so `popMode` may lead to any mode."""
        return self._unknown_modes.push(modes.top)

    def after_commands(self, modes: Stack, changes: tuple[ModeChange, ...]) -> list[Stack]:
        """Return the stacks that the commands can lead to, or none if they pop the last mode."""
        if known := self._commands_done.get((modes, changes)):
            return known
        stacks = [modes]
        for command, mode in changes:
            popped = [stack.below for stack in stacks if stack.below]
            if command == "pushMode":
                stacks = [stack.push(mode) for stack in stacks]
            elif command == "mode":
                stacks = [stack.push(mode) for stack in popped]
            else:
                stacks = [stack for stack in popped if stack.below]
                if self._unknown_modes in popped:
                    stacks += map(self._unknown_modes.push, range(len(self.entries)))
        self._commands_done[modes, changes] = stacks = list(dict.fromkeys(stacks))
        return stacks

    def start(self, mode: int) -> LexerState:
        if mode not in self._starts:
            entries = self.entries[mode] if mode < len(self.entries) else ()
            threads = [LexerThread(e, self._no_returns, e, False, NO_PREDICATE) for e in entries]
            self._starts[mode] = self._closure(threads)
        return self._starts[mode]

    def step(self, state: LexerState, character: str) -> LexerState:
        """Return the state after a character, or after `END_OF_TEXT`."""
        if character in state.moves:
            return state.moves[character]
        at_end = character == END_OF_TEXT
        self._spend(len(state.threads) // _THREADS_PER_STEP)
        moved = []
        for number, returns, rule, is_lazy, predicate in state.threads:
            kind, targets, characters, _ = self.nodes[number]
            if (characters and character in characters) or (at_end and kind == "end"):
                moved.append(LexerThread(targets[0], returns, rule, is_lazy, predicate))
        key = (tuple(moved), at_end)
        if key not in self._closures:
            self._closures[key] = self._closure(moved, at_end)
        state.moves[character] = after = self._closures[key]
        return after

    def _closure(self, threads: Sequence[LexerThread], at_end: bool = False) -> LexerState:
        """Return the state after all moves that read no character, taken in order of priority.

        Once a rule has matched, its later lazy threads are dropped. That is what ends a lazy
        repeat.
        """
        waiting, seen = list(reversed(threads)), set()
        reading, matches, tested = [], [], set()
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
                    reading.append(thread)
            elif kind == "stop" and returns.below:
                waiting.append(LexerThread(returns.top, returns.below, rule, is_lazy, predicate))
            elif ending:
                matched.add((rule, predicate))
                matches.append((ending, predicate))
            elif kind == "call":
                waiting.append(LexerThread(targets[0], returns.push(targets[1]), *thread[2:]))
            else:
                if kind == "predicate":
                    predicate = number
                    tested.add(number)
                rest = (returns, rule, is_lazy or kind == "lazy", predicate)
                waiting += [LexerThread(target, *rest) for target in reversed(targets)]
        key = (tuple(reading), tuple(matches), frozenset(tested))
        return self._states.setdefault(key, LexerState(*key))

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooHardToScan(f"{self._most_steps:,} steps to find the lexer's states")


def best_matches(walk: Sequence[tuple[LexerState, int]]) -> list[tuple[Ending, int, int]]:
    """Return the longest match, and then the next best for as long as a predicate may fail.

    `walk` lists the states that a search went through, each with its position. A match is returned
    with its predicate and its end.
    """
    found = []
    assumed_false: set[int] = set()  # Had one of these held, a better match would have won.
    for state, end in reversed(walk):
        for ending, predicate in state.matches:
            if predicate not in assumed_false:
                found.append((ending, predicate, end))
                if predicate == NO_PREDICATE:
                    return found
                assumed_false.add(predicate)
        assumed_false -= state.tested
    return found


class Scan:
    """The search for tokens in one text."""

    def __init__(self, lexer: AntlrLexer, text: Sequence[str]) -> None:
        lexer.begin_text()
        self.lexer, self.text = lexer, text
        # The states, each at a position, from which a long search has found no match.
        self._dead_ends: set[tuple[LexerState, int]] = set()
        self._skimmed_until = 0
        self._readings_left = limits.SCANNED_EXTRA + limits.SCANNED_PER_CHARACTER * len(text)

    def tokens(self, start: int, stacks: Iterable[Stack]) -> list[ScannedToken]:
        """Return the tokens that can begin at `start`, under any of these stacks of modes.

        Without predicates there is at most one. A match that ends in the command `more` is no token
        yet, so the search goes on after it.
        """
        found = []
        waiting = [(start, modes) for modes in stacks]
        seen = set(waiting)
        matches: dict[tuple[int, int], list[tuple[Ending, int]]] = {}
        for position, modes in waiting:
            if (key := (position, modes.top)) not in matches:
                matches[key] = self._matches(*key)
            for (token_type, changes), end in matches[key]:
                self._read(end - position + 1)
                for after in self.lexer.after_commands(modes, changes):
                    if token_type:
                        found.append(ScannedToken(token_type, end, after))
                    elif (end, after) not in seen:
                        seen.add((end, after))
                        waiting.append((end, after))
        return found

    def certain_tokens(self, position: int, stacks: list[Stack]) -> CertainTokens:
        """Return the tokens from `position` on that one pass over the text finds for certain.

        This is the fast path. It stops at the last token, at a predicate or `more`, and where the
        lexer must back up. Those are left to `tokens`. All `stacks` have the same current mode.
        """
        if position < self._skimmed_until:
            # Reading a long failed search again and again would take quadratic time.
            return CertainTokens([], stacks, False)
        text, lexer, dead = self.text, self.lexer, self.lexer.dead_state
        state = first = lexer.start(stacks[0].top)
        found: list[TokenEnd] = []
        # Empty tokens could go on for ever, so one is taken only after a token with text.
        was_empty, index = True, position
        for index in range(position, len(text)):
            character = text[index]
            after = state.moves.get(character) or lexer.step(state, character)
            while after is dead and state.matches:
                (token_type, changes), predicate = state.matches[0]
                is_empty = index == position
                if not token_type or predicate != NO_PREDICATE or (is_empty and was_empty):
                    break
                if changes:
                    changed = lexer.after_commands(stacks[0], changes)
                    if len(stacks) > 1 or len(changed) != 1:
                        break
                    stacks, first = changed, lexer.start(changed[0].top)
                found.append((token_type, index))
                state, position, was_empty = first, index, is_empty
                after = state.moves.get(character) or lexer.step(state, character)
            if after is dead:
                break
            state = after
        self._skimmed_until = index
        return CertainTokens(found, stacks, was_empty)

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
        """Search for a token. Return each state that matches or tests a predicate, and where."""
        text, lexer, dead_ends = self.text, self.lexer, self._dead_ends
        state = lexer.start(mode)
        walk, length = [(state, position)], len(text)
        while state.threads:
            if position == length:
                state = lexer.step(state, END_OF_TEXT)
                if state.matches:
                    walk.append((state, position))
                break
            state = state.moves.get(text[position]) or lexer.step(state, text[position])
            position += 1
            if state.matches or state.tested:
                walk.append((state, position))
            elif dead_ends and (state, position) in dead_ends:
                break
        state, last = walk[-1]
        if position - last > _LONG_DETOUR:
            for index in range(last, position):
                state = state.moves[text[index]]
                dead_ends.add((state, index + 1))
        return walk
