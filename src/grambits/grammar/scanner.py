"""The data of a scanner, which rules some derivations out and changes the cost of none.

There are two kinds: `Scanner` is ANTLR's lexer, and `Lookarounds` holds patterns that depend on the
text around them. grammar/source builds them, and engines/scanning applies them. Each keeps its own
copy of the nonterminals' names, so that it still fits a grammar that has since lost rules or
nonterminals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from grambits.grammar.classes import Characters, TokenClass


class TokenType(NamedTuple):
    """The type of a token. One that is `ignored` is skipped, or sent to another channel."""

    name: str
    ignored: bool = False


EOF = TokenType("EOF")

Marker = frozenset[TokenType]
"""A symbol that says that a token of one of these types begins here. It ends at the next one."""


class ModeChange(NamedTuple):
    """A lexer command: `mode`, `pushMode` or `popMode`."""

    command: str
    mode: int = 0


class Ending(NamedTuple):
    """What the lexer does when an alternative of one of its rules has matched.

    It makes a token of this `type`, and changes its modes. If there is no type, the text becomes
    part of the next token, as with the command `more`.
    """

    type: TokenType | None
    changes: tuple[ModeChange, ...] = ()


class LexerNode(NamedTuple):
    """A state of the lexer's nondeterministic automaton. Its `targets` are in order of priority.

    read       reads one of `characters`
    end        matches at the end of the text
    call       goes to the rule at its first target, and returns to its second
    stop       returns from a call or, if there was none, ends a match as `ending` says
    choice     goes to any target
    lazy       is the choice of a lazy repeat
    predicate  goes on if some code, which is not run, says so
    """

    kind: Literal["read", "end", "call", "stop", "choice", "lazy", "predicate"]
    targets: tuple[int, ...] = ()
    characters: Characters | None = None
    ending: Ending | None = None


class Network(NamedTuple):
    """The lexer's automaton. `modes` lists the first node of each rule of each mode, in order.

    Mode 0 is the default.
    """

    nodes: tuple[LexerNode, ...]
    modes: tuple[tuple[int, ...], ...]


PlainRule = tuple[int, tuple[int | str | TokenClass, ...]]


class MarkedRule(NamedTuple):
    """A copy of the rule `plain`, with a marker where each of its tokens begins."""

    head: int
    body: tuple[int | str | TokenClass | Marker, ...]
    plain: PlainRule


@dataclass(frozen=True)
class Scanner:
    """ANTLR's lexer, with the marked `rules` that replace the plain rules of the same heads.

    The helper nonterminals that only marked rules use are numbered after those of `names`.
    """

    title: ClassVar[str] = "ANTLR's lexer"
    names: tuple[str, ...]
    network: Network = field(repr=False)
    rules: tuple[MarkedRule, ...] = field(repr=False)


@dataclass(frozen=True)
class Lookarounds:
    """The patterns whose matches depend on the text around them.

    `patterns` has each regular expression that looks past its own text, with the nonterminal that
    derives it. `ignored` has each rule for Lark's ignored text, with its regular expression. Such a
    rule may derive only the one match that Python finds.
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
    """Return a function that moves a head and a body from the numbers of `old_names` to `names`.

    A nonterminal that is no longer in `names` gets a number above them all.
    """
    current = {name: number for number, name in enumerate(names)}
    kept = {old: current[name] for old, name in enumerate(old_names) if name in current}

    def number(old: int) -> int:
        return kept.get(old, len(names) + old)

    def renumbered(head: int, body: Iterable[Any]) -> tuple[int, tuple[Any, ...]]:
        return number(head), tuple(number(part) if isinstance(part, int) else part for part in body)

    return renumbered
