"""Translate a DCG with arguments, braces or cuts into the rules of `grammar.source.features`.

The goals before a cut, in a condition or under a negation become a new nonterminal, a *guard*:

    digits --> digit, !, digits.      becomes      digits -> ONCE guard, digits | NOT guard
    digits --> [].                                 guard  -> digit

`grammar.source.cuts` says what ONCE and NOT mean, and removes them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from grambits.errors import GrambitsError, Place, at
from grambits.formats.dcg.characters import CUT, IF_THEN, NEGATION
from grambits.formats.dcg.conditions import CONS, Bodies, ConditionReader, in_sequence, options
from grambits.formats.dcg.library import (
    BRACES,
    CALLS,
    ENDS_BY_NEXT_TOKEN,
    SOFT_IF_THEN,
    Library,
    LibraryRule,
    called,
)
from grambits.grammar.source.cuts.guarded import DETERMINISTIC, NOT, ONCE
from grambits.grammar.source.expressions import Expression
from grambits.grammar.source.features.expansion import Expansion
from grambits.grammar.source.features.rules import (
    BodyPart,
    Constant,
    FeatureRule,
    Goal,
    Plain,
    Relation,
    TokenGoal,
    Unbound,
    Value,
)
from grambits.prolog.reading import Clause, Number
from grambits.prolog.symbols import BAR, COMMA, OPEN, OR, Variable
from grambits.prolog.terms import Term, clause_terms, subterms, variables_of

NOT_PLAIN = {*CALLS, BRACES, CUT, IF_THEN, SOFT_IF_THEN, NEGATION}

_NEVER = Goal(Relation("fail", 0, is_condition=True), ())


class ArgumentReader:
    """Translates the rules of one file. It also names the answers, as a `Notation`.

    `plain` translates a goal without variables, and `word` translates a token. Both raise an error
    for what they do not understand. `committing` has the guards, and the nonterminals with a cut.
    """

    def __init__(
        self,
        rules: Sequence[Clause],
        conditions: ConditionReader,
        has_libraries: bool,
        plain: Callable[[Term, Place], list[Expression]],
        word: Callable[[str], Expression],
    ) -> None:
        self.conditions, self.plain, self.word = conditions, plain, word
        self.waiting: list[tuple[LibraryRule, Place]] = []
        for rule in rules:
            head, _, *goals = next(clause_terms(rule.symbols))
            self.waiting.append(((head, goals), rule.place))
        self.nonterminals = {rule.symbols[0] for rule in rules}
        self.library = Library(rules, self.add_later) if has_libraries else None
        self.rules: list[FeatureRule] = []
        self.guards: list[FeatureRule] = []
        self.committing: dict[Relation, Place] = {}
        self.earlier_must_fail: defaultdict[Relation, list[BodyPart]] = defaultdict(list)
        """What a clause must check, because an earlier one of its nonterminal has a cut."""
        self.head = Relation("", 0)

    def expansion(self, over_characters: bool) -> Expansion:
        for rule, place in self.waiting:
            self.conditions.begin(place)
            with at(place):
                self.add(*rule)
        self.conditions.add_called()
        first = self.conditions.goal(self.waiting[0][0][0], is_condition=False).predicate
        return Expansion(
            [*self.rules, *self.guards, *self.conditions.rules],
            _any_call(first),
            self,
            self.committing.items(),
            over_characters,
        )

    def add_later(self, rule: LibraryRule) -> None:
        """Queue a rule that was copied from a library."""
        self.nonterminals.add(rule[0].symbol)
        self.waiting.append((rule, self.conditions.place))

    def add(self, head: Term, goals: list[Term]) -> None:
        goal, place = self.conditions.goal(head, is_condition=False), self.conditions.place
        self.head = goal.predicate
        for branch in _branches(self.library.with_list_tests(goals) if self.library else goals):
            steps = [[[*self.earlier_must_fail[self.head]]]]
            *committed, rest = _split_at_cuts(branch)
            for number, before in enumerate(committed):
                guard = self.guard(before)
                steps.append([[Plain(ONCE), guard]])
                self.committing.setdefault(self.head, place)
                if number == 0:
                    self.earlier_must_fail[self.head] += _must_not_match(guard)
            bodies = in_sequence([*steps, *map(self.body, rest)])
            self.rules += [FeatureRule(goal, parts, place) for parts in bodies or [[_NEVER]]]

    def guard(self, goals: Sequence[Term]) -> Goal:
        """Return a call of a new nonterminal that derives what `goals` do."""
        arguments = tuple(self.conditions.variables[found] for found in variables_of(*goals))
        name = f"{self.head.name}#{len(self.committing)}"
        guard = Goal(Relation(name, len(arguments)), arguments)
        place = self.committing[guard.predicate] = self.conditions.place
        bodies = in_sequence([*map(self.body, goals)])
        self.guards += [FeatureRule(guard, parts, place) for parts in bodies or [[_NEVER]]]
        return guard

    def body(self, term: Term) -> Bodies:
        """Return the alternative bodies that a goal stands for."""
        if term.symbol in CALLS:
            term = called(*term.arguments)
        if self.library and self.library.knows(term):
            term = self.library.resolved(term)
        symbol, arguments = term.symbol, term.arguments
        if symbol is OPEN and not any(element.symbol is BAR for element in arguments):
            self.conditions.tokens.update(element.symbol for element in arguments)
            return [[TokenGoal((self.conditions.value(element),)) for element in arguments]]
        if symbol == COMMA:
            return in_sequence([*map(self.body, arguments)])
        if symbol == BRACES:
            return self.conditions.condition(arguments[0])
        if symbol == NEGATION:
            return [[Plain(NOT), self.guard(arguments)]]
        if symbol == ENDS_BY_NEXT_TOKEN:
            return [[Plain(DETERMINISTIC), self.guard(arguments)]]
        if symbol in self.nonterminals:
            return [[self.conditions.goal(term, is_condition=False)]]
        if symbol in (OR, IF_THEN, SOFT_IF_THEN) and self.varies(term):
            return self.choice(term)
        return [[*map(Plain, self.plain(term, self.conditions.place))]]

    def choice(self, term: Term) -> Bodies:
        """Return the bodies for `A ; B`. A branch after `If -> Then` needs `If` to fail."""
        bodies: Bodies = []
        earlier_must_fail: list[BodyPart] = []
        for option in options(term):
            if option.symbol not in (IF_THEN, SOFT_IF_THEN):
                bodies += in_sequence([[earlier_must_fail], self.body(option)])
                continue
            condition, then = option.arguments
            guard = self.guard([condition])
            holds: list[BodyPart] = [Plain(ONCE), guard] if option.symbol == IF_THEN else [guard]
            bodies += in_sequence([[earlier_must_fail + holds], self.body(then)])
            earlier_must_fail += _must_not_match(guard)
        return bodies

    def varies(self, term: Term) -> bool:
        """Return whether `term` has a variable, an argument, a control goal or a library call."""
        return any(
            part.symbol in NOT_PLAIN
            or isinstance(part.symbol, Variable)
            or (part.symbol in self.nonterminals and part.arguments)
            or (self.library and self.library.knows(part))
            for part in subterms(term)
        )

    def name(self, predicate: Relation, arguments: Mapping[int, Value]) -> str:
        return _written((predicate.name, *arguments.values()))

    def token(self, value: Value) -> Expression:
        if isinstance(value, Constant):
            return self.word(Number(value.text) if value.kind == "number" else value.text)
        if not isinstance(value, str):
            raise GrambitsError("a token is a compound term", "write an atom")
        return self.word(value)


def _branches(goals: list[Term]) -> list[list[Term]]:
    """Return the bodies of a rule. `a, ! ; b` is two, since the cut acts as it does in a clause."""
    branches = options(goals[0]) if len(goals) == 1 else []
    has_cut = any(part.symbol == CUT for part in subterms(*branches))
    if not has_cut or any(branch.symbol in (IF_THEN, SOFT_IF_THEN) for branch in branches):
        return [goals]
    return [[branch] for branch in branches]


def _split_at_cuts(goals: Sequence[Term]) -> list[list[Term]]:
    """Return the goals before the first cut, those between two cuts, and those after the last."""
    segments: list[list[Term]] = [[]]
    for goal in goals:
        has_cut = any(part.symbol == CUT for part in subterms(goal))
        for part in _conjuncts(goal) if has_cut else [goal]:
            if part.symbol == CUT:
                segments.append([])
            else:
                segments[-1].append(part)
    return segments


def _conjuncts(goal: Term) -> Iterator[Term]:
    """Yield the goals that commas join. A cut in braces acts as it does outside them."""
    if goal.symbol == COMMA:
        for argument in goal.arguments:
            yield from _conjuncts(argument)
    elif goal.symbol == BRACES:
        for part in _conjuncts(goal.arguments[0]):
            yield part if part.symbol == CUT else Term(BRACES, [part])
    else:
        yield goal


def _any_call(predicate: Relation) -> Goal:
    return Goal(predicate, tuple(Unbound() for _ in range(predicate.arity)))


def _must_not_match(guard: Goal) -> list[BodyPart]:
    return [Plain(NOT), _any_call(guard.predicate)]


def _written(value: Value) -> str:
    """Return a value as Prolog would print it, with `_` for a variable."""
    if isinstance(value, Unbound):
        return "_"
    if isinstance(value, Constant):
        return value.text
    if not isinstance(value, tuple):
        return str(value)
    functor, *arguments = map(_written, value)
    if functor == CONS:
        return re.sub(r"\|\[\]\]$", "]", f"[{arguments[0]}|{arguments[1]}]")
    return f"{functor}({','.join(arguments)})" if arguments else functor
