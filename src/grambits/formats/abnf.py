"""Read ABNF, the notation of the RFCs."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import Any

from lark import Token

from grambits.formats.escapes import character, span
from grambits.formats.file import GrammarFile, Guesses
from grambits.formats.rfc import without_prose
from grambits.formats.syntax import Syntax, counted, parse, productions, refusal
from grambits.grammar.source.expressions import (
    Expression,
    Group,
    Name,
    Production,
    Repeat,
    Source,
    Text,
    substituted,
)

CORE_RULES = """
ALPHA = %d65-90 / %d97-122
BIT = "0" / "1"
CHAR = %d1-127
CR = %d13
CRLF = CR LF
CTL = %d0-31 / %d127
DIGIT = %d48-57
DQUOTE = %d34
HEXDIG = DIGIT / %d65-70 / %d97-102
HTAB = %d9
LF = %d10
LWSP = *(WSP / CRLF WSP)
OCTET = %d0-255
SP = %d32
VCHAR = %d33-126
WSP = SP / HTAB
"""

_BASES = {"b": 2, "d": 10, "x": 16}


class _Abnf(Syntax):
    name, title = "abnf", "an ABNF grammar"

    def text(self, children: list[Token]) -> Expression:
        prefix, _, text = children[0][:-1].partition('"')
        return Text(text, flags="" if prefix.lower() == "%s" else "ai")

    def codes(self, children: list[Token]) -> Expression:
        token = children[0]
        digits = token[2:].replace("-", ".").split(".")
        try:
            points = [character(int(code, _BASES[token[1].lower()]), token) for code in digits]
        except ValueError:
            raise refusal(f"{token} has a digit outside its base", "mend it", token) from None
        if "-" in token:
            return span(points[0], points[1], token)
        return Group([[span(point, point, token) for point in points]])

    def prose(self, children: list[Token]) -> Expression:
        return "DQUOTE" if children[0] == '<">' else " ".join(children[0].split())

    def times(self, children: list[Any]) -> Expression:
        least, star, most = children[0].partition("*")
        return counted(children[1], least, most if star else least)

    def listed(self, children: list[Any]) -> Expression:
        """`1#item` is `item *( OWS "," OWS item )`, as in RFC 9110, section 5.6.1.1."""
        least, _, most = children[0].partition("#")
        counts = counted(children[1], least, most)
        space = Repeat(Group([[Text(" ")], [Text("\t")]]), 0, None)
        another = Group([[space, Text(","), space, counts.item]])
        more = Repeat(another, max(counts.least - 1, 0), counts.most and counts.most - 1)
        some = Group([[counts.item, more]])
        return some if counts.least else Repeat(some, 0, 0 if counts.most == 0 else 1)


def read(file: GrammarFile) -> Source:
    file, warnings = without_prose(file)
    source = Source(usual_start=None, warnings=warnings)
    guesses = Guesses(file)
    names: dict[str, Name] = {}  # Names match in either case, and keep their first spelling.
    defined: set[Name] = set()  # With `=`, where `=/` only adds to a rule.
    for _, head, sign, alternatives in parse(_Abnf, file):
        name = names.setdefault(head.lower(), head.upper() if _extends_core(head, sign) else head)
        if sign == "=" and name in defined:
            cause = f"{name} is defined again, and both count"
            guesses.add(cause, "write =/ if that is meant", head.start_pos)
        if sign == "=":
            defined.add(name)
        source.productions += productions(file, str(name), head.line, alternatives)
    core = [rule for rule in _core_rules() if rule.head not in defined]
    source.library = {rule.head for rule in core} - set(names.values())
    names = {name.lower(): name for name in source.library} | names
    source.productions = [
        rule._replace(items=[substituted(i, partial(_as_defined, names, rule)) for i in rule.items])
        for rule in source.productions
    ]
    source.warnings += [*guesses, *_doubts(file, source)]
    # A core rule uses the other core rules, even where the file has a `cr` of its own.
    source.productions += core
    return source


@cache
def _core_rules() -> list[Production]:
    file = GrammarFile(CORE_RULES, "the core rules")
    return [
        production
        for _, head, _, alternatives in parse(_Abnf, file)
        for production in productions(file, str(head), head.line, alternatives)
    ]


def _extends_core(head: Token, sign: Token) -> bool:
    return sign == "=/" and any(rule.head == head.upper() for rule in _core_rules())


def _as_defined(names: dict[str, Name], rule: Production, leaf: Expression) -> Expression:
    """Prose stays a name without a rule, unless it is just another rule's name."""
    if not isinstance(leaf, Name):
        return leaf
    name = str(names.get(leaf.strip("<>").lower(), leaf))
    return leaf if leaf[0] == "<" and name == rule.head else name


def _doubts(file: GrammarFile, source: Source) -> Guesses:
    guesses = Guesses(file)
    own = {rule.head.upper(): rule.head for rule in source.productions}
    for piece in re.finditer(r'<[^>]{0,999}>|"[^"\n]*"|;.*|[\w-]+|\|', file.text):
        if piece[0] == "|":
            cause = "`|` is read as in RFC 2616, but without the white space that it implies"
            guesses.add(cause, "use --ignore to allow some", piece.start())
        elif piece[0] in source.library and piece[0] in own:
            cause = f"{piece[0]} is read as this file's {own[piece[0]]}, since case does not count"
            guesses.add(cause, "rename that rule if the core rule is meant", piece.start())
    return guesses
