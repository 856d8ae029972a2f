"""Plain text for people: tables, numbers and users' tokens."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from grambits.base.tokens import Unit, joined

Cell = str | int | float | None
WIDTH = 100


class Numeral(str):
    """A number that is already formatted. It is set to the right like any other."""


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def sentence_text(tokens: Iterable[str], unit: Unit) -> str:
    return printable(joined(tokens, unit))


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "" if cell is None else printable(str(cell))


def numeric_columns(count: int, rows: Sequence[Sequence[Cell]]) -> list[bool]:
    """For each column, whether it is set to the right."""
    return [any(isinstance(row[at], int | float | Numeral) for row in rows) for at in range(count)]


def wrapped(text: str) -> str:
    """A paragraph in lines that fit a terminal. Paths and options stay whole."""
    return textwrap.fill(printable(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Aligned columns, numbers to the right. Nothing is wrapped or cut, so `grep` finds it."""
    body = list(rows)
    lines = [list(headers), *([cell_text(cell) for cell in row] for row in body)]
    columns = range(len(headers))
    widths = [max(cell_len(line[column]) for line in lines) for column in columns]
    numeric = numeric_columns(len(headers), body)
    lines.insert(1, ["-" * width for width in widths])

    def padded(text: str, column: int) -> str:
        padding = " " * (widths[column] - cell_len(text))
        return padding + text if numeric[column] else text + padding

    return "\n".join("  ".join(map(padded, line, columns)).rstrip() for line in lines)
