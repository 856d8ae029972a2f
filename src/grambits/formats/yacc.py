"""Read the rules of a yacc or bison file."""

from __future__ import annotations

import re
from itertools import pairwise

from lark import Token

from grambits.errors import Notice
from grambits.formats.escapes import CONTROLS, HEX_CODES, Escapes
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import Action, Syntax, parse, passed_over, productions
from grambits.source.expressions import Expression, Source, Text

_ESCAPES = Escapes(
    CONTROLS | {"a": "\a", "b": "\b", "f": "\f", "v": "\v"},
    f"[0-7]{{1,3}}|{HEX_CODES}",
    keep_others=False,
)
_TOKEN_DIRECTIVES = ("%token", "%term", "%left", "%right", "%nonassoc", "%precedence")


class _Yacc(Syntax):
    name, title = "yacc", "a yacc grammar"

    def text(self, children: list[Token]) -> Expression:
        return Text(_ESCAPES.literal(children[0]))

    def action(self, children: list[tuple[str, Token]]) -> Action:
        return Action(children[0][1].line or 0)


def read(file: GrammarFile) -> Source:
    if not re.search(r"^\s*%%", file.text, re.M):
        file = file._replace(text="%%" + file.text)  # A rule section on its own.
    source = Source()
    aliases: dict[Expression, Expression] = {"YYEOF": Text("")}
    for kind, keyword, *parts in parse(_Yacc, file):
        if kind == "rule":
            source.productions += productions(file, str(keyword), keyword.line, parts[0])
        elif keyword == "%start" and parts:
            source.start = str(parts[0])
        elif keyword in _TOKEN_DIRECTIVES:
            words = [part for part in parts if isinstance(part, Token)]
            source.declared.update(str(word) for word in words if word.type == "NAME")
            for name, alias in pairwise(words):
                if (keyword, name.type, alias.type) == ("%token", "NAME", "STRING"):
                    aliases[str(name)] = Text(_ESCAPES.literal(alias))
                    source.warnings += _doubt(name, alias, file)
    source.productions = [
        rule._replace(items=[aliases.get(item, item) for item in rule.items])
        for rule in source.productions
    ]
    source.declared -= {rule.head for rule in source.productions}
    if source.productions and not source.start:
        source.start = source.productions[0].head
    return passed_over(source)


def _doubt(name: Token, alias: Token, file: GrammarFile) -> list[Notice]:
    """`ARROW "=>"` and `IF "if"` give a spelling, but `NUM "number"` may be a description."""
    if not alias[1].isalpha() or alias[1:-1].lower() == name.lower():
        return []
    remedy = "give it a rule if that only describes it"
    return [Notice(f"{name} is read as the text {alias}", remedy, file.place(name.line), "reading")]
