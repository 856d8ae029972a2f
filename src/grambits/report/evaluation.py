"""Show a parser's bracket scores as text."""

from __future__ import annotations

from grambits.report.tables import Table
from grambits.report.terminal import Cell, Numeral, chance_text, wrapped
from grambits.treebank.evaluation import Evaluation, PairedTest


def evaluation_text(evaluation: Evaluation, *, by_label: bool = False) -> str:
    """Return a row for each figure, with a column for each parser and each range of lengths."""
    columns = {"all": evaluation}
    if evaluation.against:
        columns = {"this": evaluation, "other": evaluation.against.other}
    for name, column in list(columns.items()):
        if column.short:
            columns[f"{name}, up to {column.cutoff} words"] = column.short
    figures = [column.figures() for column in columns.values()]
    rows = [
        [name.replace("_", " "), *(_cell(column[name]) for column in figures)]
        for name in figures[0]
    ]
    sections = [Table("", ["", *columns], rows).text()]
    if len(columns) == 1:
        sections[0] = sections[0].split("\n", 2)[2]  # A lone column needs no heading.
    if by_label:
        headers = ["label", "gold", "parsed", "precision", "recall", "f1"]
        rows = [list(map(_cell, label_scores)) for label_scores in evaluation.labels]
        sections.append(Table("", headers, rows).text())
    if evaluation.against:
        sections.append(wrapped(_verdict(evaluation.against)))
    return "\n\n".join(sections)


def _verdict(test: PairedTest) -> str:
    if not test.difference:
        return "The two parsers have the same F1."
    leader = "This" if test.difference > 0 else "The other"
    claim = f"{leader} parser leads by {abs(test.difference):.2f} in F1"
    return f"{claim}, which {chance_text(test.significant)} (paired test, p = {test.p_value:.2g})."


def _cell(value: Cell) -> Cell:
    return Numeral(f"{value:.2f}") if isinstance(value, float) else value
