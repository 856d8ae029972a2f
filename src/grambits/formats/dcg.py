"""Read a Prolog DCG, either an export or one written by hand. Nothing in it is run."""

from __future__ import annotations

import math
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.grammar.classes import ANY, Matching
from grambits.program.class_goals import goal_class
from grambits.program.reading import Clause, Number, Program, String, read_program
from grambits.program.symbols import ARROW, BAR, COMMA, Name, Variable
from grambits.program.terms import Term, clause_terms, frontier
from grambits.source.expressions import Expression, Group, Pattern, Production, Source, Text
from grambits.trees.outline import Inner

_OR = Name(";", 2)
_CHARACTER_CODE = re.compile(r"(?<![\w'])0'")
_PLAIN = "only nonterminals without arguments, lists, strings, `,` and `;` are context-free"
_CONTROLS = {
    "{}": "a goal in braces",
    "!": "a cut",
    "->": "a condition",
    "*->": "a condition",
    "\\+": "a negation",
}


def read(file: GrammarFile) -> Source:
    program = read_program(file.text, file.path)
    source = Source(unit=program.unit, as_written=bool(program.setting("as_written", 0)))
    rules = [clause for clause in program.clauses if ARROW in clause.symbols]
    reader = _Reader(over_codes=any(map(_is_over_codes, rules)))
    for clause in rules:
        source.productions += reader.productions(clause)
    source.warnings += _other_clauses(program, rules)
    for (start,), place in program.setting("start", 1):
        source.start = _setting_name(start, place)
    _add_weights(source, program)
    return source


def _is_over_codes(rule: Clause) -> bool:
    """Prolog matches a string against character codes, so the numbers beside it are codes too."""
    if any(isinstance(symbol, String) for symbol in rule.symbols):
        return True
    numbered = any(isinstance(symbol, Number) for symbol in rule.symbols)
    return numbered and _CHARACTER_CODE.search(rule.text) is not None


@dataclass
class _Reader:
    over_codes: bool
    words: dict[str, Text] = field(default_factory=dict)

    def productions(self, rule: Clause) -> Iterator[Production]:
        place = rule.place
        head, _, *goals = next(clause_terms(rule.symbols))
        if head.symbol == COMMA:
            raise GrambitsError("the rule pushes tokens back", _PLAIN, place)
        name = _nonterminal(head, place)
        variables = [symbol for symbol in rule.symbols if isinstance(symbol, Variable)]
        for body in [[goal] for goal in _alternatives(goals[0])] if len(goals) == 1 else [goals]:
            leaves, spans = frontier(body)
            inner = [Inner(_nonterminal(label, place), *position) for label, *position in spans]
            yield Production(name, self.items(leaves, place), place, inner=inner)
        if len(set(variables)) < len(variables):
            raise GrambitsError("a variable is used twice", "write _ for any one token", place)

    def items(self, leaves: Sequence[tuple[Term, bool]], place: Place) -> list[Expression]:
        items: list[Expression] = []
        waiting = [(leaves, items)]
        for leaves, filled in waiting:
            for leaf, listed in leaves:
                if listed:
                    filled.append(self.token(leaf, place))
                elif leaf.symbol != _OR:
                    filled.append(_goal(leaf, place))
                else:
                    options = [_group_leaves(goal, place) for goal in _alternatives(leaf)]
                    bodies: list[list[Expression]] = [[] for _ in options]
                    filled.append(Group(bodies))
                    waiting += zip(options, bodies, strict=True)
        return items

    def token(self, element: Term, place: Place) -> Expression:
        word = element.symbol
        if isinstance(word, Variable):
            return ANY
        if word is BAR:
            raise GrambitsError("a list has an open tail", "write out its tokens", place)
        if not isinstance(word, str):
            raise GrambitsError("a token is a compound term", "write an atom", place)
        if self.over_codes and isinstance(word, Number):
            word = _character(word, place)
        if word not in self.words:
            self.words[word] = Text(str(word), whole=True)
        return self.words[word]


def _character(number: str, place: Place) -> str:
    code = int(number) if re.fullmatch("[0-9]{1,7}", number) else -1
    if not (0 <= code < 0xD800 or 0xDFFF < code <= sys.maxunicode):
        raise GrambitsError(f"{number[:20]} is no character code", "put it in quotes", place)
    return chr(code)


def _alternatives(goal: Term) -> Iterator[Term]:
    waiting = [goal]
    while waiting:
        goal = waiting.pop()
        if goal.symbol == _OR:
            waiting += reversed(goal.arguments)
        else:
            yield goal


def _group_leaves(goal: Term, place: Place) -> Sequence[tuple[Term, bool]]:
    leaves, spans = frontier([goal])
    if spans:
        raise GrambitsError("a fragment has alternatives", "write a clause for each", place)
    return leaves


def _goal(goal: Term, place: Place) -> Expression:
    if isinstance(goal.symbol, String):
        return Text(str(goal.symbol))
    token_class = goal_class(goal, place)
    if isinstance(token_class, Matching):
        return Pattern(token_class.regex)
    return token_class or _nonterminal(goal, place)


def _nonterminal(term: Term, place: Place) -> str:
    name = term.symbol
    if not isinstance(name, Name):
        found = "a variable" if isinstance(name, Variable) else "a list, a string or a number"
        raise GrambitsError(f"{found} stands where a nonterminal should", _PLAIN, place)
    if name.text in _CONTROLS:
        raise GrambitsError(f"the rule has {_CONTROLS[name.text]}", _PLAIN, place)
    if name.arity:
        raise GrambitsError(f"{name.text} has arguments", _PLAIN, place)
    return name.text


def _other_clauses(program: Program, rules: Sequence[Clause]) -> list[Notice]:
    """Ordinary clauses are passed over, unless Prolog would take one for a nonterminal's."""
    names = {symbol for rule in rules for symbol in rule.symbols if isinstance(symbol, Name)}
    others = [clause for clause in program.clauses if ARROW not in clause.symbols]
    for (head, *_), place, _ in others:
        if isinstance(head, Name) and head.arity == 2 and Name(head.text, 0) in names:
            cause = f"{head.text} is defined by an ordinary clause"
            raise GrambitsError(cause, "write it with -->", place)
    cause = f"clauses without --> are not part of the grammar ({len(others)}, from here on)"
    return [Notice(cause, "", clause.place) for clause in others[:1]]


def _add_weights(source: Source, program: Program) -> None:
    alternatives = Counter(production.head for production in source.productions)
    weights: dict[str, Iterator[float]] = {}
    for (head, listed), place in program.setting("weights", 2):
        name = _setting_name(head, place)
        if name in weights or len(listed.arguments) != alternatives[name]:
            cause = f"the weights of {name} do not match its {alternatives[name]} alternatives"
            raise GrambitsError(cause, "give one weight for each, in their order", place)
        weights[name] = iter([_weight(term, place) for term in listed.arguments])
    source.productions = [
        rule._replace(weight=next(weights[rule.head])) if rule.head in weights else rule
        for rule in source.productions
    ]


def _weight(term: Term, place: Place) -> float:
    text = term.symbol if isinstance(term.symbol, Number) else ""
    if not re.fullmatch(r"[\d.]+(e[-+]?\d+)?", text) or not math.isfinite(float(text)):
        raise GrambitsError("a weight is not a plain number", "write one such as 0.25", place)
    return float(text)


def _setting_name(term: Term, place: Place) -> str:
    if not isinstance(term.symbol, str):
        raise GrambitsError("the setting names no nonterminal", "write an atom there", place)
    return str(term.symbol)
