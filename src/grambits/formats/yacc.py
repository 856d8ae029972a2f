"""Read the rules of a yacc or bison file.

Such a file has no lexer. If the text of every token is known, the grammar is over characters.
Otherwise it is over words, and a token such as NUM is the word of its name.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from lark import Token

from grambits.errors import Notice
from grambits.formats.escapes import CONTROLS, HEX, HEX_CODES, Escapes
from grambits.formats.file import GrammarFile, Guesses
from grambits.formats.syntax import Syntax, parse, productions, warn_of_actions
from grambits.grammar.source.expressions import Expression, Source, Text

_ESCAPES = Escapes(
    CONTROLS | {"a": "\a", "b": "\b", "f": "\f", "v": "\v"},
    f"[0-7]{{1,3}}|x{HEX}{{1,8}}|{HEX_CODES}",
    keep_others=False,
)
_TOKEN_DIRECTIVES = ("%token", "%term", "%left", "%right", "%nonassoc", "%binary", "%precedence")
_KINDS_OF_TOKEN = ("number", "identifier", "id", "integer", "name", "string", "variable")


class _Yacc(Syntax):
    name, title = "yacc", "a yacc grammar"

    def text(self, children: list[Token]) -> Token:
        """Keep the token as it is, since a string may be the alias of a declared token."""
        return children[0]


@dataclass
class _Declared:
    """A token that is declared as `%token NAME 258 "alias"`. Number 0 is the end of the input."""

    name: Token
    alias: Token | None = None
    is_end: bool = False

    @property
    def has_text(self) -> bool:
        """Whether the alias is the text, as in `IF "if"`, or describes it, as in `NUM "number"`."""
        if self.alias is None:
            return False
        text = self.alias[1:-1]
        is_keyword = text.lower() in self.name.lower() and text.lower() not in _KINDS_OF_TOKEN
        return is_keyword or not re.search(r"[^\W\d]{2}", text)


def read(file: GrammarFile) -> Source:
    if not re.search(r"^\s*%%|\s%%\s", file.text, re.M):
        file = file._replace(text="%%" + file.text)  # A rule section on its own.
    source, guesses = Source(), Guesses(file)
    tokens = {"YYEOF": _Declared(Token("NAME", "YYEOF"), is_end=True)}
    for kind, keyword, *parts in parse(_Yacc, file):
        if kind == "rule":
            source.productions += productions(file, str(keyword), keyword.line, parts[0])
        elif keyword == "%start" and parts:
            source.start = source.start or str(parts[0])
        elif keyword in _TOKEN_DIRECTIVES:
            _declare(tokens, parts, with_aliases=keyword in ("%token", "%term"))
        if keyword in ("%nonassoc", "%binary"):
            cause = f"precedence is not applied, so a chain that {keyword} forbids is derived"
            guesses.add(cause, "say it with rules if that matters", keyword.start_pos)
    for rule in source.productions:
        tokens.pop(rule.head, None)
    tokens |= {str(token.alias): token for token in tokens.values() if token.alias}
    used = dict.fromkeys(item for rule in source.productions for item in rule.items)
    textless = [
        token
        for item in used
        if isinstance(item, str) and (token := tokens.get(item))
        if not (token.has_text or token.is_end)
    ]
    source.unit = file.unit or ("words" if textless else "chars")
    source.declared = {str(token.name) for token in textless if not token.alias}
    meanings = {item: _meaning(item, tokens, source.unit == "chars", guesses) for item in used}
    source.productions = [
        rule._replace(items=[meanings[item] for item in rule.items]) for rule in source.productions
    ]
    if source.productions and not source.start:
        source.start = source.productions[0].head
    source.warnings += [*guesses, *_described(textless, source, file)]
    warn_of_actions(source)
    return source


def _declare(tokens: dict[str, _Declared], parts: list[Any], *, with_aliases: bool) -> None:
    last = None
    for part in parts:
        if not isinstance(part, Token):
            continue
        if part.type in ("NAME", "CHARACTER"):
            last = tokens.setdefault(str(part), _Declared(part)) if part.type == "NAME" else None
        elif last and part.type == "NUMBER":
            last.is_end = not part.strip("0xX")
        elif last and with_aliases:
            last.alias = part.update(value=part[part.index('"') : part.rindex('"') + 1])


def _meaning(
    item: Expression, tokens: dict[str, _Declared], as_text: bool, guesses: Guesses
) -> Expression:
    """Return what an item of a rule stands for. A token is its text, or over words its name."""
    token = tokens.get(item) if isinstance(item, str) else None
    if token and token.is_end:
        return Text("")
    if token and not as_text:
        return Text(str(token.name), whole=True)
    literal = token.alias if token else item
    if not isinstance(literal, Token):
        return item
    text = _ESCAPES.literal(literal)
    if as_text or not text.isspace():
        return Text(text)
    word = "".join(repr(space)[1:-1].replace(" ", r"\x20") for space in text)
    cause = f"{literal} is read as the word {word}, since white space only separates words"
    guesses.add(cause, "write it so in the corpus", literal.start_pos or 0)
    return Text(word, whole=True)


def _described(textless: list[_Declared], source: Source, file: GrammarFile) -> list[Notice]:
    """Return a warning for each alias that is read as text but looks like a description."""
    remedy = "give it a rule if that only describes it"
    return [
        Notice(f"{name} is read as the text {alias}", remedy, file.place(name.line), "reading")
        for name, alias in {token.name: token.alias for token in textless}.items()
        if alias and source.unit == "chars"
    ]
