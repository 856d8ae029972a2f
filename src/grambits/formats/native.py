"""Read the native format, which is NLTK's notation and a little more."""

from __future__ import annotations

import re
from typing import Any

from lark import Token

from grambits.errors import GrambitsError, Place
from grambits.formats.escapes import CONTROLS, HEX, HEX_CODES, Escapes, themselves
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import Syntax, parse, pattern, refusal, terminal
from grambits.grammar.classes import ANY, Unknown
from grambits.source.expressions import Expression, Production, Source, Text
from grambits.tokens import UNITS

_CODES = f"u{HEX}{{4}}"
_LITERALS = Escapes(CONTROLS | themselves("\\'\""), _CODES, keep_others=True)
_NAMES = Escapes(CONTROLS | themselves("\\>"), _CODES, keep_others=True)
_CLASSES = Escapes(CONTROLS, HEX_CODES, keep_others=False)


class _Native(Syntax):
    name, title = "native", "a native grammar"

    def symbol(self, children: list[Token]) -> Expression:
        return _symbol(children[0])

    def characters(self, children: list[Token]) -> Expression:
        return _CLASSES.bracketed(children[0][2:-1], children[0])

    def pattern(self, children: list[Token]) -> Expression:
        return pattern(children[0])

    def unknown(self, children: list[Token]) -> Expression:
        quoted = children[0].removeprefix("%unknown(")[:-1]
        return Unknown(_LITERALS.literal(children[0].update(value=quoted)))

    def features(self, children: list[Any]) -> Expression:
        raise refusal(
            "what follows `[` is not a weight, and feature grammars are not context-free as such",
            "write a number there, or give each combination of features its own name",
            children[1],
        )


def _symbol(token: Token) -> Expression:
    if token[0] in "'\"":
        return Text(_LITERALS.literal(token))
    if token == "%any":
        return ANY
    return Text("") if token == "ε" else _name(token)


def _name(token: Token) -> str:
    return _NAMES.literal(token) if token[0] == "<" else str(token)


def _head(token: Token) -> str:
    return _name(token.update(value=token[: -2 if token[-1] == ">" else -1].rstrip()))


def read(file: GrammarFile) -> Source:
    reader = _Reader(file)
    for statement in parse(_Native, file):
        if isinstance(statement, Token):
            reader.plain(statement)
        elif statement[0] == "directive":
            reader.directive(*statement[1:])
        else:
            reader.rule(statement[1], statement[2][1:])
    return reader.source


class _Reader:
    def __init__(self, file: GrammarFile) -> None:
        self.file, self.source = file, Source(unit="words")
        self.head: str | None = None
        self.heads: dict[str, str] = {}
        self.symbols: dict[str, Expression] = {}
        self.opening = re.compile(rf"\s*+(?:({terminal(_Native, 'HEAD')})|\|)")
        self.parts = re.compile("|".join(terminal(_Native, n) for n in ("SYMBOL", "BAR", "WEIGHT")))

    def plain(self, lines: Token) -> None:
        """Whole lines of symbols, bars and weights, which the parser hands over as one token."""
        symbols, add = self.symbols, self.source.productions.append
        for number, line in enumerate(lines.split("\n"), lines.line or 0):
            if not (opening := self.opening.match(line)):
                continue
            place = Place(self.file.path, number)
            head = self.head_of(opening[1], place)
            items: list[Expression] = []
            weight = None
            for part in self.parts.findall(line, opening.end()):
                if part in symbols:
                    items.append(symbols[part])
                elif part == "|":
                    add(Production(head, items, place, weight))
                    items, weight = [], None
                elif part[0] == "[":
                    weight = float(part[1:-1])
                else:
                    symbols[part] = _symbol(Token("SYMBOL", part, line=number))
                    items.append(symbols[part])
            add(Production(head, items, place, weight))

    def rule(self, opening: Token, options: list[Any]) -> None:
        head = self.head_of(None if opening == "|" else opening, self.file.place(opening.line))
        for bar, (_, items, weight) in zip([opening, *options[1::2]], options[::2], strict=True):
            number = weight and float(weight[1:-1])
            place = self.file.place(bar.line)
            self.source.productions.append(Production(head, items, place, number))

    def head_of(self, written: str | None, place: Place) -> str:
        """The head that a line begins with, or else the one before."""
        if written is not None:
            if written not in self.heads:
                self.heads[written] = _head(Token("HEAD", written, line=place.line))
            self.head = self.heads[written]
        if self.head is None:
            raise GrambitsError("`|` continues no rule", "begin with a name and ->", place)
        return self.head

    def directive(self, keyword: Token, argument: Token | None = None) -> None:
        name, place = keyword[1:].strip(), self.file.place(keyword.line)
        if name == "as_written" and argument is None:
            self.source.as_written = True
        elif name == "start" and argument is not None:
            self.source.start = _name(argument)
        elif name == "tokens" and argument in UNITS:
            self.source.unit = UNITS[UNITS.index(argument)]
        else:
            remedy = "write %start NAME, %tokens words|text|chars, or %as_written"
            raise GrambitsError(f"%{name} has the wrong argument", remedy, place)
