"""Read one column of a table: CSV or TSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from grambits import limits
from grambits.base.files import LINE_END
from grambits.base.progress import warn
from grambits.corpus.tsv_quotes import Quoting, quoting_of
from grambits.errors import GrambitsError, Notice, Place, listed

HEADINGS = ("sentence", "sentences", "text", "tokens", "words", "word", "utterance", "sample")
"""A column or field of such a name holds the sentences, if no other is asked for."""

MOST_ROWS_ABOVE_THE_HEADINGS = 20

TableForm = Literal["csv", "tsv", "plain-tsv", "quoted-tsv"]
"""The last two say whether quotes are text, or enclose cells."""

_DELIMITERS = ",;\t|"


class _Layout(NamedTuple):
    delimiter: str
    line: int
    """That of the headings, or 0 if there are none."""
    width: int
    column: int


def chosen_names(names: Sequence[str], column: str | None) -> list[int]:
    """The positions of the names that could be meant. An exact one beats others."""
    if column in names:
        return [index for index, name in enumerate(names) if name == column]
    wanted = HEADINGS if column is None else (column.strip().casefold(),)
    return [index for index, name in enumerate(names) if name.strip().casefold() in wanted]


def read_table(
    text: str, path: str, column: str | None, form: TableForm
) -> Iterator[tuple[str, Place]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    tabs = form != "csv"
    delimiters = "\t" if tabs else _DELIMITERS
    if stated := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own first line.
        text, delimiters = text[stated.end() :], stated[1]
    quoting = Quoting(is_plain=form == "plain-tsv")
    if form == "tsv" or (form == "csv" and "\t" in text):
        quoting = quoting_of(text, path)
    table = _Table(text, quoting.is_plain)
    layout = _headed(table, column, delimiters, path)
    if layout is None and tabs and "\t" not in text:  # CSV under the wrong name.
        layout = _headed(table, column, _DELIMITERS, path)
    layout = layout or _unheaded(table, column, delimiters, path)
    if quoting.doubt and layout.delimiter == "\t":
        warn(quoting.doubt)
    above, empty = [], []
    headings: list[str] = []
    for line, cells in table.rows(layout.delimiter, path):
        if line < layout.line:
            above.append(layout.delimiter.join(filter(None, cells)))
        elif line == layout.line:
            headings = cells
        elif len(cells) <= layout.column or any(map(str.strip, cells[layout.width :])):
            cause = f"the first row has {layout.width} cells, and this one {len(cells)}"
            remedy = f'put a cell with {layout.delimiter!r} in "quotes", or use --input lines'
            raise GrambitsError(cause, remedy, Place(path, line))
        elif not cells[layout.column].strip():
            empty.append(line)
        elif cells != headings or layout.width == 1:  # Tables that were joined repeat them.
            yield cells[layout.column], Place(path, line)
    if above:
        warn(Notice(f"left out, above the headings: {listed(above)}", "", Place(path)))
    if empty:
        cause = f"rows without a sentence are left out: {len(empty):,}, from here on"
        warn(Notice(cause, "only .jsonl can hold an empty sentence", Place(path, empty[0])))


def _headed(table: _Table, column: str | None, delimiters: str, path: str) -> _Layout | None:
    """The first row that names the column, under the delimiter that makes the most of it."""
    if column is not None and column.isdecimal():
        return None
    found: list[tuple[int, int, str, list[str]]] = []
    for delimiter in delimiters:
        widest = 0
        for line, cells in table.first_rows(delimiter):
            filled = sum(map(bool, cells))
            # A title is narrower than the headings. Otherwise "text" is just a cell of the table.
            if chosen_names(cells, column) and (filled > widest or column is not None):
                found.append((line, -len(cells), delimiter, cells))
                break
            widest = max(widest, filled)
    if not found:
        return None
    line, _, delimiter, cells = min(found, key=lambda candidate: candidate[:2])
    index, *others = chosen_names(cells, column)
    if others:
        cause = f"the sentences could be in {listed(cells[i] for i in (index, *others))}"
        raise GrambitsError(cause, "choose with --column", Place(path, line))
    return _Layout(delimiter, line, len(cells), index)


def _unheaded(table: _Table, column: str | None, delimiters: str, path: str) -> _Layout:
    """Only a table of one column, or a column's number, will do without headings."""
    firsts = {d: next(iter(table.first_rows(d)), (0, [""])) for d in delimiters}
    delimiter = max(firsts, key=lambda delimiter: len(firsts[delimiter][1]))
    line, cells = firsts[delimiter]
    numbers = {str(index + 1): index for index in range(len(cells))}
    if column not in numbers and (column is not None or len(cells) > 1):
        lack = "no column is named" if column is None else f"there is no column {column!r}"
        cause = f"this is a table, and {lack}; its first row has {listed(cells, 10)}"
        remedy = "give a heading or a number with --column, or use --input lines"
        raise GrambitsError(cause, remedy, Place(path, line))
    index = numbers[column or "1"]
    if chosen_names([cells[index]], None):
        return _Layout(delimiter, line, len(cells), index)
    if line:
        cause = f"{cells[index][:40]!r} is read as a sentence"
        warn(Notice(cause, "if it is a heading, name it with --column", Place(path, line)))
    return _Layout(delimiter, 0, len(cells), index)


class _Table(NamedTuple):
    """If it `is_plain`, quotes between tabs are text."""

    text: str
    is_plain: bool

    def first_rows(self, delimiter: str) -> list[tuple[int, list[str]]]:
        """Read leniently, since the delimiter may be the wrong one."""
        start = self._replace(text=self.text[:100_000])
        return [*islice(start.rows(delimiter, None), MOST_ROWS_ABOVE_THE_HEADINGS + 1)]

    def rows(self, delimiter: str, path: str | None) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that holds anything, with the line where it starts."""
        quote = None if delimiter == "\t" and self.is_plain else '"'
        lines = (line.lstrip("\ufeff") for line in io.StringIO(self.text, newline=""))
        reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, strict=path is not None)
        line = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            remedy = 'write a quote inside a cell as "", or use --input lines'
            place = Place(path or "", line)
            raise GrambitsError(f"this is not CSV: {error}", remedy, place) from None


def has_column(text: str, column: str) -> bool:
    """For a file whose name says nothing: whether its first row has this heading, or is so wide."""
    table = _Table(text, is_plain=False)
    rows = [cells for delimiter in _DELIMITERS for _, cells in table.first_rows(delimiter)[:1]]
    return any(chosen_names(row, column) or (column.isdecimal() and len(row) > 1) for row in rows)


def looks_like_a_table(text: str) -> bool:
    """For a file whose name says nothing: it has a table's headings, or tabs in step."""
    lines = [line for line in LINE_END.split(text[:10_000])[:50] if line.strip()]
    if len(lines) < 2:
        return False
    for delimiter in _DELIMITERS:
        cells = [cell.strip('"') for cell in lines[0].split(delimiter)]
        if len(cells) > 1 and chosen_names(cells, None) and delimiter in lines[1]:
            return True
    rows = [line.strip() for line in lines if not line.startswith("#")]
    tabs = {row.count("\t") for row in (rows[:-1] if len(rows) > 2 else rows)}  # It may be cut.
    return len(tabs) == 1 and tabs != {0}
