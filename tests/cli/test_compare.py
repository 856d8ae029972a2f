"""`grambits compare`."""

import csv
import io
import json

import pytest

from grambits import compare


@pytest.fixture
def arguments(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("g/good.cfg", "S -> 'a' 'b' S | 'c'")
    write("g/\x1b[31m.cfg", r"""S -> '\\end{tabular}' '<script>' "'; halt." | 'c'""")
    write("=1+1.cfg", "S -> '=1+1'")
    write("g/broken.cfg", "S -> 'a'\nT -> 'b")
    write("corpus.txt", "".join("a b " * n + "c\n" for n in range(20)))
    write("test.txt", "c\nb\n")
    return ["compare", "./g/", "=1+1.cfg", "--corpus", "corpus.txt", "--samples", "20"]


@pytest.fixture
def everything(arguments):
    return [*arguments, "--test", "test.txt", "--golden", "g/good.cfg", "--curve"]


def test_the_verdict_comes_first_and_then_one_table(run, arguments):
    verdict, table, errors, _ = run(*arguments).stdout.split("\n\n")
    assert verdict.startswith("./g/good.cfg is best")
    assert table.splitlines()[2].split()[1::6] == ["./g/good.cfg", "20/20"]
    assert errors.startswith("Not ranked: ./g/broken.cfg: line 2: ")


def test_everything_fits_100_columns_unless_details_are_asked_for(run, everything, write):
    names = [f"g/{'a long name ' * 8}{number}.cfg" for number in (1, 2)]
    for name in names:
        write(name, "S -> 'c'")
    command = *everything, "--negatives", "test.txt"
    text = run(*command).stdout
    assert max(map(len, text.splitlines())) <= 100
    assert "…" in next(line for line in text.splitlines() if "2.cfg  " in line)
    assert "0.500 of 2" in text
    assert f"{names[1]}  " in run(*command, "--details").stdout


def test_the_library_gives_what_the_command_prints(run, everything):
    options = {"test": "test.txt", "golden": "g/good.cfg", "curve": True, "samples": 20}
    result = compare(["./g/", "=1+1.cfg"], "corpus.txt", engine="compiled", **options)
    assert json.loads(run(*everything, "--json", "--engine", "compiled").stdout) == result.as_dict()
    assert run(*everything).stdout == f"{result}\n"
    assert result._repr_html_().count("<table>") == 7
    assert "&lt;script&gt;" in result._repr_html_()


def test_json(run, arguments, everything):
    plain = json.loads(run(*arguments, "--json").stdout)
    alone = json.loads(run("score", "g/good.cfg", "corpus.txt", "--json").stdout)
    best = plain["ranking"][0]
    assert best["grammar"] == "./g/good.cfg"
    assert alone.items() - {("engine", alone["engine"])} <= best.items()
    assert not {"recall", "precision"} & best.keys()
    assert [(e["grammar"], e["line"]) for e in plain["errors"]] == [("./g/broken.cfg", 2)]

    result = run(*everything, "--json")
    full = json.loads(result.stdout)
    (good,) = (row for row in full["ranking"] if row["grammar"] == "./g/good.cfg")
    assert [good[key] for key in ("recall", "precision", "f1")] == [0.5, 1, 2 / 3]
    assert full["curve"]["sizes"] == [1, 2, 5, 10, 20]
    assert plain["leads"][0]["significant"]
    assert "1 of the 2 test sentences" in result.stderr


def test_csv_has_a_row_for_every_grammar(run, everything):
    rows = {
        row["grammar"]: row for row in csv.DictReader(io.StringIO(run(*everything, "--csv").stdout))
    }
    assert len(rows) == 6
    assert rows["'=1+1.cfg"]["wrongly_accepted"] == "'=1+1"
    assert rows["./g/broken.cfg"]["error"]
    assert rows["./g/good.cfg"]["precision"] == "1.0"


def test_users_text_stays_text(run, everything, tmp_path):
    text = run(*everything, "--details", "--html", "page.html").stdout
    markdown, latex = (run(*everything, flag).stdout for flag in ("--markdown", "--latex"))
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<script> '; halt." in text
    assert "&lt;script&gt;" in markdown
    assert "&lt;script&gt;" in page
    assert "<script" not in markdown + page + latex
    assert latex.count(r"\end{tabular}") == latex.count(r"\begin{tabular}")
    assert "\x1b" not in text + markdown + page + latex


def test_an_evident_reason_for_failures_is_named(run, write):
    grammar, corpus = write("g.cfg", "S -> 'hi' '.'"), write("c.txt", "Hi.")
    assert "--tokens text" in run("compare", grammar, "--corpus", corpus).stderr


def test_exit_statuses(run, arguments):
    run(*arguments, "--json", "--csv", status=2)
    run("compare", "g/good.cfg", status=2)
    run(*arguments, "--golden", "g/good.cfg", "--oracle", "true", status=2)
    run(*arguments, "--golden", "g/broken.cfg", status=1)
    run("compare", "g/broken.cfg", "--corpus", "corpus.txt", status=1)


def test_an_evident_reason_for_low_recall_is_named(run, write):
    grammar, corpus = write("g.lark", 'start: "a"+'), write("c.txt", "a\n")
    result = run("compare", grammar, "--corpus", corpus, "--test", write("test/1", "aa\n").parent)
    assert "try --strip" in result.stderr


def test_only_the_first_table_repeats_the_shared_folder(run, write, tmp_path):
    grammars = [write("runs/one/g.cfg", "S -> 'a'"), write("runs/other/g.cfg", "S -> 'a' | 'b'")]
    text = run("compare", *grammars, "--corpus", write("c.txt", "a"), "--details").stdout
    assert text.count(str(tmp_path)) == 2
    assert "\nother/g.cfg  " in text


def test_no_counterexample_is_denied_without_a_search(run, write):
    files = [write("g.cfg", "S -> 'a' S"), "--golden", write("true.cfg", "S -> 'a'")]
    text = run("compare", *files, "--corpus", write("c.txt", "a"), "--details").stdout
    assert "g.cfg    not sampled" in text


def test_a_page_that_cannot_be_written_is_refused_before_the_work(run, arguments):
    assert not run(*arguments, "--html", "absent/page.html", status=1).stdout
    run(*arguments, "--html", "-", "--json", status=2)
    run(*arguments, "--html", "both", "-o", "./both", status=1)


@pytest.mark.parametrize("notation", [[], ["--json"], ["--markdown"], ["--latex"]])
def test_a_free_stop_is_flagged(run, arguments, notation):
    assert "not a decodable code" in run(*arguments, "--free-stop", *notation).stdout
