from math import log2

import pytest

from grambits.corpus.corpus import Corpus
from grambits.scoring.framing import escape_bits, header_bits
from grambits.scoring.pricing import ADAPTIVE, UNIFORM

SAMPLE = Corpus(["a b", "b a", "a c"]).tokenised("words")


def test_header():
    assert header_bits(SAMPLE) == 5 + 3 * 16 + 5 + 1


def test_no_escape_is_free():
    assert escape_bits(SAMPLE, [], UNIFORM) == (0, [])


def test_uniform_escapes():
    assert escape_bits(SAMPLE, [1, 2], UNIFORM) == (pytest.approx(2 * log2(3)), [6, 6])


def test_adaptive_escapes_share_one_model():
    _, bits = escape_bits(SAMPLE, [1, 2], ADAPTIVE)
    assert bits == pytest.approx([log2(4 * 5 * 6), log2(7 / 2 * 8 * 9 / 2)])


def test_held_out_escapes_go_on_from_the_training_counts():
    _, bits = escape_bits(SAMPLE, [2], ADAPTIVE, seen=[1, 0, 3])
    assert bits == pytest.approx([log2(7 / 2 * 8 * 9 / 2)])
