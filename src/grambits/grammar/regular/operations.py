"""Differences and intersections of automata, and the way back to a regular expression."""

from __future__ import annotations

from collections.abc import Callable

from grambits import limits
from grambits.grammar.classes import Characters
from grambits.grammar.regular.charsets import shortest_class_regex
from grambits.grammar.regular.determinise import StepLimit, partition, too_large
from grambits.grammar.regular.dfa import Dfa, minimal
from grambits.grammar.regular.patterns import check_length


def difference(kept: Dfa, excluded: Dfa) -> Dfa:
    """The product construction. A state of `excluded` is None once it can no longer match."""
    if not kept.states:
        return kept
    budget = StepLimit()
    sets = {found for state in kept.states + excluded.states for found, _ in state.exits}
    atoms, atoms_of = partition(list(sets), budget)
    pairs = [(0, excluded.start)]
    numbers = {pairs[0]: 0}
    moves: list[dict[int, int]] = []
    accepting = set()
    for own, other in pairs:
        other_exits = () if other is None else excluded.states[other].exits
        other_targets = {atom: to for found, to in other_exits for atom in atoms_of[found]}
        if kept.states[own].accepts and (other is None or not excluded.states[other].accepts):
            accepting.add(len(moves))
        moves.append({})
        for characters, target in kept.states[own].exits:
            budget.spend(len(atoms_of[characters]))
            for atom in atoms_of[characters]:
                pair = (target, other_targets.get(atom))
                number = numbers.setdefault(pair, len(pairs))
                if number == len(pairs):
                    pairs.append(pair)
                moves[-1][number] = moves[-1].get(number, 0) | 1 << atom
        if len(pairs) > limits.PATTERN_STATES:
            raise too_large()
    return minimal(moves, accepting, atoms)


def intersection(first: Dfa, second: Dfa) -> Dfa:
    return difference(first, difference(first, second))


def regex_of(
    automaton: Dfa,
    spelled: Callable[[Characters], str] = shortest_class_regex,
    opening: str = "(?:",
) -> str:
    """Return a regular expression, by replacing each state in turn with the paths through it.

    For another notation than Python's, `spelled` writes a set and `opening` begins a group.
    """
    if not automaton.states:
        return r"[^\s\S]"
    start, end = -1, -2
    paths: dict[int, dict[int, str]] = {start: {0: ""}}
    for number, state in enumerate(automaton.states):
        paths[number] = {target: spelled(found) for found, target in state.exits}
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
                if target in targets:  # The longer path comes first, for those who take one match.
                    path = f"{opening}{path}|{targets[target]})"
                targets[target] = check_length(path)
                budget.spend(len(path) // 10)
    return paths[start][end]
