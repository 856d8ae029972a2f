"""Copy the plain rules of a parser with a mark where each token begins.

Plain rules have lost that: a literal is just its characters, and `EOF` is nothing. They also share
helpers that a scanner tells apart, so one plain rule may get several copies.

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
from grambits.grammar.scanner import EOF, Mark, MarkedRule, TokenType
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
    mark: Mark
    body: SpacedBody


_END: Mark = frozenset([EOF])

_Marked = tuple[Nonterminal | _Token | Mark, ...]
_Copies = dict[SpacedBody, list[_Marked]]
"""The plain alternatives of one nonterminal, each with its copies. Nearly always there is one."""


def marked_rules(
    expander: Expander, lexer: LexerRules, start: Name, first: int
) -> list[MarkedRule]:
    """`expander` has made the plain rules, which begin at `first`. `start` is the user's."""
    marker, builder, source = _Marker(expander, lexer), expander.builder, expander.source
    for name, productions in expander.definitions.items():
        if name not in source.tokens and name in builder.numbers:
            head = builder.numbers[name]
            marker.define(head, head, marker.copies(rule.items for rule in productions))
    if (skip := builder.skip) is not None:
        for ignored in source.ignored:
            body = (*builder.wrapped(expander.body(ignored.items)), skip)
            mark = frozenset([TokenType(ignored.head, ignored=True)])
            marker.rules.append(MarkedRule(skip, (mark, *body), (skip, body)))
        for head, body in ((skip, ()), (first, (skip, builder.numbers[start]))):
            marker.rules.append(MarkedRule(head, body, (head, body)))
    return list(dict.fromkeys(marker.rules))


class _Marker:
    def __init__(self, expander: Expander, lexer: LexerRules) -> None:
        self.expander, self.builder, self.lexer = expander, expander.builder, lexer
        self.rules: list[MarkedRule] = []
        self.known: dict[Expression, list[_Marked]] = {}
        self.helpers: dict[Hashable, Nonterminal] = {}
        self.numbers = count(len(self.builder.numbers))

    def plain(self, items: Sequence[Expression]) -> SpacedBody:
        return self.expander.body(items, spaced=self.builder.skip is not None)

    def sequence(self, items: Sequence[Expression]) -> list[_Marked]:
        parts = [evaluate(item, self.known, self.item, inner_parts) for item in items]
        self.builder.spend(prod(map(len, parts)) * len(parts))
        return [tuple(chain.from_iterable(choice)) for choice in product(*parts)]

    def item(self, node: Expression) -> list[_Marked]:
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

    def repeat(self, node: Repeat) -> list[_Marked]:
        """`?`, `*` or `+`: a parser rule has no counts."""
        body, copies = self.plain([node.item]), self.sequence([node.item])
        plain_head = self.plain([node])[-1]
        if node.most == 1:
            # `EOF?` has one plain rule, and the copy that asks nothing of it wins.
            return [(self.helper(plain_head, {body: copies, (): [()]}),)]
        key = ("many", plain_head, *copies)
        if key not in self.helpers:
            many = self.helpers[key] = next(self.numbers)
            again = [(*copy, many) for copy in copies]
            self.define(many, plain_head, {(*body, plain_head): again, (): [()]})
        rest = (self.helpers[key],)
        return [copy + rest for copy in copies] if node.least else [rest]

    def copies(self, alternatives: Iterable[Sequence[Expression]]) -> _Copies:
        """Alternatives merge and fold here just as the plain ones did."""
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
        key = (plain_head, frozenset(chain.from_iterable(copies.values())))
        if key not in self.helpers:
            self.helpers[key] = next(self.numbers)
            self.define(self.helpers[key], plain_head, copies)
        return self.helpers[key]

    def define(self, head: Nonterminal, plain_head: Symbol | Spaced, copies: _Copies) -> None:
        assert isinstance(plain_head, Nonterminal)
        for body, own in copies.items():
            plain = (plain_head, self.builder.wrapped(body))
            for copy in own:
                symbols = tuple(chain.from_iterable(map(self.symbols, copy)))
                self.rules.append(MarkedRule(head, symbols, plain))

    def symbols(self, part: Nonterminal | _Token | Mark) -> tuple[Symbol | Mark, ...]:
        if not isinstance(part, _Token):
            return (part,)
        text, skip = self.builder.wrapped(part.body), self.builder.skip
        if skip is None:
            return (part.mark, *text)
        if part not in self.helpers:
            self.helpers[part] = head = next(self.numbers)
            wrapper = self.builder.helper("token", [(*text, skip)])
            self.rules.append(MarkedRule(head, (part.mark, *text, skip), (wrapper, (*text, skip))))
        return (self.helpers[part],)


def _with_text(copy: _Marked, text: SpacedBody) -> _Marked:
    return tuple(part._replace(body=text) if isinstance(part, _Token) else part for part in copy)


def _distinct(copies: list[_Marked]) -> list[_Marked]:
    """The copies of one rule, such that no derivation is found twice: `X | X EOF` is just `X`."""
    if len(copies) == 1:
        return copies
    lone = [copy[0] for copy in copies if len(copy) == 1 and isinstance(copy[0], _Token)]
    kept = dict.fromkeys(copies)
    for copy in list(kept):
        if _END in copy and tuple(part for part in copy if part != _END) in kept:
            del kept[copy]
    if not lone:
        return list(kept)
    any_of_them = _Token(frozenset().union(*(token.mark for token in lone)), lone[0].body)
    others = [copy for copy in kept if not (len(copy) == 1 and isinstance(copy[0], _Token))]
    return [(any_of_them,), *others]
