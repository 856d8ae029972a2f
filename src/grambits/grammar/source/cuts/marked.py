"""Rules with marks where Prolog commits or looks ahead, and with sets of tokens as bit masks.

A reader gives each condition a nonterminal, its guard, and puts a mark before each use of it:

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

NOT = Text("")
"""The guard after this mark takes no tokens, and must not match here."""
ONCE = Text("")
"""Prolog keeps only the first way in which the guard after this mark matches."""
SETTLED = Text("")
"""Of the ways in which the guard after this mark matches, only one may lead anywhere."""

MARKS = (NOT, ONCE, SETTLED)


class Absent(NamedTuple):
    guard: str


GuardedSymbol = str | int | Absent
"""A nonterminal's name, a bit mask of tokens, or a guard that must not match."""
GuardedBody = tuple[GuardedSymbol, ...]


class Commitment(NamedTuple):
    """The symbol at `position` in this rule of `head` had the mark `ONCE` or `SETTLED`."""

    mark: Text
    head: str
    body: GuardedBody
    position: int
    place: Place


class TokenBits:
    """Each bit stands for a longer word, or for a run of characters that no rule tells apart."""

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


class MarkedRules:
    """`rules` has the bodies of each nonterminal, each with its place. Groups have names here."""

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
        """Those of the helpers that are marked `NOT` or `ONCE`."""
        for head, items, place, _, _ in source.productions:
            self._add(head, items, place)

    def bodies(self, name: str) -> list[GuardedBody]:
        return [body for body, _ in self.rules.get(name, ())]

    def _add(self, head: str, items: Sequence[Expression], place: Place) -> None:
        rules = self.rules.setdefault(head, [])
        body: list[GuardedSymbol] = []
        marked: list[tuple[Text, int]] = []
        waiting = iter(items)
        for item in waiting:
            if isinstance(item, Text) and item in MARKS:
                self.helpers.add(guard := str(next(waiting)))
                marked.append((item, len(body)))
                if item is not SETTLED:
                    self.guards.add(guard)
                body.append(Absent(guard) if item is NOT else guard)
            else:
                body += self._symbols(item, place)
        rules.append((tuple(body), place))
        self.commitments += [
            Commitment(mark, head, tuple(body), position, place)
            for mark, position in marked
            if mark is not NOT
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
            raise GrambitsError(
                "a grammar with cuts cannot have this class", "drop the cuts", place
            )
