"""The expressions of ANTLR 4."""

from __future__ import annotations

from functools import partial

from lark import Token

from grambits.formats.escapes import CONTROLS, HEX, Escapes, span
from grambits.formats.syntax import Action, Syntax, refusal
from grambits.grammar.classes import ANY, Characters
from grambits.regular.charsets import unicode_property
from grambits.source.expressions import End, Expression, Text, Without

_ESCAPES = Escapes(
    CONTROLS | {"b": "\b", "f": "\f"}, rf"u{HEX}{{4}}|u\{{{HEX}+\}}", keep_others=False
)


class Antlr(Syntax):
    name, title = "antlr", "an ANTLR grammar"

    def token_reference(self, children: list[Token]) -> Expression:
        return End() if children[0] == "EOF" else str(children[0])

    def text(self, children: list[Token]) -> Expression:
        return Text(_ESCAPES.literal(children[0]))

    def range(self, children: list[Token]) -> Expression:
        low, high = (_ESCAPES.decode(end[1:-1], end) for end in children)
        return span(low, high, children[0])

    def set(self, children: list[Token]) -> Expression:
        token = children[0]
        return _ESCAPES.characters(token[1:-1], token, partial(_property, token))

    def wildcard(self, children: list[Token]) -> Expression:
        return ANY

    def negation(self, children: list[Expression]) -> Expression:
        return Without(ANY, children[0])

    def action(self, children: list[tuple[str, Token]]) -> Action:
        return Action(children[0][1].line or 0)


def _property(token: Token, escape: str) -> Characters | None:
    if not escape.startswith(("\\p{", "\\P{")):
        return None
    members = unicode_property(escape[3:-1])
    if members is None:
        raise refusal(f"{escape} is no Unicode property", "check its name", token)
    return members if escape[1] == "p" else members.complement()
