"""Find the class of characters that a Prolog goal accepts, without running it.

`C >= 0'a, C =< 0'f ; code_type(C, digit)` accepts `%[0-9a-f]`. The types are those of SWI-Prolog
in a UTF-8 locale, taken from Unicode's properties so that a score does not depend on the locale.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from grambits.grammar.classes import LAST_CHARACTER, NO_CHARACTERS, Characters
from grambits.grammar.regular.charsets import unicode_set
from grambits.prolog.reading import Chars, Clause, Codes, Number, String
from grambits.prolog.symbols import BAR, COMMA, OPEN, OR, Functor, Variable
from grambits.prolog.terms import Term, clause_terms, variables_of

CUT, NEGATION, IF_THEN = Functor("!", 0), Functor("\\+", 1), Functor("->", 2)
TYPE_TESTS = (Functor("char_type", 2), Functor("code_type", 2))
DIFFERENT = {Functor(name, 2) for name in ("\\=", "\\==", "dif")}
BETWEEN = Functor("between", 3)
MEMBERS = (Functor("member", 2), Functor("memberchk", 2))

_SPACE = r"[\p{White_Space}--[\x85\xa0\u2007\u202f]]"
_CONTROL = r"[\p{Cc}\u2028\u2029]"
_LETTER = r"[\p{Alphabetic}[\p{Nd}--0-9]]"
_PRINTABLE = rf"[^{_CONTROL}\p{{Cn}}\p{{Cs}}]"
_TYPES = {
    "alnum": f"[{_LETTER}0-9]",
    "alpha": _LETTER,
    "ascii": r"[\x00-\x7f]",
    "cntrl": _CONTROL,
    "csym": f"[{_LETTER}0-9_]",
    "csymf": f"[{_LETTER}_]",
    "digit": "[0-9]",
    "end_of_line": r"[\n-\r]",
    "graph": f"[{_PRINTABLE}--{_SPACE}]",
    "lower": r"\p{Lowercase}",
    "newline": r"\n",
    "period": "[.!?]",
    "print": _PRINTABLE,
    "prolog_atom_start": r"[\p{ID_Start}--\p{Uppercase}]",
    "prolog_identifier_continue": r"[\p{ID_Continue}--\xb7]",
    "prolog_var_start": r"[[\p{Uppercase}&&\p{ID_Start}]_]",
    "punct": f"[{_PRINTABLE}--[{_SPACE}{_LETTER}0-9]]",
    "quote": "['\"`]",
    "space": _SPACE,
    "upper": r"\p{Uppercase}",
    "white": r"[\t ]",
}
_TYPES_WITH_A_VALUE = {
    "digit": _TYPES["digit"],
    "xdigit": "[0-9A-Fa-f]",
    "upper": _TYPES["upper"],
    "lower": _TYPES["lower"],
    "to_lower": r"[\s\S]",
    "to_upper": r"[\s\S]",
}
_ARITHMETIC = {"<": "<", "=<": "<=", ">": ">", ">=": ">=", "=:=": "=", "=\\=": "<>"}
_STANDARD_ORDER = {"@<": "<", "@=<": "<=", "@>": ">", "@>=": ">=", "==": "="}
_UNIFICATION = {"=": "=", "\\=": "<>", "\\==": "<>", "dif": "<>"}
_RELATIONS = {
    Functor(name, 2): signs
    for name, signs in (_ARITHMETIC | _STANDARD_ORDER | _UNIFICATION).items()
}
"""Each comparison, with the outcomes that it accepts among `<`, `=` and `>`."""

TESTS = {
    *TYPE_TESTS,
    BETWEEN,
    NEGATION,
    *(Functor(name, 2) for name in _ARITHMETIC | _STANDARD_ORDER),
}
"""Only a goal with one of these is tried as a test of a character. Unification does the rest."""


def elements(term: Term) -> list[Term] | None:
    """Return the elements of a proper list, which may be written in quotes."""
    if isinstance(term.symbol, Codes):
        return [Term(Number(ord(char))) for char in term.symbol]
    if isinstance(term.symbol, Chars):
        return [Term(char) for char in term.symbol]
    is_proper = term.symbol is OPEN and all(part.symbol is not BAR for part in term.arguments)
    return term.arguments if is_proper else None


def type_members(written: Term) -> Characters | None:
    """Return the characters of a type such as `alpha` or `digit(Weight)`, if it is known."""
    name = written.symbol
    if isinstance(name, Functor):
        members = _TYPES_WITH_A_VALUE.get(name.text) if name.arity == 1 else None
    else:
        members = _TYPES.get(name) if isinstance(name, str) else None
    return None if members is None else unicode_set(members)


class CharacterTests:
    """Finds what tests accept. `predicates` has the file's ordinary clauses, which they may call.

    A result of None always means that the goal is more than a test of one character.
    """

    def __init__(self, predicates: Mapping[object, Sequence[Clause]]) -> None:
        self.predicates = predicates
        self.known: dict[object, Characters | None] = {}

    def of(self, goal: Term) -> tuple[Variable, Characters] | None:
        """Return the one variable of `goal` and what it accepts there, if it is just a test."""
        variables = variables_of(goal)
        members = self.accepted(goal, variables[0]) if len(variables) == 1 else None
        return None if members is None else (variables[0], members)

    def accepted(self, goal: Term, variable: Variable) -> Characters | None:
        """Return the characters for which `goal` succeeds, as values of `variable`."""
        name, arguments = goal.symbol, goal.arguments
        tested = [argument.symbol == variable for argument in arguments]
        if name == OR and arguments[0].symbol == IF_THEN:
            (condition, then), otherwise = arguments[0].arguments, arguments[1]
            unless = Term(COMMA, [Term(NEGATION, [condition]), otherwise])
            return self.accepted(Term(OR, [Term(COMMA, [condition, then]), unless]), variable)
        if name in (COMMA, IF_THEN, OR, NEGATION):
            parts = [self.accepted(argument, variable) for argument in arguments]
            if name == OR:
                return _union(parts)
            return _complement(parts[0]) if name == NEGATION else _intersection(parts)
        if name in (Functor("true", 0), Functor("nonvar", 1)):
            return NO_CHARACTERS.complement()
        if name == Functor("fail", 0):
            return NO_CHARACTERS
        if name in self.predicates:
            return self.predicate(name) if tested == [True] else None
        if name in TYPE_TESTS and tested[0]:
            return type_members(arguments[1])
        if name in MEMBERS and tested[0] and (listed := elements(arguments[1])) is not None:
            return _union([_compared("=", _code(element)) for element in listed])
        if name == BETWEEN and tested[2]:
            low, high = _code(arguments[0]), _code(arguments[1])
            return _intersection([_compared(">=", low), _compared("<=", high)])
        if isinstance(name, Functor) and name in _RELATIONS and any(tested):
            signs = _RELATIONS[name]
            if tested[0]:
                return _compared(signs, _code(arguments[1]))
            return _compared(signs.translate(str.maketrans("<>", "><")), _code(arguments[0]))
        return None

    def predicate(self, name: object) -> Characters | None:
        if name not in self.known:
            self.known[name] = None  # A recursive predicate is no test.
            self.known[name] = _union([*map(self.clause, self.predicates[name])])
        return self.known[name]

    def clause(self, clause: Clause) -> Characters | None:
        head, *rest = next(clause_terms(clause.symbols))
        argument, goals = head.arguments[0], rest[1:]
        if goals and goals[-1].symbol == CUT:  # A last cut does not change what is accepted.
            goals.pop()
        if not isinstance(variable := argument.symbol, Variable):
            return None if goals else _compared("=", _code(argument))
        return _intersection([self.accepted(goal, variable) for goal in goals])


def _code(term: Term) -> int | None:
    """Return the code of a number or of a one-character atom, and None for any other term."""
    text = term.symbol
    if isinstance(text, Number):
        return int(text) if text.isdecimal() and len(text) < 8 else None
    is_character = isinstance(text, str) and len(text) == 1 and not isinstance(text, String)
    return ord(str(text)) if is_character else None


def _between(low: int, high: int) -> Characters:
    high = min(high, LAST_CHARACTER)
    return Characters(((low, high),) if low <= high else ())


def _compared(signs: str, code: int | None) -> Characters | None:
    """Return the characters that compare with `code` as one of `signs` says."""
    if code is None:
        return None
    ranges = {"<": (0, code - 1), "=": (code, code), ">": (code + 1, LAST_CHARACTER)}
    return _union([_between(*ranges[sign]) for sign in signs])


def _union(parts: Sequence[Characters | None]) -> Characters | None:
    if None in parts:
        return None
    return Characters.of(span for part in parts if part for span in part.ranges)


def _complement(members: Characters | None) -> Characters | None:
    return None if members is None else members.complement()


def _intersection(parts: Sequence[Characters | None]) -> Characters | None:
    return _complement(_union([*map(_complement, parts)]))
