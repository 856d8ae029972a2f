"""LaTeX tables, as text and as pdflatex sets them."""

import shutil
import subprocess

import pytest

from grambits import compare, parse_grammar, study
from grambits.report.comparison import comparison_sheet
from grambits.report.latex import latex_text, sheet_latex
from grambits.report.study import study_sheet
from grambits.report.tables import Best, Sheet, Table

ASCII = "".join(map(chr, range(32, 127)))
NAMES = ["W" * 90, "m" * 30, "巾" * 20, "José's_tool", ASCII, "[x]", "*", "\x1b\n", "😀"]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("[x] 50% --", r"{[}x{]} 50\% -{}-"),
        (r"\end{tabular}&<", r"\textbackslash{}end\{tabular\}\&\textless{}"),
        ("é巾", r"\'{e}\textbackslash{}u5dfe"),
    ],
)
def test_text_stays_text_and_is_ascii(text, latex):
    assert latex_text(text) == latex


def test_the_best_is_bold_and_the_notes_are_set_beneath():
    table = Table("", ["tool", "F1"], [["a", Best("0.9")], ["b", 0.5]])
    lines = sheet_latex(Sheet(["a wins."], [table], ["Seed: 0."])).splitlines()
    assert lines[0] == "% a wins."
    assert {r"a & \textbf{0.9} \\", r"b & 0.500 \\"} < set(lines)
    assert lines[-2] == r"{\raggedright Seed: 0.\par}"


@pytest.fixture
def typeset(tmp_path):
    """Compile a sheet in an article, and check that nothing sticks out of the page."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on the PATH")

    def typeset(sheet):
        latex = sheet_latex(sheet)
        page = rf"\documentclass{{article}}\begin{{document}}{latex}" + "\n" + r"\end{document}"
        (tmp_path / "paper.tex").write_text(page, "ascii")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert ran.returncode == 0, ran.stdout
        assert "Overfull" not in ran.stdout, ran.stdout
        return latex

    return typeset


def test_a_comparison_with_every_column_fits_an_article(typeset):
    loose = parse_grammar('%tokens chars\nS -> %[^"] S | "x"')
    golden = parse_grammar('%tokens chars\nS -> %[a-z] S | "x"')
    options = {"test": ["bx"], "negatives": ["1"], "golden": golden, "samples": 30, "curve": True}
    grammars = dict.fromkeys(NAMES, loose) | {"missing": "no/such/" * 20}
    latex = typeset(comparison_sheet(compare(grammars, ["ax", "x"], **options)))
    assert "negatives" in latex


def test_a_long_study_fits_an_article(typeset, write, tmp_path):
    for subject in range(14):
        write(f"golden/subject{subject}.cfg", "S -> 'a' S 'b' | 'c'")
        for tool in ["W" * 40, "short", "José"]:
            write(f"runs/subject{subject}/{tool}-1.cfg", "S -> 'a' S 'b' | 'c'")
            write(
                f"runs/subject{subject}/{tool}-2.cfg", "S -> 'a' S | 'c'" if subject else "S -> '"
            )
    runs, golden = tmp_path / "runs/{subject}/{tool}-{run}.cfg", tmp_path / "golden/{subject}.cfg"
    typeset(study_sheet(study(runs, golden=golden, samples=5)))
