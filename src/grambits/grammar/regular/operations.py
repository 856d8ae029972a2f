"""Differences and intersections of automata, and the way back to a regular expression."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from grambits.grammar.classes import Characters
from grambits.grammar.regular.charsets import shortest_class_regex
from grambits.grammar.regular.determinise import StepLimit, explored, partition
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.patterns import check_length

_Pair = tuple[int, int | None]
"""A state of each of two automata. The second is None once that automaton cannot match."""


def difference(kept: Dfa, excluded: Dfa) -> Dfa:
    """Return the automaton of the texts of `kept` that are not texts of `excluded`."""
    if not kept.states:
        return kept
    budget = StepLimit()
    sets = {found for state in kept.states + excluded.states for found, _ in state.exits}
    atoms, atoms_of = partition(list(sets), budget)

    def accepts(pair: _Pair) -> bool:
        state, other = pair
        return kept.states[state].accepts and (other is None or not excluded.states[other].accepts)

    def successors(pair: _Pair) -> Iterator[tuple[_Pair, int]]:
        state, other = pair
        other_exits = () if other is None else excluded.states[other].exits
        other_targets = {atom: to for found, to in other_exits for atom in atoms_of[found]}
        for characters, target in kept.states[state].exits:
            budget.spend(len(atoms_of[characters]))
            for atom in atoms_of[characters]:
                yield (target, other_targets.get(atom)), 1 << atom

    return explored((0, excluded.start), accepts, successors, atoms)


def intersection(first: Dfa, second: Dfa) -> Dfa:
    return difference(first, difference(first, second))


def regex_of(
    automaton: Dfa,
    write_set: Callable[[Characters], str] = shortest_class_regex,
    opening: str = "(?:",
) -> str:
    """Return a regular expression for the automaton, by state elimination.

    For a notation other than Python's, `write_set` writes a set and `opening` begins a group.
    """
    if not automaton.states:
        return r"[^\s\S]"
    start, end = -1, -2
    paths: dict[int, dict[int, str]] = {start: {0: ""}}
    for number, state in enumerate(automaton.states):
        paths[number] = {target: write_set(found) for found, target in state.exits}
        if state.accepts:
            paths[number][end] = ""
    budget = StepLimit()
    for state_number in reversed(range(len(automaton.states))):
        exits = paths.pop(state_number)
        loop = f"{opening}{exits.pop(state_number)})*" if state_number in exits else ""
        budget.spend(len(paths))
        for targets in paths.values():
            if (before := targets.pop(state_number, None)) is None:
                continue
            for target, after in exits.items():
                path = before + loop + after
                if target in targets:  # A lexer takes the first match, so the longer path is first.
                    path = f"{opening}{path}|{targets[target]})"
                targets[target] = check_length(path)
                budget.spend(len(path) // 10)
    return paths[start][end]
