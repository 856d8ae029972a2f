"""Plain rules: the one form that every format becomes, with no groups, repeats or patterns."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from grambits.base.tokens import Unit
from grambits.errors import NOWHERE, Notice, Place
from grambits.grammar.classes import TokenClass
from grambits.grammar.scanner import Lookarounds, Scanner
from grambits.grammar.trees.outline import CLOSE, Inner, Open, Outline, unflatten

Nonterminal = int
"""An index into `Grammar.names`. Names are only for people, so they never affect a score."""

Word = str
Symbol = Nonterminal | Word | TokenClass


class Rule(NamedTuple):
    """One alternative of `head`.

    `weight` is as written, not normalised. A fragment of a tree-substitution grammar is stored as
    the rule from its root to its leaves, with its other nodes in `inner`, parents first.
    """

    head: Nonterminal
    body: tuple[Symbol, ...]
    weight: float = 1.0
    place: Place = NOWHERE
    inner: tuple[Inner[Nonterminal], ...] = ()

    def outline(self) -> Outline[Nonterminal, Symbol]:
        """Return the rule as a tree: its head, above its inner nodes and its body."""
        return [Open(self.head), *unflatten(self.body, self.inner), CLOSE]


class Origin(Protocol):
    """What a grammar was read from, and with which options."""

    def read(self, unit: Unit, *, as_written: bool = False, ignore: str = "") -> Grammar: ...


@dataclass(frozen=True)
class Grammar:
    """A set of rules, in file order. A nonterminal without rules derives nothing.

    `names` are distinct. `helpers` are the nonterminals that the user did not write, such as the
    one for `x*`. Their rules have the file position of the text that they stand for.

    A `scanner` excludes some derivations, as ANTLR's lexer or a lookahead in a pattern does.
    `no_scanner` says that the user asked to do without. `token_patterns` are the regular
    expressions of a Lark file's tokens, which the sampler needs to keep two tokens from running
    together.

    With a `foot`, the rules are the derivations of a tree-adjoining grammar: see `adjoining`.

    An `origin` can read the grammar again for another token unit. Only an unedited grammar has one:
    the constructor does not take it, so `dataclasses.replace` drops it.
    """

    names: tuple[str, ...]
    rules: tuple[Rule, ...]
    start: Nonterminal = 0
    unit: Unit = "words"
    weighted: bool = False
    as_written: bool = False
    scanner: Scanner | Lookarounds | None = None
    no_scanner: bool = False
    foot: Nonterminal | None = None
    token_patterns: tuple[str, ...] = field(default=(), compare=False)
    helpers: frozenset[Nonterminal] = field(default=frozenset(), compare=False)
    path: str = field(default="", compare=False)
    format: str = field(default="", compare=False)
    warnings: tuple[Notice, ...] = field(default=(), compare=False)
    origin: Origin | None = field(default=None, compare=False, init=False)

    @cached_property
    def alternatives(self) -> list[list[int]]:
        """For each nonterminal, the indices of its rules. A rule's key is its position here."""
        alternatives: list[list[int]] = [[] for _ in self.names]
        for index, rule in enumerate(self.rules):
            alternatives[rule.head].append(index)
        return alternatives

    @cached_property
    def classes(self) -> tuple[TokenClass, ...]:
        """The distinct classes, in order of first use."""
        symbols = dict.fromkeys(symbol for rule in self.rules for symbol in rule.body)
        return tuple(symbol for symbol in symbols if isinstance(symbol, TokenClass))

    @cached_property
    def words(self) -> dict[Word, None]:
        """The distinct words, in order of first use."""
        return {word: None for rule in self.rules for word in rule.body if isinstance(word, str)}

    def knows(self, token: str) -> bool:
        """Return whether any word or class of the grammar matches `token`."""
        return token in self.words or any(token in members for members in self.classes)

    def place_of(self, nonterminal: Nonterminal) -> Place:
        """Return the file and line of a nonterminal's first rule."""
        indices = self.alternatives[nonterminal]
        return self.rules[indices[0]].place if indices else Place(self.path)

    def __repr__(self) -> str:
        return f"<Grammar {self.path or self.names[self.start]}: {len(self.rules)} rules>"


def as_read(grammar: Grammar, format: str, origin: Origin) -> Grammar:
    """Return a copy of `grammar` that records its format and its origin."""
    copy = replace(grammar, format=format)
    object.__setattr__(copy, "origin", origin)
    return copy
