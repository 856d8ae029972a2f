"""Build terms from the flat symbols of a program.

f/2  a  [  b  ]        becomes        Term(f/2, [Term(a), Term(OPEN, [Term(b)])])
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from grambits.grammar.trees.outline import Inner, flatten, walk
from grambits.prolog.symbols import (
    CLOSE,
    COMMA,
    INNER,
    OPEN,
    OR,
    STOP,
    Functor,
    ProgramSymbol,
    Variable,
)


@dataclass(eq=False, slots=True)
class Term:
    """A symbol and its arguments. A list is OPEN, with its elements and any BAR as arguments."""

    symbol: ProgramSymbol
    arguments: list[Term] = field(default_factory=list)


def terms(symbols: Iterable[ProgramSymbol]) -> list[Term]:
    """Return the terms in a sequence of symbols. Raise ValueError if one is not complete."""
    top = Term(OPEN)
    path = [top]
    for symbol in symbols:
        if symbol is CLOSE:
            if path[-1].symbol is not OPEN or path[-1] is top:
                raise ValueError("no list to close")
            path.pop()
        else:
            path[-1].arguments.append(term := Term(symbol))
            if symbol is OPEN or isinstance(symbol, Functor):
                path.append(term)
        while _has_all_arguments(path[-1]):
            path.pop()
    if path[-1] is not top:
        raise ValueError("a term is not complete")
    return top.arguments


def _has_all_arguments(term: Term) -> bool:
    return isinstance(term.symbol, Functor) and len(term.arguments) == term.symbol.arity


def frontier(goals: Sequence[Term]) -> tuple[list[tuple[Term, bool]], list[Inner[Term]]]:
    """Return the leaves of a DCG body, and the tree nodes that its `inner` goals put above them.

    A leaf is a goal with False, or an element of a list with True.
    """
    return flatten(piece for goal in goals for piece in walk((goal, False), _branch))


def _branch(item: tuple[Term, bool]) -> tuple[Term | None, list[tuple[Term, bool]]] | None:
    term, is_element = item
    if is_element:
        return None
    if term.symbol is OPEN or term.symbol == COMMA:
        return None, [(argument, term.symbol is OPEN) for argument in term.arguments]
    if term.symbol == INNER:
        return term.arguments[0], [(term.arguments[1], False)]
    return None


def alternatives(goal: Term) -> Iterator[Term]:
    """Yield the goals that `;` joins."""
    waiting = [goal]
    while waiting:
        goal = waiting.pop()
        if goal.symbol == OR:
            waiting += reversed(goal.arguments)
        else:
            yield goal


def clause_terms(symbols: Iterable[ProgramSymbol]) -> Iterator[list[Term]]:
    """Yield the head, the neck and the goals of each clause."""
    clause: list[Term] = []
    for term in terms(symbols):
        if term.symbol is STOP:
            yield clause
            clause = []
        else:
            clause.append(term)


def subterms(*roots: Term) -> Iterator[Term]:
    """Yield the terms and all that is in them, in the order in which they are written."""
    waiting = list(reversed(roots))
    while waiting:
        yield (term := waiting.pop())
        waiting += reversed(term.arguments)


def variables_of(*roots: Term) -> list[Variable]:
    """Return the distinct variables in the terms, in the order in which they are written."""
    symbols = dict.fromkeys(term.symbol for term in subterms(*roots))
    return [symbol for symbol in symbols if isinstance(symbol, Variable)]
