"""Cut a sentence into smaller and smaller phrases, on three levels.

    statements      [ x = f ( 1 ) + 2 ] ; [ if y { z } ]
    clauses         [ x ] = [ f ( 1 ) + 2 ]
    tokens          f (◻) + 2

What a pair of brackets encloses is hidden from the phrase around it. It is a phrase of its own,
and is cut into statements again.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from grambits.learning.lexing import roles as role
from grambits.learning.lexing.roles import REST_OF_GROUP, Roles

HOLE = "\0"
"""In a shape, this stands for what a pair of brackets encloses."""


class Level(IntEnum):
    """What a phrase is cut into."""

    STATEMENTS = 0
    CLAUSES = 1
    TOKENS = 2


class Phrase(NamedTuple):
    """`shape` has a `HOLE` for each of the `insides`."""

    shape: str
    insides: tuple[Phrase, ...]


class PhraseContext(NamedTuple):
    """Where a phrase stands in a larger one. The phrases in one context are of one category."""

    keyword: str = ""
    """The keyword, sign or name that tells what kind of phrase it is."""
    ending: str = ""
    """The sign or block that ends a statement, or `=` for a clause that is assigned to."""
    opener: str = ""
    """The bracket that encloses it."""
    is_first: bool = False


class Part(NamedTuple):
    """A smaller phrase in a shape."""

    shape: str
    context: PhraseContext


class Delimiter(NamedTuple):
    """One token or one pair of brackets, with the context of each hole in it."""

    shape: str
    contexts: tuple[PhraseContext, ...] = ()


PhrasePiece = Part | Delimiter

_END_OF_STATEMENT = re.compile(r"[;\n]")
_END_OF_STATEMENT_OR_BLOCK = re.compile(r";|(?<=\})(?=[^;,=|+.])")
_END_OF_CLAUSE = re.compile(rf"[k=,|]|[{{>]{REST_OF_GROUP}")
_TOKEN_OR_GROUP = re.compile(rf"[(\[]{REST_OF_GROUP}|.", re.S)


class Cutter:
    """Cuts sentences into phrases at the delimiters, which it knows by the terminals' roles."""

    def __init__(self, roles: Roles) -> None:
        self._roles = {**roles, HOLE: role.INSIDE}
        self._table = str.maketrans(self._roles)
        has_lines = role.LINE_END in roles.values()
        self._end_of_statement = _END_OF_STATEMENT if has_lines else _END_OF_STATEMENT_OR_BLOCK

    def phrase(self, sentence: str) -> Phrase:
        """Return the phrase of a sentence whose brackets are balanced."""
        unclosed: list[tuple[list[str], list[Phrase]]] = [([], [])]
        for symbol in sentence:
            if self._roles[symbol] in ")}m":
                symbols, insides = unclosed.pop()
                if symbols:
                    unclosed[-1][0].append(HOLE)
                    unclosed[-1][1].append(Phrase("".join(symbols), tuple(insides)))
            unclosed[-1][0].append(symbol)
            if self._roles[symbol] in (*role.OPENERS, role.MIDDLE):
                unclosed.append(([], []))
        ((symbols, insides),) = unclosed
        return Phrase("".join(symbols), tuple(insides))

    def pieces(self, shape: str, level: Level) -> list[PhrasePiece]:
        """Return the parts and delimiters which, one after the other, make up the shape."""
        cut = (self._statements, self._clauses, self._tokens)[level]
        return [piece for piece in cut(shape) if piece.shape]

    def items(self, shape: str) -> list[str]:
        """Return the statements of a shape, and the items of those that are lists."""
        items = []
        for statement, _ in self._split(shape, self._end_of_statement):
            if role.KEYWORD in statement.translate(self._table):
                items.append(statement)
            else:
                items += [item for item, _ in self._split(statement, re.compile(role.COMMA))]
        return [item for item in items if item]

    def indents(self, opener: str) -> bool:
        return self._roles.get(opener) == role.DEEPER_LINES

    def begins_clause(self, delimiter: str) -> bool:
        """Return whether a delimiter between clauses is more than a comma or an `and`."""
        return self._roles[delimiter[0]] not in role.COMMA + role.LOGICAL

    def _split(self, shape: str, delimiters: re.Pattern[str]) -> Iterator[tuple[str, str]]:
        """Yield each text between delimiters, with the one after it. The last has none."""
        start = 0
        for match in delimiters.finditer(shape.translate(self._table)):
            yield shape[start : match.start()], shape[match.start() : match.end()]
            start = match.end()
        yield shape[start:], ""

    def _statements(self, shape: str) -> Iterator[PhrasePiece]:
        """Yield the statements. A context has the keyword, the ending and whether it is first."""
        for index, (statement, delimiter) in enumerate(self._split(shape, self._end_of_statement)):
            if statement:
                first = "" if self._roles[statement[0]] in "nv" else statement[0]
                if (statement + delimiter).translate(self._table) == role.VALUE + role.LINE_END:
                    first = statement  # Such as a heading.
                last = "" if self._roles[statement[-1]] in "nvk)" else statement[-1]
                yield Part(statement, PhraseContext(first, last, is_first=index == 0))
            yield Delimiter(delimiter)

    def _clauses(self, shape: str) -> Iterator[PhrasePiece]:
        """Yield the clauses. A context says what began one, and if it is assigned to or first."""
        beginning = keyword = ""
        for index, (clause, delimiter) in enumerate(self._split(shape, _END_OF_CLAUSE)):
            delimiter_role = delimiter[:1].translate(self._table)
            ending = role.ASSIGNMENT if delimiter_role == role.ASSIGNMENT else ""
            yield Part(clause, PhraseContext(beginning, ending, is_first=index == 0))
            yield _delimiter(delimiter, keyword)
            if delimiter and self.begins_clause(delimiter):
                beginning = delimiter
            if delimiter_role == role.KEYWORD and not keyword:
                keyword = delimiter

    def _tokens(self, shape: str) -> Iterator[PhrasePiece]:
        """Yield the tokens. The context of what brackets enclose is the name before them."""
        previous = ""
        for _, token in self._split(shape, _TOKEN_OR_GROUP):
            yield _delimiter(token, previous)
            previous = token if token.translate(self._table) == role.NAME else ""


def _delimiter(shape: str, keyword: str) -> Delimiter:
    openers = (shape[index - 1] for index, symbol in enumerate(shape) if symbol == HOLE)
    return Delimiter(shape, tuple(PhraseContext(keyword, opener=opener) for opener in openers))
