"""Read the native format, which is NLTK's notation and a little more."""

from __future__ import annotations

import re
from typing import Any

from lark import Token

from grambits.base.tokens import UNITS
from grambits.errors import GrambitsError, Place
from grambits.formats import model_file
from grambits.formats.escapes import CONTROLS, HEX, HEX_CODES, Escapes, themselves
from grambits.formats.file import GrammarFile, Guesses, compiled, has_marks
from grambits.formats.nltk import printed as printed_nltk
from grambits.formats.syntax import (
    Alternatives,
    Syntax,
    ignored_as_token,
    parse,
    pattern,
    productions,
    refusal,
    terminal,
)
from grambits.grammar.classes import ANY, Unknown
from grambits.grammar.source.expressions import (
    Expression,
    Production,
    Source,
    Text,
    nltk_word,
    walk,
)

_CODES = f"u{HEX}{{4}}"
_QUOTES = themselves("\\'\"")
_NAMES = Escapes(CONTROLS | themselves("\\>"), _CODES, keep_others=True)
_CLASSES = Escapes(CONTROLS, HEX_CODES, keep_others=False)


class _Native(Syntax):
    name, title = "native", "a native grammar"
    literals = Escapes(CONTROLS | _QUOTES, _CODES, keep_others=True)

    def symbol(self, children: list[Token]) -> Expression:
        token = children[0]
        if token[0] in "'\"":
            return nltk_word(self.literals.literal(token))
        if token == "%any":
            return ANY
        return Text("") if token == "ε" else _name(token)

    def characters(self, children: list[Token]) -> Expression:
        return _CLASSES.bracketed(children[0][2:-1], children[0])

    def pattern(self, children: list[Token]) -> Expression:
        return pattern(children[0])

    def unknown(self, children: list[Token]) -> Expression:
        quoted = children[0].removeprefix("%unknown(")[:-1]
        return Unknown(self.literals.literal(children[0].update(value=quoted)))

    def features(self, children: list[Any]) -> Expression:
        raise refusal(
            "what follows `[` is not a weight, and feature grammars are not context-free as such",
            "write a number there, or give each combination of features its own name",
            children[1],
        )


class _NltkWords(_Native):
    r"""Words seldom hold a tab, so `'\times'` keeps its backslash, as it does for NLTK."""

    literals = Escapes(_QUOTES, _CODES, keep_others=True)


def _name(token: Token) -> str:
    return _NAMES.literal(token) if token[0] == "<" else str(token)


def _head(token: Token) -> str:
    return _name(token.update(value=token[: -2 if token[-1] == ">" else -1].rstrip()))


def read(file: GrammarFile) -> Source:
    if header := re.match(rf"(?>(?:\s|#.*)*){printed_nltk.HEADER}", file.text, re.M):
        return printed_nltk.read(file, header)
    is_ours = model_file.first_line(file) or re.search(r"^[ \t]*%[ \t]*tokens\b", file.text, re.M)
    syntax = _Native if is_ours or file.unit == "chars" or "\\" not in file.text else _NltkWords
    reader = _Reader(file, syntax)
    if not is_ours and "\\" in file.text:
        reader.source.warnings += _escapes_that_nltk_lacks(file, syntax)
    for statement in parse(syntax, file):
        if isinstance(statement, Token):
            reader.plain(statement)
        elif statement[0] == "directive":
            reader.directive(*statement[1:])
        elif statement[0] == "tokens":
            reader.tokens |= {_name(token): file.place(token.line) for token in statement[2:]}
        elif statement[0] == "ignore":
            reader.ignore(*statement[1:])
        else:
            reader.rule(statement[1], statement[2][1:])
    reader.mark_tokens()
    return reader.source


def _escapes_that_nltk_lacks(file: GrammarFile, syntax: type[_Native]) -> Guesses:
    guesses = Guesses(file)
    for piece in re.finditer(f"#.*|{terminal(syntax, 'SYMBOL')}", file.text):
        quote, inside = piece[0][0], piece[0][1:-1]
        # NLTK cannot read a literal with its own quote in it at all.
        if quote not in "'\"" or quote in inside:
            continue
        if syntax.literals.decode(inside, Token("LITERAL", inside)) != inside:
            cause = f"{piece[0][:40]} is read with escapes, which NLTK does not have"
            guesses.add(cause, "double its backslashes, or add a %tokens line", piece.start())
    return guesses


def literals_in(line: str) -> list[str]:
    """As they would be read. A backslash before a quote makes that depend on the whole line."""
    return [found for found in re.findall(terminal(_Native, "SYMBOL"), line) if found[0] in "'\""]


class _Reader:
    def __init__(self, file: GrammarFile, syntax: type[_Native]) -> None:
        self.file, self.source = file, Source(unit="words", usual_start=None)
        self.symbol, marks = syntax().symbol, has_marks(file.text)
        self.head: str | None = None
        self.heads: dict[str, str] = {}
        self.tokens: dict[str, Place] = {}
        self.symbols: dict[str, Expression] = {}
        self.opening = compiled(rf"\s*+(?:({terminal(syntax, 'HEAD')})|\|)", marks=marks)
        parts = (terminal(syntax, name) for name in ("SYMBOL", "BAR", "WEIGHT"))
        self.parts = compiled("|".join(parts), marks=marks)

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
                    symbols[part] = self.symbol([Token("SYMBOL", part, line=number)])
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

    def ignore(self, keyword: Token, alternatives: Alternatives) -> None:
        head = f"%ignore {len(self.source.ignored)}"
        self.source.ignores_as_lark = True
        for production in productions(self.file, head, keyword.line, alternatives):
            if not production.items:
                raise refusal("%ignore has nothing to ignore", "name a token after it", keyword)
            self.source.ignored.append(ignored_as_token(production, self.source))

    def mark_tokens(self) -> None:
        """Mark the names after %token and %ignore as tokens, and the names that those use."""
        for rule in self.source.ignored:
            self.tokens |= {node: rule.place for node in walk(rule.items) if isinstance(node, str)}
        definitions = self.source.definitions() if self.tokens else {}
        waiting = list(self.tokens.items())
        for name, place in waiting:
            if name not in definitions:
                remedy = f"add a rule such as {name} -> %/[a-z]+/"
                raise GrambitsError(f"the token {name} has no rule", remedy, place)
            if name not in self.source.tokens:
                self.source.tokens.add(name)
                for rule in definitions[name]:
                    waiting += [(n, rule.place) for n in walk(rule.items) if isinstance(n, str)]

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
