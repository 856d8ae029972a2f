"""One table in several notations. Whatever a cell holds stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grambits.report.terminal import Cell, cell_text, printable, table

_LATEX = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{char: "{" + char + "}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": "--",
}


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is set to the right."""
        columns = range(len(self.headers))
        return [any(isinstance(row[at], int | float) for row in self.rows) for at in columns]

    def without_empty_columns(self) -> Table:
        columns = range(len(self.headers))
        kept = [at for at in columns if any(row[at] is not None for row in self.rows)]
        rows = [[row[at] for at in kept] for row in self.rows]
        return Table(self.title, [self.headers[at] for at in kept], rows)

    def text(self) -> str:
        title = f"{printable(self.title)}:\n" if self.title else ""
        return title + table(list(map(printable, self.headers)), self.rows)

    def markdown(self) -> str:
        headers, *rows = (map(markdown_text, line) for line in self._lines())
        rule = ["--:" if is_numeric else "---" for is_numeric in self.numeric]
        return "\n".join(f"| {' | '.join(line)} |" for line in (headers, rule, *rows))

    def latex(self) -> str:
        """It needs no package."""
        headers, *rows = (" & ".join(map(latex_text, line)) + r" \\" for line in self._lines())
        columns = "".join("r" if is_numeric else "l" for is_numeric in self.numeric)
        body = [r"\hline", headers, r"\hline", *rows, r"\hline"]
        return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}"])

    def csv(self) -> str:
        """Numbers are in full. Text that a spreadsheet would run gets an apostrophe before it."""
        text = io.StringIO()
        lines: Iterable[Sequence[Cell]] = (self.headers, *self.rows)
        csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, line) for line in lines)
        return text.getvalue()

    def _lines(self) -> list[list[str]]:
        return [[cell_text(cell).lstrip() for cell in line] for line in (self.headers, *self.rows)]


def markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    parts = re.split("(?<=-)(?=-)", text)  # Braces keep two hyphens from becoming a dash.
    return "{}".join("".join(_LATEX.get(char, char) for char in part) for part in parts)


def _csv_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + printable(cell) if is_formula else printable(cell)
