r"""Make an automaton deterministic by the subset construction, with lookarounds and lazy repeats.

A state of the result is a list of *threads*. A thread is a node of the nondeterministic automaton,
a flag for whether it has entered a lazy repeat, and the lookaheads that it has passed but that are
still undecided. After reading `a`, the thread of `(?=ab)\w+` still waits for its lookahead to see
`b`. Threads are kept in the order in which a backtracking matcher would try them, since that
decides where a lazy repeat ends. Each lookbehind is an automaton that runs along from the start of
the text.

A lookaround may look past the ends of the text. If the text stands `alone`, as a word does, it
finds nothing there. Otherwise it stays undecided, and the automaton accepts every text that could
match in some context.

The alphabet is first split into *atoms*: sets of characters that no node tells apart.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from grambits import limits
from grambits.errors import GrambitsError
from grambits.grammar.classes import SURROGATES, Characters
from grambits.grammar.regular.dfa import Dfa, minimal

State = TypeVar("State", bound=Hashable)


class Assertion(NamedTuple):
    """A lookahead or, if it has a `width`, a lookbehind of that many characters.

    A lookbehind's automaton accepts all texts that end in a match. There is no automaton if the
    assertion itself looks further out. `test` compiles the assertion for Python's matcher.
    """

    automaton: Dfa | None
    is_positive: bool
    test: Callable[[], re.Pattern[str]]
    width: int | None = None


@dataclass(slots=True)
class NfaNode:
    """A state of a nondeterministic automaton. Its `targets` are in order of priority.

    To get to them, a thread must read one of `characters`, or pass the assertion `look`, if the
    node has either. Unless `lazy` is None, it sets the thread's flag.
    """

    targets: list[int] = field(default_factory=list)
    characters: Characters | None = None
    look: Assertion | None = None
    lazy: bool | None = None


ACCEPT = 0
"""The number of the one accepting node."""

_NEVER_DECIDED = -1
"""Stands for the state of a lookaround that only the surrounding text can decide.

A lookbehind subtracts its distance from the start, since each distance asks a different question.
"""

Undecided = frozenset[tuple[int, int]]
"""The node of each undecided lookaround, with the state that its automaton is in."""
NfaThread = tuple[int, bool, Undecided]
Threads = tuple[NfaThread, ...]
Lookbehinds = tuple[int, tuple[int | None, ...]]
"""The number of characters read, capped at the widest lookbehind, and each lookbehind's state."""


class StepLimit:
    """Bounds the work spent on one pattern."""

    def __init__(self) -> None:
        self.left = limits.PATTERN_STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise too_large()


def too_large() -> GrambitsError:
    return GrambitsError(
        f"a pattern needs more than {limits.PATTERN_STATES:,} states, or too long to find them",
        "write it as rules, or lower its repeat counts",
    )


def after_free_moves(
    nodes: list[NfaNode], threads: Threads, passed: Callable[[int, Undecided], Undecided | None]
) -> Iterator[NfaThread]:
    """Make all moves that read nothing. Yield the threads that then read or accept, best first.

    `passed` returns a thread's undecided lookaheads after such a move, or None if the thread dies.
    """
    waiting, seen = list(reversed(threads)), set()
    while waiting:
        if (thread := waiting.pop()) in seen:
            continue
        seen.add(thread)
        number, lazy, undecided = thread
        node = nodes[number]
        if node.characters or number == ACCEPT:
            yield thread
        elif (left := passed(number, undecided)) is not None:
            lazy = lazy if node.lazy is None else node.lazy
            waiting += [(target, lazy, left) for target in reversed(node.targets)]


def still_tried(threads: Iterable[NfaThread], is_ordered: bool) -> Threads:
    """Return the threads that a matcher goes on with. Without lazy repeats, that is all of them.

    A matcher stops at the first match of a lazy repeat, so the lazy threads after an accepting one
    are dropped. If that match hangs on undecided lookaheads, only the threads that hang on them too
    are dropped.
    """
    if not is_ordered:
        return tuple(sorted(threads))
    kept, conditions = [], list[Undecided]()
    for number, lazy, undecided in threads:
        if not (lazy and any(condition <= undecided for condition in conditions)):
            kept.append((number, lazy, undecided))
            if lazy and number == ACCEPT:
                conditions.append(undecided)
    return tuple(kept)


def explored(
    start: State,
    accepts: Callable[[State], bool],
    successors: Callable[[State], Iterable[tuple[State, int]]],
    atoms: Sequence[Characters],
) -> Dfa:
    """Return the minimal automaton of the states that `start` leads to.

    `successors` gives each next state with the atoms that lead to it, as a bit mask.
    """
    states, numbers = [start], {start: 0}
    moves: list[dict[int, int]] = []
    for state in states:
        masks: dict[int, int] = {}
        for target, mask in successors(state):
            number = numbers.setdefault(target, len(states))
            if number == len(states):
                states.append(target)
            masks[number] = masks.get(number, 0) | mask
        moves.append(masks)
        if len(states) > limits.PATTERN_STATES:
            raise too_large()
    return minimal(moves, {numbers[state] for state in states if accepts(state)}, atoms)


def determinised(
    nodes: list[NfaNode], start: int, budget: StepLimit, alone: bool
) -> tuple[Dfa, bool]:
    """Return the minimal automaton, and whether any lookaround looked past the text."""
    construction = _Construction(nodes, budget, alone)
    return construction.run(start), construction.looked_outside


_Subset = tuple[Threads, Lookbehinds]


