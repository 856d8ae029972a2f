"""Read the JSON grammars of the Fuzzing Book and of the tools that follow it."""

from __future__ import annotations

import json
import re
from collections.abc import Container
from typing import Any

from grambits.errors import GrambitsError, Notice, Place
from grambits.files import SURROGATE, refuse_stray_bytes
from grambits.formats.file import GrammarFile
from grambits.source.expressions import Expression, Pattern, Production, Source, Text
from grambits.tokens import UNITS

NAME = re.compile("(<[^<> ]+>)")

_BRACKETED = re.compile("(<[^<>]+>)")  # With a space in it, it is a name only if it is a key.
_STRING = re.compile(r'("(?:\\.|[^"\\])*")(\s*:)?')
_SHAPE = 'write {"<start>": ["text <name>", ["text", "<name>"]]}'


class _Object(list[tuple[str, Any]]):
    """A JSON object's entries, none lost where a key is repeated."""


def read(file: GrammarFile) -> Source:
    document = _document(file)
    wrapper = dict(document) if "[grammar]" in dict(document) else {}
    rules, patterns = wrapper.get("[grammar]", document), wrapper.get("[patterns]", _Object())
    start, unit = wrapper.get("[start]", ""), wrapper.get("[tokens]", "chars")
    if not (
        isinstance(rules, _Object)
        and isinstance(start, str)
        and unit in UNITS
        and isinstance(patterns, _Object)
        and all(isinstance(regex, str) for _, regex in patterns)
    ):
        raise GrambitsError("the keys around [grammar] are malformed", _SHAPE, file.place(1))
    keys, regexes, lines = dict(rules), dict(patterns), _key_lines(file.text)
    start = start or next((key for key in ("<start>", "<START>") if key in keys), "")
    source = Source(start=_name(start) or None, unit=unit)
    for key, alternatives in rules:
        place = file.place(lines[key])
        if key in regexes:
            source.productions.append(Production(_name(key), [Pattern(regexes[key])], place))
        elif key == start and alternatives == []:  # A learner that found nothing writes this.
            source.productions.append(Production(_name(key), [_name(key)], place))
            remedy = "so the language is empty"
            source.warnings.append(Notice(f"{key} has no alternatives", remedy, place, "reading"))
        elif type(alternatives) is list:
            source.productions += _productions(key, alternatives, keys, place)
        else:
            raise GrambitsError(f"{key} is not a list of alternatives", _SHAPE, place)
    return source


def _document(file: GrammarFile) -> _Object:
    refuse_stray_bytes(file.text, file.place(1))
    try:
        document = json.loads(file.text, object_pairs_hook=_Object, parse_int=float, strict=False)
    except json.JSONDecodeError as error:
        raise GrambitsError(f"not JSON: {error.msg}", "mend it", file.place(error.lineno)) from None
    if not isinstance(document, _Object):
        raise GrambitsError("this JSON is not an object", _SHAPE, file.place(1))
    if "\\ud" in file.text.lower() and SURROGATE.search(json.dumps(document, ensure_ascii=False)):
        raise GrambitsError("a string holds half a surrogate pair", "write a whole character")
    return document


def _key_lines(text: str) -> dict[str, int]:
    lines, line, position = {}, 1, 0
    for string in _STRING.finditer(text):
        if string[2]:
            line += text.count("\n", position, string.start())
            position = string.start()
            lines[json.loads(string[1], strict=False)] = line
    return lines


def _productions(
    key: str, alternatives: list[Any], keys: Container[str], place: Place
) -> list[Production]:
    bodies, given = [], []
    for alternative in alternatives:
        options = {}
        if type(alternative) is list and [*map(type, alternative[1:])] == [_Object]:
            alternative, options = alternative[0], dict(alternative[1])
        pieces = _BRACKETED.split(alternative) if isinstance(alternative, str) else alternative
        is_text = type(pieces) is list and all(isinstance(piece, str) for piece in pieces)
        if not is_text or not isinstance(options.get("prob"), float | None):
            raise GrambitsError(f"an alternative of {key} is malformed", _SHAPE, place)
        bodies.append(_items(pieces, keys, listed=isinstance(alternative, list)))
        given.append(options.get("prob"))
    if 0 < given.count(None) < len(given):  # The others share what is left.
        share = max(1 - sum(filter(None, given)), 0) / given.count(None)
        given = [share if weight is None else weight for weight in given]
    weighted = zip(bodies, given, strict=True)
    return [Production(_name(key), body, place, weight) for body, weight in weighted]


def _items(pieces: list[str], keys: Container[str], *, listed: bool) -> list[Expression]:
    def is_name(piece: str) -> bool:
        may_be_key = listed or _BRACKETED.fullmatch(piece)
        return bool(NAME.fullmatch(piece) or (may_be_key and piece in keys))

    return [_name(piece) if is_name(piece) else Text(piece) for piece in pieces]


def _name(key: str) -> str:
    return key[1:-1] if len(key) > 2 and key[0] + key[-1] == "<>" else key
