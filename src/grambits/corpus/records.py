"""Read sentences from JSON: strings, lists of tokens, or one field of objects.

"cats run"                                  one sentence
{"id": 7, "tokens": ["cats", "run"]}        one sentence
{"sentences": ["cats run", "dogs bark"]}    two sentences
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from grambits import limits
from grambits.base.files import BYTE_ORDER_MARK, LINE_END, SURROGATE
from grambits.base.progress import warn
from grambits.base.tokens import has_space
from grambits.corpus.corpus import RawSentence, refuse_too_many
from grambits.corpus.tables import chosen_names
from grambits.errors import GrambitsError, Notice, Place, listed

JsonForm = Literal["jsonl", "json", "token-lists", "sentence-lists"]
"""The last two are JSON lines in which a list of strings holds tokens, or holds sentences."""

_Values = Iterator[tuple[Any, Place]]

_REMEDY = 'write each sentence as a "string" or a ["list", "of", "tokens"]'
_NAMES_OF_TOKENS = ("tokens", "words", "word")


def read_records(
    text: str, path: str, column: str | None, form: JsonForm
) -> list[tuple[RawSentence, Place]]:
    """Return the sentences of a file of JSON lines, or of one JSON value."""
    reader = _Reader(path, column, form)
    is_indented = re.match(r"\s*[\[{][ \t]*[\r\n]", text)
    values = reader.document(text) if form == "json" or is_indented else reader.lines(text)
    found = []
    for value, place in values:
        found += [(sentence, place) for sentence in reader.sentences(value, place)]
    reader.warn_of_doubts()
    return found


def looks_like_records(text: str) -> bool:
    """Return whether the first line is a JSON object with a usual field for sentences."""
    with suppress(ValueError, RecursionError):
        if first := re.match(r"\{.*", text):
            return bool(chosen_names([*json.loads(first[0])], None))
    return False


class _Reader:
    """Reads one file.

    A list of strings can be the tokens of one sentence, or several sentences. The reader keeps the
    strings that it had to guess about, so that it can warn if the guess looks wrong.
    """

    def __init__(self, path: str, column: str | None, form: JsonForm) -> None:
        self.path, self.column, self.form = path, column, form
        self.is_stated = form in ("token-lists", "sentence-lists")
        self.taken_for_tokens: Counter[str] = Counter()
        self.taken_for_sentences: list[str] = []

    def lines(self, text: str) -> _Values:
        """Yield the JSON value on each line."""
        for number, line in enumerate(LINE_END.split(text), 1):
            if line := line.lstrip(BYTE_ORDER_MARK).strip():
                place = Place(self.path, number)
                try:
                    yield json.loads(line), place
                except (ValueError, RecursionError):
                    remedy = f"{_REMEDY}, on a line"
                    raise GrambitsError("the line is not JSON", remedy, place) from None

    def document(self, text: str) -> _Values:
        """Yield the items of the file's array, which may be a field of an object.

        A file named .json often holds JSON lines, so those are accepted too.
        """
        try:
            value = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg == "Extra data":
                yield from self.lines(text)
                return
            place = Place(self.path, error.lineno)
            raise GrambitsError(f"this is not JSON: {error.msg}", "mend it", place) from None
        except (ValueError, RecursionError):
            cause = "this JSON is too deep or too long"
            raise GrambitsError(cause, _REMEDY, Place(self.path)) from None
        if isinstance(value, dict):
            value = self._array_in(value)
        items = value if isinstance(value, list) else [value]
        refuse_too_many(len(items), limits.FILE_SENTENCES, "items", self.path)
        for number, item in enumerate(items, 1):
            yield item, Place(f"{self.path}, item {number}")

    def _array_in(self, record: dict[str, Any]) -> Any:
        """Return the field that holds the file's items, or the record if it is the only item."""
        arrays = [name for name, item in record.items() if isinstance(item, list)]
        if chosen_names(arrays, self.column):
            fields = {name: record[name] for name in arrays}
            name, items = _field(fields, self.column, Place(self.path))
            if _are_strings(items) and self.form == "token-lists":
                return record
            if _are_strings(items) and name.casefold() in _NAMES_OF_TOKENS and not self.is_stated:
                cause = f"each item of {name!r} is read as a sentence"
                warn(Notice(cause, "if they are one, use --input token-lists", Place(self.path)))
            self.column = None
            return items
        if len(arrays) == 1 and not chosen_names([*record], self.column):
            items = record[arrays[0]]
            if self.column or (items and isinstance(items[0], dict)):
                return items
        return record

    def sentences(self, value: Any, place: Place) -> list[RawSentence]:
        """Return the sentences in one item, which is either a sentence or a list of them."""
        name = ""
        if isinstance(value, dict):
            name, value = _field(value, self.column, place)
        if not isinstance(value, list) or not self._lists_sentences(name.casefold(), value):
            return [_sentence(value, place)]
        return [
            _sentence(_field(item, None, place)[1] if isinstance(item, dict) else item, place)
            for item in value
        ]

    def _lists_sentences(self, name: str, items: list[Any]) -> bool:
        """Return whether the list in the field `name` holds sentences, and not tokens."""
        if not _are_strings(items):
            # Under another name, objects may as well be the tokens of one sentence.
            return name == "sentences" or all(isinstance(item, list) for item in items)
        if self.is_stated:
            return self.form == "sentence-lists"
        if name == "sentences":
            self.taken_for_sentences += items
        elif name not in _NAMES_OF_TOKENS:
            self.taken_for_tokens.update(items)
        return name == "sentences"

    def warn_of_doubts(self) -> None:
        remedy = "say which with --input token-lists or --input sentence-lists"
        tokens = self.taken_for_tokens
        spaced = [token for token in tokens if has_space(token.strip())]
        if spaced and 2 * sum(tokens[token] for token in spaced) >= tokens.total():
            cause = f"{spaced[0][:40]!r} is read as one token, but may be a sentence"
            warn(Notice(cause, remedy, Place(self.path)))
        if self.taken_for_sentences and not any(map(has_space, self.taken_for_sentences)):
            first = self.taken_for_sentences[0]
            cause = f"{first[:40]!r} is read as a sentence, but may be a token"
            warn(Notice(cause, remedy, Place(self.path)))


def _are_strings(items: list[Any]) -> bool:
    return set(map(type, items)) <= {str}


def _sentence(value: Any, place: Place) -> RawSentence:
    parts = value if isinstance(value, list) else [value]
    if not _are_strings(parts):
        raise GrambitsError("this is not a sentence", _REMEDY, place)
    if half := SURROGATE.search("".join(parts)):
        raise GrambitsError(f"\\u{ord(half[0]):x} is half of a character", "mend the escape", place)
    return value if isinstance(value, str) else tuple(parts)


def _field(record: dict[str, Any], column: str | None, place: Place) -> tuple[str, Any]:
    """Return the name and the value of the chosen field. `a.b` is the field b of the field a."""
    while column and column not in record and (path := re.fullmatch(r"(.*?)\.(.*)", column)):
        if not isinstance(record.get(path[1]), dict):
            break
        record, column = record[path[1]], path[2]
    names = [*record]
    chosen = [names[index] for index in chosen_names(names, column)]
    if len(chosen) == 1:
        return chosen[0], record[chosen[0]]
    lack = "no field is named" if column is None else f"there is no field {column!r}"
    cause = f"this is a JSON object, and {lack}; it has {listed(names, 10) or 'none'}"
    if chosen:
        cause = f"the sentences could be in {listed(chosen)}"
    raise GrambitsError(cause, "choose one with --column", place)
