"""Rules whose nonterminals have arguments, and the unification of those."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grambits.errors import GrambitsError, Place
from grambits.source.expressions import Expression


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


class Predicate(NamedTuple):
    """A nonterminal or, if `is_condition`, a relation that derives no tokens."""

    name: str
    arity: int
    is_condition: bool = False


class Goal(NamedTuple):
    predicate: Predicate
    arguments: tuple[Value, ...]


class Terminal(NamedTuple):
    """One token, which a variable may stand for."""

    arguments: tuple[Value]


class Different(NamedTuple):
    arguments: tuple[Value, Value]


class Plain(NamedTuple):
    """A part of a rule in which nothing varies."""

    expression: Expression
    arguments: tuple[()] = ()


Part = Goal | Terminal | Different | Plain


class FeatureRule(NamedTuple):
    head: Goal
    body: Sequence[Part]
    place: Place


def subterms(value: Value) -> Iterator[Value]:
    """`value` and all that is in it, functors included."""
    waiting = [value]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, tuple):
            waiting += reversed(value)


def variables_in(value: Value) -> list[Unbound]:
    return [part for part in subterms(value) if isinstance(part, Unbound)]


def depth(value: Value) -> int:
    return 1 + max(map(depth, value), default=0) if isinstance(value, tuple) else 0


def resolved(value: Value, bindings: Bindings) -> Any:
    """`value` with each bound variable replaced, all the way down."""
    value = _bound(value, bindings)
    if isinstance(value, tuple):
        return tuple([resolved(part, bindings) for part in value])
    return value


def unified(first: Value, second: Value, bindings: Bindings) -> Bindings | None:
    """A copy of `bindings` under which the two are equal, if there is one."""
    bindings, pairs = dict(bindings), [(first, second)]
    while pairs:
        left, right = pairs.pop()
        left, right = _bound(left, bindings), _bound(right, bindings)
        if isinstance(right, Unbound):
            left, right = right, left
        if left is right:
            continue
        if isinstance(left, Unbound):
            if isinstance(right, tuple) and left in variables_in(resolved(right, bindings)):
                raise GrambitsError("an argument would contain itself", "use two variables")
            bindings[left] = right
        elif isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
            pairs += zip(left, right, strict=True)
        elif left != right:
            return None
    return bindings


def _bound(value: Value, bindings: Bindings) -> Value:
    while isinstance(value, Unbound) and value in bindings:
        value = bindings[value]
    return value
