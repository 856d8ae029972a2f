"""Intervals of shares, and the paired bootstrap."""

from math import sqrt

import pytest

from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.compare import compare
from grambits.judging.comparing.intervals import Estimate, f1, share

# The first spends 1 bit on a and 2 on b, and the second the other way round. Both are as large.
MIRRORS = {
    "a": parse_grammar("S -> 'a' | T\nT -> 'b' | 'b' 'a'"),
    "b": parse_grammar("S -> 'b' | T\nT -> 'a' | 'a' 'b'"),
}


def lead(a, b, seed=0):
    return compare(MIRRORS, ["a"] * a + ["b"] * b, seed=seed, choices="uniform").leads[-1]


def test_wilson_intervals():
    assert share([True] * 5 + [False] * 5) == pytest.approx((0.5, 0.2366, 0.7634), abs=1e-4)
    assert share([True] * 10) == (1, pytest.approx(10 / (10 + 1.96**2), abs=1e-4), 1)
    assert share([False] * 10) == (0, 0, pytest.approx(0.2775, abs=1e-4))


def test_f1():
    assert f1(Estimate(0.5, 0, 1), Estimate(1, 0, 1)) == pytest.approx((2 / 3, 0, 1))


def test_a_small_lead_may_be_chance():
    found = lead(204, 196)
    assert (found.winner, found.rival, found.bits) == ("a", "b", pytest.approx(8))
    reach = 1.96 * sqrt(400)  # Each sentence gains or loses one bit.
    assert (found.low, found.high) == pytest.approx((8 - reach, 8 + reach), abs=4)
    assert found.wins == pytest.approx(0.64, abs=0.04)
    assert not found.significant


def test_a_large_lead_is_more_than_chance():
    found = lead(150, 250)
    assert (found.winner, found.significant, found.wins) == ("b", True, 1)


def test_a_few_sentences_prove_nothing_even_if_they_all_agree():
    assert not lead(9, 0).significant
    assert lead(10, 0).significant


def test_the_seed_fixes_the_resamples():
    assert lead(55, 45, seed=-7) == lead(55, 45, seed=-7) != lead(55, 45, seed=8)
