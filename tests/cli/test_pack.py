import json

import pytest

from grambits.formats.loading import load_grammar


@pytest.fixture
def packed(run, write, tmp_path):
    def packed(corpus, *options):
        grammar, target = write("g.cfg", "S -> 'a' S | %any"), tmp_path / "it's é.gbz"
        report = json.loads(run("pack", grammar, corpus, "-o", target, "--json", *options).stdout)
        assert report["bytes"] == target.stat().st_size
        return target

    return packed


def test_lines_come_back(run, write, packed, tmp_path):
    target = packed(write("c.txt", "a a b\r\nnot  covered\n"))
    assert run("unpack", target, "--rules", tmp_path / "g.pl").stdout == "a a b\nnot covered\n"
    assert len(load_grammar(tmp_path / "g.pl").rules) == 2
    expected = {"sentences": [["a", "a", "b"], ["not", "covered"]]}
    assert json.loads(run("unpack", target, "--json").stdout) == expected


@pytest.mark.parametrize("line", ['"a\\nb"', '""', '" "'])
def test_what_plain_lines_would_change_comes_back_as_json(run, write, packed, line):
    result = run("unpack", packed(write("c.jsonl", line), "--tokens", "chars"))
    assert result.stdout == line + "\n"
    assert "JSON lines" in result.stderr


def test_through_a_pipe(run, write):
    data = run("pack", write("g.cfg", "S -> 'a'"), write("c.txt", "a"), "-o", "-").stdout_bytes
    assert run("unpack", "-", input=data).stdout == "a\n"


def test_a_refusal_leaves_no_file(run, write, tmp_path):
    arguments = write("g.cfg", "S -> 'a' [1]"), write("c.txt", "a"), "-o", tmp_path / "out"
    assert "--choices uniform" in run("pack", *arguments, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_another_kind_of_file(run, write):
    assert "c.txt: this is not a packed" in run("unpack", write("c.txt", "a"), status=1).stderr
