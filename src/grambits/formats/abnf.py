"""Read ABNF, the notation of the RFCs. The file may be the whole text of an RFC."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import Any

from lark import Token

from grambits.errors import Notice
from grambits.formats.escapes import character, span
from grambits.formats.file import GrammarFile, Guesses
from grambits.formats.guessing.detection import PAGE_FOOTER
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
_PAGE_HEADER = r"^\f?[ \t]*(?:RFC [0-9]+|Internet.Draft)[ \t]{2}.*[0-9]{4}[ \t]*$"
_HEAD = re.compile(r"[A-Za-z][\w-]*+[ \t]*+=")
_ONLY_ABNF = re.compile(r'(?>"[^"]*"|<.*|%[\w.-]+|[\w\s=/|*#()\[\]-])*(?:;.*)?')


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
        """Return `<some prose>` as a name, which has no rule."""
        return "DQUOTE" if children[0] == '<">' else " ".join(children[0].split())

    def times(self, children: list[Any]) -> Expression:
        least, star, most = children[0].partition("*")
        return counted(children[1], least, most if star else least)

    def listed(self, children: list[Any]) -> Expression:
        """Return `1#item` as `item *( OWS "," OWS item )` (RFC 9110, section 5.6.1.1)."""
        least, _, most = children[0].partition("#")
        counts = counted(children[1], least, most)
        space = Repeat(Group([[Text(" ")], [Text("\t")]]), 0, None)
        another = Group([[space, Text(","), space, counts.item]])
        more = Repeat(another, max(counts.least - 1, 0), counts.most and counts.most - 1)
        some = Group([[counts.item, more]])
        return some if counts.least else Repeat(some, 0, 0 if counts.most == 0 else 1)


def read(file: GrammarFile) -> Source:
    file, warnings = _without_prose(file)
    source = Source(usual_start=None, warnings=warnings)
    guesses = Guesses(file)
    names: dict[str, Name] = {}  # Names match in either case, and keep their first form.
    defined: set[Name] = set()  # The names that have a rule with `=`. One with `=/` only adds.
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
    source.warnings += [*guesses, *_reading_warnings(file, source)]
    # A core rule uses the other core rules, even where the file defines another `cr`.
    source.productions += core
    return source


def _without_prose(file: GrammarFile) -> tuple[GrammarFile, list[Notice]]:
    """Return the file with its paragraphs and page breaks emptied, and a warning about them.

    A rule goes on in the lines that are indented further than its name (RFC 5234, section 2.2).
    People do not always indent, so a paragraph must also begin after an empty line.
    """
    text, page_breaks = re.subn(f"{PAGE_FOOTER}|{_PAGE_HEADER}", "", file.text, flags=re.M)
    lines = text.replace("\f", "").split("\n")
    prose: list[int] = []
    margin: int | None = None  # The indent of the rule that is being read, if any.
    follows_a_gap = True
    for index, line in enumerate(lines):
        content, indent = line.strip(), len(line.expandtabs()) - len(line.expandtabs().lstrip())
        is_outside = margin is None or (
            follows_a_gap and indent <= margin and content[:1].isalnum()
        )
        is_head = _HEAD.match(content) and (margin is not None or follows_a_gap)
        if is_head and (_ONLY_ABNF.fullmatch(content) or not page_breaks):
            margin = indent
        elif (is_head or is_outside) and content and content[0] != ";":
            # In a file of rules alone, a line with = is more likely a rule with a slip in it.
            if page_breaks or ("=" not in content and len(content.split()) > 1):
                prose.append(index + 1)
                lines[index], margin = "", None
            else:
                margin = indent
        follows_a_gap = not content or content[0] == ";" or (margin is None and content[-1] == ":")
    warnings = []
    if prose:
        cause = f"this line is left out as prose ({len(prose)} in all)"
        remedy = "indent it if it belongs to a rule"
        warnings.append(Notice(cause, remedy, file.place(prose[0]), "reading"))
    return file._replace(text="\n".join(lines)), warnings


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
    """Return a name in the case of its definition. Prose that is another rule's name becomes it."""
    if not isinstance(leaf, Name):
        return leaf
    name = str(names.get(leaf.strip("<>").lower(), leaf))
    return leaf if leaf[0] == "<" and name == rule.head else name


def _reading_warnings(file: GrammarFile, source: Source) -> Guesses:
    guesses = Guesses(file)
    heads = {rule.head.upper(): rule.head for rule in source.productions}
    for piece in re.finditer(r'<[^>]{0,999}>|"[^"\n]*"|;.*|[\w-]+|\|', file.text):
        if piece[0] == "|":
            cause = "`|` is read as in RFC 2616, but without the white space that it implies"
            guesses.add(cause, "use --ignore to allow some", piece.start())
        elif piece[0] in source.library and piece[0] in heads:
            cause = (
                f"{piece[0]} is read as this file's {heads[piece[0]]}, since case does not count"
            )
            guesses.add(cause, "rename that rule if the core rule is meant", piece.start())
    return guesses
