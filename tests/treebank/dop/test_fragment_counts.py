"""Fragments are counted as listing counts them."""

import random

import pytest

from grambits import limits, treebank
from grambits.treebank import parse_trees
from grambits.treebank.models.dop.fragment_counts import fragment_counts
from tests.treebank.dop import listing


@pytest.mark.parametrize("seed", range(20))
def test_counts_equal_listing(seed):
    chance = random.Random(seed)
    trees = [listing.random_tree(chance, 4, widths=(1, 2, 2)) for _ in range(30)]
    sizes = [1, 7, 29, 30]
    wanted = [listing.all_fragments(trees[:size]) for size in sizes]
    counts = fragment_counts([*map(listing.as_tree, trees)], sizes)
    assert counts == [(len(found), found.total()) for found in wanted]


def test_growth_counts_more_than_could_be_listed():
    trees = parse_trees(f"(S {'(A a)' * 200}) (S {'(A a)' * 199} (A b))")
    points = treebank.growth(trees).series["fragments"].points
    # The second tree's new fragments are those with b in them.
    assert [point.distinct for point in points] == [2**200 + 1, 2**200 + 2**199 + 2]
    assert points[-1].occurrences == 2 * (2**200 + 200)


@pytest.mark.parametrize(("name", "limit"), [("COUNTED_SUBTREES", 5), ("COUNTING_STEPS", 4)])
def test_past_a_limit_only_the_distinct_count_is_left_out(name, limit, monkeypatch, run, write):
    monkeypatch.setattr(limits, name, limit)
    text = "(S (A a) (A a)) (S (A b) (A c) (A d))"
    assert fragment_counts(parse_trees(text), [1, 2]) == [(5, 6), (None, 17)]
    assert "past the limit" in run("treebank", "growth", write("trees.mrg", text)).stdout
