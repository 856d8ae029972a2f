"""Copy the plain rules of an ANTLR parser, with a marker where each token begins.

The plain rules no longer show tokens: a literal is just its characters, and `EOF` is nothing. Two
expressions may also share a helper rule although they differ in their tokens, so one plain rule may
get several copies.

    s : 'if' NL? ID (NL | EOF) ;        s       -> 'i' 'f' maybe_1 ID maybe_1
                                        maybe_1 -> NL | ε

    is marked as                        s -> <'if'> 'i' 'f' A <ID> ID B
                                        A -> <NL> NL | ε
                                        B -> <NL> NL | <EOF>
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count, product
from math import prod
from typing import NamedTuple

from grambits.grammar.rules import Nonterminal, Symbol
from grambits.grammar.scanner import EOF, MarkedRule, Marker, TokenType
from grambits.grammar.source.builder import Spaced, SpacedBody
from grambits.grammar.source.expander import Expander, inner_parts, spliced
from grambits.grammar.source.expressions import (
    Action,
    End,
    Expression,
    Group,
    LexerRules,
    Name,
    Repeat,
    Text,
    evaluate,
)


class _Token(NamedTuple):
    marker: Marker
    body: SpacedBody


_END: Marker = frozenset([EOF])

_MarkedBody = tuple[Nonterminal | _Token | Marker, ...]
_Copies = dict[SpacedBody, list[_MarkedBody]]
"""The marked copies of each plain alternative of a nonterminal. Nearly always there is just one."""


def marked_rules(
    expander: Expander, lexer: LexerRules, start: Name, first: int
) -> list[MarkedRule]:
    """Return the marked copies of the rules that `expander` has made.

    `start` is the user's start symbol, and `first` that of the plain rules.
    """
    copier, builder, source = _RuleCopier(expander, lexer), expander.builder, expander.source
    for name, productions in expander.definitions.items():
        if name not in source.tokens and name in builder.numbers:
            head = builder.numbers[name]
            copier.define(head, head, copier.copies(rule.items for rule in productions))
    if (skip := builder.skip) is not None:
        for ignored in source.ignored:
            body = (*builder.wrapped(expander.body(ignored.items)), skip)
            marker = frozenset([TokenType(ignored.head, ignored=True)])
            copier.rules.append(MarkedRule(skip, (marker, *body), (skip, body)))
        for head, body in ((skip, ()), (first, (skip, builder.numbers[start]))):
            copier.rules.append(MarkedRule(head, body, (head, body)))
    return list(dict.fromkeys(copier.rules))


class _RuleCopier:
    """Walks the expressions as `Expander` did, and pairs each plain body with its marked copies."""

    def __init__(self, expander: Expander, lexer: LexerRules) -> None:
        self.expander, self.builder, self.lexer = expander, expander.builder, lexer
        self.rules: list[MarkedRule] = []
        self.known: dict[Expression, list[_MarkedBody]] = {}
        self.helpers: dict[Hashable, Nonterminal] = {}
        self.numbers = count(len(self.builder.numbers))

    def plain(self, items: Sequence[Expression]) -> SpacedBody:
        return self.expander.body(items, spaced=self.builder.skip is not None)

    def sequence(self, items: Sequence[Expression]) -> list[_MarkedBody]:
        parts = [evaluate(item, self.known, self.item, inner_parts) for item in items]
        self.builder.spend(prod(map(len, parts)) * len(parts))
        return [tuple(chain.from_iterable(choice)) for choice in product(*parts)]

    def item(self, node: Expression) -> list[_MarkedBody]:
        if isinstance(node, Group):
            copies = self.copies(node.alternatives)
            if len(copies) == 1:
                return next(iter(copies.values()))
            if not copies:  # A `~` has left no token, so the plain helper has no rules either.
                return [(self.builder.helper("group", []),)]
            return [(self.helper(self.plain([node])[0], copies),)]
        if isinstance(node, Repeat):
            return self.repeat(node)
        if isinstance(node, End):
            return [(_END,)]
        if isinstance(node, Action):
            return [()]
        if isinstance(node, Name) and node not in self.expander.source.tokens:
            return [(self.builder.numbers[node],)]
        name = self.lexer.literals[node.text] if isinstance(node, Text) else str(node)
        types = [TokenType(name), EOF] if name in self.lexer.closing else [TokenType(name)]
        return [(_Token(frozenset(types), self.expander.body([node])),)]

    def repeat(self, node: Repeat) -> list[_MarkedBody]:
        """Return the marked bodies of `?`, `*` or `+`. ANTLR has no counted repeats."""
        body, copies = self.plain([node.item]), self.sequence([node.item])
        plain_head = self.plain([node])[-1]
        if node.most == 1:
            # Both alternatives of `EOF?` are the empty plain rule. The one without `EOF` is kept.
            return [(self.helper(plain_head, {body: copies, (): [()]}),)]
        key = ("many", plain_head, *copies)
        if key not in self.helpers:
            many = self.helpers[key] = next(self.numbers)
            again = [(*copy, many) for copy in copies]
            self.define(many, plain_head, {(*body, plain_head): again, (): [()]})
        rest = (self.helpers[key],)
        return [copy + rest for copy in copies] if node.least else [rest]

    def copies(self, alternatives: Iterable[Sequence[Expression]]) -> _Copies:
        """Return the copies of some alternatives, merged and folded just as the plain ones were."""
        written = [
            (self.plain(items), self.sequence(items)) for items in map(spliced, alternatives)
        ]
        folds = self.builder.folded(body for body, _ in written)
        merged: _Copies = {}
        for body, copies in written:
            if body in folds:
                body = folds[body]
                whole = body[0].body if isinstance(body[0], Spaced) else body
                copies = [_with_text(copy, whole) for copy in copies]
            merged.setdefault(body, []).extend(copies)
        return {body: _distinct(copies) for body, copies in merged.items()}

    def helper(self, plain_head: Symbol | Spaced, copies: _Copies) -> Nonterminal:
        """Return the marked helper with these alternatives, which is a copy of `plain_head`."""
        key = (plain_head, frozenset(chain.from_iterable(copies.values())))
        if key not in self.helpers:
            self.helpers[key] = next(self.numbers)
            self.define(self.helpers[key], plain_head, copies)
        return self.helpers[key]

    def define(self, head: Nonterminal, plain_head: Symbol | Spaced, copies: _Copies) -> None:
        assert isinstance(plain_head, Nonterminal)
        for body, bodies in copies.items():
            plain = (plain_head, self.builder.wrapped(body))
            for copy in bodies:
                symbols = tuple(chain.from_iterable(map(self.symbols, copy)))
                self.rules.append(MarkedRule(head, symbols, plain))

    def symbols(self, part: Nonterminal | _Token | Marker) -> tuple[Symbol | Marker, ...]:
        """Return the symbols for a part. With ignored text, a token gets a wrapper rule."""
        if not isinstance(part, _Token):
            return (part,)
        text, skip = self.builder.wrapped(part.body), self.builder.skip
        if skip is None:
            return (part.marker, *text)
        if part not in self.helpers:
            self.helpers[part] = head = next(self.numbers)
            wrapper = self.builder.helper("token", [(*text, skip)])
            self.rules.append(
                MarkedRule(head, (part.marker, *text, skip), (wrapper, (*text, skip)))
            )
        return (self.helpers[part],)


def _with_text(copy: _MarkedBody, text: SpacedBody) -> _MarkedBody:
    return tuple(part._replace(body=text) if isinstance(part, _Token) else part for part in copy)


def _distinct(copies: list[_MarkedBody]) -> list[_MarkedBody]:
    """Return the copies of one plain rule, merged so that no derivation is found twice.

    `X | X EOF` becomes `X`, and the copies that are a single token become one with all their types.
    """
    if len(copies) == 1:
        return copies
    kept = dict.fromkeys(copies)
    for copy in list(kept):
        if _END in copy and tuple(part for part in copy if part != _END) in kept:
            del kept[copy]
    tokens, others = [], []
    for copy in kept:
        if len(copy) == 1 and isinstance(copy[0], _Token):
            tokens.append(copy[0])
        else:
            others.append(copy)
    if not tokens:
        return others
    types = frozenset().union(*(token.marker for token in tokens))
    return [(_Token(types, tokens[0].body),), *others]
