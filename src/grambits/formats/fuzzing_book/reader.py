"""Read the grammars of the Fuzzing Book and of the tools that follow it, in JSON or Python."""

from __future__ import annotations

import json
import re
from collections.abc import Container
from typing import Any, NamedTuple

from grambits.base.files import SURROGATE, refuse_stray_bytes
from grambits.base.tokens import UNITS
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.formats.fuzzing_book import shortcuts
from grambits.formats.fuzzing_book.python_dict import find_dictionary
from grambits.grammar.source.expressions import Expression, Pattern, Production, Source, Text

_BRACKETED = re.compile("(<[^<>]+>)")  # With a space in it, it is a name only if it is a key.
_STRING = re.compile(r'("(?:\\.|[^"\\])*")(\s*:)?')
# A comma before a closing bracket; a tuple, a single quote or a comment; or a helper
_ONLY_PYTHON = re.compile(r"""["\]]\s*,\s*[\]}]|[\[:,]\s*[('#]|\b[sc]range\(""")
_SHAPE = 'write {"<start>": ["text <name>", ["text", "<name>"]]}'


class _Object(list[tuple[str, Any]]):
    """The entries of a JSON object, as a list so that a repeated key loses none."""


class _Alternative(NamedTuple):
    written: str | list[str]
    probability: float | None
    has_code: bool


class _Entry(NamedTuple):
    key: str
    place: Place
    alternatives: list[_Alternative]


def read(file: GrammarFile) -> Source:
    refuse_stray_bytes(file.text, file.place(1))
    source, is_ebnf = Source(), False
    if _is_json(file):
        document, lines = _document(file), _key_lines(file.text)
    else:
        dictionary, source.warnings = find_dictionary(file)
        document, lines, is_ebnf = _Object(dictionary.items()), dictionary.lines, dictionary.is_ebnf
    rules, regexes, start = _unwrapped(document, source, file)
    entries = []
    for key, value in rules:
        place = file.place(lines[key])
        alternatives = [] if key in regexes else _alternatives(key, value, place)
        entries.append(_Entry(key, place, alternatives))
    if file.format in ("json-ebnf", "json-bnf"):
        is_ebnf = file.format == "json-ebnf"
    elif not is_ebnf:
        is_ebnf = _guess_at_shortcuts(entries, source)
    keys = dict(rules)
    for key, place, alternatives in entries:
        head = _name(key)
        if key in regexes:
            source.productions.append(Production(head, [Pattern(regexes[key])], place))
        elif key == start and not alternatives:  # A learner that found nothing writes this.
            source.productions.append(Production(head, [head], place))
            remedy = "so the language is empty"
            source.warnings.append(Notice(f"{key} has no alternatives", remedy, place, "reading"))
        for alternative, weight in zip(alternatives, _weights(alternatives), strict=True):
            items = _items(alternative.written, keys, is_ebnf=is_ebnf)
            source.productions.append(Production(head, items, place, weight))
    if places := [entry.place for entry in entries if any(a.has_code for a in entry.alternatives)]:
        cause = "pre and post functions are passed over"
        remedy = "what they reject counts as derived"
        source.warnings.append(Notice(cause, remedy, places[0], "reading"))
    return source


def _is_json(file: GrammarFile) -> bool:
    """Return whether to read the file as JSON, and not as Python.

    Broken JSON must not be read as Python, which joins two strings where a comma is missing.
    """
    if re.match(r"""\s*+(?:[\w#"']|\{\s*+['#S*])""", file.text):  # A statement, or a Python key
        return False
    if file.path.endswith(".json"):
        return True
    return not _ONLY_PYTHON.search(_STRING.sub(r'""\2', file.text))


def _guess_at_shortcuts(entries: list[_Entry], source: Source) -> bool:
    """Return whether the likes of `<digit>+` are EBNF. If there are any, warn in `source`."""
    strings = {
        key: [option.written for option in alternatives if isinstance(option.written, str)]
        for key, _, alternatives in entries
    }
    if not (found := shortcuts.possible_shortcuts(strings)):
        return False
    is_ebnf = shortcuts.are_meant(strings, found)
    taken, other, format = ("EBNF", "text", "bnf") if is_ebnf else ("text", "EBNF", "ebnf")
    key, shortcut = found[0]
    cause = f"the `{shortcut[0][-1]}` of `{shortcut[0][-40:]}`, and any like it, is read as {taken}"
    remedy = f"use --format json-{format} if it is {other}"
    place = next(entry.place for entry in entries if entry.key == key)
    source.warnings.append(Notice(cause, remedy, place, "reading"))
    return is_ebnf


