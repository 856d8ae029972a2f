"""What the transforms for an export share. Each changes the rules and keeps the language."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import replace

from grambits.base.names import Names
from grambits.errors import NOWHERE, GrambitsError, Place
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import NO_CHARACTERS, as_symbol
from grambits.grammar.properties import shortest_lengths
from grambits.grammar.regular.dfa import Dfa, DfaState
from grambits.grammar.rules import Grammar, Nonterminal, Rule, Symbol
from grambits.grammar.transforms import trim, without_zero_weights

Body = tuple[Symbol, ...]


def useful(grammar: Grammar) -> Grammar:
    """Return only the rules that some sentence uses, without weights or inner nodes."""
    require_context_free(grammar, "this format")
    rules = (
        Rule(rule.head, rule.body, place=rule.place)
        for rule in without_zero_weights(grammar).rules
        if NO_CHARACTERS not in rule.body
    )
    trimmed = trim(replace(grammar, rules=tuple(rules), weighted=False))
    if not trimmed.rules:
        cause = "the language is empty, which this format cannot say"
        raise GrambitsError(cause, "see why with `grambits check`", Place(grammar.path))
    return trimmed


class Rewriting:
    """Builds a new grammar from its start symbol down, so that it builds no unused rule.

    A subclass overrides `bodies` to change the rules of the `old` grammar's nonterminals, and calls
    `new` to add a nonterminal.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.old = grammar
        self.nullable = {n for n, length in enumerate(shortest_lengths(grammar)) if length == 0}
        self.names, self._fresh = list(grammar.names), Names(*grammar.names).fresh
        self._numbers: dict[Hashable, Nonterminal] = {}
        self._makers: dict[Nonterminal, Callable[[], Iterable[Body]]] = {}

    def bodies(self, head: Nonterminal) -> Iterable[Body]:
        return self.old_bodies(head)

    def old_bodies(self, head: Nonterminal) -> list[Body]:
        return [self.old.rules[index].body for index in self.old.alternatives[head]]

    def new(self, key: Hashable, name: str, bodies: Callable[[], Iterable[Body]]) -> Nonterminal:
        """Return the one new nonterminal for `key`. `bodies` is called only if it is used."""
        if key not in self._numbers:
            self._numbers[key] = len(self.names)
            self._makers[len(self.names)] = bodies
            self.names.append(self._fresh(name))
        return self._numbers[key]

    def from_state(
        self, key: Hashable, automaton: Dfa, number: int, then: Callable[[DfaState], Body]
    ) -> Body:
        """Return a body that derives what `automaton` accepts from state `number` on.

        `then` returns the symbols that follow an accepting state. Calls with the same `key` share
        their nonterminals.
        """
        state = automaton.states[number]
        if not state.exits:
            return then(state)

        def bodies() -> Iterator[Body]:
            for characters, target in state.exits:
                yield (as_symbol(characters), *self.from_state(key, automaton, target, then))
            if state.accepts:
                yield then(state)

        return (self.new((key, number), "state", bodies),)

    def grammar(self, start: Nonterminal) -> Grammar:
        """Return the new grammar, with all the rules that `start` reaches."""
        heads, seen, rules = [start], {start}, []
        places = {(rule.head, rule.body): rule.place for rule in self.old.rules}
        for head in heads:
            for body in self._makers[head]() if head in self._makers else self.bodies(head):
                self.count(body)
                rules.append(Rule(head, body, place=places.get((head, body), NOWHERE)))
                unseen = dict.fromkeys(s for s in body if isinstance(s, int) and s not in seen)
                seen.update(unseen)
                heads += unseen
        rules.sort(key=lambda rule: rule.head)
        names = tuple(self.names)
        return useful(replace(self.old, names=names, rules=tuple(rules), start=start, scanner=None))

    def count(self, body: Body) -> None:
        """Take note of a new rule. A subclass can refuse a grammar that grows too large here."""


def left_corners(body: Body, nullable: Container[Symbol]) -> range:
    """Return the positions of the symbols that may be the first to derive a token."""
    not_nullable = (position for position, symbol in enumerate(body) if symbol not in nullable)
    return range(next(not_nullable, len(body) - 1) + 1)
