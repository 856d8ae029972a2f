r"""Decode backslash escapes and classes such as `[a-z\n]`, which differ a little by format."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from lark import Token

from grambits.base.files import SURROGATE
from grambits.formats.syntax import refusal
from grambits.grammar.classes import LAST_CHARACTER, Characters

CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
HEX = "[0-9a-fA-F]"
HEX_CODES = f"x{HEX}{{2}}|u{HEX}{{4}}|U{HEX}{{8}}"

Ranges = list[tuple[int, int]]

NamedSets = Callable[[str], Characters | None]
r"""Returns the set that an escape such as `\d` stands for, or None for any other text."""


class Escapes:
    """The escapes of one format.

    `simple` maps the character after a backslash to its meaning. `numeric` is a regular expression
    for a character code after a backslash. Before any other character, the backslash is kept if
    `keep_others` is true, and else dropped.
    """

    def __init__(self, simple: Mapping[str, str], numeric: str, *, keep_others: bool) -> None:
        self.simple, self.keep_others = simple, keep_others
        self.pattern = rf"\\(?:({numeric})|(.))"

    def decode(self, text: str, token: Token) -> str:
        if "\\" not in text:
            return text
        decoded = re.sub(self.pattern, lambda match: self._meaning(match, token), text, flags=re.S)
        # Two escaped halves of a surrogate pair are one character.
        return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def literal(self, token: Token) -> str:
        """Return the text between the quotes of `token`, decoded."""
        text = self.decode(token[1:-1], token)
        if not text.isascii() and SURROGATE.search(text):
            raise refusal(f"{token} holds half a surrogate pair", "write a whole character", token)
        return text

    def bracketed(self, inside: str, token: Token, named: NamedSets | None = None) -> Characters:
        """Return the class that has `inside` between its brackets. A first `^` negates it."""
        listed, in_sets = self.ranges(inside.removeprefix("^"), token, named)
        members = Characters.of(listed + in_sets)
        return members.complement() if inside.startswith("^") else members

    def ranges(self, inside: str, token: Token, named: NamedSets | None) -> tuple[Ranges, Ranges]:
        """Return the ranges that a class lists, as written, and the ranges of its named sets."""
        member = rf"\\[pP]\{{[^}}]*\}}|{self.pattern.replace('(.)', '.')}|."
        listed: Ranges = []
        in_sets: Ranges = []
        for match in re.finditer(f"(?P<low>{member})(?:-(?P<high>{member}))?", inside, re.S):
            ends = [end for end in match.group("low", "high") if end]
            sets = [named(end) if named else None for end in ends]
            points = [self.decode(end, token) for end in ends]
            if not any(sets) and ends[0].startswith(("\\p{", "\\P{")):
                raise refusal(f"{ends[0]} is not known here", "list its ranges", token)
            if not any(sets):
                listed += span(points[0][-1], points[-1][-1], token).ranges
                continue
            for found, point in zip(sets, points, strict=True):
                if found:
                    in_sets += found.ranges
                else:
                    listed += span(point[-1], point[-1], token).ranges
            if len(ends) == 2:  # Beside a named set, as in [\w-.], a hyphen is itself.
                listed.append((ord("-"), ord("-")))
        return listed, in_sets

    def _meaning(self, match: re.Match[str], token: Token) -> str:
        code, other = match.groups()
        if code is None:
            return self.simple.get(other, match[0] if self.keep_others else other)
        if code.isdigit():
            return character(int(code, 8), token)
        return character(int(code[1:].strip("{}"), 16), token)


def character(code: int, token: Token) -> str:
    if code > LAST_CHARACTER:
        raise refusal(f"{token} is beyond Unicode", "use a code up to 10FFFF", token)
    return chr(code)


def span(low: str, high: str, token: Token) -> Characters:
    """Return the characters from `low` to `high`, both included."""
    if len(low) != 1 or len(high) != 1 or low > high:
        raise refusal(
            f"{low!r} to {high!r} is not a range", "give two characters, the lower first", token
        )
    return Characters(((ord(low), ord(high)),))


def themselves(characters: str) -> dict[str, str]:
    """Return the escapes in which a backslash and a character stand for that character."""
    return {character: character for character in characters}
