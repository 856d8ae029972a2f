"""Find the patterns again in plain rules. The search takes each for one token."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from grambits.errors import GrambitsError
from grambits.grammar.classes import as_characters
from grambits.grammar.rules import Grammar, Nonterminal, Rule
from grambits.regular.dfa import END, Automaton, State
from grambits.regular.operations import regex_of
from grambits.regular.patterns import automaton_of

MOST_STATES = 200

_ONE = r"(\[(?:\\.|[^\]\\])*\]|\\?.)"
"""A class, or one character."""


class FoundPattern(NamedTuple):
    regex: str
    states: Sequence[Nonterminal]


def patterns_in(grammar: Grammar) -> dict[Nonterminal, FoundPattern]:
    """By the nonterminal that starts each, but for those that match the empty text."""
    found = {}
    made = {n for n in grammar.helpers if grammar.names[n].startswith(("pattern_", "state_"))}
    for start in range(len(grammar.names)) if made else ():
        states = _states(grammar, start, made)
        if states and not made.isdisjoint(states):
            automaton = _automaton(grammar, states)
            if not automaton.states[0].accepts and (regex := _regex(automaton)):
                found[start] = FoundPattern(regex, states)
    return found


def _rules(grammar: Grammar, head: Nonterminal) -> list[Rule]:
    return [grammar.rules[index] for index in grammar.alternatives[head]]


def _states(grammar: Grammar, start: Nonterminal, made: set[int]) -> list[Nonterminal] | None:
    """None unless each rule is empty, or a character that goes to its own state or to the end."""
    states = [start]
    for state in states:
        bodies = [rule.body for rule in _rules(grammar, state) if rule.body]
        if len({body[1:] for body in bodies}) < len(bodies) or len(states) > MOST_STATES:
            return None
        for first, *rest in bodies:
            if not as_characters(first) or len(rest) > 1 or not made.issuperset({*rest} - {start}):
                return None
            states += [n for n in rest if isinstance(n, int) and n not in states]
    return states


def _automaton(grammar: Grammar, states: list[Nonterminal]) -> Automaton:
    numbers: dict[tuple[object, ...], int] = {(state,): n for n, state in enumerate(states)}
    numbers[()] = len(states)
    built = []
    for state in states:
        bodies = [rule.body for rule in _rules(grammar, state)]
        exits = [(one, numbers[b[1:]]) for b in bodies if b and (one := as_characters(b[0]))]
        built.append(State(() in bodies, tuple(exits)))
    return Automaton((*built, END))


def _regex(automaton: Automaton) -> str | None:
    """With `[0-9]+` for `[0-9](?:[0-9])*`. None if it is too long, or matches nothing."""
    try:
        regex = regex_of(automaton)
        short = re.sub(rf"{_ONE}\1\*", r"\1+", re.sub(rf"\(\?:{_ONE}\)\*", r"\1*", regex))
        return short if automaton_of(short) == automaton_of(regex) else regex
    except (GrambitsError, KeyError):
        return None
