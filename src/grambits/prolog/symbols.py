"""A Prolog program as a flat list of symbols of ten kinds.

`np --> [the], n.` is np, ARROW, OPEN, "the", CLOSE, n, STOP.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

KINDS = 10
NAME, WORD, VARIABLE = range(3)


@dataclass(frozen=True)
class Name:
    """The name of a head, a goal or a compound term. Its arguments follow it."""

    text: str
    arity: int
    kind: ClassVar[int] = NAME


@dataclass(frozen=True)
class Variable:
    """Variables are numbered by first appearance in their clause."""

    number: int
    kind: ClassVar[int] = VARIABLE


@dataclass(frozen=True, eq=False)
class Mark:
    """Punctuation. Each mark is a kind of its own."""

    text: str
    kind: int


MARKS = {
    kind: Mark(text, kind) for kind, text in enumerate(("[", "|", "]", "-->", ":-", ".", ""), 3)
}
OPEN, BAR, CLOSE, ARROW, NECK, STOP, END = MARKS.values()

ONE_OF = Name("one_of", 1)
MATCHING = Name("matching", 1)
UNKNOWN = Name("unknown", 1)
INNER = Name("inner", 2)
HELPERS = (ONE_OF, MATCHING, UNKNOWN, INNER)
"""The goals that an export defines for itself."""

SUPPORT_PREFIX = "gb_"
"""The predicates that serve an export's `derivation/3` and its like have names that start so."""

COMMA = Name(",", 2)
OR = Name(";", 2)
SETTING = Name("grambits", 1)
"""An export's start symbol, token unit and weights are facts of this name."""

ProgramSymbol = int | str | Name | Variable | Mark
"""A string is a word. An integer is an abstract name without arguments, such as a nonterminal."""
