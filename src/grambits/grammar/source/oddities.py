"""The slips that every reader warns of, because they silently shrink a language."""

from __future__ import annotations

from collections.abc import Container

from grambits.base.algebra.graphs import components, reachable
from grambits.errors import Notice, Place
from grambits.grammar.rules import Grammar, Nonterminal


def undefined(grammar: Grammar, excused: Container[str] = ()) -> list[Notice]:
    missing = {
        number
        for number, indices in enumerate(grammar.alternatives)
        if not indices and number not in grammar.helpers and grammar.names[number] not in excused
    }
    if not missing:
        return []
    first_use: dict[Nonterminal, Place] = {}
    for rule in grammar.rules:
        for symbol in rule.body:
            if isinstance(symbol, int) and symbol in missing:
                first_use[symbol] = min(first_use.get(symbol, rule.place), rule.place)
    cause = "is undefined, so it derives nothing"
    remedy = "give it a rule, or quote it if it is a word"
    return [
        Notice(f"{grammar.names[number]} {cause}", remedy, place, "undefined")
        for number, place in first_use.items()
    ]


def suspicious_start(grammar: Grammar, start: Nonterminal) -> list[Notice]:
    """A start symbol is suspect if a nonterminal that it does not reach is built upon it."""
    users: list[set[int]] = [set() for _ in grammar.names]
    for head, body, *_ in grammar.rules:
        for symbol in body:
            if type(symbol) is int:
                users[symbol].add(head)
    above = reachable(users, [start]) - grammar.helpers
    if len(above) == 1:
        return []
    top = next(component for component in components(users) if not above.isdisjoint(component))
    if start in top:
        return []
    better = grammar.names[min(above.intersection(top))]
    cause = f"the start symbol is {grammar.names[start]}, from which {better} is unreachable"
    return [Notice(cause, f"try --start {better}", grammar.place_of(start), "start")]
