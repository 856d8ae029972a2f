"""`score`, `derive`, `generate` and `reproduce` as a user types them."""

import json
from pathlib import Path

import pytest

PAPER = Path(__file__).parents[2] / "grammars/grambits_paper"
GRAMMAR, CORPUS = PAPER / "grammar3.cfg", PAPER / "corpus.txt"


def test_score_as_json(run):
    result = json.loads(
        run("score", GRAMMAR, "-", "--json", "--per-sentence", input=CORPUS.read_text()).stdout
    )
    assert result["total_bits"] == pytest.approx(174.851, abs=1e-3)
    assert result["per_sentence"] == [{"bits": 3, "covered": True}] * 2
    assert (result["sentences"], result["covered"], result["tokens"]) == (2, 2, 12)


def test_an_uncovered_sentence_is_a_result_with_its_line(run, write):
    result = run("score", write("g.cfg", "S -> 'a' 'b'"), write("c.txt", "a b\nb a\na c\n"))
    assert "1 of 3 sentences covered" in result.stdout
    assert 'c.txt:2: fails at token 1, "b"\n' in result.stdout
    assert 'c.txt:3: fails at token 2, "c", which the grammar lacks' in result.stdout


def test_a_suspicious_start_is_a_warning(run, write):
    result = run("score", write("g.cfg", "N -> 'x'\nS -> N 'and' N"), "-", input="x and x")
    assert "0 of 1" in result.stdout
    assert "--start S" in result.stderr


def test_sentences_as_typed(run):
    typed = "The cat kissed the dog.\nThe dog hugged the cat.\n"
    assert "try --tokens text" in run("score", GRAMMAR, "-", input=typed).stderr
    assert "174.851" in run("score", GRAMMAR, "-", "--tokens", "text", input=typed).stdout


def test_a_free_stop_is_flagged(run):
    assert (
        "not a decodable code" in run("score", PAPER / "grammar2.cfg", CORPUS, "--free-stop").stdout
    )


def test_tokens_cannot_drive_the_terminal(run):
    assert "\x1b" not in run("derive", GRAMMAR, "-s", "\x1b[2J\x1b]0;title\x07").stdout


def test_derive_as_json(run, write):
    grammar = write("g.cfg", "S -> S | 'a'")
    assert json.loads(run("derive", grammar, "-s", "a", "-s", "b", "-n", 2, "--json").stdout) == {
        "sentences": [
            {
                "count": "infinite",
                "derivations": [
                    {"keys": [1], "bits": 1, "tree": "(S a)"},
                    {"keys": [0, 1], "bits": 2, "tree": "(S (S a))"},
                ],
            },
            {"count": 0, "derivations": []},
        ]
    }


def test_a_count_of_any_size(run, write):
    grammar = write("g.cfg", "S -> S A |\nA -> 'a' | B\nB -> 'a'")
    count = run("derive", grammar, "-s", "a " * 15_000, "-n", 0).stdout.split()[-2]
    assert int(count) == 2**15_000


def test_generate(run):
    assert run("generate", GRAMMAR, "--keys", "0 1 1 1 0 0").stdout == CORPUS.read_text()
    general = [PAPER / "grammar2.cfg", "--free-stop", "--lexicon", PAPER / "lexicon.txt"]
    printed = run("generate", *general, "--keys", "0 2 1", "--json").stdout
    assert json.loads(printed) == {"sentences": [["the", "cat", "."]]}


def test_reproduce_as_json(run):
    rows = json.loads(run("reproduce", "--json").stdout)["rows"]
    assert [round(row["total_bits"], 3) for row in rows] == [98.547, 84.107, 174.851]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["score", "absent.cfg", CORPUS], 1),
        (["score", GRAMMAR, CORPUS, "-o", "absent/out.txt"], 1),
        (["score", GRAMMAR, CORPUS, "--encoding", "rot13"], 1),
        (["score", GRAMMAR, CORPUS, "--ambiguity", "sum", "--free-stop"], 2),
        (["derive", GRAMMAR], 2),
        (["generate", GRAMMAR], 2),
        (["generate", GRAMMAR, "--keys", "x"], 2),
        (["generate", GRAMMAR, "--keys", "9" * 30], 1),
    ],
)
def test_exit_status(run, arguments, status):
    assert "Error: " in run(*arguments, status=status).stderr


def test_derive_says_why_a_sentence_fails(run):
    result = run("derive", GRAMMAR, "-s", "The cat kissed the dog.")
    assert '"The", which the grammar lacks' in result.stdout
    assert "try --tokens text" in result.stderr


def test_generate_warns_where_its_lines_could_mislead(run, write):
    anything = [write("any.cfg", "S -> %any S |"), "--shortest", 3]
    assert "--corpus or --lexicon" in run("generate", *anything).stderr
    assert "--corpus" not in run("generate", *anything, "--corpus", CORPUS).stderr
    two = run("generate", write("two.lark", r'start: "a\nb"'), "--shortest", 1)
    assert (two.stdout, ".jsonl" in two.stderr) == ("a\\nb\n", True)
