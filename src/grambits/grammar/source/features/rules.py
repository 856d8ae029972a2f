"""Rules whose nonterminals have arguments."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grambits.errors import Place
from grambits.grammar.classes import Characters
from grambits.grammar.source.expressions import Expression


class Unbound:
    """A variable. Two are the same only if they are one object."""

    __slots__ = ()


Value = Hashable
"""An `Unbound`, a tuple of a functor and its arguments, or else an atom."""

Bindings = dict[Unbound, Value]


@dataclass(frozen=True)
class Computed:
    """The functor of a value that only running `text` would give. Its arguments are the inputs."""

    text: str


class Relation(NamedTuple):
    """A nonterminal or, if `is_condition`, a relation that derives no tokens."""

    name: str
    arity: int
    is_condition: bool = False


class Goal(NamedTuple):
    predicate: Relation
    arguments: tuple[Value, ...]


class TokenGoal(NamedTuple):
    """One token, which a variable may stand for."""

    arguments: tuple[Value]


@dataclass(frozen=True)
class Constant:
    """A number or a string, which does not unify with the atom that has the same text."""

    kind: Literal["number", "string"]
    text: str


@dataclass(frozen=True)
class ValueCheck:
    """One character must be among `members`. Without them, two values must differ.

    A check that `waits` gives the same result whether its values are bound before it or after it.
    """

    members: Characters | None = None
    waits: bool = False


class CheckGoal(NamedTuple):
    arguments: tuple[Value, ...]
    check: ValueCheck


class Plain(NamedTuple):
    """A part of a rule in which nothing varies."""

    expression: Expression
    arguments: tuple[()] = ()


BodyPart = Goal | TokenGoal | CheckGoal | Plain


class FeatureRule(NamedTuple):
    head: Goal
    body: Sequence[BodyPart]
    place: Place


def subterms(value: Value) -> Iterator[Value]:
    """Yield `value` and all that is in it, functors included."""
    waiting = [value]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, tuple):
            waiting += reversed(value)


def variables_in(value: Value) -> list[Unbound]:
    return [part for part in subterms(value) if isinstance(part, Unbound)]


def depth(value: Value) -> int:
    return 1 + max(map(depth, value), default=0) if isinstance(value, tuple) else 0
