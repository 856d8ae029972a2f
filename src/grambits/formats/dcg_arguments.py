"""Turn the clauses of a DCG with arguments or braces into rules for `source.features`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, product
from math import prod

from grambits import limits
from grambits.errors import GrambitsError, Place, at
from grambits.program.reading import Clause, String
from grambits.program.symbols import ARROW, BAR, COMMA, OPEN, OR, Name, Variable
from grambits.program.terms import Term, alternatives, clause_terms
from grambits.source.expressions import Expression, Source
from grambits.source.features.expansion import expand_features
from grambits.source.features.rules import (
    Computed,
    Different,
    FeatureRule,
    Goal,
    Part,
    Plain,
    Predicate,
    Terminal,
    Unbound,
    Value,
)

BRACES = Name("{}", 1)

_NIL, _CONS = ("[]",), "[|]"
_DIFFERENT = {Name(name, 2) for name in ("\\=", "\\==", "dif")}
_BUILD_FIRST = ("is", "=..", "atom_chars", "atom_codes", "number_chars", "number_codes")
_BUILD_LAST = ("append", "atom_concat", "string_concat", "atomic_list_concat")
_BUILDERS = {
    **{Name(name, 2): 0 for name in _BUILD_FIRST},
    **{Name(name, 3): 2 for name in _BUILD_LAST},
    **{Name(name, 2): 1 for name in ("atomic_list_concat", "length", "reverse")},
}
"""Built-ins that make one argument out of the others and do not fail, with that one's position."""

Ways = list[list[Part]]
"""A body as its alternatives."""


