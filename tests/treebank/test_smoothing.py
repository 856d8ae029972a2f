import random
from collections import Counter

import nltk
import pytest
from pytest import approx

from grambits.treebank.models.smoothing import (
    SMOOTHINGS,
    UnknownWords,
    discounted,
    discounts,
    smoothed_words,
)

SPECTRUM = {1: 120, 2: 40, 3: 20, 4: 12, 5: 8, 6: 5, 9: 2, 30: 1}
COUNTS = list(Counter(SPECTRUM).elements())


def test_leaving_one_out():
    assert discounts(COUNTS, "kneser-ney") == dict.fromkeys(SPECTRUM, 120 / (120 + 2 * 40))


def test_katz():
    # μ = 6·5/120 = 1/4, and Turing's r* are 2/3, 3/2, 12/5, 10/3 and 15/4.
    taken = {1: 4 / 9, 2: 2 / 3, 3: 4 / 5, 4: 8 / 9, 5: 5 / 3, 6: 0, 9: 0, 30: 0}
    assert discounts(COUNTS, "katz") == approx(taken)


@pytest.mark.parametrize("smoothing", ["good-turing", "katz"])
def test_the_reserved_mass_is_the_number_seen_once(smoothing):
    _, reserved = discounted(dict(enumerate(COUNTS)), discounts(COUNTS, smoothing))
    assert reserved == approx(120)


def test_good_turing_discounts_are_in_proportion_to_those_of_nltk():
    theirs = nltk.SimpleGoodTuringProbDist(nltk.FreqDist(dict(enumerate(COUNTS))))
    taken = {r: r - (r + 1) * theirs.smoothedNr(r + 1) / theirs.smoothedNr(r) for r in SPECTRUM}
    taken[1] = 1 - 2 * 40 / 120  # Only here is Turing's own estimate far from the line.
    ours = discounts(COUNTS, "good-turing")
    assert {r: ours[r] / ours[1] for r in ours} == approx({r: taken[r] / taken[1] for r in taken})


def test_good_turing_keeps_turings_estimate_where_the_counts_support_it():
    counts = Counter({1: 90_000, 2: 10_000, 3: 5000, 4: 2000, 5: 1000, 6: 700, 50: 1}).elements()
    taken = discounts(counts, "good-turing")
    assert taken[2] / taken[1] == approx((2 - 3 / 2) / (1 - 2 / 9))


def test_katz_reserves_mass_even_where_it_discounts_nothing():
    assert discounted({"a": 30}, discounts(COUNTS, "katz")) == ({"a": 30}, 1)


@pytest.mark.parametrize("smoothing", SMOOTHINGS[:-1])
def test_any_counts_leave_something_for_every_word_and_shape(smoothing):
    chance = random.Random(0)
    for _ in range(300):
        size, least = chance.choice([1, 2, 5, 40, 300]), chance.choice([0, 0, 0, 1, 7])
        counts = {f"w{n}": least + int(chance.paretovariate(1)) for n in range(size)}
        weights = smoothed_words({"N": counts}, counts, smoothing)["N"]
        assert min(weights.values()) > 0
        assert sum(weights.values()) == approx(sum(counts.values()))


def test_unknown_words_look_like_those_that_the_tag_had_once():
    nouns = {"cats": 1, "dogs": 1, "Rex": 1, "walking": 9}
    shares = UnknownWords({**nouns, "running": 1}).shares(nouns, 8)
    by_shape = {kind.shape: share for kind, share in shares.items()}
    assert by_shape["lower-s"] == approx(8 * (2 + 3 / 33) / 4)
    assert by_shape["lower-ing"] == approx(8 * (2 / 33) / 4)
