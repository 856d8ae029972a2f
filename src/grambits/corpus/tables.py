"""Read the sentences in one column of a CSV or TSV table.

The delimiter, the row of headings and the column are guessed where the user does not state them.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from grambits import limits
from grambits.base.files import LINE_END
from grambits.base.progress import warn
from grambits.errors import GrambitsError, Notice, Place, listed

HEADINGS = ("sentence", "sentences", "text", "tokens", "words", "word", "utterance", "sample")
"""A column or field of such a name holds the sentences, if no other is asked for."""

MOST_ROWS_ABOVE_THE_HEADINGS = 20

TableForm = Literal["csv", "tsv", "plain-tsv", "quoted-tsv"]
"""Quotes are text in `plain-tsv`, and enclose cells in `quoted-tsv`. `tsv` guesses which."""

_DELIMITERS = ",;\t|"
_QUOTED_CELL = re.compile(r'(?<![^\t\n\ufeff])"([^"]*+(?:""[^"]*+)*)"(?![^\t\n])')
_QUOTING_OPTIONS = "--input plain-tsv takes quotes as text, and --input quoted-tsv as in CSV"


class _Quoting(NamedTuple):
    """How quotes are read. If `is_plain` they are text, and otherwise they enclose cells.

    `doubt` is the warning for a file that could also be read in the other way.
    """

    is_plain: bool
    doubt: Notice | None = None


class _Layout(NamedTuple):
    delimiter: str
    line: int
    """The line of the headings, or 0 if there are none."""
    width: int
    column: int


def chosen_names(names: Sequence[str], column: str | None) -> list[int]:
    """Return the indices of the names that match `column` or, without one, the usual headings.

    Case and padding are ignored, unless some name matches exactly.
    """
    if column in names:
        return [index for index, name in enumerate(names) if name == column]
    wanted = HEADINGS if column is None else (column.strip().casefold(),)
    return [index for index, name in enumerate(names) if name.strip().casefold() in wanted]


def read_table(
    text: str, path: str, column: str | None, form: TableForm
) -> Iterator[tuple[str, Place]]:
    """Yield the sentence in each row, with its place."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    tabs = form != "csv"
    delimiters = "\t" if tabs else _DELIMITERS
    if stated := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own first line.
        text, delimiters = text[stated.end() :], stated[1]
    quoting = _Quoting(is_plain=form == "plain-tsv")
    if form == "tsv" or (form == "csv" and "\t" in text):
        quoting = _quoting_of(text, path)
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
        elif cells != headings or layout.width == 1:  # Joined files repeat the headings.
            yield cells[layout.column], Place(path, line)
    if above:
        warn(Notice(f"left out, above the headings: {listed(above)}", "", Place(path)))
    if empty:
        cause = f"rows without a sentence are left out: {len(empty):,}, from here on"
        warn(Notice(cause, "only .jsonl can hold an empty sentence", Place(path, empty[0])))


def _headed(table: _Table, column: str | None, delimiters: str, path: str) -> _Layout | None:
    """Return the layout if some row has a heading for the sentences, and None otherwise.

    The first such row is taken, with the delimiter that splits it into the most cells.
    """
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
    """Return the layout of a table in which no heading was found.

    It must have only one column, or `column` must be a number.
    """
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
    """The text of a table. If it `is_plain`, quotes between tabs are ordinary text."""

    text: str
    is_plain: bool

    def first_rows(self, delimiter: str) -> list[tuple[int, list[str]]]:
        """Return the first few rows. Errors are ignored, since the delimiter may be wrong."""
        start = self._replace(text=self.text[:100_000])
        return [*islice(start.rows(delimiter, None), MOST_ROWS_ABOVE_THE_HEADINGS + 1)]

    def rows(self, delimiter: str, path: str | None) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that is not blank, with the line where it starts.

        Bad quoting is an error only if `path` is given.
        """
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
    """Return whether the first row has this heading or, if `column` is a number, several cells."""
    table = _Table(text, is_plain=False)
    rows = [cells for delimiter in _DELIMITERS for _, cells in table.first_rows(delimiter)[:1]]
    return any(chosen_names(row, column) or (column.isdecimal() and len(row) > 1) for row in rows)


def looks_like_a_table(text: str) -> bool:
    """Return whether the text starts with a table's headings, or has equally many tabs a line."""
    lines = [line for line in LINE_END.split(text[:10_000])[:50] if line.strip()]
    if len(lines) < 2:
        return False
    for delimiter in _DELIMITERS:
        cells = [cell.strip('"') for cell in lines[0].split(delimiter)]
        if len(cells) > 1 and chosen_names(cells, None) and delimiter in lines[1]:
            return True
    rows = [line.strip() for line in lines if not line.startswith("#")]
    if len(rows) > 2:
        rows.pop()  # The last row may have been cut short.
    tabs = {row.count("\t") for row in rows}
    return len(tabs) == 1 and tabs != {0}


def _quoting_of(text: str, path: str) -> _Quoting:
    """Guess whether the quotes of a TSV file are text, or enclose cells as they do in CSV.

    Spreadsheets quote a cell that holds a tab, a line end or a quote. Other tools write each cell
    as it is. So this is one row for a spreadsheet, and two for the others:

        1   "Go away.
        2   Leave me."
    """
    text = LINE_END.sub("\n", text) + "\n"
    if '"' not in text or '"' in _QUOTED_CELL.sub("", text):
        return _Quoting(is_plain=True)
    lines = text.split("\n")
    [(tabs, _)] = Counter(line.count("\t") for line in lines if line).most_common(1)

    def doubt(cause: str, cell: re.Match[str]) -> Notice:
        return Notice(cause, _QUOTING_OPTIONS, Place(path, 1 + text.count("\n", 0, cell.start())))

    cells = list(_QUOTED_CELL.finditer(text))
    # These quotations run over a tab or a line end, so the two readings give different tables.
    spanning = [cell for cell in cells if re.search("[\t\n]", cell[1])]
    has_whole_rows = all(row.count("\t") == tabs for row in _rows_of(spanning, text))
    # A tool that quotes without need quotes the headings too.
    quotes_all = re.match(r'"[^"\t\n]*"[\t\n]', text)
    if tabs and spanning and has_whole_rows and not quotes_all:
        cause = "this quotation closes in another cell, so quotes are read as text"
        return _Quoting(True, doubt(cause, spanning[0]))
    for cell in spanning:
        if "\n" in cell[1] and ("\t" in cell[1] or not tabs):
            return _Quoting(False, doubt("the lines of this quotation are read as one cell", cell))
    if '"' not in lines[0] and not any(re.search('["\t\n]', cell[1]) for cell in cells):
        return _Quoting(False, doubt("the quotes around this cell are taken off", cells[0]))
    return _Quoting(is_plain=False)


def _rows_of(cells: Iterable[re.Match[str]], text: str) -> Iterator[str]:
    """Yield the whole lines that these cells stand in, unless they are empty."""
    done = 0
    for cell in cells:
        if cell.end() > done:
            start = max(done, text.rfind("\n", done, cell.start()))
            done = text.find("\n", cell.end())
            yield from filter(None, text[start:done].split("\n"))
