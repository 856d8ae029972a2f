import json
from importlib.resources import files

import pytest

PAPER = files("grambits_paper")


def test_an_export_measures_its_grammar_bits(run, tmp_path):
    run("export", PAPER / "grammar3.cfg", "-o", tmp_path / "g.pl")
    arguments = "complexity", tmp_path / "g.pl", "--corpus", PAPER / "corpus.txt"
    report = json.loads(run(*arguments, "--json").stdout)
    assert report["bits"] == pytest.approx(168.851, abs=5e-4)
    assert sum(report["parts"].values()) == pytest.approx(report["bits"])
    assert run(*arguments).stdout.split()[-2:] == ["total", "168.851"]


def test_a_count_says_that_it_is_not_bits(run):
    result = run("complexity", "-", "--measure", "characters", "--json", input="a :- b.")
    assert json.loads(result.stdout).items() >= {"bits": 5, "unit": "characters"}.items()


def test_a_syntax_error_names_its_line(run, write):
    assert "p.pl:2: " in run("complexity", write("p.pl", "a.\nb c.\n"), status=1).stderr


def test_the_working_is_that_done_by_hand(run, write):
    grammar = write("g.cfg", "S -> 'a' 'b' 'a'")
    working = json.loads(run("complexity", grammar, "--working", "--json").stdout)["working"]
    assert [step["bits"] for step in working[:4]] == [3, 1, 1, 1]
    assert [(s["symbol"], s["model"], s["count"], s["total"]) for s in working[4:]] == [
        ("name", "after stop", 1, 10),
        ("s", "names", 1, 1),
        ("-->", "after name", 1, 10),
        ("[", "after -->", 1, 10),
        ("word", "after [", 1, 10),
        ("a", "words", 1, 2),
        ("word", "after word", 1, 10),
        ("b", "words", 1, 3),
        ("word", "after word", 2, 11),
        ("a", "words", 2, 4),
        ("]", "after word", 1, 12),
        ("stop", "after ]", 1, 10),
        ("end", "after stop", 1, 11),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.pl", 'app([], L, L).\napp([H|T], L, [H|R]) :- app(T, L, R), \\+ f("cat", 1).'),
        ("empty.pl", ""),
        ("g.lark", 'start: /[a-z]+/ ("," start)?'),
        ("g.ebnf", 'digit = "0" | "1".'),
        ("grammar", "S -> %any S | 'é'"),
    ],
)
@pytest.mark.parametrize("corpus", [[], ["--corpus", PAPER / "corpus.txt"]])
def test_the_working_adds_up_to_each_part(run, write, name, text, corpus):
    path = write(name, text)
    report = json.loads(run("complexity", path, *corpus, "--working", "--json").stdout)
    for part, bits in report["parts"].items():
        steps = [step for step in report["working"] if step["part"] == part]
        assert sum(step["bits"] for step in steps) == pytest.approx(bits)
    if corpus and not name.endswith(".pl"):
        scored = json.loads(run("score", path, corpus[1], "--json").stdout)
        assert report["bits"] == pytest.approx(scored["grammar_bits"])


@pytest.mark.parametrize("measure", ["adaptive", "counted", "symbols", "characters"])
def test_a_grammar_measures_as_its_export(run, write, measure):
    grammar = write("g.cfg", "S -> %[a-z] S | 'the' %any | T\nT ->")
    export = write("g.pl", run("export", grammar).stdout)
    sizes = [run("complexity", path, "--measure", measure).stdout for path in (grammar, export)]
    assert sizes[0] == sizes[1]


def test_reproduce_accounts_for_each_complexity(run):
    rows = json.loads(run("reproduce", "--json").stdout)["rows"]
    for row in rows:
        assert sum(row["parts"].values()) == pytest.approx(row["grammar_bits"])
    assert rows[2]["undescribed_bits"] == pytest.approx(12 + 107.597, abs=1e-3)
    assert rows[2]["gap"] == pytest.approx(168.851 - 94.9, abs=1e-3)
