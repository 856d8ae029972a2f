"""Read BNF and EBNF as people and language models write them."""

from __future__ import annotations

import re
from typing import Any

from lark import Token

from grambits.errors import Notice
from grambits.formats.bnf.dialects import TERMINALS
from grambits.formats.bnf.rewriting import Rewriter
from grambits.formats.escapes import CONTROLS, HEX_CODES, Escapes, character, span, themselves
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import (
    Alternatives,
    Syntax,
    counted,
    nodes_in,
    parse,
    productions,
    refusal,
    terminal,
)
from grambits.grammar.classes import Characters
from grambits.grammar.regular.charsets import category
from grambits.grammar.source.expressions import (
    Expression,
    Name,
    Production,
    Repeat,
    Source,
    Text,
    Without,
)

_LITERALS = Escapes(CONTROLS | themselves("\\'\""), HEX_CODES, keep_others=True)
_CLASSES = Escapes(CONTROLS | {"f": "\f", "v": "\v"}, HEX_CODES, keep_others=False)


class _Bnf(Syntax):
    name, title = "bnf", "a BNF grammar"

    def name_in_angles(self, children: list[Token]) -> Expression:
        return children[0][1:-1]

    def text(self, children: list[Token]) -> Expression:
        return Text(_LITERALS.literal(children[0]))

    def code_point(self, children: list[Token]) -> Expression:
        point = character(int(children[0][2:], 16), children[0])
        return span(point, point, children[0])

    def characters(self, children: list[Token]) -> Expression:
        token = children[0]

        def escape(code: re.Match[str]) -> str:
            return f"\\U{ord(character(int(code[1], 16), token)):08x}"

        return _CLASSES.bracketed(re.sub("#x([0-9A-Fa-f]+)", escape, token[2:-1]), token, _category)

    def special(self, children: list[Token]) -> Expression:
        raise refusal(f"{children[0][1:]} is prose", "say it with rules", children[0])

    def range(self, children: list[Any]) -> Expression:
        return _range(children[0], children[2], children[1])

    def difference(self, children: list[Any]) -> Expression:
        item, minus, excluded = children
        # Taking one character from another would mean nothing: "a"-"z" is a range.
        if _character(item) and _character(excluded):
            return _range(item, excluded, minus)
        return Without(item, excluded)

    def times(self, children: list[Any]) -> Expression:
        """Return `3*x` as three times. `0*x` and `1*x` mean at least so often, as in ABNF."""
        count = children[0][:-1]
        return counted(children[1], count, "" if count in ("0", "1") else count)

    def any_number(self, children: list[Alternatives]) -> Expression:
        return Repeat(self.group(children), 0, None)

    def some(self, children: list[Alternatives]) -> Expression:
        return Repeat(self.group(children), 1, None)

    def sequence(self, children: list[Any]) -> list[Expression]:
        """Return the items, with each `"a" ... "z"` as a range. Only an ellipsis is a `Token`."""
        items: list[Any] = []
        for item in children:
            if len(items) > 1 and isinstance(items[-1], Token):
                items[-2:] = [_range(items[-2], item, items[-1])]
            else:
                items.append(item)
        if len(items) > 1 and (dots := [item for item in items if isinstance(item, Token)]):
            raise _not_a_range(dots[0])
        return items

    def alternatives(self, children: list[Any]) -> Alternatives:
        """Return the alternatives, with the `...` of `"a" | "b" | ... | "z"` as a range."""
        listed = super().alternatives(children)
        whole: Alternatives = []
        for index, (line, items) in enumerate(listed):
            if not (items and isinstance(items[0], Token)):
                whole.append((line, items))
                continue
            neighbours = [near for _, near in listed[max(index - 1, 0) : index + 2]]
            if [len(near) for near in neighbours] != [1, 1, 1]:
                raise _not_a_range(items[0])
            first, last = _range(neighbours[0][0], neighbours[2][0], items[0]).ranges[0]
            if last - first > 1:
                whole.append((line, [Characters(((first + 1, last - 1),))]))
        return whole


def _category(escape: str) -> Characters | None:
    if not re.fullmatch(r"\\[dswDSW]", escape):
        return None
    members = category(escape.lower(), 0)
    return members if escape.islower() else members.complement()


def _character(item: Expression) -> str:
    """Return the one character that `item` stands for, or "" if it is anything else."""
    if isinstance(item, Characters) and item.size == 1:
        return chr(item.ranges[0][0])
    return item.text if isinstance(item, Text) and len(item.text) == 1 else ""


def _range(low: Expression, high: Expression, sign: Token) -> Characters:
    if not (_character(low) and _character(high)):
        raise _not_a_range(sign)
    return span(_character(low), _character(high), sign)


def _not_a_range(sign: Token) -> Exception:
    return refusal(f"`{sign}` is not between two characters", "write out what it means", sign)


def read(file: GrammarFile) -> Source:
    rewriter, source = Rewriter(file, terminal(_Bnf, "LITERAL")), Source()
    for _, head, alternatives in parse(_Bnf, rewriter.rewritten()):
        source.productions += productions(file, head[1:-4], head.line, alternatives)
    source.warnings += rewriter.guesses
    # A rule named start is the start symbol, as in ISLa's BNF, unless another rule uses it.
    if "start" in _used_by([rule for rule in source.productions if rule.head != "start"]):
        source.usual_start = None
    if rewriter.dialect.is_w3c:
        _find_tokens(source, file)
    return source


def _find_tokens(source: Source, file: GrammarFile) -> None:
    """Record the tokens of a grammar such as SPARQL's or Turtle's, and ignore white space.

    Those standards allow white space between tokens, but say so only in prose. Their tokens follow
    a heading. If there is no heading, tokens are the names in capitals, provided that there is a
    rule WS and only tokens use it.
    """
    if heading := re.search(TERMINALS, file.text, re.M):
        place = file.place_of(heading)
        tokens = {rule.head for rule in source.productions if rule.place.line > place.line}
    else:
        tokens = {rule.head for rule in source.productions if rule.head.isupper()}
        others = _used_by([rule for rule in source.productions if rule.head not in tokens])
        inner = _used_by([rule for rule in source.productions if rule.head in tokens])
        if "WS" not in (tokens & inner) - others or source.productions[0].head in tokens:
            return
        place = next(rule.place for rule in source.productions if rule.head == "WS")
    source.tokens = tokens
    source.ignored.append(Production("", [Characters.of((c, c) for c in b" \t\r\n")], place))
    cause, remedy = "white space is allowed between tokens", "add comments with --ignore"
    source.warnings.append(Notice(cause, remedy, place, "reading"))


def _used_by(rules: list[Production]) -> set[Name]:
    return {node for node in nodes_in(rules) if isinstance(node, Name)}
