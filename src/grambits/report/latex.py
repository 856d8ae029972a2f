"""Tables for LaTeX. They are ASCII, need no package, and fit the page of a 10 pt article.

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
"""On each side of a cell."""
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
    """Return `latex_text`, with leave to break a word anywhere if it passes `widest` points."""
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
    return [max(map(_cell_points, own)) for own in zip(table.headers, *table.rows, strict=True)]


def _fits(table: Table, widest_name: float) -> bool:
    widths = _natural_widths(table)
    widths[: table.keys] = [min(width, widest_name) for width in widths[: table.keys]]
    return sum(width + 2 * PADDING_POINTS for width in widths) <= TEXT_POINTS


def _tabulars(table: Table) -> Iterator[str]:
    for headers in table.expendable:
        if not _fits(table, WIDEST_NAME_POINTS):
            table = table.without(*headers)
    limits = range(WIDEST_NAME_POINTS, NARROWEST_NAME_POINTS - 1, -5)
    usual = min(WIDEST_NAME_POINTS, TEXT_POINTS // 2 // max(table.keys, 1))
    widest_name = next((limit for limit in limits if _fits(table, limit)), usual)
    columns, natural = range(len(table.headers)), _natural_widths(table)
    keys, others = columns[: table.keys], columns[table.keys :]
    widths = [min(natural[at], widest_name) for at in keys]
    room = TEXT_POINTS - sum(width + 2 * PADDING_POINTS for width in widths)
    widths += [min(natural[at], room - 2 * PADDING_POINTS) for at in others]

    groups: list[list[int]] = [[]]
    for at in others:
        if sum(widths[own] + 2 * PADDING_POINTS for own in [*groups[-1], at]) > room + 1e-6:
            groups.append([])
        groups[-1].append(at)
    wrapped = {at: widths[at] for at in columns if widths[at] < natural[at]}
    title = rf"\textbf{{{latex_text(table.title)}}}\\*[2pt]" + "\n" if table.title else ""
    for group in groups:
        shown = [*keys, *group]
        filled = [
            row for row in table.rows if not group or any(row[at] is not None for at in group)
        ]
        for rows in _pages(filled, {at: wrapped[at] for at in shown if at in wrapped}):
            yield title + _tabular(table._replace(rows=rows), shown, wrapped)
            title = ""


def _pages(
    rows: Sequence[Sequence[Cell]], wrapped: dict[int, float]
) -> Iterator[Sequence[Sequence[Cell]]]:
    """Yield runs of rows that each fit the height of a page."""
    start, lines = 0, 0.0
    for stop, row in enumerate(rows, 1):
        lines += 1 + max((_cell_points(row[at]) // wrapped[at] for at in wrapped), default=0)
        if lines >= LINES_PER_TABLE or stop == len(rows):
            yield rows[start:stop]
            start, lines = stop, 0


def _tabular(table: Table, columns: Sequence[int], wrapped: dict[int, float]) -> str:
    def cell(value: Cell, at: int) -> str:
        text = cell_text(value).lstrip()
        if at in wrapped:
            breakable = _wrappable(text, wrapped[at])
            return rf"\parbox[t]{{{int(wrapped[at])}pt}}{{\raggedright {breakable}\strut}}"
        return rf"\textbf{{{latex_text(text)}}}" if isinstance(value, Best) else latex_text(text)

    headers, *rows = (
        " & ".join(cell(line[at], at) for at in columns) + r" \\"
        for line in (table.headers, *table.rows)
    )
    numeric = table.numeric
    alignment = "".join("r" if numeric[at] else "l" for at in columns)
    body = [r"\hline", headers, r"\hline", *rows, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}"])
