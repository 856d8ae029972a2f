"""Give a DCG the nonterminals of `library(dcg/basics)` and `library(dcg/high_order)`.

Their rules are in `known_libraries.pl`. An argument that is a goal or a list of characters is put
into a copy of the rules: `sequence(digit, Ds)` calls the new nonterminal `'sequence(digit)'(Ds)`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files

from grambits.base.names import Names
from grambits.errors import GrambitsError
from grambits.formats.dcg.characters import CUT, DIFFERENT, elements
from grambits.prolog.reading import Chars, Clause, Codes, String, read_program
from grambits.prolog.symbols import BAR, COMMA, OPEN, OR, Functor, ProgramSymbol, Variable
from grambits.prolog.terms import Term, clause_terms, subterms, variables_of

BRACES = Functor("{}", 1)
CALLS = {Functor("call", arity) for arity in range(1, 9)}
SOFT_IF_THEN = Functor("*->", 2)
ENDS_BY_NEXT_TOKEN = Functor("ends by next token", 1)

_LIBRARY_CALL = Functor("library call", 1)
_CONTROLS = {COMMA, OR, SOFT_IF_THEN, ENDS_BY_NEXT_TOKEN, Functor("->", 2), Functor("\\+", 1)}
_FIXED_ARGUMENTS = {
    Functor("string_without", 2): 1,
    Functor("rest of name", 1): 1,
    Functor("optional", 2): 2,
    Functor("sequence", 2): 1,
    Functor("sequence", 3): 2,
    Functor("rest of sequence", 2): 2,
    Functor("sequence", 5): 4,
}
"""For each nonterminal, how many of its first arguments are written into a copy of its rules."""

_LISTS = {
    *(Functor(text, 1) for text in ("digits", "xdigits", "nonblanks", "string")),
    *(Functor(text, 2) for text in ("string_without", "sequence")),
}
"""The nonterminals whose last argument is a list. Their longer clause reads one element first."""

LibraryRule = tuple[Term, list[Term]]
"""The head and the goals of a grammar rule."""


@cache
def library_rules() -> Mapping[ProgramSymbol, list[LibraryRule]]:
    text = (files("grambits_prolog") / "known_libraries.pl").read_text("utf-8")
    rules = defaultdict(list)
    for clause in read_program(text).clauses:
        head, _, *goals = next(clause_terms(clause.symbols))
        rules[head.symbol].append((head, goals))
    return dict(rules)


class Library:
    """Copies the library's rules as they are called, and passes each copied rule to `add`.

    A nonterminal that the file's `rules` define hides the one in the library.
    """

    def __init__(self, rules: Sequence[Clause], add: Callable[[LibraryRule], None]) -> None:
        self.defined, self.add = {rule.symbols[0] for rule in rules}, add
        self.over_chars = any(isinstance(part, Chars) for rule in rules for part in rule.symbols)
        self.copies: dict[object, Functor] = {}
        self.variables = 0

    def knows(self, goal: Term) -> bool:
        """Return whether `goal` calls a nonterminal of the library."""
        name = goal.symbol
        return name == _LIBRARY_CALL or (name in library_rules() and name not in self.defined)

    def with_list_tests(self, goals: list[Term]) -> list[Term]:
        """Return `goals` with each `digits(Ds), {Ds \\= []}` written as `digits([_|Ds])`."""
        rewritten: list[Term] = []
        lists: dict[ProgramSymbol, int] = {}
        for goal in goals:
            if goal.symbol in _LISTS and self.knows(goal):
                lists[goal.arguments[-1].symbol] = len(rewritten)
            elif any(part.symbol == CUT for part in subterms(goal)):
                lists.clear()  # A test must not move to before a cut.
            elif goal.symbol == BRACES:
                test, others = _first_goal(goal.arguments[0])
                if (variable := _said_to_have_elements(test)) and variable in lists:
                    reading = rewritten[position := lists.pop(variable)]
                    listed = Term(OPEN, [self.fresh(), Term(BAR), reading.arguments[-1]])
                    rewritten[position] = Term(reading.symbol, [*reading.arguments[:-1], listed])
                    goal = Term(BRACES, [others])
            rewritten.append(goal)
        return rewritten

    def resolved(self, goal: Term) -> Term:
        """Return a goal that does what the library call `goal` does, and copy the rules for it."""
        goal = goal.arguments[0] if goal.symbol == _LIBRARY_CALL else goal
        name = goal.symbol
        assert isinstance(name, Functor)
        count = _FIXED_ARGUMENTS.get(name, 0)
        fixed, others = goal.arguments[:count], goal.arguments[count:]
        if name == Functor("string_without", 2) and type(fixed[0].symbol) is String:
            fixed = [Term(Codes(fixed[0].symbol))]
        if name in _LISTS and (others[-1].symbol is OPEN or elements(others[-1]) is not None):
            return self.unrolled(name, fixed, others[-1])
        shared = [*map(Term, variables_of(*fixed))]
        numbers = {variable.symbol: number for number, variable in enumerate(shared)}
        parts = [(part.symbol, len(part.arguments)) for part in subterms(*fixed)]
        # Calls share a copy if their fixed arguments differ only in the names of variables.
        key = (name, *((type(part), numbers.get(part, part), size) for part, size in parts))
        if key not in self.copies:
            self.copies[key] = copy = Functor(self.title(name, fixed), len(shared) + len(others))
            for head, goals in library_rules()[name]:
                values = dict(zip((a.symbol for a in head.arguments), fixed, strict=False))
                arguments = [self.filled(argument, values) for argument in head.arguments[count:]]
                self.add((Term(copy, shared + arguments), [self.goal(g, values) for g in goals]))
        return Term(self.copies[key], shared + others)

    def title(self, name: Functor, fixed: list[Term]) -> str:
        """Return a name for a copy, which no other nonterminal has."""
        taken = {n.text for n in (*self.defined, *self.copies.values()) if isinstance(n, Functor)}
        title = name.text.replace(" ", "_")
        closures = [_as_goal(argument).symbol for argument in fixed]
        if named := [
            goal.text for goal in closures if isinstance(goal, Functor) and goal.text.isidentifier()
        ]:
            title += f"({named[0]})"
        return Names(*taken).fresh(title)

    def unrolled(self, name: Functor, fixed: list[Term], listed: Term) -> Term:
        """Return the goals for a list whose first elements are given, as in `digits([D|Ds])`."""
        head, goals = max(library_rules()[name], key=lambda rule: len(rule[1]))
        known, tail = elements(listed), Term(OPEN)
        if known is None:
            *known, _, rest = listed.arguments
            tail = Term(_LIBRARY_CALL, [Term(name, [*fixed, rest])])
        *parameters, pattern = head.arguments
        for element in reversed(known):
            written = (term.symbol for term in (*parameters, pattern.arguments[0]))
            values = dict(zip(written, [*fixed, element], strict=True))
            for goal in reversed(goals[:-1]):
                if goal.symbol != CUT:
                    tail = Term(COMMA, [self.goal(goal, values), tail])
        return tail

    def goal(self, goal: Term, values: dict[ProgramSymbol, Term]) -> Term:
        """Return a goal of the library with `values` for its variables."""
        name, arguments = goal.symbol, goal.arguments
        if name in _CONTROLS:
            return Term(name, [self.goal(argument, values) for argument in arguments])
        if isinstance(name, String) and self.over_chars:  # The library's literals are codes.
            return Term(BRACES, [Term(Functor("fail", 0))])
        filled = self.filled(goal, values)
        if name in CALLS:
            return called(*filled.arguments)
        if isinstance(name, Variable):
            return _as_goal(filled)
        return Term(_LIBRARY_CALL, [filled]) if name in library_rules() else filled

    def filled(self, term: Term, values: dict[ProgramSymbol, Term]) -> Term:
        """Return `term` with `values` for its variables. Any other variable gets a fresh one."""
        if not isinstance(term.symbol, Variable):
            return Term(term.symbol, [self.filled(argument, values) for argument in term.arguments])
        if term.symbol not in values:
            values[term.symbol] = self.fresh()
        return values[term.symbol]

    def fresh(self) -> Term:
        self.variables += 1
        return Term(Variable(-self.variables))  # No clause has these numbers.


def _first_goal(goal: Term) -> Sequence[Term]:
    """Return the first goal of a conjunction, and the rest of it."""
    return goal.arguments if goal.symbol == COMMA else (goal, Term(Functor("true", 0)))


def _said_to_have_elements(test: Term) -> Variable | None:
    r"""Return the variable of a test such as `Ds \= []`, or None for any other goal."""
    if test.symbol not in DIFFERENT or elements(test.arguments[1]) != []:
        return None
    return variable if isinstance(variable := test.arguments[0].symbol, Variable) else None


def called(closure: Term, *arguments: Term) -> Term:
    """Return the goal that `call(Closure, Arguments...)` runs."""
    goal = _as_goal(closure)
    if not isinstance(name := goal.symbol, Functor):
        raise GrambitsError("the rule has a call of an unknown goal", "name a nonterminal there")
    return _as_goal(
        Term(Functor(name.text, name.arity + len(arguments)), [*goal.arguments, *arguments])
    )


def _as_goal(term: Term) -> Term:
    """Return an argument as it would have been read in a body, where an atom is a name."""
    if type(term.symbol) is str:
        return Term(Functor(term.symbol, 0))
    name = OR if term.symbol == Functor("|", 2) else term.symbol
    if name in _CONTROLS or name == BRACES:
        return Term(name, [*map(_as_goal, term.arguments)])
    return term
