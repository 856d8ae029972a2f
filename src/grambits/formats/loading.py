"""Read a grammar in any format."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import NamedTuple

from grambits.errors import GrambitsError
from grambits.files import AnyPath
from grambits.formats.detection import candidates, unfenced
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import NotationError
from grambits.grammar.rules import Grammar, as_read
from grambits.source.expansion import expand
from grambits.source.expressions import Source
from grambits.tokens import UNITS, Unit

READERS = {
    "native": "native",
    "lark": "lark_grammar",
    "antlr": "antlr",
    "bnf": "bnf",
    "json": "fuzzing_book",
    "gbnf": "gbnf",
    "abnf": "abnf",
    "yacc": "yacc",
    "dcg": "dcg",
    "weight-first": "weight_first",
    "stsg": "stsg",
}
"""Each format's module here, with a function `read(GrammarFile) -> Source`."""

ALIASES = {
    "cfg": "native",
    "nltk": "native",
    "g4": "antlr",
    "ebnf": "bnf",
    "bison": "yacc",
    "prolog": "dcg",
}


def load_grammar(
    path: AnyPath,
    *,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    as_written: bool = False,
    encoding: str | None = None,
) -> Grammar:
    """The grammar in a file, as plain rules. Its content tells its format, unless `format` does.

    `tokens` and `start` override the file's own. `as_written` turns the folding of characters off.
    """
    file = GrammarFile.read(os.fspath(path), encoding)
    return _grammar(file, format, start, as_written, tokens)


def parse_grammar(
    text: str,
    *,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    as_written: bool = False,
    path: str = "",
) -> Grammar:
    """Like `load_grammar`, for text. `path` names it in messages, and locates what it imports."""
    return _grammar(GrammarFile.of(text, path), format, start, as_written, tokens)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes many objects and no cycles. Looking for some would double its time."""
    with ExitStack() as afterwards:
        if gc.isenabled():
            gc.disable()
            afterwards.callback(gc.enable)
        yield


@_collector_paused()
def _grammar(
    file: GrammarFile, format: str | None, start: str | None, as_written: bool, tokens: Unit | None
) -> Grammar:
    if tokens not in (None, *UNITS):
        raise GrambitsError(f"there is no token unit {tokens}", f"use one of {', '.join(UNITS)}")
    file = unfenced(file)
    file.model_line()  # Its UNKNOWN may mean something else in a later version.
    try:
        format, source = _first_reading(file, [_known(format)] if format else candidates(file))
        grammar = expand(source, file.path, tokens=tokens, start=start, as_written=as_written)
    except RecursionError:
        cause = "a pattern, a template or JSON is nested too deeply"
        raise GrambitsError(cause, "give its parts names", file.place(0)) from None
    return as_read(grammar, format, _Origin(file, format, start, as_written))


class _Origin(NamedTuple):
    file: GrammarFile
    format: str
    start: str | None
    as_written: bool

    def read(self, unit: Unit) -> Grammar:
        return _grammar(*self, unit)


def _known(format: str) -> str:
    name = ALIASES.get(format.lower(), format.lower())
    if name not in READERS:
        raise GrambitsError(f"there is no format {format}", f"use one of {', '.join(READERS)}")
    return name


def _first_reading(file: GrammarFile, formats: list[str]) -> tuple[str, Source]:
    """A format gives way to the next only where it cannot parse the file at all."""
    errors: list[GrambitsError] = []
    for format in formats:
        try:
            return format, import_module(f"grambits.formats.{READERS[format]}").read(file)
        except GrambitsError as error:
            errors.append(error)
            if not isinstance(errors[0], NotationError):
                break
    cause, remedy, place = errors[0].args
    raise GrambitsError(cause, remedy, place._replace(path=place.path or file.path))
