"""Rewrite a grammar, with the same language, for tools that read characters from the top down."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator
from dataclasses import replace
from functools import partial

from grambits.algebra.graphs import components, is_cycle, reachable
from grambits.errors import GrambitsError, Place
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import Characters, Matching, Unknown
from grambits.grammar.properties import shortest_lengths
from grambits.grammar.rules import Grammar, Nonterminal, Rule, Symbol
from grambits.grammar.transforms import trim
from grambits.names import Names
from grambits.source.expansion import expand
from grambits.source.expressions import Expression, Pattern, Production, Source, Text, Without

Body = tuple[Symbol, ...]


def useful(grammar: Grammar) -> Grammar:
    """Only the rules that some sentence uses, without weights or the inner nodes of fragments."""
    require_context_free(grammar, "this format")
    rules = dict.fromkeys(
        Rule(rule.head, rule.body)
        for rule in grammar.rules
        if rule.weight > 0 and Characters(()) not in rule.body
    )
    trimmed = trim(replace(grammar, rules=tuple(rules), weighted=False))
    if not trimmed.rules:
        cause = "the language is empty, which this format cannot say"
        raise GrambitsError(cause, "see why with `grambits check`", Place(grammar.path))
    return trimmed


def in_characters(grammar: Grammar) -> Grammar:
    """A grammar of words as one of their characters, with one space between two words.

    Every word gets a space before it, except in a copy of the rules that may begin a sentence:
    S -> 'a' S | 'b'      becomes      S_first -> 'a' S | 'b'      S -> ' a' S | ' b'
    """
    if grammar.unit == "chars":
        return grammar
    nullable, fresh = _nullable(grammar), Names(*grammar.names).fresh
    firsts = [fresh(f"{name}_first") for name in grammar.names]
    terminals: list[Symbol] = [*grammar.words, *grammar.classes]
    spellings = {symbol: _spelling(symbol, grammar) for symbol in terminals}
    space, place = Text(" "), Place(grammar.path)

    def spaced(body: Body) -> Iterator[Expression]:
        for symbol in body:
            yield from (
                [grammar.names[symbol]] if type(symbol) is int else [space, spellings[symbol]]
            )

    source = Source(start=fresh("text"), as_written=True)
    add = source.productions.append
    add(Production(str(source.start), [firsts[grammar.start]], place))
    if grammar.start in nullable:
        add(Production(str(source.start), [], place))
    for rule in grammar.rules:
        add(Production(grammar.names[rule.head], [*spaced(rule.body)], place))
        for first, *rest in _openings(rule.body, nullable):
            opening = firsts[first] if isinstance(first, int) else spellings[first]
            add(Production(firsts[rule.head], [opening, *spaced(tuple(rest))], place))
    return useful(expand(source, grammar.path))


def _spelling(symbol: Symbol, grammar: Grammar) -> Expression:
    if isinstance(symbol, str):
        return Text(symbol)
    if isinstance(symbol, Unknown):
        cause = "this format cannot say which words are unknown"
        raise GrambitsError(cause, "use --to cfg", Place(grammar.path))
    if isinstance(symbol, Matching):
        return Without(Pattern(symbol.regex), Pattern(r"(?s:|.*\s.*)"))
    return Without(symbol, Pattern(r"\s")) if isinstance(symbol, Characters) else Pattern(r"\S+")


def without_left_recursion(grammar: Grammar) -> Grammar:
    """The left-corner transform (Moore 2000), of only the nonterminals that need it.

    E -> E '+' T | T        becomes        E -> T E_rest      E_rest -> '+' T E_rest | ε
    """
    transform = _LeftCorners(grammar)
    return useful(transform.grammar()) if transform.cycles else grammar


class _LeftCorners:
    """An empty symbol can hide left recursion, so a left corner is always made `nonempty`."""

    def __init__(self, grammar: Grammar) -> None:
        self.old, self.nullable = grammar, _nullable(grammar)
        self.openings: list[list[Body]] = [[] for _ in grammar.names]
        for rule in grammar.rules:
            self.openings[rule.head] += _openings(rule.body, self.nullable)
        corners = [{b[0] for b in bodies if isinstance(b[0], int)} for bodies in self.openings]
        cycles = [members for members in components(corners) if is_cycle(corners, members)]
        self.cycles = {member: members for members in cycles for member in members}
        # For B -> C tail inside a cycle, `tails[C][B]` has the tail. `exits[B]` has B's others.
        self.tails: list[dict[Nonterminal, list[Body]]] = [{} for _ in grammar.names]
        self.exits: list[list[Body]] = [[] for _ in grammar.names]
        for head, members in self.cycles.items():
            for body in self.openings[head]:
                if isinstance(body[0], int) and self.cycles.get(body[0]) is members:
                    self.tails[body[0]].setdefault(head, []).append(body[1:])
                else:
                    self.exits[head].append(body)
        # With an empty tail, a C is already a B.
        self.units = [
            [head for head, tails in by_head.items() if any(map(self.nullable.issuperset, tails))]
            for by_head in self.tails
        ]
        self.names, self.fresh = list(grammar.names), Names(*grammar.names).fresh
        self.numbers: dict[Hashable, Nonterminal] = {}
        self.waiting: list[tuple[Nonterminal, Callable[[], list[Body]]]] = []

    def grammar(self) -> Grammar:
        self.waiting += [(head, partial(self.bodies, head)) for head in range(len(self.names))]
        rules = [Rule(head, body) for head, bodies in self.waiting for body in bodies()]
        return replace(self.old, names=tuple(self.names), rules=tuple(rules))

    def new(self, key: Hashable, name: str, bodies: Callable[[], list[Body]]) -> Nonterminal:
        if key not in self.numbers:
            self.numbers[key] = len(self.names)
            self.names.append(self.fresh(name))
            self.waiting.append((self.numbers[key], bodies))
        return self.numbers[key]

    def bodies(self, head: Nonterminal) -> list[Body]:
        if head not in self.cycles:
            return [self.old.rules[index].body for index in self.old.alternatives[head]]
        return [(self.nonempty(head),), ()] if head in self.nullable else self.nonempty_bodies(head)

    def nonempty(self, symbol: Symbol) -> Symbol:
        if not isinstance(symbol, int) or symbol not in self.nullable:
            return symbol
        name = f"{self.names[symbol]}_nonempty"
        return self.new(("nonempty", symbol), name, partial(self.nonempty_bodies, symbol))

    def nonempty_bodies(self, head: Nonterminal) -> list[Body]:
        if head not in self.cycles:
            return self.led(self.openings[head])
        return [
            body
            for corner in self.cycles[head]
            for body in self.followed(self.exits[corner], head, corner)
        ]

    def rest_bodies(self, goal: Nonterminal, corner: Nonterminal) -> list[Body]:
        """What is left of a `goal` once its left corner has been read."""
        found = sorted(reachable(self.units, [corner]))
        bodies: list[Body] = []
        for lower in found:
            for upper, tails in self.tails[lower].items():
                openings = [body for tail in tails for body in _openings(tail, self.nullable)]
                bodies += self.followed(openings, goal, upper)
        return [*bodies, ()] if goal in found else bodies

    def followed(self, openings: list[Body], goal: Nonterminal, corner: Nonterminal) -> list[Body]:
        """Each of `openings`, which complete a `corner`, and then the rest of the `goal`."""
        names = dict.fromkeys([self.names[goal], self.names[corner]])
        rest_name = "_after_".join(names) if len(names) > 1 else f"{self.names[goal]}_rest"
        rest = self.new((goal, corner), rest_name, partial(self.rest_bodies, goal, corner))
        if len(openings) > 1 and len(self.cycles[goal]) > 1:  # Every goal of the cycle shares them.
            name = f"{self.names[corner]}_part"
            return [(self.new(("part", *openings), name, partial(self.led, openings)), rest)]
        return [(*body, rest) for body in self.led(openings)]

    def led(self, openings: list[Body]) -> list[Body]:
        return [(self.nonempty(first), *rest) for first, *rest in openings]


def _nullable(grammar: Grammar) -> set[Symbol]:
    return {number for number, length in enumerate(shortest_lengths(grammar)) if length == 0}


def _openings(body: Body, nullable: Container[Symbol]) -> Iterator[Body]:
    """The body from each symbol on that may be the first to derive a token."""
    for index, symbol in enumerate(body):
        yield body[index:]
        if symbol not in nullable:
            return
