"""Read a grammar in any format: find the format, run its reader, and expand to plain rules."""

from __future__ import annotations

import re
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from grambits.base.collector import collector_paused
from grambits.base.files import AnyPath, path_name, require_text
from grambits.base.tokens import UNITS, Unit
from grambits.errors import GrambitsError, Notice
from grambits.formats import model_file
from grambits.formats.file import GrammarFile, split_start
from grambits.formats.guessing.detection import candidates
from grambits.formats.guessing.foreign import refuse_a_lookalike, refuse_by_name
from grambits.formats.guessing.unwrapping import unwrapped
from grambits.formats.syntax import NotationError
from grambits.formats.writers.native import to_cfg
from grambits.grammar.adjoining import with_foot
from grambits.grammar.rules import Grammar, as_read
from grambits.grammar.source.expansion import expand, start_name
from grambits.grammar.source.expressions import Pattern, Production, Source

READERS = {
    "native": "native",
    "lark": "lark_grammar",
    "antlr": "antlr.reader",
    "bnf": "bnf.reader",
    "json": "fuzzing_book.reader",
    "gbnf": "gbnf",
    "abnf": "abnf",
    "yacc": "yacc",
    "dcg": "dcg.reader",
    "weight-first": "weight_first",
    "stsg": "stsg",
    "stag": "stag",
    "fcfg": "nltk.features",
}
"""The module of each format. It has `read(GrammarFile) -> Source`, and is imported on demand."""

ALIASES = {
    "cfg": "native",
    "nltk": "native",
    "g4": "antlr",
    "ebnf": "bnf",
    "bison": "yacc",
    "prolog": "dcg",
    "python": "json",
    "json-ebnf": "json",
    "json-bnf": "json",
}


def load_grammar(
    path: AnyPath,
    *,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    as_written: bool = False,
    ignore: str | None = None,
    encoding: str | None = None,
    scanner: bool = True,
) -> Grammar:
    """Return the grammar in a file, as plain rules.

    The format is detected from the content, unless `format` names it. `tokens` and `start` override
    what the file says, and a path such as `json.g4:value` overrides `start`. With `as_written`,
    alternatives of single characters are not folded into classes. `ignore` is a regular expression
    for text that may stand between tokens. If `scanner` is false, no derivation is ruled out by
    ANTLR's lexer, by Lark's rule for ignored text, or by a lookaround.
    """
    path, start_in_path = split_start(path_name(path))
    file = GrammarFile.read(path, encoding)
    return _Origin(file, format, start_in_path or start, as_written, ignore, scanner).read(tokens)


def parse_grammar(
    text: str,
    *,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    as_written: bool = False,
    ignore: str | None = None,
    scanner: bool = True,
    path: str = "",
) -> Grammar:
    """Return the grammar in `text`. The options are those of `load_grammar`.

    `path` names the text in messages, and imported files are looked for beside it.
    """
    file = GrammarFile.of(require_text(text), path)
    return _Origin(file, format, start, as_written, ignore, scanner).read(tokens)


class _Origin(NamedTuple):
    """A file and its options. A grammar keeps them, so that it can be read in another unit."""

    file: GrammarFile
    format: str | None
    start: str | None
    as_written: bool
    ignore: str | None
    scanner: bool

    @collector_paused()
    def read(self, unit: Unit | None, *, as_written: bool = False, ignore: str = "") -> Grammar:
        if ignore:
            return self._replace(ignore=ignore).read(unit, as_written=as_written)
        as_written = bool(as_written or self.as_written)
        if unit not in (None, *UNITS):
            raise GrambitsError(f"there is no token unit {unit}", f"use one of {', '.join(UNITS)}")
        try:
            format, source = self.source(unit)
            grammar = expand(
                source,
                self.file.path,
                tokens=unit,
                start=self.start,
                as_written=as_written,
                scanner=self.scanner,
            )
        except RecursionError:
            cause = "a pattern, a template or JSON is nested too deeply"
            raise GrambitsError(cause, "give its parts names", self.file.place(0)) from None
        if source.foot is not None:
            grammar = with_foot(grammar, source.foot)
        return as_read(grammar, format, self)

    def source(self, unit: Unit | None) -> tuple[str, Source]:
        """Return the file's format, and the grammar as it is written there."""
        model_format = model_file.format_of(self.file)
        file = self.file._replace(unit=unit, format=self.format or model_format)
        warnings: list[Notice] = []
        if not model_format:
            file, warnings = unwrapped(file)
        model_file.require_rules(file)
        format, source = _read_any_format(file)
        source.warnings[:0] = warnings
        if self.ignore:
            _add_ignored(source, self.ignore, unit or source.unit, file)
        return format, source


def read_source(file: GrammarFile) -> Source:
    """Return the grammar in a file as it is written, over characters. It needs no start symbol."""
    return _Origin(file, None, None, as_written=False, ignore=None, scanner=True).source("chars")[1]


def source_of(grammar: Grammar) -> Source:
    """Return the grammar as its author wrote it, with the options that it was read with.

    For a grammar that was not read from text, that is its plain rules.
    """
    origin = grammar.origin
    if not isinstance(origin, _Origin):
        return source_of(parse_grammar(to_cfg(grammar, as_model=True), tokens=grammar.unit))
    _, source = origin.source(grammar.unit)
    start = start_name(source, origin.start or source.start, grammar.path)
    return replace(source, start=start, unit=grammar.unit, as_written=grammar.as_written)


def _add_ignored(source: Source, regex: str, unit: Unit, file: GrammarFile) -> None:
    try:
        matches_no_text = re.fullmatch(regex, "")
    except (re.error, OverflowError) as error:
        raise GrambitsError(f"--ignore is no regular expression: {error}", "mend it") from None
    if matches_no_text:
        raise GrambitsError("--ignore matches the empty string", r"write it like '\s' or '\s+'")
    if source.foot is not None:
        raise GrambitsError("--ignore needs a context-free grammar", "drop it", file.place(0))
    if any(production.inner for production in source.productions):
        raise GrambitsError("--ignore does not apply to trees", "leave it out", file.place(0))
    if unit == "chars":
        source.ignored.append(Production("", [Pattern(regex)], file.place(0)))
    else:
        cause = f"--ignore has no effect on a grammar over {unit}"
        source.warnings.append(Notice(cause, "use --tokens chars", file.place(0), "reading"))


def _reader_name(format: str) -> str:
    name = ALIASES.get(format.lower(), format.lower())
    if name not in READERS:
        raise GrambitsError(f"there is no format {format}", f"use one of {', '.join(READERS)}")
    return name


def _read_any_format(file: GrammarFile) -> tuple[str, Source]:
    if file.format:
        return _read_first_fitting(file, [_reader_name(file.format)])
    refuse_a_lookalike(file)
    try:
        return _read_first_fitting(file, candidates(file))
    except GrambitsError:
        refuse_by_name(file)
        raise


def _read_first_fitting(file: GrammarFile, formats: list[str]) -> tuple[str, Source]:
    """Return the first of `formats` that reads the file, with its result, or raise the first error.

    The others are tried only if the first format cannot parse the file at all.
    """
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
