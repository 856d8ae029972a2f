"""Tables in each notation."""

import csv
import io

from markdown_it import MarkdownIt

from grambits.report.tables import Table

HOSTILE = [
    *("<script>", "=1+1", r"\end{tabular}", "'; halt.", "a|b", "[x](y)", "*a*", "`", "&lt;", "a,b"),
    *("\\|", "$x$", "_a_", "~~a~~", '"', "@a", "-1", "![a](b)"),
]


def test_a_markdown_reader_sees_only_the_text():
    text = Table("", ["a", "n"], [[cell, 1] for cell in HOSTILE]).markdown()
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    cells = [token.children for token in tokens if token.type == "inline"][2::2]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", cell)] for cell in HOSTILE
    ]


def test_a_spreadsheet_sees_no_formula_and_whole_numbers():
    text = Table("", ["a", "n"], [[cell, -1 / 3] for cell in [*HOSTILE, " =A1", "\t=A1"]]).csv()
    _, *rows = csv.reader(io.StringIO(text))
    guarded = ["'" + cell if cell[0] in "=@-" else cell for cell in HOSTILE]
    assert [row[0] for row in rows] == [*guarded, "' =A1", r"'\t=A1"]
    assert {float(row[1]) for row in rows} == {-1 / 3}
