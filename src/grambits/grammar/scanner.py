"""What rules derivations out without changing a cost: ANTLR's lexer, or a pattern's context.

This is only data. `source` makes it, and `scanning` applies it. Its nonterminals are numbered by
its own `names`, so it still fits a grammar that has lost rules or nonterminals since.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from grambits.grammar.classes import Characters, TokenClass


class TokenType(NamedTuple):
    """What a lexer calls a token. One that is `ignored` is skipped, or sent to another channel."""

    name: str
    ignored: bool = False


EOF = TokenType("EOF")

Mark = frozenset[TokenType]
"""In a body: a token of one of these types begins here. It lasts until the next mark."""


class ModeChange(NamedTuple):
    """`command` is `mode`, `pushMode` or `popMode`."""

    command: str
    mode: int = 0


class Ending(NamedTuple):
    """What an alternative of a lexer rule does. Without a `type`, the token goes on (`more`)."""

    type: TokenType | None
    changes: tuple[ModeChange, ...] = ()


class LexerNode(NamedTuple):
    """A node of the lexer's network. It leads to `targets`, best first.

    `read` takes one of `characters`, and `end` the end of the text. `call` goes to its first
    target, and comes back to its second at a `stop`. A `stop` with nowhere to go back to ends a
    match, as `ending` says. `choice`, `lazy` (a lazy repeat's choice) and `predicate` are free.
    """

    kind: Literal["read", "end", "call", "stop", "choice", "lazy", "predicate"]
    targets: tuple[int, ...] = ()
    characters: Characters | None = None
    ending: Ending | None = None


class Network(NamedTuple):
    """`modes` has the first node of each rule of each mode, in order. Mode 0 is the default."""

    nodes: tuple[LexerNode, ...]
    modes: tuple[tuple[int, ...], ...]


PlainRule = tuple[int, tuple[int | str | TokenClass, ...]]


class MarkedRule(NamedTuple):
    """A copy of the rule `plain` that says where its tokens begin."""

    head: int
    body: tuple[int | str | TokenClass | Mark, ...]
    plain: PlainRule


@dataclass(frozen=True)
class Scanner:
    """`rules` replace those of their heads. Their helpers are numbered after the `names`."""

    title: ClassVar[str] = "ANTLR's lexer"
    names: tuple[str, ...]
    network: Network = field(repr=False)
    rules: tuple[MarkedRule, ...] = field(repr=False)


@dataclass(frozen=True)
class Lookarounds:
    """The patterns whose matches depend on the text around them.

    `patterns` look past their text. Each has the nonterminal of its automaton's first state.
    `ignored` has the rules for Lark's ignored text, each with the regular expression whose one
    match it must take.
    """

    names: tuple[str, ...]
    patterns: tuple[tuple[int, str], ...]
    ignored: tuple[tuple[PlainRule, str], ...] = ()

    @property
    def title(self) -> str:
        titles = ["the lookarounds that look past a token"] if self.patterns else []
        if self.ignored:
            titles.append("Lark's rule for where ignored text ends")
        return " and ".join(titles)


def renumbering(
    old_names: Sequence[str], names: Sequence[str]
) -> Callable[[int, Iterable[Any]], tuple[int, tuple[Any, ...]]]:
    """Return a function that numbers a head and a body by `names`. Lost names come after those."""
    current = {name: number for number, name in enumerate(names)}
    kept = {old: current[name] for old, name in enumerate(old_names) if name in current}

    def number(old: int) -> int:
        return kept.get(old, len(names) + old)

    def renumbered(head: int, body: Iterable[Any]) -> tuple[int, tuple[Any, ...]]:
        return number(head), tuple(number(part) if isinstance(part, int) else part for part in body)

    return renumbered
