"""Translate the goals in a DCG's braces, and the clauses that they call, into rules with arguments.

A condition becomes a relation that derives no tokens. Facts stay facts, `X = Y` becomes a call of
the fact `=(Z, Z)`, and a test of one character becomes a check against a class. A goal that would
have to be run, such as `X > Y + 1`, is an error.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, product
from math import prod
from typing import cast

from grambits import limits
from grambits.errors import GrambitsError, Place, at
from grambits.formats.dcg.characters import (
    BETWEEN,
    CUT,
    DIFFERENT,
    IF_THEN,
    MEMBERS,
    NEGATION,
    TESTS,
    TYPE_TESTS,
    CharacterTests,
    elements,
    type_members,
)
from grambits.grammar.source.features.rules import (
    BodyPart,
    CheckGoal,
    Computed,
    Constant,
    FeatureRule,
    Goal,
    Relation,
    Unbound,
    Value,
    ValueCheck,
)
from grambits.prolog.reading import Clause, Number, String
from grambits.prolog.symbols import ARROW, COMMA, OPEN, OR, Functor, Variable
from grambits.prolog.terms import Term, clause_terms, subterms

NIL, CONS = ("[]",), "[|]"

_EQUALS, _CHAR_CODE = Functor("=", 2), Functor("char_code", 2)
_VALUE_OF = Functor("value of", 2)
"""In `known_libraries.pl`, this goal binds a value that the real library would compute."""
_BUILD_FIRST = (
    *("is", "#=", "=..", "name", "atom_chars", "atom_codes", "atom_string"),
    *("number_chars", "number_codes", "string_chars", "string_codes"),
)
_BUILD_SECOND = (
    *("atomic_list_concat", "downcase_atom", "upcase_atom"),
    *("length", "reverse", "flatten", "sort", "msort", "keysort", "sum_list"),
)
_BUILD_LAST = ("append", "atom_concat", "string_concat", "atomic_list_concat")
_BUILDERS = {
    **{Functor(name, 2): 0 for name in _BUILD_FIRST},
    **{Functor(name, 3): 2 for name in _BUILD_LAST},
    **{Functor(name, 2): 1 for name in _BUILD_SECOND},
}
"""The built-ins that compute one argument from the others and never fail, with its position."""

Bodies = list[list[BodyPart]]
"""The alternative bodies that a goal stands for. `[]` is failure, and `[[]]` success."""


def in_sequence(steps: Sequence[Bodies]) -> Bodies:
    """Return every body that joins one alternative of each step, in order."""
    if prod(map(len, steps)) * len(steps) > limits.FEATURE_STEPS:
        cause = f"the alternatives of this rule expand to more than {limits.FEATURE_STEPS:,} goals"
        raise GrambitsError(cause, "give each group of alternatives a nonterminal")
    return [[*chain(*bodies)] for bodies in product(*steps)]


def options(goal: Term) -> list[Term]:
    """Return the branches of `A ; B ; C`. Brackets around the first two would make them one."""
    branches = []
    while goal.symbol == OR:
        branch, goal = goal.arguments
        branches.append(branch)
    return [*branches, goal]


class ConditionReader:
    """Translates conditions, and collects the `rules` of the relations that they need.

    `variables`, `tokens` (the terms that stand in token lists) and `place` belong to the clause
    that is being read. If `over_codes`, a number that is compared with a token is a character code.
    """

    def __init__(self, clauses: Sequence[Clause], over_codes: bool) -> None:
        self.over_codes = over_codes
        self.predicates: dict[object, list[Clause]] = {}
        for clause in clauses:
            if ARROW not in clause.symbols:
                self.predicates.setdefault(clause.symbols[0], []).append(clause)
        self.tests = CharacterTests(self.predicates)
        self.called: list[object] = []
        self.rules: list[FeatureRule] = []
        self.variables: defaultdict[Variable, Unbound] = defaultdict(Unbound)
        self.tokens: set[object] = set()
        self.converted: dict[object, Variable] = {}
        """For a variable that `char_code/2` binds, the one that has the same character."""
        self.place = Place()

    def begin(self, place: Place) -> None:
        """Start on a new clause."""
        self.place = place
        self.variables.clear()
        self.tokens.clear()
        self.converted.clear()

    def add_called(self) -> None:
        """Add the clauses of each predicate that a condition has called."""
        for name in self.called:
            for clause in self.predicates[name]:
                self.begin(clause.place)
                head, *rest = next(clause_terms(clause.symbols))
                with at(clause.place):
                    for parts in in_sequence([*map(self.condition, rest[1:])]):
                        self.rules.append(FeatureRule(self.goal(head, True), parts, clause.place))

    def condition(self, term: Term) -> Bodies:
        """Return the alternative bodies that a goal in braces stands for."""
        name, arguments = term.symbol, term.arguments
        if name == COMMA:
            return in_sequence([*map(self.condition, arguments)])
        if name in self.predicates:
            return self.call(term)
        if name == _CHAR_CODE:
            return self.char_code(*arguments)
        is_numeric_range = name == BETWEEN and not self.is_code(arguments[2].symbol)
        if is_numeric_range and (numbers := _numbers(*arguments[:2])):
            return self.member(arguments[2], numbers)
        if name in TYPE_TESTS and arguments[1].arguments:
            return self.type_with_a_value(term)
        if any(part.symbol in TESTS for part in subterms(term)) and (test := self.test(term)):
            return test
        if name in (OR, IF_THEN):
            return self.choice(term)
        if name == NEGATION:
            return self.negation(arguments[0])
        return self.built_in_goal(term)

    def call(self, term: Term) -> Bodies:
        has_cut = any(CUT in clause.symbols for clause in self.predicates[term.symbol])
        if has_cut and (test := self.test(term)):
            return test
        if term.symbol not in self.called:
            self.called.append(term.symbol)
        return [[self.goal(term, is_condition=True)]]

    def test(self, term: Term) -> Bodies | None:
        """Return `term` as a test of one character, if that is all it is."""
        found = self.tests.of(term)
        has_numbers = any(isinstance(part.symbol, Number) for part in subterms(term))
        if found is None or (has_numbers and not self.is_code(found[0])):
            return None
        variable, members = found
        waits = term.symbol in (*TYPE_TESTS, BETWEEN)
        tested = self.variables[self.converted.get(variable, variable)]
        return [[CheckGoal((tested,), ValueCheck(members, waits))]]

    def is_code(self, variable: object) -> bool:
        return self.over_codes or variable in self.converted

    def char_code(self, character: Term, code: Term) -> Bodies:
        """Translate `char_code/2`. A later test of its result is a test of its input."""
        result, known = (
            (code, character) if code.symbol not in self.variables else (character, code)
        )
        if isinstance(known.symbol, Variable) and result.symbol not in self.variables:
            self.converted[result.symbol] = known.symbol
        elif known.symbol not in self.tokens and result.symbol in self.tokens:
            result, known = known, result
        fact = ((Computed("char_code"),), Unbound())
        return [[self.built_in(fact, [self.value(result), self.value(known)])]]

    def type_with_a_value(self, term: Term) -> Bodies:
        """Translate a goal such as `code_type(C, digit(Weight))`."""
        character, written = term.arguments
        members = type_members(written)
        if members is None:
            raise _must_be_run(term)
        value = self.computed("char_type", written.arguments[0])
        return [[CheckGoal((self.value(character),), ValueCheck(members, waits=True)), value]]

    def choice(self, term: Term) -> Bodies:
        bodies: Bodies = []
        earlier_must_fail: list[Bodies] = []
        for option in options(term):
            if option.symbol != IF_THEN:
                bodies += in_sequence([*earlier_must_fail, self.condition(option)])
                continue
            condition, then = option.arguments
            failing = self.negation(condition)
            holding = self.test(condition) or self.condition(condition)
            bodies += in_sequence([*earlier_must_fail, holding, self.condition(then)])
            earlier_must_fail.append(failing)
        return bodies

    def negation(self, term: Term) -> Bodies:
        name, arguments = term.symbol, term.arguments
        others = None
        if name in MEMBERS and name not in self.predicates:
            others = _listed(arguments[1])
        elif name in (_EQUALS, Functor("==", 2)):
            others = arguments[1:]
        if others is not None:
            value = self.value(arguments[0])
            return [[CheckGoal((value, self.value(other)), ValueCheck()) for other in others]]
        if test := self.test(Term(NEGATION, [term])):
            return test
        raise _must_be_run(Term(NEGATION))

    def built_in_goal(self, term: Term) -> Bodies:
        """Return the bodies for a built-in predicate, or raise an error if it must be run."""
        name, arguments = term.symbol, term.arguments
        values = [*map(self.value, arguments)]
        if name == Functor("true", 0):
            return [[]]
        if name in (Functor("fail", 0), Functor("false", 0)):
            return []
        if name == Functor("nonvar", 1) and arguments[0].symbol in self.tokens:
            return [[]]
        if name == _VALUE_OF:
            return [[self.computed(str(arguments[0].symbol), arguments[1])]]
        if name in DIFFERENT:
            return [[CheckGoal(tuple(values), ValueCheck(waits=name == Functor("dif", 2)))]]
        if name == _EQUALS or (name == Functor("==", 2) and self.is_token_and_constant(*arguments)):
            return [[self.equal(*values)]]
        if name in MEMBERS and (listed := _listed(arguments[1])) is not None:
            # memberchk would stop at the first element, unless the sentence has said which it is.
            if name == Functor("member", 2) or arguments[0].symbol in self.tokens:
                return self.member(arguments[0], listed)
            if test := self.test(term):
                return test
        if isinstance(name, Functor) and name in _BUILDERS:
            fact: list[Value] = [Unbound() for _ in arguments]
            fact[_BUILDERS[name]] = (Computed(name.text), *fact)
            return [[self.built_in(fact, values)]]
        raise _must_be_run(term)

    def is_token_and_constant(self, first: Term, second: Term) -> bool:
        return first.symbol in self.tokens and isinstance(second.symbol, str)

    def computed(self, by: str, result: Term) -> Goal:
        """Return a goal that binds `result` to a value that only running `by` would give."""
        return self.built_in([(Computed(by),)], [self.value(result)])

    def member(self, term: Term, listed: Sequence[Term]) -> Bodies:
        return [[self.equal(self.value(term), self.value(element))] for element in listed]

    def equal(self, first: Value, second: Value) -> Goal:
        same = Unbound()
        return self.built_in((same, same), (first, second))

    def built_in(self, fact: Sequence[Value], arguments: Sequence[Value]) -> Goal:
        """Return a call of a new relation whose only clause is `fact`.

        Each use gets a separate relation, so that an unneeded argument can be dropped from just it.
        """
        predicate = Relation(f"built-in {len(self.rules)}", len(fact), is_condition=True)
        self.rules.append(FeatureRule(Goal(predicate, tuple(fact)), (), self.place))
        return Goal(predicate, tuple(arguments))

    def goal(self, term: Term, is_condition: bool) -> Goal:
        assert isinstance(term.symbol, Functor)
        predicate = Relation(term.symbol.text, term.symbol.arity, is_condition)
        return Goal(predicate, tuple(map(self.value, term.arguments)))

    def value(self, term: Term) -> Value:
        """Return a term as a value for unification. A list becomes nested pairs, as in Prolog."""
        symbol = term.symbol
        if isinstance(symbol, Variable):
            return self.variables[symbol]
        if isinstance(symbol, Functor):
            return (symbol.text, *map(self.value, term.arguments))
        members, listed = elements(term), cast(Value, NIL)
        if members is None and symbol is OPEN:
            *members, _, tail = term.arguments
            listed = self.value(tail)
        if members is not None:
            for element in reversed(members):
                listed = (CONS, self.value(element), listed)
            return listed
        if isinstance(symbol, Number | String):
            return Constant("number" if isinstance(symbol, Number) else "string", str(symbol))
        return symbol


def _listed(term: Term) -> list[Term] | None:
    if type(term.symbol) is String:
        cause = "in SWI-Prolog this text in double quotes is a string, which has no members"
        raise GrambitsError(cause, "use back quotes, or set the flag double_quotes to codes")
    return elements(term)


def _numbers(low: Term, high: Term) -> list[Term]:
    """Return the integers that `between/3` gives, unless they are not known or too many."""
    bounds = [end.symbol for end in (low, high) if isinstance(end.symbol, Number)]
    if len(bounds) < 2 or not all(re.fullmatch("-?[0-9]{1,4}", end) for end in bounds):
        return []
    return [Term(Number(number)) for number in range(int(bounds[0]), int(bounds[1]) + 1)]


def _must_be_run(goal: Term) -> GrambitsError:
    name = goal.symbol
    found = f"{name.text}/{name.arity}" if isinstance(name, Functor) else "this goal"
    if name in (*TESTS, CUT):
        cause = f"{found} does more here than test one character or code, and nothing is run"
    else:
        cause = f"{found} is not among the file's facts, and nothing is run"
    return GrambitsError(cause, "list what it accepts as facts, such as noun(dog).")
