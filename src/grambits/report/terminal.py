"""The pieces of every text report: safe text, paragraphs, aligned tables and set phrases."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

Cell = str | int | float | None
WIDTH = 100

FREE_STOP_NOTE = (
    "--free-stop charges nothing for ending a sentence, so this is not a decodable code."
)


class Numeral(str):
    """A number that is already formatted. A table aligns it to the right, like any other number."""


def printable(text: str) -> str:
    """Return `text` with its control characters escaped, so that it cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def and_more(omitted: int, hint: str = "") -> list[str]:
    """Return the line that ends a list which was cut short, or no line if nothing was omitted."""
    return [f"… and {omitted} more{hint}"] if omitted > 0 else []


def chance_text(is_significant: bool) -> str:
    """Return the end of a sentence about a lead, which says how its significance test came out."""
    return "is more than chance" if is_significant else "may be chance"


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "" if cell is None else printable(str(cell))


def numeric_columns(count: int, rows: Sequence[Sequence[Cell]]) -> list[bool]:
    """Return for each column whether it holds numbers, and so is aligned to the right."""
    return [any(isinstance(row[at], int | float | Numeral) for row in rows) for at in range(count)]


def wrapped(text: str) -> str:
    """Return a paragraph in lines that fit a terminal. Paths and options are never broken."""
    return textwrap.fill(printable(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Return the rows in aligned columns. No cell is wrapped or cut, so that `grep` finds it."""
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
