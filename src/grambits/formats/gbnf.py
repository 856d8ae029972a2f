"""Read GBNF, the notation of llama.cpp."""

from __future__ import annotations

from lark import Token

from grambits.formats.escapes import CONTROLS, HEX_CODES, Escapes
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import Syntax, parse, productions, refusal
from grambits.grammar.classes import ANY
from grambits.source.expressions import Expression, Source, Text

_ESCAPES = Escapes(CONTROLS, HEX_CODES, keep_others=False)


class _Gbnf(Syntax):
    name, title = "gbnf", "a GBNF grammar"

    def text(self, children: list[Token]) -> Expression:
        return Text(_ESCAPES.literal(children[0]))

    def characters(self, children: list[Token]) -> Expression:
        return _ESCAPES.bracketed(children[0][1:-1], children[0])

    def wildcard(self, children: list[Token]) -> Expression:
        return ANY

    def model_token(self, children: list[Token]) -> Expression:
        raise refusal(f"{children[0]} is a model's token, not text", "quote its text", children[0])


def read(file: GrammarFile) -> Source:
    source = Source()
    for _, head, alternatives in parse(_Gbnf, file):
        source.productions += productions(file, str(head), head.line, alternatives)
        source.start = "root" if head == "root" else source.start
    return source
