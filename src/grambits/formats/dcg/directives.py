"""Obey the directives that decide which clauses Prolog loads, and how it reads them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from grambits.errors import GrambitsError, Notice, Place
from grambits.prolog.reading import Chars, Clause, Codes, Program, String
from grambits.prolog.symbols import ARROW, COMMA, OR, Functor
from grambits.prolog.terms import Term, subterms, terms

_DIRECTIVES = (Functor(":-", 1), Functor("?-", 1))
_LOADS = {
    Functor(name, arity)
    for name in ("use_module", "ensure_loaded", "reexport", "autoload")
    for arity in (1, 2)
}
_LIBRARIES = ("basics", "dcg_basics", "high_order")
_QUOTED: dict[object, Callable[[str], str]] = {
    "codes": Codes,
    "chars": Chars,
    "atom": str,
    "string": String,
}
_TRUTHS: dict[object, bool] = {"true": True, "false": False, "fail": False}


class Loaded(NamedTuple):
    """`has_libraries` says whether the file loads dcg/basics or dcg/high_order."""

    clauses: list[Clause]
    has_libraries: bool
    warnings: list[Notice]


class _Branch(NamedTuple):
    """The current branch of an open `:- if`. None means that only running it would tell."""

    holds: bool | None
    earlier_held: bool | None
    place: Place


def loaded(program: Program) -> Loaded:
    """Return the clauses that Prolog would load, with double quotes read as its flag says."""
    quoted, has_libraries = _QUOTED["string"], False
    clauses: list[Clause] = []
    warnings: list[Notice] = []
    branches: list[_Branch] = []
    undecided: list[tuple[Clause, Place]] = []
    for clause in program.clauses:
        is_directive = clause.symbols[0] in _DIRECTIVES
        goal = terms(clause.symbols)[0].arguments[0] if is_directive else None
        # Version 2 hid the rules of a tree-adjoining grammar from Prolog with `:- if(false)`.
        if goal and not program.setting("foot", 1):
            _follow_conditional(goal, branches, clause.place)
        if any(branch.holds is False for branch in branches):
            continue
        if goal is None:
            symbols = [quoted(s) if type(s) is String else s for s in clause.symbols]
            clauses.append(clause._replace(symbols=symbols))
            undecided += [(clause, branch.place) for branch in branches if branch.holds is None]
            continue
        for part in subterms(goal):
            written = [term.symbol for term in subterms(*part.arguments)]
            if part.symbol in _LOADS and any(name in written for name in _LIBRARIES):
                has_libraries |= Functor("library", 1) in written
            elif part.symbol == Functor("set_prolog_flag", 2) and written[0] == "double_quotes":
                quoted = _QUOTED.get(written[1], quoted)
            elif part.symbol == Functor("include", 1):
                cause = "the included file is not read"
                warnings.append(Notice(cause, "paste its rules in", clause.place, "reading"))
    if branches:
        raise GrambitsError("this :- if has no :- endif", "add one", branches[-1].place)
    _refuse_undecided(undecided, clauses)
    return Loaded(clauses, has_libraries, warnings)


def _follow_conditional(goal: Term, branches: list[_Branch], place: Place) -> None:
    if goal.symbol == Functor("if", 1):
        branches.append(_Branch(_truth(goal.arguments[0]), False, place))
    elif goal.symbol in (Functor("elif", 1), "else", "endif"):
        if not branches:
            raise GrambitsError("this has no :- if before it", "add one", place)
        last = branches.pop()
        if goal.symbol != "endif":
            held = _either(last.earlier_held, last.holds)
            condition = _truth(goal.arguments[0]) if goal.arguments else True
            holds = _both(_not(held), condition)
            branches.append(_Branch(holds, held, last.place if held is None else place))


def _truth(condition: Term) -> bool | None:
    """Return whether the condition of an `:- if` holds, or None if it would have to be run."""
    symbol, arguments = condition.symbol, condition.arguments
    if symbol == Functor("\\+", 1):
        return _not(_truth(arguments[0]))
    if symbol == OR:
        return _either(*map(_truth, arguments))
    if symbol == COMMA:
        return _both(*map(_truth, arguments))
    if symbol == Functor("current_prolog_flag", 2) and arguments[0].symbol == "dialect":
        return arguments[1].symbol == "swi" if isinstance(arguments[1].symbol, str) else None
    return _TRUTHS.get(symbol)


def _not(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def _either(*truths: bool | None) -> bool | None:
    if True in truths:
        return True
    return None if None in truths else False


def _both(*truths: bool | None) -> bool | None:
    return _not(_either(*map(_not, truths)))


def _refuse_undecided(undecided: Sequence[tuple[Clause, Place]], clauses: Sequence[Clause]) -> None:
    """Raise an error if an undecided `:- if` encloses a rule, or a clause that a rule may call."""
    needed = {clause.symbols[0] for clause in clauses if ARROW in clause.symbols}
    size = 0
    while undecided and size < len(needed):
        size = len(needed)
        needed.update(*(clause.symbols for clause in clauses if clause.symbols[0] in needed))
    for clause, place in undecided:
        if clause.symbols[0] in needed:
            cause = "the grammar depends on the condition of this :- if, and nothing is run"
            raise GrambitsError(cause, "write true or false there", place)
