"""Totals against corpus size."""

from pathlib import Path

import pytest

from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.compare import compare

ENGLISH = Path(__file__).parents[3] / "grammars" / "english"
GRAMMARS = {name: ENGLISH / "grammars" / f"{name}.cfg" for name in ("real", "vstar")}
SENTENCES = (ENGLISH / "corpus.txt").read_text().splitlines()[:120]


def totals(size):
    return {entry.name: entry.total_bits for entry in compare(GRAMMARS, SENTENCES[:size]).ranking}


@pytest.fixture(scope="module")
def curve():
    return compare(GRAMMARS, SENTENCES, curve=True).curve


def test_each_point_is_the_comparison_of_that_many_sentences(curve):
    assert curve.sizes == [1, 2, 5, 10, 20, 50, 100, 120]
    for point, size in enumerate(curve.sizes):
        assert {name: row[point] for name, row in curve.totals.items()} == totals(size)


def test_the_listing_and_v_star_lose_to_the_real_grammar_once_there_is_enough_text(curve):
    assert (curve.leaders[0], curve.leaders[-1]) == ("[no grammar]", "real")
    assert set(curve.overtaken) == {"vstar", "[listing]", "[no grammar]"}
    for rival, size in curve.overtaken.items():
        before, after = totals(size - 1), totals(size)
        assert before[rival] < before["real"]
        assert after[rival] > after["real"]
    assert curve.flip == curve.overtaken["[no grammar]"]


def test_a_ranking_that_never_changes_has_no_flip():
    assert compare(parse_grammar("S -> 'a'"), ["a"] * 3, curve=True).curve.flip is None
