"""Translate rules into DCG clauses. The same clauses are measured, packed and exported.

NP -> 'the' %any N        becomes        np --> [the, _], n.
(S (NP 'it') VP)          becomes        s --> inner(np, [it]), vp.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from grambits.grammar.classes import AnyToken, TokenClass
from grambits.grammar.rules import Rule, Symbol
from grambits.grammar.trees.outline import build
from grambits.prolog.symbols import (
    ARROW,
    CLOSE,
    COMMA,
    INNER,
    OPEN,
    STOP,
    Functor,
    ProgramSymbol,
    Variable,
)

ClassGoal = Callable[[TokenClass], Sequence[ProgramSymbol]]
"""A function that writes a token class as a goal. See `class_goals.py`."""


def clauses(rules: Iterable[Rule], class_goal: ClassGoal) -> list[ProgramSymbol]:
    """Return the symbols of one clause for each rule."""
    program: list[ProgramSymbol] = []
    for rule in rules:
        program += rule.head, ARROW
        if rule.inner:
            _add_fragment(program, build(rule.outline(), _node), class_goal)
        else:
            _add_goals(program, rule.body, class_goal, 0)
        program.append(STOP)
    return program


def _add_goals(
    program: list[ProgramSymbol], body: Sequence[Symbol], class_goal: ClassGoal, variables: int
) -> int:
    """Add the goals for `body`, and return the clause's number of `variables` after them."""
    if not body:
        program += OPEN, CLOSE
    in_list = False
    for symbol in body:
        if isinstance(symbol, int):
            program.append(symbol)
            in_list = False
            continue
        element: ProgramSymbol
        if isinstance(symbol, str):
            element = symbol
        elif isinstance(symbol, AnyToken):
            element = Variable(variables)
            variables += 1
        else:
            program += class_goal(symbol)
            in_list = False
            continue
        if in_list:
            program.insert(-1, element)
        else:
            program += OPEN, element, CLOSE
            in_list = True
    return variables


class _Node(NamedTuple):
    """A node of a fragment. Each of its goals is a node, or the symbols of one plain goal."""

    label: int
    goals: list[_Node | Sequence[Symbol]]


def _node(label: int, children: list[_Node | Symbol]) -> _Node:
    """Return a node in which neighbouring words share one list."""
    node = _Node(label, [])
    for listed, run in groupby(children, lambda child: isinstance(child, str | AnyToken)):
        if listed:
            node.goals.append([child for child in run if not isinstance(child, _Node)])
        else:
            node.goals.extend(child if isinstance(child, _Node) else [child] for child in run)
    return node


def _add_fragment(program: list[ProgramSymbol], root: _Node, class_goal: ClassGoal) -> None:
    """Add `inner(Label, Body)` for each node. A comma inside a Body is sent as a functor."""
    variables = 0
    waiting: list[_Node | Sequence[Symbol] | Functor] = [*reversed(root.goals)]
    while waiting:
        goal = waiting.pop()
        if isinstance(goal, Functor):
            program.append(goal)
        elif isinstance(goal, _Node):
            program += INNER, goal.label
            *others, last = goal.goals or [()]
            waiting.append(last)
            for other in reversed(others):
                waiting += other, COMMA
        else:
            variables = _add_goals(program, goal, class_goal, variables)
