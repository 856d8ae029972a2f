"""A Prolog program as a flat list of symbols of ten kinds.

`np --> [the], n.` is np, ARROW, OPEN, "the", CLOSE, n, STOP.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

KINDS = 10
NAME, WORD, VARIABLE = range(3)


@dataclass(frozen=True)
class Functor:
    """The name of a head, a goal or a compound term. Its arguments follow it."""

    text: str
    arity: int
    kind: ClassVar[int] = NAME


@dataclass(frozen=True)
class Variable:
    """A variable. They are numbered by first appearance in their clause."""

    number: int
    kind: ClassVar[int] = VARIABLE


@dataclass(frozen=True, eq=False)
class Punctuation:
    """A punctuation mark. Each one is a kind of its own."""

    text: str
    kind: int


MARKS = {
    kind: Punctuation(text, kind)
    for kind, text in enumerate(("[", "|", "]", "-->", ":-", ".", ""), 3)
}
OPEN, BAR, CLOSE, ARROW, NECK, STOP, END = MARKS.values()

ONE_OF = Functor("one_of", 1)
MATCHING = Functor("matching", 1)
UNKNOWN = Functor("unknown", 1)
INNER = Functor("inner", 2)
HELPERS = (ONE_OF, MATCHING, UNKNOWN, INNER)
"""The goals that an export defines for itself."""

SUPPORT_PREFIX = "gb_"
"""The prefix of the predicates that implement an export's `derivation/3` and `sentence/1`."""

COMMA = Functor(",", 2)
OR = Functor(";", 2)
SETTING = Functor("grambits", 1)
"""An export's start symbol, token unit and weights are facts of this name."""

ProgramSymbol = int | str | Functor | Variable | Punctuation
"""A string is a word. An integer is an abstract name without arguments, such as a nonterminal."""
