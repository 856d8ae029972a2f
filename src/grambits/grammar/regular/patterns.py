r"""Compile a regular expression to its minimal automaton.

Python's own parser reads the expression, so it means just what it means to `re`. Thompson's
construction turns the parse tree into a nondeterministic automaton, which determinise.py makes
deterministic. Anchors such as `\b` and `$` are rewritten as lookarounds.
"""

from __future__ import annotations

import re
import threading
import warnings
from copy import copy
from functools import lru_cache, partial
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from grambits import limits
from grambits.errors import GrambitsError
from grambits.grammar.classes import Characters
from grambits.grammar.regular import charsets
from grambits.grammar.regular.determinise import ACCEPT, Assertion, NfaNode, StepLimit, determinised
from grambits.grammar.regular.dfa import Dfa

_EVERYTHING = Characters(()).complement()
_LINE_FEED = Characters(((10, 10),))
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_ANCHORS = {
    "AT_BOUNDARY": r"(?<=\w)(?!\w)|(?<!\w)(?=\w)",
    "AT_NON_BOUNDARY": r"(?<=\w)(?=\w)|(?<!\w)(?!\w)",
    "AT_BEGINNING": r"(?<![\s\S])",
    "AT_BEGINNING_STRING": r"(?<![\s\S])",
    "AT_END": r"(?![^\n]|\n[\s\S])",
    "AT_END_STRING": r"(?![\s\S])",
}
_LINE_ANCHORS = {"AT_BEGINNING": r"(?<![^\n])", "AT_END": r"(?![^\n])"}
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_STEPS_FOR_A_NODE = 10
_FILTERS = threading.Lock()  # All threads share the filters of warnings.


@lru_cache(maxsize=1024)
def automaton_of(regex: str) -> Dfa:
    """Return the automaton of the texts that the pattern matches when nothing surrounds them."""
    parsed = _parsed(regex)
    return _NfaBuilder(StepLimit(), alone=True).compiled(parsed, parsed.state.flags)[0]


@lru_cache(maxsize=1024)
def in_any_context(regex: str) -> tuple[Dfa, bool]:
    """Return the automaton of the texts that the pattern can match inside a longer text.

    With it comes whether a match depends on that surrounding text.
    """
    parsed, builder = _parsed(regex), _NfaBuilder(StepLimit())
    automaton, looks_outside = builder.compiled(parsed, parsed.state.flags)
    if "" not in automaton:
        return automaton, looks_outside or builder.has_end_anchor
    if looks_outside:
        cause = "a pattern that can match the empty string looks outside its token"
        raise GrambitsError(cause, "join it to the token beside it")
    return automaton, False


def first_matches(regex: str) -> Dfa | None:
    """Return an automaton whose longest match is the one that Python finds.

    There is none for a pattern that looks past its own text.
    """
    parsed, builder = _parsed(regex), _NfaBuilder(StepLimit())
    # Once a lazy thread has matched, the threads that Python would try after it are dropped.
    start = builder.add(NfaNode([builder.sequence(parsed, parsed.state.flags, ACCEPT)], lazy=True))
    automaton, looks_outside = determinised(builder.nodes, start, builder.budget, alone=False)
    return None if looks_outside or builder.has_end_anchor else automaton


def nfa_of(regex: str) -> tuple[list[NfaNode], int]:
    """Return the nondeterministic automaton and its start. Every anchor is an assertion in it."""
    parsed, builder = _parsed(regex), _NfaBuilder(StepLimit(), tests_end=True)
    return builder.nodes, builder.sequence(parsed, parsed.state.flags, ACCEPT)


def python_pattern(regex: str) -> re.Pattern[str]:
    """Return the pattern for Python's own matcher."""
    return _compiled(_parsed(regex))


def widths(regex: str) -> tuple[int, int]:
    """Return the lengths of the shortest and the longest match."""
    least, most = _parsed(regex).getwidth()
    return least, most


class Traits(NamedTuple):
    """What decides whether a pattern can be compiled apart from the rest of its token."""

    needs_neighbours: bool
    """It has a lazy repeat, a lookaround or an anchor, so its match depends on what is near it."""
    ends_with_character: bool
    """Its last part matches exactly one character."""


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
    needs_neighbours = not operators.isdisjoint(["MIN_REPEAT", "ASSERT", "ASSERT_NOT", "AT"])
    while parsed.data and parsed.data[-1][0].name == "SUBPATTERN":
        parsed = parsed.data[-1][1][-1]
    return Traits(needs_neighbours, bool(parsed.data) and parsed.data[-1][0].name in _ONE_CHARACTER)


def grouped(regex: str) -> str:
    """Return the pattern as a group for use in a longer one. Leading flags move into the group."""
    flags = ""
    while leading := re.match(r"\(\?([aimsux]+)\)", regex):
        flags, regex = flags + leading[1], regex[leading.end() :]
    return f"(?{flags}:{regex}\n)" if "x" in flags else f"(?{flags}:{regex})"


def check_length(regex: str) -> str:
    if len(regex) > limits.PATTERN_CHARACTERS:
        cause = f"a pattern is longer than {limits.PATTERN_CHARACTERS:,} characters"
        raise GrambitsError(cause, "write it as rules")
    return regex


def _parsed(regex: str) -> Any:
    try:
        with _FILTERS, warnings.catch_warnings(action="ignore"):  # Of future syntax changes.
            return _parser.parse(check_length(regex))
    except (re.error, OverflowError, ValueError) as error:
        raise GrambitsError(f"a pattern is not valid: {error}", "use Python's notation") from None


