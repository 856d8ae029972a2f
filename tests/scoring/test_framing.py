from math import log2

import pytest

from grambits import parse_grammar, score

CORPUS = ["a b", "b a", "a c"]
FIRST = parse_grammar("S -> 'a' 'b'")


def test_header():
    assert score(FIRST, CORPUS, choices="uniform").header_bits == 5 + 3 * 16 + 5 + 1


def test_one_more_bit_says_which_code_auto_took():
    assert score(FIRST, CORPUS).header_bits == 5 + 3 * 16 + 5 + 2
    assert score(parse_grammar("S -> 'a' [2] | 'b' [1]"), CORPUS).header_bits == 5 + 3 * 16 + 5 + 1


def test_no_escape_is_free():
    assert score(FIRST, ["a b"]).escape_bits == 0


def test_uniform_escapes():
    result = score(FIRST, CORPUS, choices="uniform")
    assert [sentence.bits for sentence in result.per_sentence] == [0, 6, 6]
    assert result.escape_bits == pytest.approx(2 * log2(3) + 12)


def test_adaptive_escapes_share_one_model():
    result = score(FIRST, CORPUS, choices="adaptive")
    expected = [0, log2(4 * 5 * 6), log2(7 / 2 * 8 * 9 / 2)]
    assert [sentence.bits for sentence in result.per_sentence] == pytest.approx(expected)
    assert result.escape_bits == pytest.approx(2 * log2(3) + sum(expected))
