"""The subset construction, for automata with lookarounds and lazy repeats.

A thread is a node, whether it has passed a lazy repeat, and the lookaheads that are still
undecided. Each lookbehind is an automaton that runs along from the start. Threads are kept in the
order in which a matcher would try them, which decides where a lazy repeat ends.

A lookaround may look past the text. If the text stands `alone`, it finds nothing there. Otherwise
it stays undecided, and the automaton accepts whatever could match with the right neighbours.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grambits import limits
from grambits.errors import GrambitsError
from grambits.grammar.classes import SURROGATES, Characters
from grambits.grammar.regular.dfa import Dfa, minimal


class Look(NamedTuple):
    """A lookahead, or a lookbehind of `width` characters whose automaton accepts any prefix.

    It has no automaton if it cannot be decided here. `test` compiles it for Python's matcher.
    """

    automaton: Dfa | None
    wanted: bool
    test: Callable[[], re.Pattern[str]]
    width: int | None = None


@dataclass(slots=True)
class NfaNode:
    """Leads to `targets`, best first, after one of `characters` or the test `look` if it has one.

    `lazy`, unless it is None, says whether a thread counts as lazy from here on.
    """

    targets: list[int] = field(default_factory=list)
    characters: Characters | None = None
    look: Look | None = None
    lazy: bool | None = None


ACCEPT = 0
"""The number of the one accepting node."""

_FOR_EVER = -1
"""In place of the state of a lookaround that only the neighbours can decide."""

Undecided = frozenset[tuple[int, int]]
NfaThread = tuple[int, bool, Undecided]
Threads = tuple[NfaThread, ...]
Behind = tuple[int, tuple[int | None, ...]]
"""How many characters have been read, up to the widest lookbehind, and each one's state."""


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
    """Yield the threads that then wait for a character or accept, best first.

    `passed` gives a thread's undecided lookaheads after a free node, or None if it stops there.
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

    A matcher stops at a lazy match, and never tries the later ways of the repeat. If the match is
    in doubt, that holds for the ways that are in the same doubt.
    """
    if not is_ordered:
        return tuple(sorted(threads))
    kept, doubts = [], list[Undecided]()
    for number, lazy, undecided in threads:
        if not (lazy and any(doubt <= undecided for doubt in doubts)):
            kept.append((number, lazy, undecided))
            if lazy and number == ACCEPT:
                doubts.append(undecided)
    return tuple(kept)


def determinised(
    nodes: list[NfaNode], start: int, budget: StepLimit, alone: bool
) -> tuple[Dfa, bool]:
    """The automaton, and whether a lookaround looked past the text."""
    construction = _Construction(nodes, budget, alone)
    return construction.run(start), construction.looked_outside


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
        subsets = [(self.closure(((start, False, frozenset()),), behind), behind)]
        numbers = {subsets[0]: 0}
        moves: list[dict[int, int]] = []
        accepting: set[int] = set()
        for threads, behind in subsets:
            if any(node == ACCEPT and self.may_end(undecided) for node, _, undecided in threads):
                accepting.add(len(moves))
            moves.append({})
            for (moved, after), mask in self.successors(threads, behind).items():
                subset = (self.closure(moved, after), after)
                target = numbers.setdefault(subset, len(subsets))
                if target == len(subsets):
                    subsets.append(subset)
                moves[-1][target] = moves[-1].get(target, 0) | mask
            if len(subsets) > limits.PATTERN_STATES:
                raise too_large()
        return minimal(moves, accepting, self.atoms)

    def successors(self, threads: Threads, behind: Behind) -> dict[tuple[Threads, Behind], int]:
        """The threads after one more character, each set with the atoms that lead to it."""
        moved: dict[int, list[NfaThread]] = {}
        for node, lazy, undecided in threads:
            self.budget.spend(len(self.reads[node]) * (1 + len(undecided) + len(self.behinds)))
            for atom in self.reads[node]:
                left = undecided and self.decided(
                    (look, self.step(look, state, atom)) for look, state in undecided
                )
                if left is not None:
                    moved.setdefault(atom, []).append((self.nodes[node].targets[0], lazy, left))
        masks: dict[tuple[Threads, Behind], int] = {}
        read = min(behind[0] + 1, self.widest)
        for atom, group in moved.items():
            states = zip(self.behinds, behind[1], strict=True)
            key = (tuple(group), (read, tuple(self.step(*pair, atom) for pair in states)))
            masks[key] = masks.get(key, 0) | 1 << atom
        return masks

    def step(self, look: int, state: int | None, atom: int) -> int | None:
        if state is not None and state <= _FOR_EVER:
            return state
        return self.automata[look].step(state, chr(self.atoms[atom].ranges[0][0]))

    def may_end(self, undecided: Undecided) -> bool:
        self.looked_outside |= bool(undecided)
        return not (self.alone and any(self.looks[look].wanted for look, _ in undecided))

    def matched(self, look: int, state: int | None) -> bool:
        return state is not None and state >= 0 and self.automata[look].states[state].accepts

    def decided(self, lookaheads: Iterable[tuple[int, int | None]]) -> Undecided | None:
        """Those that are still undecided, or None if one has failed."""
        left = []
        for look, state in lookaheads:
            matched = self.matched(look, state)
            if state is not None and not matched:
                left.append((look, state))
            elif matched != self.looks[look].wanted:
                return None
        return frozenset(left)

    def closure(self, threads: Threads, behind: Behind) -> Threads:
        def passed(number: int, undecided: Undecided) -> Undecided | None:
            if (left := self.passed(number, undecided, behind)) is not None:
                self.budget.spend(len(self.nodes[number].targets) * (1 + len(left)))
            return left

        return still_tried(after_free_moves(self.nodes, threads, passed), self.is_ordered)

    def passed(self, number: int, undecided: Undecided, behind: Behind) -> Undecided | None:
        """A thread's undecided lookaheads after a free node, or None if the node stops it."""
        look = self.looks.get(number)
        if look is None:
            return undecided
        if look.automaton is None:
            return undecided | {(number, _FOR_EVER)}
        if look.width is None:
            return self.decided([*undecided, (number, look.automaton.start)])
        if behind[0] < look.width:
            self.looked_outside = True
            if not self.alone:
                return undecided | {(number, _FOR_EVER - behind[0])}
        state = dict(zip(self.behinds, behind[1], strict=True))[number]
        return undecided if self.matched(number, state) == look.wanted else None


def partition(
    sets: list[Characters], budget: StepLimit | None = None
) -> tuple[list[Characters], dict[Characters, list[int]]]:
    """Return the atoms, which are the largest sets that none of `sets` divides, lowest first.

    With them come, for each of `sets`, the numbers of its atoms.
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
