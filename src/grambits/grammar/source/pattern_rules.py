"""Turn a pattern into plain symbols.

Over words, a pattern is one class of words. Over characters, each state of its minimal automaton
becomes a nonterminal:

    /[a-z][0-9]*/      becomes      pattern_1 -> [a-z] state_2
                                    state_2   -> [0-9] state_2 | ε
"""

from __future__ import annotations

from grambits.base.tokens import Unit
from grambits.grammar.classes import Matching, as_symbol
from grambits.grammar.regular.charsets import escaped
from grambits.grammar.regular.dfa import END, Dfa, DfaState
from grambits.grammar.regular.operations import regex_of
from grambits.grammar.regular.patterns import automaton_of, in_any_context
from grambits.grammar.rules import Nonterminal, Rule, Symbol
from grambits.grammar.source.builder import Builder, SpacedBody


def pattern_body(builder: Builder, regex: str, unit: Unit) -> SpacedBody:
    """Return the symbols for a pattern. One that looks past its text is noted for the scanner."""
    if unit != "chars":
        return (_as_class(regex),)
    automaton, looks_outside = in_any_context(regex)
    if not looks_outside:
        return automaton_body(builder, automaton, unit)
    if regex not in builder.helpers:
        start = builder.fresh("pattern", regex)
        builder.define(start, _define_states(builder, automaton, start))
        builder.lookarounds[start] = regex
    return (builder.helpers[regex],)


def automaton_body(builder: Builder, automaton: Dfa, unit: Unit) -> SpacedBody:
    if characters := automaton.one_character:
        return (as_symbol(characters),)
    if unit != "chars":
        return (Matching(regex_of(automaton), automaton),)
    if automaton.states == (END,):
        return ()
    if automaton not in builder.helpers:
        start = builder.fresh("pattern", automaton)
        builder.define(start, _define_states(builder, automaton, start))
    return (builder.helpers[automaton],)


def define_pattern(builder: Builder, regex: str, token: Nonterminal) -> None:
    """Add the rules of a pattern, with the named `token` itself as the start state."""
    automaton, looks_outside = in_any_context(regex)
    if looks_outside:
        builder.lookarounds[token] = regex
    bodies = _define_states(builder, automaton, token)
    builder.rules += [Rule(token, builder.wrapped(body), 1.0, builder.place) for body in bodies]


def in_any_case(token: str, flags: str) -> Symbol:
    """Return a symbol that matches `token` in any mix of upper and lower case."""
    return token if token.lower() == token.upper() else _as_class(f"(?{flags}:{escaped(token)})")


def _as_class(regex: str) -> Symbol:
    automaton = automaton_of(regex)
    characters = automaton.one_character
    return as_symbol(characters) if characters else Matching(regex, automaton)


def _define_states(builder: Builder, automaton: Dfa, start: Nonterminal) -> list[SpacedBody]:
    """Define a helper for each later state, and return the alternatives of the first."""
    heads: dict[int, Nonterminal] = {0: start}
    for number, state in enumerate(automaton.states):
        if number and state != END:
            heads[number] = builder.fresh("state", (start, number, "state"))

    def alternatives(state: DfaState) -> list[SpacedBody]:
        bodies: list[SpacedBody] = [
            (as_symbol(characters), heads[target]) if target in heads else (as_symbol(characters),)
            for characters, target in state.exits
        ]
        return [*bodies, ()] if state.accepts else bodies

    for number in list(heads)[1:]:
        builder.define(heads[number], alternatives(automaton.states[number]))
    return alternatives(automaton.states[0]) if automaton.states else []
