"""Build the nondeterministic automaton of ANTLR's lexer from its rules as they were written.

The automaton keeps what the plain rules forget: the order of rules and alternatives, modes, and
predicates. Unlike that of a regular expression, it has calls, since a lexer rule may be recursive.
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
    """Return the automaton of `rules`.

    Ignored text that is none of them, such as that of `--ignore`, has the lowest priority in every
    mode.
    """
    builder = _NetworkBuilder(source)
    by_name: dict[Name, list[LexerRule]] = {}
    for rule in rules:
        by_name.setdefault(rule.production.head, []).append(rule)
    builder.entries = {name: builder.reserve() for name in by_name}
    builder.find_sets(by_name)
    modes: list[list[int]] = [[] for _ in range(1 + max((r.mode or 0 for r in rules), default=0))]
    for name, alternatives in by_name.items():
        firsts: list[int] = []
        for ending, alike in groupby(alternatives, lambda rule: rule.ending):
            firsts += builder.branches(
                [rule.production.items for rule in alike], builder.stop(ending)
            )
        builder.nodes[builder.entries[name]] = LexerNode("choice", tuple(firsts))
        if (mode := alternatives[0].mode) is not None:
            modes[mode].append(builder.entries[name])
    added = [
        builder.sequence(ignored.items, builder.stop(Ending(TokenType(ignored.head, ignored=True))))
        for ignored in source.ignored
        if ignored.head not in by_name
    ]
    builder.finish()
    return Network(tuple(builder.nodes), tuple((*entries, *added) for entries in modes))


class _NetworkBuilder:
    """Thompson's construction, in which each part is given the node `then` that follows it.

    A part's first node is reserved at once and filled in by `finish`, so that deep nests need no
    recursion.
    """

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
        names = list(rules)
        bodies = [[rule.production.items for rule in rules[name]] for name in names]
        calls = [
            [numbers[body[0]] for body in alternatives if len(body) == 1 and body[0] in numbers]
            for alternatives in bodies
        ]
        for number in chain.from_iterable(components(calls)):
            members = list(map(self.one_character, bodies[number]))
            if all(members):
                self.sets[names[number]] = _union(members)

    def stop(self, ending: Ending) -> int:
        return self.add(LexerNode("stop", ending=ending))

    def branches(self, alternatives: Iterable[Sequence[Expression]], then: int) -> list[int]:
        """Return the first nodes of the alternatives.

        Neighbours that each match one character share a node, since grammars list hundreds of
        letters.
        """
        firsts = []
        sets = ((items, self.one_character(items)) for items in alternatives)
        for is_set, alike in groupby(sets, lambda pair: pair[1] is not None):
            if is_set:
                union = _union(characters for _, characters in alike)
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
        """Return the first node of `?`, `*` or `+`. ANTLR has no counted repeats."""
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
    return Characters.of(span for members in sets if members for span in members.ranges)


@lru_cache(maxsize=4096)
def _cases(character: str, either_case: bool) -> Characters:
    cases = {character, character.lower(), character.upper()} if either_case else {character}
    return Characters.of((ord(case), ord(case)) for case in cases if len(case) == 1)
