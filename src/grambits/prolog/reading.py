"""Read any Prolog program as flat symbols, with SWI-Prolog's own reader. Nothing in it is run."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grambits import limits
from grambits.base.files import SURROGATE, refuse_stray_bytes
from grambits.base.tokens import UNITS, Unit
from grambits.errors import GrambitsError, Place, at
from grambits.prolog import swipl
from grambits.prolog.symbols import (
    ARROW,
    CLOSE,
    HELPERS,
    MARKS,
    OPEN,
    SETTING,
    STOP,
    SUPPORT_PREFIX,
    Functor,
    ProgramSymbol,
    Variable,
)
from grambits.prolog.terms import Term, terms


class String(str):
    """A word that was written in double quotes."""


class Codes(String):
    """Quoted text that Prolog reads as a list of codes."""


class Chars(String):
    """Quoted text that Prolog reads as a list of characters."""


class Number(str):
    """A word that was written as a number."""


class Clause(NamedTuple):
    """One clause. `symbols` end with STOP, and `text` is as written, without its comments."""

    symbols: Sequence[ProgramSymbol]
    place: Place
    text: str


@dataclass(frozen=True)
class Program:
    """The clauses of a file. If it is an export, its `settings` and helpers are not among them."""

    clauses: Sequence[Clause]
    settings: Sequence[tuple[Term, Place]]

    def setting(self, name: str, arity: int) -> list[tuple[list[Term], Place]]:
        """Return the arguments and the place of each fact `grambits(name(...))`."""
        wanted = Functor(name, arity) if arity else name
        return [(term.arguments, place) for term, place in self.settings if term.symbol == wanted]

    @property
    def unit(self) -> Unit:
        for (argument,), place in self.setting("tokens", 1):
            for unit in UNITS:
                if argument.symbol == unit:
                    return unit
            raise GrambitsError("this is no token unit", f"use one of {', '.join(UNITS)}", place)
        return "words"


_MARKS = {mark.text: mark for mark in MARKS.values()}
_SYMBOLS: dict[str, Any] = {
    "name": Functor,
    "atom": str,
    "string": String,
    "codes": Codes,
    "number": Number,
    "variable": Variable,
    "mark": _MARKS.get,
}
_SETTINGS = (
    Functor("start", 1),
    Functor("tokens", 1),
    "as_written",
    Functor("weights", 2),
    Functor("known", 1),
    Functor("lexicon", 1),
    Functor("foot", 1),
    Functor("site", 1),
    "codes",
)
_SUPPORT = {
    SETTING,
    *HELPERS,
    Functor("derivation", 3),
    Functor("derivation", 5),
    Functor("sentence", 1),
    Functor("generated", 3),
}
_NO_RULES = [ARROW, Functor("{}", 1), Functor("fail", 0), STOP]
_CARRIED_MODULE = re.compile(r"^:- module\(grambits_\w+,.*?^end_of_file\.$", re.M | re.S)
_REFUSALS = {
    "brackets": (f"a clause has more than {limits.CLAUSE_BRACKETS:,} brackets", "split it"),
    "quasi_quotation": ("a quasi-quotation cannot be read without running it", "use a string"),
    "end_of_file": ("the last clause does not end", "add a full stop"),
}


def read_program(text: str, path: str = "", *, as_loaded: bool = False) -> Program:
    """Return the clauses of `text`. Bytes that are not valid text are allowed only in comments.

    With `as_loaded`, the text is read as Prolog would load it: `end_of_file.` ends it, and the
    directives are among the clauses.
    """
    if len(text) > limits.PROGRAM_CHARACTERS:
        cause = f"the program has more than {limits.PROGRAM_CHARACTERS:,} characters"
        raise GrambitsError(cause, "split it", Place(path))
    text = re.sub(r"\A#!.*", "", re.sub("\r\n?", "\n", text))
    if re.search(r"^(% )?grambits\(start\(", text, re.M):
        text = _export_as_clauses(text)
    if long := re.search(rf"\b\d\w{{{limits.NUMBER_DIGITS}}}", text):
        cause = f"a number has more than {limits.NUMBER_DIGITS:,} digits"
        raise GrambitsError(cause, "shorten it", Place(path, text.count("\n", 0, long.start()) + 1))
    readable = SURROGATE.sub("x", text)
    status, *answer = swipl.ask(
        "clauses", "text_clauses", readable, limits.CLAUSE_BRACKETS, as_loaded
    )
    if status == "refused":
        raise _refusal(text, Place(path, answer[0]), answer[1])
    table, found, comments = answer
    symbols = [_SYMBOLS[kind](*parts) for kind, *parts in table]
    text = _blanked(text, comments)
    refuse_stray_bytes(text, Place(path, 1))
    clauses = [
        Clause([symbols[index] for index in indices], Place(path, line), text[start:stop])
        for line, start, stop, *indices in found
    ]
    is_export = any(clause.symbols[:2] == [SETTING, Functor("start", 1)] for clause in clauses)
    return _export(clauses) if is_export else Program(clauses, ())


def character(number: str) -> str:
    """Return the character that has this code."""
    code = int(number) if re.fullmatch("[0-9]{1,7}", number) else -1
    if not (0 <= code < 0xD800 or 0xDFFF < code <= sys.maxunicode):
        raise GrambitsError(f"{number[:20]} is no character code", "put it in quotes")
    return chr(code)


def _export_as_clauses(text: str) -> str:
    """Return the text of an export with its settings as facts, and all its rules as DCG rules.

    A plain export has its settings in comments, and that of a tree-adjoining grammar has `--->`. An
    export from grambits 2 contains a module, which is taken out.
    """
    text = re.sub(r"^% (grambits\(.*\)\.)[ \t]*$", r"\1", text, flags=re.M)
    text = re.sub(r"^(\S+) ---> ", r"\1 --> ", text, flags=re.M)
    return _blanked(text, [found.span() for found in _CARRIED_MODULE.finditer(text)])


def _export(clauses: Sequence[Clause]) -> Program:
    """Return the rules and the settings of an export, without its helpers."""
    facts = [clause for clause in clauses if clause.symbols[0] == SETTING]
    settings = [(terms(fact.symbols)[0].arguments[0], fact.place) for fact in facts]
    for setting, place in settings:
        if setting.symbol not in _SETTINGS:
            raise GrambitsError("this is no setting of an export", "check its spelling", place)
    rules = [clause for clause in clauses if not _is_support(clause.symbols)]
    if any(setting.symbol == "codes" for setting, _ in settings):
        rules = [rule._replace(symbols=[*_as_characters(rule)]) for rule in rules]
    return Program(rules, settings)


def _is_support(symbols: Sequence[ProgramSymbol]) -> bool:
    """Return whether an export has this clause only so that Prolog can run its rules."""
    if symbols[0] in _SUPPORT or symbols[1:] == _NO_RULES:
        return True
    return any(
        isinstance(name, Functor) and name.text.startswith(SUPPORT_PREFIX) for name in symbols
    )


def _as_characters(rule: Clause) -> Iterator[ProgramSymbol]:
    """Yield the symbols that a rule over codes would have in an export over characters."""
    is_rule = ARROW in rule.symbols
    for symbol in rule.symbols:
        if is_rule and isinstance(symbol, String):
            yield from (OPEN, *symbol, CLOSE)
        elif is_rule and isinstance(symbol, Number):
            with at(rule.place):
                yield character(symbol)
        else:
            yield symbol


def _blanked(text: str, spans: Sequence[Sequence[int]]) -> str:
    """Return `text` with spaces in `spans`, so that positions and lines stay as they are."""
    pieces: list[str] = []
    done = 0
    for start, stop in spans:
        pieces += text[done:start], re.sub(".", " ", text[start:stop])
        done = stop
    return "".join([*pieces, text[done:]])


def _refusal(text: str, place: Place, reason: str) -> GrambitsError:
    refuse_stray_bytes("".join(text.split("\n")[place.line - 1 : place.line]), place)
    general = (f"this is not Prolog: {reason.replace('_', ' ')}", "mend the syntax")
    return GrambitsError(*_REFUSALS.get(reason, general), place)
