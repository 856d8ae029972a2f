"""Make the network that a lexer runs of its rules as they are written.

It keeps what the plain rules forget: the order of rules and alternatives, modes, and predicates.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby

from grambits.base.algebra.graphs import components
from grambits.grammar.classes import Characters
from grambits.grammar.regular.patterns import automaton_of
from grambits.grammar.scanner import Ending, LexerNode, Network, TokenType
from grambits.grammar.source.expressions import (
    End,
    Expression,
    Group,
    LexerRule,
    Name,
    Pattern,
    Predicate,
    Repeat,
    Source,
    Text,
)
from grambits.grammar.source.lexemes import characters_of


def network_of(source: Source, rules: Sequence[LexerRule]) -> Network:
    """Ignored text that is none of the `rules`, as from `--ignore`, comes last in every mode."""
    graph = _Graph(source)
    by_name: dict[Name, list[LexerRule]] = {}
    for rule in rules:
        by_name.setdefault(rule.production.head, []).append(rule)
    graph.entries = {name: graph.reserve() for name in by_name}
    graph.find_sets(by_name)
    modes: list[list[int]] = [[] for _ in range(1 + max((r.mode or 0 for r in rules), default=0))]
    for name, alternatives in by_name.items():
        firsts: list[int] = []
        for ending, alike in groupby(alternatives, lambda rule: rule.ending):
            firsts += graph.branches([rule.production.items for rule in alike], graph.stop(ending))
        graph.nodes[graph.entries[name]] = LexerNode("choice", tuple(firsts))
        if (mode := alternatives[0].mode) is not None:
            modes[mode].append(graph.entries[name])
    added = [
        graph.sequence(ignored.items, graph.stop(Ending(TokenType(ignored.head, ignored=True))))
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
        self.sets: dict[Name, Characters] = {}
        self.waiting: list[tuple[int, Expression, int]] = []

    def reserve(self) -> int:
        return self.add(LexerNode("choice"))

    def add(self, node: LexerNode) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def find_sets(self, rules: Mapping[Name, Sequence[LexerRule]]) -> None:
        """Note the rules that match just one character, so that they need not be called."""
        numbers = {name: number for number, name in enumerate(rules)}
        bodies = [[rule.production.items for rule in own] for own in rules.values()]
        calls = [[numbers[b[0]] for b in own if len(b) == 1 and b[0] in numbers] for own in bodies]
        names = list(rules)
        for number in chain.from_iterable(components(calls)):
            members = list(map(self.one_character, bodies[number]))
            if all(members):
                self.sets[names[number]] = _union(members)

    def stop(self, ending: Ending) -> int:
        return self.add(LexerNode("stop", ending=ending))

    def branches(self, alternatives: Iterable[Sequence[Expression]], then: int) -> list[int]:
        """Neighbours of one character become one node: grammars list hundreds of letters so."""
        firsts = []
        sets = ((items, self.one_character(items)) for items in alternatives)
        for is_set, alike in groupby(sets, lambda pair: pair[1] is not None):
            if is_set:
                union = _union(own for _, own in alike)
                firsts.append(self.add(LexerNode("read", (then,), union)))
            else:
                firsts += [self.sequence(items, then) for items, _ in alike]
        return firsts

    def one_character(self, items: Sequence[Expression]) -> Characters | None:
        item = items[0] if len(items) == 1 else None
        if isinstance(item, Text) and len(item.text) == 1:
            return _cases(item.text, bool(item.flags))
        if isinstance(item, Name):
            return self.sets.get(item)
        return item if isinstance(item, Characters) else None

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
        if characters := self.one_character([item]):
            return LexerNode("read", (then,), characters)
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
            return LexerNode("choice", tuple(self.branches(item.alternatives, then)))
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


def _union(sets: Iterable[Characters | None]) -> Characters:
    return Characters.of(span for own in sets if own for span in own.ranges)


@lru_cache(maxsize=4096)
def _cases(character: str, either_case: bool) -> Characters:
    cases = {character, character.lower(), character.upper()} if either_case else {character}
    return Characters.of((ord(case), ord(case)) for case in cases if len(case) == 1)
