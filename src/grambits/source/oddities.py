"""The slips that every reader warns of, because they silently shrink a language."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import replace

from grambits.algebra.graphs import components, reachable
from grambits.errors import Notice, Place
from grambits.grammar.rules import Grammar, Nonterminal
from grambits.source.expressions import Name, Production, Source, walk

_LAYOUT = re.compile(r"(?:^|_)(?:IN|DE|UN|OUT)DENT(?:$|_)", re.IGNORECASE)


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


def with_tokens_from_code(source: Source, start: Name) -> Source:
    """Warn of the declared tokens that rules use. Those of layout have no text, so are empty."""
    if not source.declared:
        return source
    uses: dict[Name, Place] = {}
    counted = source.counted_names(start, source.ignored)
    for rule in source.productions:
        for node in walk(rule.items):
            if isinstance(node, Name) and node in source.declared and rule.head in counted:
                uses.setdefault(node, rule.place)
    layout = [name for name in uses if _LAYOUT.search(name)]
    others = [name for name in uses if name not in layout]
    warnings = list(source.warnings)
    if layout:
        cause = f"the tokens that only lexer code makes are read as empty: {', '.join(layout)}"
        warnings.append(Notice(cause, "indentation is not checked", uses[layout[0]], "reading"))
    if others:
        cause = f"the tokens that only lexer code makes derive nothing: {', '.join(others)}"
        remedy = "give them rules, or write their names in the corpus and use --tokens words"
        warnings.append(Notice(cause, remedy, uses[others[0]], "undefined"))
    return replace(
        source,
        productions=source.productions + [Production(name, [], uses[name]) for name in layout],
        tokens=source.tokens.difference(layout),
        library=source.library.union(layout),
        warnings=warnings,
    )
