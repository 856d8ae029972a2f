"""`infer` and `improve`."""

import json
import shlex
import sys

import pytest

QUICK = ("--effort", 0.15, "--jobs", 1)


@pytest.fixture
def corpus(write):
    return write("pairs.txt", "".join("(" * n + ")" * n + "\n" for n in range(1, 9)))


def test_the_score_that_is_reported_is_that_of_the_file(run, corpus, tmp_path):
    output = tmp_path / "pairs.cfg"
    report = json.loads(run("infer", corpus, "-o", output, "--json", *QUICK).stdout)
    scored = json.loads(run("score", output, corpus, "--json").stdout)
    assert (report["total_bits"], report["covered"]) == (scored["total_bits"], 8)
    assert report["grammar"] == output.read_text()
    assert report["queries"] == 0
    assert set(report["baselines"]) == {"[listing]", "[no grammar]"}


def test_without_a_file_the_grammar_alone_goes_to_standard_output(run, corpus, write):
    result = run("infer", corpus, *QUICK)
    assert "8 of 8" in run("score", write("printed.cfg", result.stdout), corpus).stdout
    assert "[listing]" in result.stderr


def test_queries_counts_the_runs_of_the_oracle(run, corpus, write, tmp_path):
    script = write(
        "oracle.py",
        "import sys\ntext = open(sys.argv[1]).read()\n"
        "open(sys.argv[2], 'a').write(repr(text) + '\\n')\n"
        "half = len(text) // 2\nsys.exit(text != '(' * half + ')' * half)\n",
    )
    log = tmp_path / "asked.txt"
    oracle = shlex.join([sys.executable, "-S", str(script), "{file}", str(log)])
    result = run("infer", corpus, "--oracle", oracle, "--max-queries", 10, "--json", *QUICK)
    asked = log.read_text().splitlines()
    assert 3 < json.loads(result.stdout)["queries"] == len(asked) == len(set(asked)) <= 10


@pytest.mark.parametrize("method", ["sequitur", "reversible"])
def test_a_classic_method_covers_the_corpus(run, corpus, method):
    assert json.loads(run("infer", corpus, "--method", method, "--json").stdout)["covered"] == 8


def test_an_input_is_never_replaced(run, corpus, write):
    grammar = write("mine.cfg", text := "%tokens chars\nS -> '(' S? ')'")
    for command in (("improve", grammar, corpus), ("infer", corpus, "--golden", grammar)):
        assert "would replace an input" in run(*command, "-o", grammar, status=1).stderr
    assert grammar.read_text() == text


def test_an_unknown_extension_is_refused_before_the_search(run, corpus, tmp_path):
    assert ".lark" in run("infer", corpus, "-o", tmp_path / "out.docx", status=1).stderr


def test_improve_lists_its_changes(run, corpus, write, tmp_path):
    grammar = write("mine.cfg", "%tokens chars\nPair -> '()' | '(' Pair ')' | 'unused'")
    result = run(
        "improve", grammar, corpus, "-o", tmp_path / "new.cfg", "--prune", "--no-rewrite", *QUICK
    )
    assert '- Pair -> "unused"' in result.stdout
    assert "bits saved" in result.stdout
