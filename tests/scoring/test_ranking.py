"""Corpora on which version 1 of the score put the wrong grammar first."""

from pathlib import Path

import pytest

from grambits import compare

CASES = Path(__file__).with_name("ranking")


def totals(case):
    grammars = [path for path in (CASES / case).iterdir() if path.name != "corpus.txt"]
    ranking = compare(grammars, CASES / case / "corpus.txt", jobs=1).ranking
    return {Path(entry.name).name: entry.total_bits for entry in ranking}


@pytest.mark.parametrize(
    ("case", "first"),
    [
        ("listing", {"golden.lark": 43086}),
        ("escape", {"golden.lark": 1325}),
        ("class", {"right.lark": 8357, "any.lark": 8700}),
    ],
)
def test_the_true_grammar_is_first(case, first):
    leaders = list(totals(case).items())[: len(first)]
    assert [(name, round(bits)) for name, bits in leaders] == list(first.items())


def test_comment_tokens_that_never_occur_cost_little_but_their_rules():
    found = totals("skip")
    assert list(found)[:2] == ["plain.g4", "comments.g4"]
    assert found["comments.g4"] - found["plain.g4"] < 700
