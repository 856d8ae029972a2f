"""Compile a regular expression, as Python's own parser reads it, to its minimal automaton."""

from __future__ import annotations

import re
import threading
import warnings
from functools import lru_cache
from re import _parser
from typing import Any, NamedTuple

from grambits import limits
from grambits.errors import GrambitsError
from grambits.grammar.classes import Characters
from grambits.regular import charsets
from grambits.regular.determinise import ACCEPT, Budget, Look, Node, determinised, looks_outside
from grambits.regular.dfa import Automaton

_EVERYTHING = Characters(()).complement()
_LINE_FEED = Characters(((10, 10),))
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_BOUNDARIES = {
    "AT_BOUNDARY": r"(?<=\w)(?!\w)|(?<!\w)(?=\w)",
    "AT_NON_BOUNDARY": r"(?<=\w)(?=\w)|(?<!\w)(?!\w)",
}
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_STEPS_FOR_A_NODE = 10
_FILTERS = threading.Lock()  # All threads share the filters of warnings.


@lru_cache(maxsize=1024)
def automaton_of(regex: str) -> Automaton:
    parsed = _parsed(regex)
    return _compiled(parsed, parsed.state.flags, Budget())


class Traits(NamedTuple):
    """`entangled`: its matches depend on its neighbours. `closed`: it ends with one character."""

    entangled: bool
    closed: bool


def traits(regex: str) -> Traits:
    parsed = _parsed(regex)
    operators: set[str] = set()
    waiting: list[Any] = [parsed]
    for part in waiting:
        if isinstance(part, _parser.SubPattern):
            operators.update(operator.name for operator, _ in part.data)
            waiting += [argument for _, argument in part.data]
        elif isinstance(part, list | tuple):
            waiting += part
    entangled = not operators.isdisjoint(["MIN_REPEAT", "ASSERT", "ASSERT_NOT", "AT"])
    while parsed.data and parsed.data[-1][0].name == "SUBPATTERN":
        parsed = parsed.data[-1][1][-1]
    return Traits(entangled, bool(parsed.data) and parsed.data[-1][0].name in _ONE_CHARACTER)


def check_length(regex: str) -> str:
    if len(regex) > limits.PATTERN_CHARACTERS:
        cause = f"a pattern is longer than {limits.PATTERN_CHARACTERS:,} characters"
        raise GrambitsError(cause, "write it as rules")
    return regex


def _parsed(regex: str) -> Any:
    try:
        with _FILTERS, warnings.catch_warnings(action="ignore"):  # Of syntax that may change.
            return _parser.parse(check_length(regex))
    except (re.error, OverflowError, ValueError) as error:
        raise GrambitsError(f"a pattern is not valid: {error}", "use Python's notation") from None


def _compiled(items: Any, flags: int, budget: Budget, *, any_prefix: bool = False) -> Automaton:
    graph = _Graph(budget)
    start = graph.sequence(items, flags, ACCEPT)
    if any_prefix:
        start = graph.add(Node([start]))
        graph.nodes[start].targets.append(graph.add(Node([start], _EVERYTHING)))
    return determinised(graph.nodes, start, budget)


class _Graph:
    """Thompson's construction, from the end backwards: each part is given what follows it."""

    def __init__(self, budget: Budget) -> None:
        self.nodes, self.budget = [Node()], budget

    def add(self, node: Node) -> int:
        self.budget.spend(_STEPS_FOR_A_NODE)
        self.nodes.append(node)
        return len(self.nodes) - 1

    def sequence(self, items: Any, flags: int, then: int) -> int:
        self.budget.spend(1)
        for operator, argument in reversed(items.data):
            then = self.item(operator.name, argument, flags, then)
        return then

    def item(self, operator: str, argument: Any, flags: int, then: int) -> int:
        if operator in _ONE_CHARACTER:
            members = tuple(argument) if operator == "IN" else ((_parser.LITERAL, argument),)
            return self.add(Node([then], _characters(operator, members, flags)))
        if operator == "BRANCH":
            return self.add(Node([self.sequence(items, flags, then) for items in argument[1]]))
        if operator == "SUBPATTERN":
            _, added, removed, items = argument
            removed |= re.ASCII if added & re.UNICODE else 0
            return self.sequence(items, (flags | added) & ~removed, then)
        if operator in ("MAX_REPEAT", "MIN_REPEAT"):
            lazy = operator == "MIN_REPEAT"
            return self.add(Node([self.repeat(argument, flags, then, lazy)], lazy=lazy or None))
        if operator in ("ASSERT", "ASSERT_NOT"):
            return self.add(Node([then], look=self.look(argument, flags, operator == "ASSERT")))
        if operator == "FAILURE":
            return self.add(Node())
        if operator == "AT" and argument.name in _BOUNDARIES:
            return self.sequence(_parsed(_BOUNDARIES[argument.name]), flags, then)
        if operator == "AT" and argument.name == "AT_END_STRING":
            # Like EOF, it matches nothing. The text may go on, so it ends no lazy repeat.
            return self.add(Node([then], lazy=False))
        if operator == "AT":
            raise looks_outside()
        if operator.startswith("GROUPREF"):
            raise GrambitsError("a backreference is not context-free", "spell out its cases")
        raise GrambitsError("a pattern is possessive or atomic", "use a plain repeat or group")

    def repeat(self, argument: Any, flags: int, then: int, lazy: bool) -> int:
        least, most, items = argument
        start, order = then, -1 if lazy else 1
        if most == _parser.MAXREPEAT:
            start = self.add(Node())
            self.nodes[start].targets = [self.sequence(items, flags, start), then][::order]
        else:
            for _ in range(most - least):
                start = self.add(Node([self.sequence(items, flags, start), then][::order]))
        for _ in range(least):
            start = self.sequence(items, flags, start)
        return start

    def look(self, argument: Any, flags: int, wanted: bool) -> Look:
        direction, items = argument
        behind = direction < 0
        automaton = _compiled(items, flags, self.budget, any_prefix=behind)
        return Look(automaton, wanted, items.getwidth()[1] if behind else None)


@lru_cache(maxsize=4096)
def _characters(operator: str, argument: Any, flags: int) -> Characters:
    if operator == "ANY":
        return _EVERYTHING if flags & re.DOTALL else _EVERYTHING.without(_LINE_FEED)
    negated = operator == "NOT_LITERAL"
    listed: list[tuple[int, int]] = []
    categories: list[tuple[int, int]] = []
    for kind, value in argument:
        if kind.name == "NEGATE":
            negated = True
        elif kind.name == "CATEGORY":
            found = charsets.category(_CATEGORIES[value.name.split("_")[-1]], flags & re.ASCII)
            categories += (found.complement() if "_NOT_" in value.name else found).ranges
        else:
            listed.append(value if kind.name == "RANGE" else (value, value))
    members = Characters.of(listed)
    if flags & re.IGNORECASE:
        members = charsets.in_either_case(members, flags & re.ASCII)
    members = Characters.of([*members.ranges, *categories])
    return members.complement() if negated else members
