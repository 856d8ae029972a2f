"""`grambits explain`."""

import json
import re

import pytest


@pytest.fixture
def arguments(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("g.cfg", "E -> E '+' E | 'n'\n  | '<script>\\u001b'")
    write("other.cfg", "E -> 'n' '+' E | 'n'")
    write("c.txt", "n\nn + n + n\nn + +\nn \x1b\n")
    return ["explain", "g.cfg", "c.txt"]


def test_text(run, arguments):
    text = run(*arguments).stdout
    assert 'c.txt:3: fails at token 3, "+"\n  after "n +" it expects "n" or "<script>' in text
    assert "Ambiguity wastes 1.000 bits on 1 of the sentences" in text
    assert text.count("7.925 bits\nE") == 2
    assert "Rules that no best derivation uses" in text
    assert "\x1b" not in text


def test_top_cuts_each_list_and_says_so(run, arguments):
    text = run(*arguments, "--top", "1").stdout
    assert "c.txt:4" not in text
    assert (text.count("… and 1 more"), text.count("… and 2 more")) == (2, 1)


def test_json(run, arguments):
    result = json.loads(run(*arguments, "--json").stdout)
    assert [(rule["line"], rule["uses"]) for rule in result["unused"]] == [(2, 0)]
    assert [(f["line"], f["expected"][-1]) for f in result["failures"]][1] == (4, "the end")
    assert result["dearest"][0]["sentence"] == "n + n + n"
    assert len(result["ambiguity"]["trees"]) == 2


def test_against(run, arguments):
    result = json.loads(run(*arguments, "--against", "other.cfg", "--json").stdout)
    against = result["against"]
    total = against["differences"]["parts"][-1]
    assert total["extra_bits"] == result["total_bits"] - against["total_bits"] > 0
    assert "Against other.cfg, which covers 2" in run(*arguments, "--against", "other.cfg").stdout


def test_against_names_a_token_that_only_the_looser_grammar_allows(run, write):
    tight, loose = write("t.cfg", "S -> 'a' 'b'"), write("l.cfg", "S -> 'a' 'b' | 'a' 'a' 'b'")
    command = "explain", tight, write("pairs.txt", "a b\n"), "--against", loose
    assert re.search(r'other +"a" .*pairs.txt:1 +after "a"', run(*command).stdout)
    [found] = json.loads(run(*command, "--json").stdout)["against"]["ruled_out"]["differences"]
    assert [found[key] for key in ("looser", "example", "line", "position")] == ["other", "a", 1, 1]
    assert "allow the same tokens" in run(*command[:-1], tight).stdout