def _unwrapped(
    document: _Object, source: Source, file: GrammarFile
) -> tuple[_Object, dict[str, str], str]:
    """Return the rules, the patterns and the start key, and set the start and unit of `source`.

    Some tools wrap the rules: `{"[start]": "<s>", "[grammar]": {...}, "[patterns]": {...}}`.
    """
    wrapper = dict(document) if "[grammar]" in dict(document) else {}
    rules, patterns = wrapper.get("[grammar]", document), wrapper.get("[patterns]", _Object())
    start, unit = wrapper.get("[start]", ""), wrapper.get("[tokens]", "chars")
    if not (
        isinstance(rules, _Object)
        and all(isinstance(key, str) for key, _ in rules)
        and isinstance(start, str)
        and unit in UNITS
        and isinstance(patterns, _Object)
        and all(isinstance(regex, str) for _, regex in patterns)
    ):
        raise GrambitsError("the keys are malformed", _SHAPE, file.place(1))
    start = start or next((key for key in ("<start>", "<START>") if key in dict(rules)), "")
    source.start, source.unit = _name(start) or None, unit
    return rules, dict(patterns), start


def _document(file: GrammarFile) -> _Object:
    try:
        document = json.loads(file.text, object_pairs_hook=_Object, parse_int=float, strict=False)
    except json.JSONDecodeError as error:
        raise GrambitsError(f"not JSON: {error.msg}", "mend it", file.place(error.lineno)) from None
    if not isinstance(document, _Object):
        raise GrambitsError("this JSON is not an object", _SHAPE, file.place(1))
    return document


def _key_lines(text: str) -> dict[str, int]:
    """Return the line of each key in a JSON text."""
    lines, line, position = {}, 1, 0
    for string in _STRING.finditer(text):
        if string[2]:
            line += text.count("\n", position, string.start())
            position = string.start()
            lines[json.loads(string[1], strict=False)] = line
    return lines


def _alternatives(key: str, value: Any, place: Place) -> list[_Alternative]:
    if type(value) is not list:
        raise GrambitsError(f"{key} is not a list of alternatives", _SHAPE, place)
    found = []
    for written in value:
        options = {}
        if type(written) is list and len(written) == 2 and isinstance(written[1], _Object | dict):
            written, options = written[0], dict(written[1])
        pieces = [written] if isinstance(written, str) else written
        is_text = type(pieces) is list and all(isinstance(piece, str) for piece in pieces)
        if not is_text or not isinstance(options.get("prob"), int | float | None):
            raise GrambitsError(f"an alternative of {key} is malformed", _SHAPE, place)
        if SURROGATE.search(key + "".join(pieces)):
            cause = "a string holds half a surrogate pair"
            raise GrambitsError(cause, "write a whole character", place)
        found.append(_Alternative(written, options.get("prob"), bool({"pre", "post"} & {*options})))
    return found


def _weights(alternatives: list[_Alternative]) -> list[float | None]:
    """Return the probabilities. If only some are given, the others share what is left."""
    given = [alternative.probability for alternative in alternatives]
    if given.count(None) in (0, len(given)):
        return given
    share = max(1 - sum(filter(None, given)), 0) / given.count(None)
    return [share if weight is None else weight for weight in given]


def _items(written: str | list[str], keys: Container[str], *, is_ebnf: bool) -> list[Expression]:
    if isinstance(written, list):
        return [_name(piece) if _is_name(piece, keys) else Text(piece) for piece in written]
    if is_ebnf and shortcuts.SHORTCUT.search(written):
        return shortcuts.with_repeats(written)
    return [
        _name(piece) if index % 2 and _is_name(piece, keys) else Text(piece)
        for index, piece in enumerate(_BRACKETED.split(written))
        if piece
    ]


def _is_name(piece: str, keys: Container[str]) -> bool:
    return piece in keys or bool(re.fullmatch(shortcuts.NAME, piece))


def _name(key: str) -> str:
    return key[1:-1] if len(key) > 2 and key[0] + key[-1] == "<>" else key
