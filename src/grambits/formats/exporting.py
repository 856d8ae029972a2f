"""Write a grammar in a format that is chosen by name or by extension, and say what is lost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from grambits.base.files import suffix_of
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.guessing.detection import EXTENSIONS
from grambits.formats.stag import to_stag
from grambits.formats.stsg import to_stsg
from grambits.formats.writers.common import for_text
from grambits.formats.writers.fuzzing_book import MOST_LISTED_MEMBERS, to_json
from grambits.formats.writers.ignored_text import with_scanner_in_rules
from grambits.formats.writers.lark import to_lark
from grambits.formats.writers.native import native_name, to_cfg
from grambits.formats.writers.top_down import antlr_name, to_antlr, to_gbnf
from grambits.formats.writers.word_tokens import divided_words, in_characters
from grambits.grammar.classes import as_characters
from grambits.grammar.fragments import stsg_of
from grambits.grammar.rules import Grammar
from grambits.prolog.export import to_prolog

WRITERS: dict[str, Callable[[Grammar], str]] = {
    "prolog": to_prolog,
    "cfg": to_cfg,
    "lark": to_lark,
    "json": to_json,
    "antlr": to_antlr,
    "gbnf": to_gbnf,
    "stag": to_stag,
    "stsg": lambda grammar: to_stsg(stsg_of(grammar)),
}

_FOR_TEXT = ("lark", "json", "antlr", "gbnf")
"""The formats whose tools work on plain text, and take no weights."""

_WRITER_OF_READER = {"dcg": "prolog", "native": "cfg"}


class Export(NamedTuple):
    text: str
    warnings: list[Notice]


def format_of(path: str) -> str | None:
    """Return the format that a file's extension stands for, or None if it stands for none."""
    extension = suffix_of(path)
    if extension not in EXTENSIONS:
        return None
    format = _WRITER_OF_READER.get(EXTENSIONS[extension], EXTENSIONS[extension])
    if format not in WRITERS:
        cause = f"grambits reads {extension} files, but does not write them"
        raise GrambitsError(cause, f"choose among {', '.join(WRITERS)} with --to", Place(path))
    return format


def export(
    grammar: Grammar,
    format: str,
    path: str | None = None,
    *,
    plain: bool = False,
    module: str | None = None,
    codes: bool = False,
) -> Export:
    """Return the text for the file at `path`, with a warning for each thing that it loses.

    `plain`, `module` and `codes` are the options of `to_prolog`, and apply only to Prolog.
    """
    place = Place(grammar.path)
    name = PurePath(path or "").stem
    if format == "prolog":
        text = to_prolog(grammar, plain=plain, module=module, codes=codes)
    elif format == "antlr":
        text = to_antlr(grammar, name)
    else:
        text = WRITERS[format](grammar)
    warnings = [Notice(cause, effect, place) for cause, effect in _losses(grammar, format)]
    if format == "cfg" and grammar.unit == "words" and _is_beyond_nltk(grammar, text):
        cause = "NLTK has no classes, escapes, settings or names in <>, so it cannot load this file"
        warnings.append(Notice(cause, "grambits can", place))
    if format == "antlr" and name and antlr_name(name) != name:
        cause = f"ANTLR wants a grammar's name as that of its file, and {name} cannot be one"
        warnings.append(Notice(cause, f"rename it to {antlr_name(name)}.g4", Place(path or "")))
    return Export(text, warnings)


def _is_beyond_nltk(grammar: Grammar, text: str) -> bool:
    has_odd_names = any(native_name(name) != name for name in grammar.names)
    return bool(grammar.classes or grammar.as_written or has_odd_names or "\n%tokens " in text)


def _losses(grammar: Grammar, format: str) -> Iterator[tuple[str, str]]:
    """Yield the cause and the effect of each thing that the format cannot express."""
    scanner = with_scanner_in_rules(grammar).scanner if format in _FOR_TEXT else grammar.scanner
    if scanner:
        yield (
            f"the export does not carry {scanner.title}",
            "it may derive more sentences than its source",
        )
    if format not in _FOR_TEXT:
        return
    if grammar.weighted:
        yield f"the {format} export has no weights", "--to cfg keeps them"
    if divided := divided_words(grammar):
        cause = f"plain text cannot show that `{next(iter(divided))}` is one word"
        yield cause, "the export takes it, and any like it, as several"
    if grammar.unit == "text" and format in ("json", "gbnf"):
        cause = f"the {format} export has each sentence in one spelling"
        yield cause, "it is in lower case, with one space between two tokens"
    if format == "json" and grammar.classes:
        sets = map(as_characters, in_characters(for_text(grammar)).classes)
        if any(members and members.size > MOST_LISTED_MEMBERS for members in sets):
            most = f"{MOST_LISTED_MEMBERS:,}"
            cause = f"the Fuzzing Book cannot list a class of over {most} characters"
            yield cause, f"it gets the ASCII ones, or else the first {most}"
