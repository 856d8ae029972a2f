"""Read sentences from JSON: strings, lists of tokens, or one field of objects."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from grambits import limits
from grambits.corpus.corpus import RawSentence, refuse_too_many
from grambits.corpus.tables import chosen_names
from grambits.errors import GrambitsError, Place, listed
from grambits.files import BYTE_ORDER_MARK, LINE_END, SURROGATE

_REMEDY = 'write each sentence as a "string" or a ["list", "of", "tokens"]'


def read_json_lines(
    text: str, path: str, column: str | None
) -> Iterator[tuple[RawSentence, Place]]:
    if re.match(r"\s*[\[{][ \t]*[\r\n]", text):  # One indented value, under the wrong name.
        return read_json(text, path, column)
    return _lines(text, path, column)


def _lines(text: str, path: str, column: str | None) -> Iterator[tuple[RawSentence, Place]]:
    for number, line in enumerate(LINE_END.split(text), 1):
        if line := line.lstrip(BYTE_ORDER_MARK).strip():
            place = Place(path, number)
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                raise GrambitsError(
                    "the line is not JSON", f"{_REMEDY}, on a line", place
                ) from None
            for item in value["sentences"] if _is_our_output(value, column) else [value]:
                yield _sentence(item, column, place), place


def read_json(text: str, path: str, column: str | None) -> Iterator[tuple[RawSentence, Place]]:
    """An array of sentences, perhaps inside an object. JSON lines are often so named too."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            yield from _lines(text, path, column)
            return
        raise GrambitsError(
            f"this is not JSON: {error.msg}", "mend it", Place(path, error.lineno)
        ) from None
    except (ValueError, RecursionError):
        raise GrambitsError("this JSON is too deep or too long", _REMEDY, Place(path)) from None
    if isinstance(value, dict):
        arrays = [name for name, item in value.items() if isinstance(item, list)]
        if named := chosen_names(arrays, column):
            value, column = value[arrays[named[0]]], None
        elif len(arrays) == 1 and not chosen_names([*value], column):
            value = value[arrays[0]] if column or _has_objects(value[arrays[0]]) else value
    items = value if isinstance(value, list) else [value]
    refuse_too_many(len(items), limits.FILE_SENTENCES, "items", path)
    for number, item in enumerate(items, 1):
        place = Place(f"{path}, item {number}")
        yield _sentence(item, column, place), place


def looks_like_records(text: str) -> bool:
    """For a file whose name says nothing: its first line is an object with a sentence's field."""
    with suppress(ValueError, RecursionError):
        if first := re.match(r"\{.*", text):
            return bool(chosen_names([*json.loads(first[0])], None))
    return False


def _has_objects(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)


def _is_our_output(value: Any, column: str | None) -> bool:
    """`generate --json` and `unpack --json` write all their sentences in one object."""
    if column is not None or not isinstance(value, dict) or [*value] != ["sentences"]:
        return False
    items = value["sentences"]
    return isinstance(items, list) and all(isinstance(item, list) for item in items)


def _sentence(value: Any, column: str | None, place: Place) -> RawSentence:
    if isinstance(value, dict):
        value = _field(value, column, place)
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise GrambitsError("this is not a sentence", _REMEDY, place)
    if half := SURROGATE.search("".join(parts)):
        raise GrambitsError(f"\\u{ord(half[0]):x} is half of a character", "mend the escape", place)
    return value if isinstance(value, str) else tuple(parts)


def _field(record: dict[str, Any], column: str | None, place: Place) -> Any:
    """`a.b` names the field b of the field a."""
    while column and column not in record and (path := re.fullmatch(r"(.*?)\.(.*)", column)):
        if not isinstance(record.get(path[1]), dict):
            break
        record, column = record[path[1]], path[2]
    names = [*record]
    if len(chosen := chosen_names(names, column)) == 1:
        return record[names[chosen[0]]]
    lack = "no field is named" if column is None else f"there is no field {column!r}"
    cause = f"this is a JSON object, and {lack}; it has {listed(names, 10) or 'none'}"
    raise GrambitsError(cause, "choose one with --column", place)
