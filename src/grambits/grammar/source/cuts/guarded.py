"""Hold rules that commit or look ahead as Prolog does, with sets of tokens as bit masks.

The DCG reader makes a nonterminal, a *guard*, of the goals before a cut, in a condition or under a
negation. Before each use of a guard it puts one of three operators:

    digits --> digit, !, digits.      is      digits -> ONCE guard, digits | NOT guard
    digits --> [].                            guard  -> digit
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grambits.base.names import Names
from grambits.base.tokens import Unit, tokenise
from grambits.errors import GrambitsError, Place
from grambits.grammar.classes import ANY, LAST_CHARACTER, Characters, as_characters
from grambits.grammar.source.expressions import (
    Expression,
    Group,
    Pattern,
    Source,
    Text,
    Without,
    walk,
)

# Each operator is an empty text, so that it passes through other code. They differ by identity.
NOT = Text("")
"""A negative lookahead: the guard must not match here, and takes no tokens."""
ONCE = Text("")
"""Prolog keeps only the first way in which the guard matches."""
DETERMINISTIC = Text("")
"""The next token must decide where the guard ends. If it does not, the grammar is refused."""

_OPERATORS = (NOT, ONCE, DETERMINISTIC)


class Absent(NamedTuple):
    """A negative lookahead in a body: `guard` must not match here."""

    guard: str


GuardedSymbol = str | int | Absent
"""A nonterminal's name, a bit mask of tokens, or a guard that must not match."""
GuardedBody = tuple[GuardedSymbol, ...]


class Commitment(NamedTuple):
    """A use of `ONCE` or `DETERMINISTIC`, before the symbol at `position` in a rule of `head`."""

    operator: Text
    head: str
    body: GuardedBody
    position: int
    place: Place


class TokenBits:
    """Converts between sets of tokens and bit masks.

    The low bits stand for ranges of characters that no rule tells apart, which begin at `starts`.
    The next bit stands for all longer words that no rule names. Each other word has a bit above it.
    """

    def __init__(self, source: Source, unit: Unit) -> None:
        nodes = walk(item for production in source.productions for item in production.items)
        texts = [node.text for node in nodes if isinstance(node, Text)]
        words = dict.fromkeys(word for text in texts for word in tokenise(text, unit))
        sets = [*map(as_characters, words), *(n for n in nodes if isinstance(n, Characters))]
        spans = [span for found in sets if found for span in found.ranges]
        ends = {end for low, high in spans for end in (low, high + 1)}
        self.starts = sorted({0, LAST_CHARACTER + 1, *ends})
        self.other_words = 0 if unit == "chars" else 1 << len(self.starts) - 1
        longer = [word for word in words if len(word) != 1]
        self.words = {word: 1 << bit for bit, word in enumerate(longer, len(self.starts))}
        characters = (1 << len(self.starts) - 1) - 1
        self.everything = characters | self.other_words | sum(self.words.values())

    def mask(self, token: str | Characters) -> int:
        characters = as_characters(token)
        if characters is None:
            return self.words[str(token)]
        return sum(
            (1 << bisect_left(self.starts, high + 1)) - (1 << bisect_left(self.starts, low))
            for low, high in characters.ranges
        )

    def expression(self, mask: int) -> Expression:
        if mask == self.everything:
            return ANY
        if mask & self.other_words:
            return Without(Pattern("(?s).+"), self.expression(self.everything & ~mask))
        runs = [bit for bit in range(len(self.starts) - 1) if mask >> bit & 1]
        characters = Characters.of((self.starts[bit], self.starts[bit + 1] - 1) for bit in runs)
        options: list[Expression] = [characters] if runs else []
        options += [Text(word, whole=True) for word, bit in self.words.items() if mask & bit]
        return options[0] if len(options) == 1 else Group([[option] for option in options])


class GuardedRules:
    """A grammar in which `rules` has the bodies of each nonterminal, each with its file and line.

    `helpers` are the nonterminals that the user did not write: guards, and groups in brackets.
    """

    def __init__(self, source: Source, unit: Unit) -> None:
        self.unit, self.alphabet = unit, TokenBits(source, unit)
        nodes = walk(item for production in source.productions for item in production.items)
        self.names = Names(
            *source.definitions(), *(node for node in nodes if isinstance(node, str))
        )
        self.rules: dict[str, list[tuple[GuardedBody, Place]]] = {}
        self.commitments: list[Commitment] = []
        self.helpers: set[str] = set()
        self.guards: set[str] = set()
        """The helpers that follow `NOT` or `ONCE`."""
        for head, items, place, _, _ in source.productions:
            self._add(head, items, place)

    def bodies(self, name: str) -> list[GuardedBody]:
        return [body for body, _ in self.rules.get(name, ())]

    def _add(self, head: str, items: Sequence[Expression], place: Place) -> None:
        """Add a rule. Each operator among `items` applies to the guard's name after it."""
        rules = self.rules.setdefault(head, [])
        body: list[GuardedSymbol] = []
        operators: list[tuple[Text, int]] = []
        waiting = iter(items)
        for item in waiting:
            if isinstance(item, Text) and item in _OPERATORS:
                self.helpers.add(guard := str(next(waiting)))
                operators.append((item, len(body)))
                if item is not DETERMINISTIC:
                    self.guards.add(guard)
                body.append(Absent(guard) if item is NOT else guard)
            else:
                body += self._symbols(item, place)
        rules.append((tuple(body), place))
        self.commitments += [
            Commitment(operator, head, tuple(body), position, place)
            for operator, position in operators
            if operator is not NOT
        ]

    def _symbols(self, item: Expression, place: Place) -> Iterator[GuardedSymbol]:
        if isinstance(item, str):
            yield item
        elif isinstance(item, Text):
            yield from map(self.alphabet.mask, tokenise(item.text, self.unit))
        elif isinstance(item, Characters):
            yield self.alphabet.mask(item)
        elif item is ANY:
            yield self.alphabet.everything
        elif isinstance(item, Group):
            self.helpers.add(name := self.names.fresh("group"))
            for items in item.alternatives:
                self._add(name, items, place)
            yield name
        else:
            cause = "a grammar with cuts cannot have this class"
            raise GrambitsError(cause, "drop the cuts", place)
