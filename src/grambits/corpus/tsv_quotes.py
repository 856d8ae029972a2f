"""Tell whether the quotes of a TSV file are text, or enclose cells as they do in CSV.

Spreadsheets quote a cell that holds a tab, a line end or a quote. Other tools write each cell as
it is. So this is one row for a spreadsheet, and two for the others:

    1   "Go away.
    2   Leave me."
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grambits.base.files import LINE_END
from grambits.errors import Notice, Place

_QUOTED_CELL = re.compile(r'(?<![^\t\n\ufeff])"([^"]*+(?:""[^"]*+)*)"(?![^\t\n])')
_OPTIONS = "--input plain-tsv takes quotes as text, and --input quoted-tsv as in CSV"


class Quoting(NamedTuple):
    """`doubt` is the warning for a file that could be read in the other way too."""

    is_plain: bool
    doubt: Notice | None = None


def quoting_of(text: str, path: str) -> Quoting:
    """Return how a table with tabs between its cells is to be read."""
    text = LINE_END.sub("\n", text) + "\n"
    if '"' not in text or '"' in _QUOTED_CELL.sub("", text):
        return Quoting(is_plain=True)
    lines = text.split("\n")
    [(tabs, _)] = Counter(line.count("\t") for line in lines if line).most_common(1)

    def doubt(cause: str, cell: re.Match[str]) -> Notice:
        return Notice(cause, _OPTIONS, Place(path, 1 + text.count("\n", 0, cell.start())))

    cells = list(_QUOTED_CELL.finditer(text))
    spanning = [cell for cell in cells if re.search("[\t\n]", cell[1])]
    has_whole_rows = all(row.count("\t") == tabs for row in _rows_of(spanning, text))
    # A tool that quotes without need quotes the headings too.
    quotes_all = re.match(r'"[^"\t\n]*"[\t\n]', text)
    if tabs and spanning and has_whole_rows and not quotes_all:
        cause = "this quotation closes in another cell, so quotes are read as text"
        return Quoting(True, doubt(cause, spanning[0]))
    for cell in spanning:
        if "\n" in cell[1] and ("\t" in cell[1] or not tabs):
            return Quoting(False, doubt("the lines of this quotation are read as one cell", cell))
    if '"' not in lines[0] and not any(re.search('["\t\n]', cell[1]) for cell in cells):
        return Quoting(False, doubt("the quotes around this cell are taken off", cells[0]))
    return Quoting(is_plain=False)


def _rows_of(cells: Iterable[re.Match[str]], text: str) -> Iterator[str]:
    """Yield the whole lines that these cells stand in, unless they are empty."""
    done = 0
    for cell in cells:
        if cell.end() > done:
            start = max(done, text.rfind("\n", done, cell.start()))
            done = text.find("\n", cell.end())
            yield from filter(None, text[start:done].split("\n"))