class _Construction:
    def __init__(self, nodes: list[NfaNode], budget: StepLimit, alone: bool) -> None:
        self.nodes, self.budget, self.alone = nodes, budget, alone
        self.looked_outside = False
        self.is_ordered = any(node.lazy for node in nodes)
        self.looks = {number: node.look for number, node in enumerate(nodes) if node.look}
        self.automata = {n: look.automaton for n, look in self.looks.items() if look.automaton}
        self.behinds = [number for number in self.automata if self.looks[number].width is not None]
        self.widest = max((self.looks[number].width or 0 for number in self.behinds), default=0)
        sets = {node.characters for node in nodes if node.characters}
        for automaton in self.automata.values():
            sets.update(found for state in automaton.states for found, _ in state.exits)
        self.atoms, atoms_of = partition(list(sets), budget)
        self.reads = [atoms_of[node.characters] if node.characters else [] for node in nodes]

    def run(self, start: int) -> Dfa:
        behind = (0, tuple(self.automata[look].start for look in self.behinds))
        first = self.closure(((start, False, frozenset()),), behind)
        return explored((first, behind), self.accepts, self.successors, self.atoms)

    def accepts(self, subset: _Subset) -> bool:
        threads, _ = subset
        return any(node == ACCEPT and self.may_end(undecided) for node, _, undecided in threads)

    def successors(self, subset: _Subset) -> Iterator[tuple[_Subset, int]]:
        """Yield each subset after one more character, with the atoms that lead to it."""
        threads, behind = subset
        moved: dict[int, list[NfaThread]] = {}
        for node, lazy, undecided in threads:
            self.budget.spend(len(self.reads[node]) * (1 + len(undecided) + len(self.behinds)))
            for atom in self.reads[node]:
                left = undecided and self.decided(
                    (look, self.step(look, state, atom)) for look, state in undecided
                )
                if left is not None:
                    moved.setdefault(atom, []).append((self.nodes[node].targets[0], lazy, left))
        masks: dict[_Subset, int] = {}
        read = min(behind[0] + 1, self.widest)
        for atom, group in moved.items():
            states = zip(self.behinds, behind[1], strict=True)
            key = (tuple(group), (read, tuple(self.step(*pair, atom) for pair in states)))
            masks[key] = masks.get(key, 0) | 1 << atom
        for (stepped, after), mask in masks.items():
            yield (self.closure(stepped, after), after), mask

    def step(self, look: int, state: int | None, atom: int) -> int | None:
        """Return the state of a lookaround's automaton after a character of `atom`."""
        if state is not None and state <= _NEVER_DECIDED:
            return state
        return self.automata[look].step(state, chr(self.atoms[atom].ranges[0][0]))

    def may_end(self, undecided: Undecided) -> bool:
        """Return whether a match can end while these lookarounds are undecided."""
        self.looked_outside |= bool(undecided)
        return not (self.alone and any(self.looks[look].is_positive for look, _ in undecided))

    def matched(self, look: int, state: int | None) -> bool:
        return state is not None and state >= 0 and self.automata[look].states[state].accepts

    def decided(self, lookaheads: Iterable[tuple[int, int | None]]) -> Undecided | None:
        """Return the lookaheads that are still undecided, or None if one has failed."""
        left = []
        for look, state in lookaheads:
            matched = self.matched(look, state)
            if state is not None and not matched:
                left.append((look, state))
            elif matched != self.looks[look].is_positive:
                return None
        return frozenset(left)

    def closure(self, threads: Threads, behind: Lookbehinds) -> Threads:
        def passed(number: int, undecided: Undecided) -> Undecided | None:
            if (left := self.passed(number, undecided, behind)) is not None:
                self.budget.spend(len(self.nodes[number].targets) * (1 + len(left)))
            return left

        return still_tried(after_free_moves(self.nodes, threads, passed), self.is_ordered)

    def passed(self, number: int, undecided: Undecided, behind: Lookbehinds) -> Undecided | None:
        """Return a thread's undecided lookaheads after a node, or None if the thread dies there."""
        look = self.looks.get(number)
        if look is None:
            return undecided
        if look.automaton is None:
            return undecided | {(number, _NEVER_DECIDED)}
        if look.width is None:
            return self.decided([*undecided, (number, look.automaton.start)])
        if behind[0] < look.width:
            self.looked_outside = True
            if not self.alone:
                return undecided | {(number, _NEVER_DECIDED - behind[0])}
        state = dict(zip(self.behinds, behind[1], strict=True))[number]
        return undecided if self.matched(number, state) == look.is_positive else None


def partition(
    sets: list[Characters], budget: StepLimit | None = None
) -> tuple[list[Characters], dict[Characters, list[int]]]:
    """Split `sets` into atoms, the largest sets that lie wholly inside or outside each of them.

    Return the atoms, lowest first, and for each of `sets` the numbers of its atoms. The atoms of
    [a-f] and [d-z] are [a-c], [d-f] and [g-z].
    """
    spans = [span for characters in [*sets, SURROGATES] for span in characters.ranges]
    cuts = sorted({cut for low, high in spans for cut in (low, high + 1)})
    owners: list[list[int]] = [[] for _ in cuts]
    for number, characters in enumerate(sets):
        for low, high in characters.ranges:
            pieces = owners[bisect_left(cuts, low) : bisect_left(cuts, high + 1)]
            if budget:
                budget.spend(len(pieces))
            for piece in pieces:
                piece.append(number)
    atoms: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    for low, after, piece in zip(cuts, cuts[1:], owners, strict=False):
        if piece and chr(low) not in SURROGATES:
            atoms.setdefault(tuple(piece), []).append((low, after - 1))
    atoms_of: list[list[int]] = [[] for _ in sets]
    for atom, numbers in enumerate(atoms):
        for number in numbers:
            atoms_of[number].append(atom)
    return list(map(Characters.of, atoms.values())), dict(zip(sets, atoms_of, strict=True))
