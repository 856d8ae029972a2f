"""An automaton that reads all words at once, against Python's matcher on each."""

import random
import re

import pytest

from grambits import GrambitsError, parse_grammar, score
from grambits.grammar.columns import Columns
from grambits.grammar.regular.patterns import automaton_of

PATTERNS = ["a[ab]*", ".*ab", "(ab|é)*", "[^a]{2,5}", r"[^\s\S]", "", ".*", "(..)*b", "a{25}"]


@pytest.mark.parametrize("count", [0, 3, 11, 12, 300])
def test_members_are_those_that_match(count):
    generator = random.Random(count)
    lengths = [generator.choice([0, 1, 2, 3, 4, 4, 5, 9, 30]) for _ in range(count)]
    words = ["".join(generator.choices("abé😀", k=length)) for length in lengths]
    columns = Columns([*words, "a" * 25, "ab" * 500])
    for pattern in PATTERNS:
        expected = [n for n, word in enumerate(columns.words) if re.fullmatch(pattern, word)]
        assert automaton_of(pattern).among(columns) == expected, pattern


def test_the_longest_words_have_the_lowest_bits():
    columns = Columns(["aa", "cats", "dog"])
    assert columns.having(1, "a") == 0b101
    assert columns.longer_than(2) == 0b011
    assert columns.numbers_in(0b101) == [1, 0]


def test_too_many_members_are_refused(monkeypatch):
    grammar = parse_grammar("S -> %/[a-z]+/ %/.+/")
    monkeypatch.setattr("grambits.limits.CLASS_MEMBERS", 4)
    assert score(grammar, ["ab cd"]).covered == 1
    with pytest.raises(GrambitsError, match="more than 4 members"):
        score(grammar, ["ab cd", "ab 1"])
