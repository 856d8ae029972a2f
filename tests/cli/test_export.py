import pytest


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "s --> [a], s."),
        (["--to", "cfg"], 'S -> "a" S [0.75]'),
        (["--to", "stsg"], "(S a (S)) [3]"),
        (["--to", "lark"], r"start: /a(?!\S)/ start"),
        (["--to", "gbnf"], '" a" s'),
        (["--to", "json"], '"<start>": ["<S_first>", ""],\n  "<S>": [" a<S>", ""],'),
    ],
)
def test_each_target(options, expected, run, write, tmp_path):
    path = write("g.cfg", "S -> 'a' S [3] | [1]")
    result = run("export", path, *options)
    assert expected in result.stdout
    assert ("no weights" in result.stderr) == (options[-1:] in (["lark"], ["json"], ["gbnf"]))
    run("export", path, *options, "-o", tmp_path / "out")
    assert (tmp_path / "out").read_text() == result.stdout


def test_an_antlr_grammar_is_named_for_its_file(run, write, tmp_path):
    run("export", write("g.cfg", "S -> 'a'"), "--to", "antlr", "-o", tmp_path / "Words.g4")
    assert (tmp_path / "Words.g4").read_text().startswith("grammar Words;")


def test_a_scanner_is_not_carried_and_the_user_is_told(run, write):
    path = write("g.g4", "grammar g; s : ID ID EOF ; ID : [a-z]+ ; WS : ' ' -> skip ;")
    assert "does not carry ANTLR's lexer" in run("export", path, "--to", "gbnf").stderr
    assert not run("export", path, "--to", "gbnf", "--no-scanner").stderr
