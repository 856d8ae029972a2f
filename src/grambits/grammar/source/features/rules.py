"""The types for rules whose nonterminals have arguments, such as `np(N) --> det(N), n(N)`."""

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
    """A test that one character is among `members` or, without `members`, that two values differ.

    A check that `waits`, such as `dif/2`, may come before the goal that binds its values.
    """

    members: Characters | None = None
    waits: bool = False


class CheckGoal(NamedTuple):
    arguments: tuple[Value, ...]
    check: ValueCheck


class Plain(NamedTuple):
    """A part of a rule that has no arguments or variables."""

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
