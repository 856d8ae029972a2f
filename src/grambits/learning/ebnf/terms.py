"""EBNF as values. Unlike the readers' expressions, equal terms compare equal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

Name = str


class Space(Name):
    """The name of a rule for white space."""


@dataclass(frozen=True)
class Literal:
    text: str


@dataclass(frozen=True)
class Regex:
    """`role` suggests a name for it."""

    regex: str
    role: str = "token"


@dataclass(frozen=True)
class Choice:
    """It is optional if one of its bodies is empty."""

    bodies: tuple[Body, ...]


@dataclass(frozen=True)
class Loop:
    """`body`, at least `least` times, which is 0 or 1."""

    body: Body
    least: int = 0


Term = Name | Literal | Regex | Choice | Loop
Body = tuple[Term, ...]

Rules = dict[Name, list[Body]]
"""The first is the start symbol."""


def either(bodies: Iterable[Body]) -> Body:
    """What stands for any one of the bodies, inside a longer body."""
    distinct = tuple(dict.fromkeys(inner for body in bodies for inner in opened(body)))
    if len(distinct) == 2 and () in distinct:
        only, *rest = max(distinct, key=len)
        if isinstance(only, Loop) and not rest:
            return (Loop(only.body),)
    return distinct[0] if len(distinct) == 1 else (Choice(distinct),)


def opened(body: Body) -> tuple[Body, ...]:
    """The bodies of a lone choice, or else the body itself."""
    return body[0].bodies if len(body) == 1 and isinstance(body[0], Choice) else (body,)


def leaves(body: Body) -> Iterator[Name | Literal | Regex]:
    for term in body:
        if isinstance(term, Choice):
            for inner in term.bodies:
                yield from leaves(inner)
        elif isinstance(term, Loop):
            yield from leaves(term.body)
        else:
            yield term


def substituted(body: Body, stand_in: Callable[[Name], Body]) -> Body:
    """With a body in place of each name."""
    terms: list[Term] = []
    for term in body:
        if isinstance(term, Choice):
            terms += either(substituted(inner, stand_in) for inner in term.bodies)
        elif isinstance(term, Loop):
            terms.append(Loop(substituted(term.body, stand_in), term.least))
        else:
            terms += stand_in(term) if isinstance(term, Name) else (term,)
    return tuple(terms)


def is_space(term: Term) -> bool:
    """Whether it stands for white space alone."""
    match term:
        case Literal(text):
            return text.isspace()
        case Regex(_, role):
            return role == "space"
        case Name():
            return isinstance(term, Space)
    return all(map(is_space, leaves((term,))))
