"""Read CoNLL-U: a row for each word, and a blank line after each sentence.

    # global.columns = ID UPOS FORM
    1   NOUN    owls
    2   VERB    hoot

Only CoNLL-U Plus has such a first line. Otherwise the columns are the usual ten.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from grambits.corpus.tables import chosen_names
from grambits.errors import GrambitsError, Notice, Place, listed
from grambits.files import BYTE_ORDER_MARK, LINE_END
from grambits.progress import warn

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

stated_columns = re.compile(r"\s*#\s*global\.columns\s*=([^\r\n]*)").match
_ID = re.compile(r"\s*(\d{1,9})([-.]\d+)?\s*")


def read_conllu(text: str, path: str, column: str | None) -> Iterator[tuple[Sequence[str], Place]]:
    """Yield the words of each sentence. Rows such as 1-2 and 5.1 are not words."""
    names: Sequence[str] = COLUMNS
    position: int | None = None
    words: list[str] = []
    start, last_id, is_warned = Place(path), 0, False
    for number, line in enumerate([*LINE_END.split(text), ""], 1):
        line = line.lstrip(BYTE_ORDER_MARK)
        cells = line.split("\t")
        if not line.strip():
            if words:
                yield words, start
            words, last_id = [], 0
            continue
        if stated := stated_columns(line):
            names, position = stated[1].upper().split(), None
            continue
        if line.startswith("#") and ("ID" in names[:1] or len(cells) < len(names)):
            continue  # A comment, unless it is a whole row whose first cell is the word.
        place = Place(path, number)
        if position is None:
            position = _position(names, column, place)
        word, word_id = _word_and_id(cells, names, position, place)
        if word_id is None:
            continue
        if word_id and word_id != last_id + 1 and not is_warned:
            cause = f"this word has the number {word_id}, where {last_id + 1} was expected"
            warn(Notice(cause, "a sentence ends at a blank line, or where its numbers fall", place))
            is_warned = True
        if words and 0 < word_id <= last_id:
            yield words, start
            words = []
        if not words:
            start = place
        words.append(word.strip(" ") or word)
        last_id = word_id


def _position(names: Sequence[str], column: str | None, place: Place) -> int:
    """Return the index of the column that has the words."""
    numbers = [str(number) for number in range(1, len(names) + 1)]
    if column in numbers:
        return numbers.index(column)
    if column is not None and (chosen := chosen_names(names, column)):
        return chosen[0]
    if "FORM" not in names:
        cause = f"there is no column {column or 'FORM'}; the file has {listed(names, 10)}"
        raise GrambitsError(cause, "choose one with --column", place)
    if column is not None:  # It may be meant for another corpus of the same command.
        warn(Notice(f"there is no column {column!r}, so FORM is read", "", Place(place.path)))
    return names.index("FORM")


def _word_and_id(
    cells: Sequence[str], names: Sequence[str], position: int, place: Place
) -> tuple[str, int | None]:
    """The number is 0 if the file has no column ID, and None if the row is not a word."""
    if position < len(cells) and cells[position]:
        if "ID" not in names:
            return cells[position], 0
        if names.index("ID") < len(cells) and (found := _ID.fullmatch(cells[names.index("ID")])):
            return cells[position], None if found[2] else int(found[1])
    wanted = ", ".join(names[: max(2, position + 1)])
    remedy = f"give {wanted} with tabs between them, or use --input lines"
    raise GrambitsError("this line is not CoNLL-U", remedy, place)
