"""Write tables as LaTeX that is ASCII, needs no package, and fits the page of a 10 pt article.

To fit, a table first loses its expendable columns, and then its names are wrapped. One that is
still too wide or too long becomes several, each of which repeats the columns that name a row.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from grambits.report.tables import Best, Sheet, Table
from grambits.report.terminal import Cell, cell_text, printable

TEXT_POINTS = 345
WIDEST_NAME_POINTS, NARROWEST_NAME_POINTS = 100, 45
PADDING_POINTS = 3
"""This much space is left on each side of a cell."""
LINES_PER_TABLE = 45

_SPECIAL = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{char: "{" + char + "}" for char in "[]*"},
    **{char: rf"\texttt{{\char{ord(char)}}}" for char in '"`'},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "±": r"$\pm$",
    "…": r"\ldots{}",
    "†": r"$\dagger$",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
_WORD = re.compile(r"\S+")


def sheet_latex(sheet: Sheet) -> str:
    """Return the tables with the notes beneath. The verdict is a comment, for the author to use."""
    comments = [f"% {latex_text(sentence)}" for sentence in sheet.verdict]
    blocks = [tabular for table in sheet.tables for tabular in _tabulars(table)]
    notes = "\\par\n".join(map(_wrappable, sheet.notes))
    return "\n".join(
        [
            *comments,
            r"\begin{center}\footnotesize" + rf"\setlength{{\tabcolsep}}{{{PADDING_POINTS}pt}}",
            "\n\\par\\medskip\n".join([*blocks, rf"{{\raggedright {notes}\par}}"]),
            r"\end{center}",
        ]
    )


def latex_text(text: str) -> str:
    """Return ASCII that prints `text`. A letter that pdflatex lacks is spelled as an escape."""
    parts = re.split("(?<=-)(?=-)", printable(text))  # Two hyphens must not become a dash.
    return "{}".join("".join(map(_character, part)) for part in parts)


def _character(char: str) -> str:
    if char.isascii() or char in _SPECIAL:
        return _SPECIAL.get(char, char)
    decomposed = unicodedata.normalize("NFD", char)
    letter, accent = decomposed[0], decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return latex_text(ascii(char)[1:-1])


def _wrappable(text: str, widest: float = TEXT_POINTS) -> str:
    """Return `latex_text`, in which a word wider than `widest` points may be broken anywhere."""
    pieces, end = [], 0
    for word in _WORD.finditer(text):
        if _points(word[0]) > widest:
            pieces.append(latex_text(text[end : word.start()]))
            pieces.append(r"\penalty900{}".join(map(latex_text, word[0])))
            end = word.end()
    return "".join([*pieces, latex_text(text[end:])])


def _points(text: str) -> float:
    """Return a little more than the width of `text` in Computer Modern at 8 pt."""
    points = 0.0
    for char in printable(text):
        if char in "mwMW@%&#…":
            points += 8.8 if char in "MW…" else 7.1
        elif char.isupper() or char in "+=<>±":
            points += 6.7
        elif char in "il.,:;!'[]":
            points += 2.4
        elif char in "fjrst ()-":
            points += 3.4
        elif _character(char).startswith(r"\textbackslash") and char != "\\":
            points += _points(ascii(char)[1:-1])
        else:
            points += 4.3 if char.isdigit() else 4.8
    return points


def _cell_points(cell: Cell) -> float:
    return _points(cell_text(cell)) * (1.15 if isinstance(cell, Best) else 1)


def _natural_widths(table: Table) -> list[float]:
    columns = zip(table.headers, *table.rows, strict=True)
    return [max(map(_cell_points, column)) for column in columns]


def _fits(table: Table, widest_name: float) -> bool:
    widths = _natural_widths(table)
    widths[: table.keys] = [min(width, widest_name) for width in widths[: table.keys]]
    return sum(width + 2 * PADDING_POINTS for width in widths) <= TEXT_POINTS


def _tabulars(table: Table) -> Iterator[str]:
    """Yield the `tabular` environments that a table is split into. Only the first has the title."""
    for headers in table.expendable:
        if not _fits(table, WIDEST_NAME_POINTS):
            table = table.without(*headers)
    # The names get the greatest width at which the table fits. If there is none, they get half
    # of the page, and the other columns are split into groups.
    limits = range(WIDEST_NAME_POINTS, NARROWEST_NAME_POINTS - 1, -5)
    usual = min(WIDEST_NAME_POINTS, TEXT_POINTS // 2 // max(table.keys, 1))
    widest_name = next((limit for limit in limits if _fits(table, limit)), usual)
    columns, natural = range(len(table.headers)), _natural_widths(table)
    keys, others = columns[: table.keys], columns[table.keys :]
    widths = [min(natural[column], widest_name) for column in keys]
    room = TEXT_POINTS - sum(width + 2 * PADDING_POINTS for width in widths)
    widths += [min(natural[column], room - 2 * PADDING_POINTS) for column in others]

    groups: list[list[int]] = [[]]
    for column in others:
        needed = sum(widths[member] + 2 * PADDING_POINTS for member in [*groups[-1], column])
        if needed > room + 1e-6:
            groups.append([])
        groups[-1].append(column)
    wrapped = {column: widths[column] for column in columns if widths[column] < natural[column]}
    title = rf"\textbf{{{latex_text(table.title)}}}\\*[2pt]" + "\n" if table.title else ""
    for group in groups:
        shown = [*keys, *group]
        filled = [
            row
            for row in table.rows
            if not group or any(row[column] is not None for column in group)
        ]
        shown_wrapped = {column: wrapped[column] for column in shown if column in wrapped}
        for rows in _pages(filled, shown_wrapped):
            yield title + _tabular(table._replace(rows=rows), shown, wrapped)
            title = ""


def _pages(
    rows: Sequence[Sequence[Cell]], wrapped: dict[int, float]
) -> Iterator[Sequence[Sequence[Cell]]]:
    """Yield runs of rows that each fit the height of a page."""
    start, lines = 0, 0.0
    for stop, row in enumerate(rows, 1):
        extra_lines = [_cell_points(row[column]) // width for column, width in wrapped.items()]
        lines += 1 + max(extra_lines, default=0)
        if lines >= LINES_PER_TABLE or stop == len(rows):
            yield rows[start:stop]
            start, lines = stop, 0


def _tabular(table: Table, columns: Sequence[int], wrapped: dict[int, float]) -> str:
    """Return one `tabular` with these columns. `wrapped` has the width of each that must wrap."""

    def cell(value: Cell, column: int) -> str:
        text = cell_text(value).lstrip()
        if column in wrapped:
            breakable = _wrappable(text, wrapped[column])
            return rf"\parbox[t]{{{int(wrapped[column])}pt}}{{\raggedright {breakable}\strut}}"
        return rf"\textbf{{{latex_text(text)}}}" if isinstance(value, Best) else latex_text(text)

    headers, *rows = (
        " & ".join(cell(line[column], column) for column in columns) + r" \\"
        for line in (table.headers, *table.rows)
    )
    numeric = table.numeric
    alignment = "".join("r" if numeric[column] else "l" for column in columns)
    body = [r"\hline", headers, r"\hline", *rows, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}"])
