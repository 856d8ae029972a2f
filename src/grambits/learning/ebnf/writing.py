"""Write EBNF in the native format, or for Lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from grambits.formats.writing import between_slashes, lower_case_name, native_name, quoted
from grambits.learning.ebnf.terms import Body, Choice, Literal, Name, Regex, Rules, Term, either
from grambits.names import Names
from grambits.tokens import Unit

LINE_WIDTH = 90


@dataclass
class _Writer:
    unit: Unit
    name: Callable[[Name], str]
    arrow: str
    before_regex: str

    def rule(self, head: Name, bodies: list[Body]) -> str:
        if () in bodies and len(bodies) > 1:
            bodies = [either(bodies)]
        start, texts = f"{self.name(head)}{self.arrow} ", list(map(self.body, bodies))
        if len(line := start + " | ".join(texts)) <= LINE_WIDTH:
            return line.rstrip(" ")
        return start + f"\n{' ' * (len(start) - 2)}| ".join(texts)

    def body(self, body: Body) -> str:
        return " ".join(map(self.term, self.joined(body)))

    def joined(self, body: Body) -> list[Term]:
        """Over characters, neighbouring literals are one."""
        terms: list[Term] = []
        for is_text, run in groupby(body, lambda term: isinstance(term, Literal)):
            if is_text and self.unit == "chars":
                terms.append(Literal("".join(t.text for t in run if isinstance(t, Literal))))
            else:
                terms += run
        return terms

    def term(self, term: Term) -> str:
        if isinstance(term, Name):
            return self.name(term)
        if isinstance(term, Literal):
            return quoted(term.text, '"', '"')
        if isinstance(term, Regex):
            return f"{self.before_regex}/{between_slashes(term.regex)}/"
        if not isinstance(term, Choice):
            return self.atom([term.body]) + ("+" if term.least else "*")
        if () in term.bodies:
            return self.atom([body for body in term.bodies if body]) + "?"
        return self.atom(list(term.bodies))

    def atom(self, bodies: list[Body]) -> str:
        """In brackets, unless an operator can follow it as it is."""
        text = " | ".join(map(self.body, bodies))
        is_bare = len(bodies) == 1 and len(self.joined(bodies[0])) == 1 and text[-1] not in "?*+"
        return text if is_bare else f"({text})"


def as_cfg(rules: Rules, unit: Unit) -> str:
    writer = _Writer(unit, native_name, " ->", "%")
    lines = [f"%tokens {unit}"] if unit != "words" else []
    lines.append(f"%start {native_name(next(iter(rules)))}")
    return "\n".join([*lines, *(writer.rule(*rule) for rule in rules.items())]) + "\n"


def as_lines(rules: Rules, unit: Unit) -> list[str]:
    """A line of the native format for each alternative."""
    writer = _Writer(unit, native_name, " ->", "%")
    return [writer.rule(name, [body]) for name, bodies in rules.items() for body in bodies]


def as_lark(rules: Rules, unit: Unit) -> str:
    """For Lark's Earley parser. A rule that is one pattern becomes a terminal."""
    start = next(iter(rules))
    fresh, names = Names("start").fresh, {}
    for name, bodies in rules.items():
        is_token = len(bodies) == len(bodies[0]) == 1 and isinstance(bodies[0][0], Regex)
        wish = lower_case_name(name).upper() if is_token else lower_case_name(name)
        names[name] = wish if name == start and wish == "start" else fresh(wish)
    writer = _Writer(unit, names.__getitem__, ":", "")
    lines = [f"// grambits: tokens {unit}", r"%ignore /\s+/", ""] if unit != "chars" else []
    if names[start] != "start":
        lines.append(f"start: {names[start]}")
    return "\n".join([*lines, *(writer.rule(*rule) for rule in rules.items())]) + "\n"
