"""Read ABNF, the notation of the RFCs."""

from __future__ import annotations

from typing import Any

from lark import Token

from grambits.errors import GrambitsError
from grambits.formats.escapes import character, span
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import Syntax, counted, parse, productions, refusal
from grambits.source.expressions import Expression, Group, Name, Source, Text, substituted, walk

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
        return str(children[0])

    def times(self, children: list[Any]) -> Expression:
        least, star, most = children[0].partition("*")
        return counted(children[1], least, most if star else least)


def read(file: GrammarFile) -> Source:
    source, spellings = Source(), dict[str, Name]()
    for part in (file, GrammarFile(CORE_RULES, "the core rules")):
        for _, head, alternatives in parse(_Abnf, part):
            if part is not file and head.lower() in spellings:
                continue
            name = spellings.setdefault(head.lower(), str(head))
            source.productions += productions(part, name, head.line, alternatives)
            if part is not file:
                source.library.add(name)

    def as_defined(leaf: Expression) -> Expression:
        return spellings.get(leaf.strip("<>").lower(), leaf) if isinstance(leaf, Name) else leaf

    for index, rule in enumerate(source.productions):
        items = [substituted(item, as_defined) for item in rule.items]
        source.productions[index] = rule._replace(items=items)
        for node in walk(items):
            if isinstance(node, Name) and node.startswith("<"):
                raise GrambitsError(f"{node} is prose", "say it with rules", rule.place)
    return source
