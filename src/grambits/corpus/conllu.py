"""Read CoNLL-U: a row for each word, and a blank line after each sentence.

    # global.columns = ID UPOS FORM
    1   NOUN    owls
    2   VERB    hoot

Only CoNLL-U Plus has such a first line. Otherwise the columns are the usual ten.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from grambits.base.files import BYTE_ORDER_MARK, LINE_END
from grambits.base.progress import warn
from grambits.corpus.tables import chosen_names
from grambits.errors import GrambitsError, Notice, Place, listed

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

stated_columns = re.compile(r"\s*#\s*global\.columns\s*=([^\r\n]*)").match
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
"""The ID of a multiword token, such as 1-2, or of an empty node, such as 5.1."""


def read_conllu(text: str, path: str, column: str | None) -> Iterator[tuple[Sequence[str], Place]]:
    """Yield the words of each sentence, with the place where it starts."""
    words: list[str] = []
    start, last_id, is_warned = Place(path), 0, False
    for line, word, word_id in _rows(text, path, column):
        if word_id and word_id != last_id + 1 and not is_warned:
            cause = f"this word has the number {word_id}, where {last_id + 1} was expected"
            remedy = "a sentence ends at a blank line, or where its numbers fall"
            warn(Notice(cause, remedy, Place(path, line)))
            is_warned = True
        if words and (not word or 0 < word_id <= last_id):
            yield words, start
            words = []
        if word:
            if not words:
                start = Place(path, line)
            words.append(word)
        last_id = word_id


def _rows(text: str, path: str, column: str | None) -> Iterator[tuple[int, str, int]]:
    """Yield the line number, the word and the ID of each row that is a word or is blank.

    A blank line has the word "". The ID is 0 where there is none.
    """
    names: Sequence[str] = COLUMNS
    position: int | None = None
    id_position: int | None = 0
    for number, line in enumerate([*LINE_END.split(text), ""], 1):
        line = line.lstrip(BYTE_ORDER_MARK)
        if not line or line.isspace():
            yield number, "", 0
            continue
        cells = line.split("\t")
        if line[0] == "#":
            if stated := stated_columns(line):
                names, position = stated[1].upper().split(), None
                id_position = names.index("ID") if "ID" in names else None
            # If the first column is not the ID, a full row can begin with the word "#".
            if stated or id_position == 0 or len(cells) < len(names):
                continue
        if position is None:
            position = _position(names, column, Place(path, number))
        try:
            word, word_id = cells[position], "0" if id_position is None else cells[id_position]
        except IndexError:
            word = word_id = ""
        if word and word_id.strip().isdecimal() and len(word_id) < 10:
            yield number, word.strip(" ") or word, int(word_id)
        elif not _NOT_A_WORD.fullmatch(word_id):
            wanted = ", ".join(names[: max(2, position + 1)])
            remedy = f"give {wanted} with tabs between them, or use --input lines"
            raise GrambitsError("this line is not CoNLL-U", remedy, Place(path, number))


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