class _NfaBuilder:
    r"""Thompson's construction, from the end of the pattern backwards.

    Each method adds the nodes for one part, given the node `then` that follows it, and returns the
    part's first node. With `tests_end`, `\Z` becomes an assertion like any other anchor.
    """

    def __init__(self, budget: StepLimit, *, alone: bool = False, tests_end: bool = False) -> None:
        self.nodes, self.budget, self.alone, self.tests_end = [NfaNode()], budget, alone, tests_end
        self.has_end_anchor = False

    def compiled(self, items: Any, flags: int, any_prefix: bool = False) -> tuple[Dfa, bool]:
        """Return what `determinised` does. With `any_prefix`, any text may come before a match."""
        start = self.sequence(items, flags, ACCEPT)
        if any_prefix:
            start = self.add(NfaNode([start]))
            self.nodes[start].targets.append(self.add(NfaNode([start], _EVERYTHING)))
        return determinised(self.nodes, start, self.budget, self.alone)

    def add(self, node: NfaNode) -> int:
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
            return self.add(NfaNode([then], _characters(operator, members, flags)))
        if operator == "BRANCH":
            return self.add(NfaNode([self.sequence(items, flags, then) for items in argument[1]]))
        if operator == "SUBPATTERN":
            _, added, removed, items = argument
            removed |= re.ASCII if added & re.UNICODE else 0
            removed |= re.UNICODE if added & re.ASCII else 0
            return self.sequence(items, (flags | added) & ~removed, then)
        if operator in ("MAX_REPEAT", "MIN_REPEAT"):
            lazy = operator == "MIN_REPEAT"
            return self.add(NfaNode([self.repeat(argument, flags, then, lazy)], lazy=lazy or None))
        if operator in ("ASSERT", "ASSERT_NOT"):
            return self.add(NfaNode([then], look=self.look(argument, flags, operator == "ASSERT")))
        if operator == "FAILURE":
            return self.add(NfaNode())
        if operator == "AT":
            return self.anchor(argument.name, flags, then)
        if operator.startswith("GROUPREF"):
            raise GrambitsError("a backreference is not context-free", "spell out its cases")
        raise GrambitsError("a pattern is possessive or atomic", "use a plain repeat or group")

    def repeat(self, argument: Any, flags: int, then: int, lazy: bool) -> int:
        least, most, items = argument
        start, order = then, -1 if lazy else 1
        if most == _parser.MAXREPEAT:
            start = self.add(NfaNode())
            once = self.sequence(items, flags, start)
            if not lazy and items.getwidth()[0] == 0:
                once = self.leaving_if_empty(once, start, then)
            self.nodes[start].targets = [once, then][::order]
        else:
            for _ in range(most - least):
                start = self.add(NfaNode([self.sequence(items, flags, start), then][::order]))
        for _ in range(least):
            start = self.sequence(items, flags, start)
        return start

    def leaving_if_empty(self, once: int, loop: int, then: int) -> int:
        """Return a copy of a loop's body that leaves the loop if it reads nothing, as Python does.

        The body's nodes are those after `loop`. Once a character is read, the copy goes on in them.
        """
        free = [n for n in range(loop + 1, len(self.nodes)) if not self.nodes[n].characters]
        copies = {number: self.add(copy(self.nodes[number])) for number in free}
        moved = copies | {loop: then}
        for number in copies.values():
            node = self.nodes[number]
            node.targets = [moved.get(target, target) for target in node.targets]
        return moved.get(once, once)

    def anchor(self, name: str, flags: int, then: int) -> int:
        if name == "AT_END_STRING":
            # Like ANTLR's EOF, it reads nothing. The text may go on, so it ends no lazy repeat.
            self.has_end_anchor = True
            then = self.add(NfaNode([then], lazy=False))
            if not self.tests_end:
                return then
        in_lines = _LINE_ANCHORS.get(name) if flags & re.MULTILINE else None
        return self.sequence(_parsed(in_lines or _ANCHORS[name]), flags & re.ASCII, then)

    def look(self, argument: Any, flags: int, is_positive: bool) -> Assertion:
        direction, items = argument
        behind, inner = direction < 0, _NfaBuilder(self.budget)
        automaton, looks_outside = inner.compiled(items, flags, any_prefix=behind)
        width = items.getwidth()[1] if behind else None
        test = partial(_test, argument, flags)
        if not (looks_outside or inner.has_end_anchor):
            return Assertion(automaton, is_positive, test, width)
        if self.alone:
            cause = "a lookaround inside another looks past it, which is checked only in characters"
            raise GrambitsError(cause, "use --tokens chars, or say the same with rules")
        return Assertion(None, is_positive, test)


def _test(argument: Any, flags: int) -> re.Pattern[str]:
    """Return a pattern that matches wherever the inside of a lookaround does."""
    state = copy(argument[1].state)
    state.flags = flags if flags & re.ASCII else flags | re.UNICODE
    return _compiled(_parser.SubPattern(state, [(_parser.ASSERT, argument)]))


def _compiled(parsed: Any) -> re.Pattern[str]:
    try:
        pattern: re.Pattern[str] = _compiler.compile(parsed)
    except re.error as error:
        raise GrambitsError(f"a pattern is not valid: {error}", "use Python's notation") from None
    return pattern


@lru_cache(maxsize=4096)
def _characters(operator: str, argument: Any, flags: int) -> Characters:
    """Return the set of characters that one literal, class or dot of the parse tree matches."""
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
