import math
import random

import numpy as np
import pytest

from grambits.base.codes.events import GammaCounts, Picks, SpelledWords, Subset, Symbols
from grambits.base.codes.running import running_bits
from grambits.base.codes.tallies import Tallies


@pytest.mark.parametrize(("count", "bits"), [(0, 1), (1, 3), (2, 3), (3, 5), (6, 5), (7, 7)])
def test_gamma(count, bits):
    assert GammaCounts([count]).bits() == bits


def test_spelling_counts_utf8_bytes_and_an_end_mark():
    assert SpelledWords(["cat", "é", ""]).bits() == 32 + 24 + 8


def test_add_one_by_hand():
    assert Symbols(3, [0, 0, 2]).bits() == pytest.approx(-math.log2(1 / 3 * 2 / 4 * 1 / 5))


def test_a_forced_symbol_is_free():
    assert Symbols(1, [0] * 1000).bits() == Symbols(0, []).bits() == 0


def test_subset():
    assert Subset(5, [1, 3]).bits() == pytest.approx(math.log2(10))


def test_the_closed_form_equals_symbol_by_symbol_in_any_order():
    generator, sizes = random.Random(1), [2, 7, 300]
    picks = [(m, generator.randrange(sizes[m])) for m in generator.choices(range(3), k=2000)]
    bits = Picks(sizes, picks).bits()
    assert running_bits(sizes, Tallies(), *np.array(picks).T).sum() == pytest.approx(bits, abs=1e-7)
    assert Picks(sizes, sorted(picks)).bits() == bits
