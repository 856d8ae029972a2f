from math import comb

import pytest

from grambits.base.algebra.randomisation import paired_p_value


def p_value(gains, seed=0):
    return paired_p_value([[g] for g in gains], [[0]] * len(gains), lambda sums: sums[:, 0], seed)


def test_few_items_are_swapped_in_every_way():
    # Of the sums ±0.1 ±0.2 ±0.4, four are as far from 0 as 0.5 is.
    assert p_value([-0.1, 0.2, 0.4]) == 4 / 8
    assert p_value([-0.1, 0.2, 0.4, *[0] * 50]) == 4 / 8
    assert p_value([0, 0]) == 1


def test_many_items_are_swapped_at_random():
    sign_test = 2 * sum(comb(100, wins) for wins in range(60, 101)) / 2**100
    gains = [1] * 60 + [-1] * 40
    assert p_value(gains) == pytest.approx(sign_test, abs=0.008)
    assert p_value(gains, seed=1) == p_value(gains, seed=1) != p_value(gains, seed=2)
    assert p_value([1] * 100) == 1 / 10_001
