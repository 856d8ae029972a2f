"""Sets of characters that Unicode defines, and how to write a set in a regular expression."""

from __future__ import annotations

import re
from array import array
from functools import cache, lru_cache

from grambits.grammar.classes import LAST_CHARACTER, SURROGATES, Characters

_LAST_CASED = 0x1FFFF
"""No character above this has an upper or a lower case."""


@cache
def category(escape: str, flags: int) -> Characters:
    r"""Return the characters that `\d`, `\s` or `\w` matches."""
    runs = re.finditer(f"{escape}+", _every_character(), flags)
    return Characters.of((run.start(), run.end() - 1) for run in runs)


@lru_cache(maxsize=256)
def unicode_set(members: str) -> Characters | None:
    r"""Return the characters of a class such as `\p{Lu}`, or None if the property is unknown."""
    import regex

    try:
        runs = regex.finditer(f"{members}+", _every_character(), regex.VERSION1)
    except regex.error:
        return None
    return Characters.of((run.start(), run.end() - 1) for run in runs)


@lru_cache(maxsize=4096)
def in_either_case(characters: Characters, flags: int) -> Characters:
    """Return the characters that a class of `characters` matches when case is ignored."""
    others = re.findall(class_regex(characters), _cased_characters(), flags | re.IGNORECASE)
    return Characters.of([*characters.ranges, *((ord(other), ord(other)) for other in others)])


def in_lower_case(characters: Characters) -> Characters:
    """Return those of the characters that `str.lower` leaves as they are."""
    return characters.without(Characters.of((ord(c), ord(c)) for c in _capitals()))


@lru_cache(maxsize=4096)
def with_upper_case(characters: Characters) -> Characters:
    """Return the characters together with those whose lower case is among them."""
    capitals = (ord(c) for c in _capitals() if c.lower() in characters)
    return characters.union(Characters.of((code, code) for code in capitals))


def escaped(text: str) -> str:
    """Return `text` escaped for a regular expression, inside or outside brackets.

    The result is on one line, and is safe between slashes.
    """
    return "".join(map(_escaped_character, text))


def class_regex(characters: Characters) -> str:
    if not characters.ranges:
        return r"[^\s\S]"
    members = (
        f"{escaped(chr(low))}-{escaped(chr(high))}"
        if high - low > 1
        else escaped("".join(map(chr, range(low, high + 1))))
        for low, high in characters.ranges
    )
    return f"[{''.join(members)}]"


def shortest_class_regex(characters: Characters) -> str:
    """Return a class for the characters, negated with `^` if that is shorter."""
    others = characters.complement().without(SURROGATES)
    negated = "[^" + class_regex(others)[1:] if others.ranges else r"[\x00-\U0010ffff]"
    plain = class_regex(characters) if characters.ranges else r"[^\x00-\U0010ffff]"
    return min(plain, negated, key=len)


def _escaped_character(character: str) -> str:
    if character == '"':
        return r"\x22"  # Lark drops a backslash before a quote.
    if not character.isprintable():
        return character.encode("unicode_escape").decode()
    return r"\/" if character == "/" else re.escape(character)


@cache
def _every_character() -> str:
    return array("I", range(LAST_CHARACTER + 1)).tobytes().decode("utf-32", "surrogatepass")


@cache
def _capitals() -> str:
    return "".join(c for c in _cased_characters() if c.lower() != c)


@cache
def _cased_characters() -> str:
    return "".join(c for c in map(chr, range(_LAST_CASED)) if c.lower() != c or c.upper() != c)