class ArgumentReader:
    """`plain` reads a goal in which nothing varies, and `word` a token. They refuse the rest."""

    def __init__(
        self,
        clauses: Sequence[Clause],
        plain: Callable[[Term, Place], list[Expression]],
        word: Callable[[str], Expression],
    ) -> None:
        self.plain, self.word = plain, word
        self.grammar_rules = [clause for clause in clauses if ARROW in clause.symbols]
        self.nonterminals = {clause.symbols[0] for clause in self.grammar_rules}
        self.ordinary: defaultdict[object, list[Clause]] = defaultdict(list)
        for clause in clauses:
            if ARROW not in clause.symbols:
                self.ordinary[clause.symbols[0]].append(clause)
        self.consulted: dict[Name, None] = {}
        """The ordinary predicates that goals in braces reach."""
        self.waiting = list(self.grammar_rules)
        self.rules: list[FeatureRule] = []
        self.built_ins: list[FeatureRule] = []
        self.variables: defaultdict[Variable, Unbound] = defaultdict(Unbound)
        self.tokens: set[object] = set()
        self.place = Place()

    def source(self) -> Source:
        for clause in self.waiting:
            self.add(clause)
        first = self.rules[0].head.predicate
        start = Goal(first, tuple(Unbound() for _ in range(first.arity)))
        return expand_features([*self.rules, *self.built_ins], start, self)

    def add(self, clause: Clause) -> None:
        self.place = clause.place
        self.variables.clear()
        self.tokens.clear()
        head, *rest = next(clause_terms(clause.symbols))
        is_condition = not rest or rest[0].symbol is not ARROW
        with at(clause.place):
            goal = self.goal(head, is_condition)
            read = self.condition if is_condition else self.body
            for parts in _in_sequence([*map(read, rest[1:])]):
                self.rules.append(FeatureRule(goal, parts, clause.place))

    def body(self, term: Term) -> Ways:
        symbol = term.symbol
        if symbol is OPEN and not any(element.symbol is BAR for element in term.arguments):
            self.tokens.update(element.symbol for element in term.arguments)
            return [[Terminal((self.value(element),)) for element in term.arguments]]
        if symbol == COMMA:
            return _in_sequence([*map(self.body, term.arguments)])
        if symbol == BRACES:
            return self.condition(term.arguments[0])
        if symbol in self.nonterminals and term.arguments:
            return [[self.goal(term, is_condition=False)]]
        if symbol == OR and self.varies(term):
            return [way for option in alternatives(term) for way in self.body(option)]
        return [[*map(Plain, self.plain(term, self.place))]]

    def varies(self, term: Term) -> bool:
        inside = [term]
        for part in inside:
            is_call = part.symbol in self.nonterminals and part.arguments
            if is_call or part.symbol == BRACES or isinstance(part.symbol, Variable):
                return True
            inside += part.arguments
        return False

    def condition(self, term: Term) -> Ways:
        name, arguments = term.symbol, term.arguments
        if name == COMMA:
            return _in_sequence([*map(self.condition, arguments)])
        if name == OR:
            return [way for option in alternatives(term) for way in self.condition(option)]
        if isinstance(name, Name) and name in self.ordinary:
            if name not in self.consulted:
                self.consulted[name] = None
                self.waiting += self.ordinary[name]
            return [[self.goal(term, is_condition=True)]]
        if name == Name("true", 0):
            return [[]]
        if name in _DIFFERENT:
            return [[Different((self.value(arguments[0]), self.value(arguments[1])))]]
        if name == Name("=", 2):
            return [[self.equal(*map(self.value, arguments))]]
        # memberchk would stop at the first element, unless the sentence has said which it is.
        is_test = name == Name("memberchk", 2) and arguments[0].symbol in self.tokens
        is_member = is_test or name == Name("member", 2)
        if is_member and (elements := self.elements(arguments[1])) is not None:
            return [[self.equal(self.value(arguments[0]), element)] for element in elements]
        if isinstance(name, Name) and name in _BUILDERS:
            fact: list[Value] = [Unbound() for _ in arguments]
            fact[_BUILDERS[name]] = (Computed(name.text), *fact)
            return [[self.built_in(fact, [*map(self.value, arguments)])]]
        found = f"{name.text}/{name.arity}" if isinstance(name, Name) else "this goal"
        raise GrambitsError(
            f"{found} is not among the file's facts, and nothing is run",
            "list what it accepts as facts, such as noun(dog).",
        )

    def elements(self, term: Term) -> list[Value] | None:
        if isinstance(term.symbol, String):
            return list(term.symbol)
        is_proper = term.symbol is OPEN and all(part.symbol is not BAR for part in term.arguments)
        return [*map(self.value, term.arguments)] if is_proper else None

    def equal(self, first: Value, second: Value) -> Goal:
        same = Unbound()
        return self.built_in((same, same), (first, second))

    def built_in(self, fact: Sequence[Value], arguments: Sequence[Value]) -> Goal:
        """Each use is a predicate of its own, so that its arguments may be dropped on their own."""
        predicate = Predicate(f"built-in {len(self.built_ins)}", len(fact), is_condition=True)
        self.built_ins.append(FeatureRule(Goal(predicate, tuple(fact)), (), self.place))
        return Goal(predicate, tuple(arguments))

    def goal(self, term: Term, is_condition: bool) -> Goal:
        assert isinstance(term.symbol, Name)
        predicate = Predicate(term.symbol.text, term.symbol.arity, is_condition)
        return Goal(predicate, tuple(map(self.value, term.arguments)))

    def value(self, term: Term) -> Value:
        symbol = term.symbol
        if isinstance(symbol, Variable):
            return self.variables[symbol]
        if isinstance(symbol, Name):
            return (symbol.text, *map(self.value, term.arguments))
        if symbol is not OPEN:
            return symbol
        elements = term.arguments
        listed: Value = _NIL
        if len(elements) > 2 and elements[-2].symbol is BAR:
            elements, listed = elements[:-2], self.value(elements[-1])
        for element in reversed(elements):
            listed = (_CONS, self.value(element), listed)
        return listed

    def name(self, predicate: Predicate, arguments: Mapping[int, Value]) -> str:
        return _written((predicate.name, *arguments.values()))

    def token(self, value: Value) -> Expression:
        if not isinstance(value, str):
            raise GrambitsError("a token is a compound term", "write an atom")
        return self.word(value)


def _in_sequence(steps: Sequence[Ways]) -> Ways:
    if prod(map(len, steps)) * len(steps) > limits.FEATURE_STEPS:
        cause = f"the alternatives of this rule expand to more than {limits.FEATURE_STEPS:,} goals"
        raise GrambitsError(cause, "give each group of alternatives a nonterminal")
    return [[*chain(*ways)] for ways in product(*steps)]


def _written(value: Value) -> str:
    if isinstance(value, Unbound):
        return "_"
    if not isinstance(value, tuple):
        return str(value)
    functor, *arguments = map(_written, value)
    if functor == _CONS:
        return re.sub(r"\|\[\]\]$", "]", f"[{arguments[0]}|{arguments[1]}]")
    return f"{functor}({','.join(arguments)})" if arguments else functor
