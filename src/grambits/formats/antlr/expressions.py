"""Build the expressions of an ANTLR 4 grammar while it is parsed: literals, sets and actions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from lark import Token

from grambits.base.files import SURROGATE
from grambits.formats.escapes import CONTROLS, HEX, Escapes, Ranges, span
from grambits.formats.syntax import Syntax, refusal
from grambits.grammar.classes import ANY, Characters
from grambits.grammar.regular.charsets import unicode_set
from grambits.grammar.source.expressions import End, Expression, Group, Predicate, Text, Without

_ESCAPES = Escapes(
    CONTROLS | {"b": "\b", "f": "\f"}, rf"u{HEX}{{4}}|u\{{{HEX}+\}}", keep_others=False
)

_KEYCAPS_AND_FLAGS = r"[\p{Regional_Indicator}*#0-9\xa9\xae\u2122\u3030\u303d]"
# The Unicode properties that only ANTLR has, or that it reads differently from the regex package.
_ANTLR_PROPERTIES = {
    "idc": r"\p{ID_Continue}",
    "vs": r"\p{Variation_Selector}",
    "control": r"\p{C}",
    "ep": r"[\p{Extended_Pictographic}--\p{Emoji}]",
    "extended_pictographic": r"[\p{Extended_Pictographic}--\p{Emoji}]",
    "emojirk": _KEYCAPS_AND_FLAGS,
    "emojinrk": rf"[\p{{Emoji}}--{_KEYCAPS_AND_FLAGS}]",
    "emojipresentation=emojidefault": r"\p{Emoji_Presentation}",
    "emojipresentation=textdefault": r"[\p{Emoji}--\p{Emoji_Presentation}]",
    "emojipresentation=text": r"\P{Emoji}",
}


@dataclass(frozen=True)
class WrittenSet(Characters):
    """A set that keeps its ranges as they were `listed`, since `caseInsensitive` works on those."""

    listed: tuple[tuple[int, int], ...]

    def resolved(self, either_case: bool) -> Characters:
        others = [cased for pair in self.listed if either_case for cased in _in_both_cases(*pair)]
        return Characters.of([*self.ranges, *others])


def _in_both_cases(low: int, high: int) -> Ranges:
    """Return a range in lower and in upper case, or nothing where ANTLR leaves it alone.

    ANTLR converts only the two ends of a range, and only if that keeps its width.
    """
    lower, upper = (
        (_converted(low, convert), _converted(high, convert)) for convert in (str.lower, str.upper)
    )
    is_mixed = (lower[0] == low) != (lower[1] == high)
    return [] if is_mixed or lower[1] - lower[0] != upper[1] - upper[0] else [lower, upper]


def _converted(point: int, convert: Callable[[str], str]) -> int:
    other = convert(chr(point))
    return ord(other) if len(other) == 1 else point


class Antlr(Syntax):
    name, title = "antlr", "an ANTLR grammar"

    def token_reference(self, children: list[Token]) -> Expression:
        return End() if children[0] == "EOF" else str(children[0])

    def text(self, children: list[Token]) -> Expression:
        text = _ESCAPES.decode(children[0][1:-1], children[0])
        if not text:
            return Group([[]])
        # ANTLR reads code points, so half of a surrogate pair matches nothing.
        return Characters(()) if SURROGATE.search(text) else Text(text)

    def range(self, children: list[Token]) -> Expression:
        low, high = (_ESCAPES.decode(end[1:-1], end) for end in children)
        ranges = span(low, high, children[0]).ranges
        return WrittenSet(ranges, ranges)

    def set(self, children: list[Token]) -> Expression:
        token = children[0]
        listed, in_properties = _ESCAPES.ranges(token[1:-1], token, partial(_property, token))
        return WrittenSet(Characters.of(listed + in_properties).ranges, tuple(listed))

    def negation(self, children: list[Expression]) -> Expression:
        return Without(ANY, children[0])

    def predicate(self, children: list[tuple[str, Token]]) -> Predicate:
        return Predicate(children[0][1].line or 0)


def _property(token: Token, escape: str) -> Characters | None:
    if not escape.startswith(("\\p{", "\\P{")):
        return None
    name = escape[3:-1]
    members = unicode_set(_ANTLR_PROPERTIES.get(name.lower().replace("-", "_"), rf"\p{{{name}}}"))
    if members is None:
        raise refusal(f"{escape} is no Unicode property", "check its name", token)
    return members if escape[1] == "p" else members.complement()
