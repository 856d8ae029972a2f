"""Tables and whole reports, which can be written as text, Markdown, HTML or CSV.

Cells hold the user's names and sentences, so each notation escapes what could be read as markup.
"""

from __future__ import annotations

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from grambits.report.terminal import (
    WIDTH,
    Cell,
    Numeral,
    cell_text,
    numeric_columns,
    printable,
    table,
    wrapped,
)

NARROWEST_NAME, AMPLE_NAME = 12, 32
"""The widths to which names are cut when a table is too wide for the terminal.

Names are first cut to the ample width. Then the least important columns are left out. If the table
is still too wide, names are cut further, but never below the narrowest width.
"""

Row = Mapping[str, Cell]


class Best(Numeral):
    """The best number in its column. It is set in bold in the notations that have bold type."""


class Table(NamedTuple):
    """A table whose first `keys` columns say what a row is about.

    Where space is short, the groups of columns in `expendable` are left out, in that order.
    """

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    keys: int = 1
    expendable: Sequence[Sequence[str]] = ()

    @classmethod
    def of(
        cls,
        title: str,
        rows: Iterable[Row],
        keys: int = 1,
        expendable: Sequence[Sequence[str]] = (),
    ) -> Table:
        """Return a table with the first row's columns, except those that are empty throughout."""
        rows = list(rows)
        headers = list(rows[0]) if rows else []
        cells = [list(map(row.get, headers)) for row in rows]
        return cls(title, headers, cells, keys, expendable).without_empty_columns()

    @property
    def numeric(self) -> list[bool]:
        return numeric_columns(len(self.headers), self.rows)

    def without_empty_columns(self) -> Table:
        empty = [
            header
            for column, header in enumerate(self.headers)
            if all(row[column] is None for row in self.rows)
        ]
        return self.without(*empty)

    def without(self, *headers: str) -> Table:
        kept = [index for index, header in enumerate(self.headers) if header not in headers]
        rows = [[row[index] for index in kept] for row in self.rows]
        keys = sum(index < self.keys for index in kept)
        return self._replace(headers=[self.headers[index] for index in kept], rows=rows, keys=keys)

    def fitted(self, names: Sequence[str]) -> Table:
        """Return the table cut to a terminal's width. The columns `names` may be shortened."""
        fitting = self
        for group in self.expendable:
            if fitting._cut(names, AMPLE_NAME)._width <= WIDTH:
                break
            fitting = fitting.without(*group)
        for width in range(WIDTH, NARROWEST_NAME, -1):
            if (cut := fitting._cut(names, width))._width <= WIDTH:
                return cut
        return fitting._cut(names, NARROWEST_NAME)

    @property
    def _width(self) -> int:
        columns = zip(self.headers, *self.rows, strict=True)
        widths = [max(cell_len(cell_text(cell)) for cell in column) for column in columns]
        return sum(widths) + 2 * (len(widths) - 1)

    def _cut(self, names: Sequence[str], width: int) -> Table:
        rows = [
            [
                shortened(cell_text(cell), width) if header in names else cell
                for header, cell in zip(self.headers, row, strict=True)
            ]
            for row in self.rows
        ]
        return self._replace(rows=rows)

    def text(self) -> str:
        title = f"{printable(self.title)}:\n" if self.title else ""
        return title + table(list(map(printable, self.headers)), self.rows)

    def markdown(self) -> str:
        headers, *rows = self._lines(markdown_text, "**{}**")
        rule = ["--:" if is_numeric else "---" for is_numeric in self.numeric]
        return "\n".join(f"| {' | '.join(line)} |" for line in (headers, rule, *rows))

    def html(self) -> str:
        styles = [f"text-align: {'right' if is_right else 'left'}" for is_right in self.numeric]

        def line(tag: str, cells: list[str]) -> str:
            pairs = zip(styles, cells, strict=True)
            tags = [f'<{tag} style="{style}">{cell}</{tag}>' for style, cell in pairs]
            return f"<tr>{''.join(tags)}</tr>"

        headers, *rows = self._lines(html.escape, "<b>{}</b>")
        body = "\n".join(line("td", row) for row in rows)
        return f"<table>\n<thead>{line('th', headers)}</thead>\n<tbody>\n{body}\n</tbody>\n</table>"

    def csv(self) -> str:
        """Return the table as CSV, with numbers in full.

        Text that a spreadsheet would run as a formula gets an apostrophe before it.
        """
        text = io.StringIO()
        lines: Iterable[Sequence[Cell]] = (self.headers, *self.rows)
        csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, line) for line in lines)
        return text.getvalue()

    def _lines(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        def marked_up(cell: Cell) -> str:
            text = escape(cell_text(cell).lstrip())
            return bold.format(text) if isinstance(cell, Best) else text

        return [list(map(marked_up, line)) for line in (self.headers, *self.rows)]


class Sheet(NamedTuple):
    """A whole report: the verdict, the tables, and notes on how to read them."""

    verdict: Sequence[str]
    tables: Sequence[Table]
    notes: Sequence[str]

    def markdown(self) -> str:
        sections = [markdown_text(" ".join(self.verdict))]
        for part in self.tables:
            if part.title:
                sections.append(f"**{markdown_text(part.title)}**")
            sections.append(part.markdown())
        return "\n\n".join([*sections, *map(markdown_text, self.notes)])

    def html(self) -> str:
        def text(tag: str, words: str) -> str:
            return f"<{tag}>{html.escape(printable(words))}</{tag}>" if words else ""

        first, *others = self.verdict
        parts = [f"<p>{text('b', first)} {text('span', ' '.join(others))}</p>"]
        parts += [text("h4", part.title) + part.html() for part in self.tables]
        parts += [f"<p>{text('small', note)}</p>" for note in self.notes]
        # A notebook would take the text between two dollar signs for mathematics.
        return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"


def terminal_report(verdict: Sequence[str], tables: Iterable[Table], *below: Sequence[str]) -> str:
    """Return the verdict, the tables, and each group of lines `below` them that is not empty."""
    first, *others = ("\n".join(map(wrapped, lines)) for lines in (verdict, *below))
    return "\n\n".join([first, *(table.text() for table in tables), *filter(None, others)])


def shortened(name: str, width: int) -> str:
    """Return `name` cut to `width`. Names mostly differ at their ends, so the middle is dropped."""
    if cell_len(name) <= width:
        return name
    head, tail = name[: width // 3], name[width // 3 :][-width:]
    while tail and cell_len(f"{head}…{tail}") > width:
        tail = tail[1:]
    return f"{head}…{tail}"


def markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _csv_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + printable(cell) if is_formula else printable(cell)
