"""Make the network that a lexer runs of its rules as they are written.

It keeps what the plain rules forget: the order of rules and alternatives, modes, and predicates.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from grambits.grammar.classes import Characters
from grambits.grammar.scanner import Ending, LexerNode, Network, TokenType
from grambits.regular.patterns import automaton_of
from grambits.source.expressions import (
    End,
    Expression,
    Group,
    LexerRule,
    Name,
    Pattern,
    Predicate,
    Production,
    Repeat,
    Source,
    Text,
)
from grambits.source.lexemes import characters_of


def network_of(source: Source, rules: Sequence[LexerRule]) -> Network:
    """Ignored text that is none of the `rules`, as from `--ignore`, comes last in every mode."""
    graph = _Graph(source)
    by_name: dict[Name, list[LexerRule]] = {}
    for rule in rules:
        by_name.setdefault(rule.production.head, []).append(rule)
    graph.entries = {name: graph.reserve() for name in by_name}
    modes: list[list[int]] = [[] for _ in range(1 + max((r.mode or 0 for r in rules), default=0))]
    for name, alternatives in by_name.items():
        firsts = [graph.alternative(rule.production, rule.ending) for rule in alternatives]
        graph.nodes[graph.entries[name]] = LexerNode("choice", tuple(firsts))
        if (mode := alternatives[0].mode) is not None:
            modes[mode].append(graph.entries[name])
    added = [
        graph.alternative(ignored, Ending(TokenType(ignored.head, ignored=True)))
        for ignored in source.ignored
        if ignored.head not in by_name
    ]
    graph.finish()
    return Network(tuple(graph.nodes), tuple((*entries, *added) for entries in modes))


class _Graph:
    """Thompson's construction. A part gets its first node at once, and is filled in later."""

    def __init__(self, source: Source) -> None:
        self.definitions = source.definitions()
        self.nodes: list[LexerNode] = []
        self.entries: dict[Name, int] = {}
        self.waiting: list[tuple[int, Expression, int]] = []

    def reserve(self) -> int:
        return self.add(LexerNode("choice"))

    def add(self, node: LexerNode) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def alternative(self, production: Production, ending: Ending) -> int:
        return self.sequence(production.items, self.add(LexerNode("stop", ending=ending)))

    def sequence(self, items: Sequence[Expression], then: int) -> int:
        for item in reversed(items):
            self.waiting.append((first := self.reserve(), item, then))
            then = first
        return then

    def finish(self) -> None:
        while self.waiting:
            number, item, then = self.waiting.pop()
            self.nodes[number] = self.first_node(item, then)

    def first_node(self, item: Expression, then: int) -> LexerNode:
        if isinstance(item, Name):
            if item not in self.entries:
                return LexerNode("choice")
            return LexerNode("call", (self.entries[item], then))
        if isinstance(item, End):
            return LexerNode("end", (then,))
        if isinstance(item, Predicate):
            return LexerNode("predicate", (then,))
        if isinstance(item, Text):
            for character in reversed(item.text):
                then = self.add(LexerNode("read", (then,), _cases(character, bool(item.flags))))
            return LexerNode("choice", (then,))
        if isinstance(item, Group):
            firsts = (self.sequence(items, then) for items in item.alternatives)
            return LexerNode("choice", tuple(firsts))
        if isinstance(item, Repeat):
            return self.repeat(item, then)
        if isinstance(item, Pattern):
            return self.pattern(item, then)
        return LexerNode("read", (then,), characters_of(item, self.definitions))

    def repeat(self, repeat: Repeat, then: int) -> LexerNode:
        """`?`, `*` or `+`: a lexer rule has no counts."""
        decision = self.reserve()
        once = self.sequence([repeat.item], decision if repeat.most is None else then)
        if repeat.lazy:
            self.nodes[decision] = LexerNode("lazy", (then, once))
        else:
            self.nodes[decision] = LexerNode("choice", (once, then))
        return LexerNode("choice", (once if repeat.least else decision,))

    def pattern(self, pattern: Pattern, then: int) -> LexerNode:
        states = automaton_of(pattern.regex).states
        numbers = [self.reserve() for _ in states]
        for number, state in zip(numbers, states, strict=True):
            targets = [self.add(LexerNode("read", (numbers[to],), on)) for on, to in state.exits]
            if state.accepts:
                targets.append(then)
            self.nodes[number] = LexerNode("choice", tuple(targets))
        return LexerNode("choice", tuple(numbers[:1]))


@lru_cache(maxsize=4096)
def _cases(character: str, either_case: bool) -> Characters:
    cases = {character, character.lower(), character.upper()} if either_case else {character}
    return Characters.of((ord(case), ord(case)) for case in cases if len(case) == 1)
