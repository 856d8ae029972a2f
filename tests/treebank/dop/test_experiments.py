"""Bias, loss and size against n, and the paper's cases."""

import json
import random
from collections import Counter

import pytest

from grambits import treebank
from grambits.errors import GrambitsError
from grambits.report.papers.prescher import FIGURE_2, reproduce
from grambits.treebank.experiments import TreeSampler
from tests.treebank.dop import listing

SOURCE = "S -> A A [{}] | A [{}]\nA -> 'a' [1]"


@pytest.mark.parametrize("p", [0.5, 0.7])
def test_dop1_stays_biased_while_dop_star_converges(p, write):
    source = treebank.load_model(write("source.pcfg", SOURCE.format(p, 1 - p)))
    result = treebank.experiment(
        source, models=["pcfg", "dop1", "dop-star"], sizes=[20, 1000], trials=60
    )
    assert str(result.trees[0][0]) == "(S (A a) (A a))"
    rows = {(row.model, row.n): row for row in result.rows}
    limit = 2 * p / (1 + p)
    assert rows["dop1", 1000].estimates[0] == pytest.approx(limit, abs=0.01)
    assert rows["dop1", 1000].bias == pytest.approx(2**0.5 * (limit - p), abs=0.015)
    assert rows["dop1", 1000].loss == pytest.approx(2 * (limit - p) ** 2, rel=0.2)
    for kind in ("pcfg", "dop-star"):
        assert rows[kind, 1000].estimates[0] == pytest.approx(p, abs=0.01)
        # A relative frequency's variance is p(1 - p)/n, and both trees err alike.
        assert rows[kind, 1000].loss == pytest.approx(2 * p * (1 - p) / 1000, rel=0.6)
        assert rows[kind, 1000].loss < rows[kind, 20].loss / 20


def test_trees_are_drawn_by_their_probabilities(write):
    text = "(S (A a) (A)) [1]\n(S (A) (A b)) [1]\n(S (A) (E ε)) [2]\n(A a) [3]\n(A b) [1]"
    source = treebank.load_model(write("source.stsg", text))
    sampler, chance = TreeSampler(source), random.Random(0)
    drawn = Counter(sampler.draw(chance) for _ in range(8000))
    truth = [item.probability for item in treebank.probability(source, list(drawn)).items]
    assert sorted(truth) == pytest.approx([1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8])
    assert [count / 8000 for count in drawn.values()] == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize(
    ("grammar", "options", "cause"),
    [
        ("S -> S S [9] | 'a' [1]", {}, "grew beyond"),
        ("S -> B | 'a'", {}, "B, which has no rule"),
        ("S -> 'a' S", {}, "S"),
        ("S -> %any", {}, "classes"),
        ("%all-fragments dop1\n(S (A a))", {}, "listed"),
        ("S -> 'a'", {"models": ["ngram"]}, "no model that can be tried"),
        ("S -> 'a'", {"sizes": [0]}, "nothing to try"),
        ("S -> 'a'", {"sizes": [10**9]}, "over"),
    ],
)
def test_what_cannot_be_tried_is_refused(grammar, options, cause, write):
    with pytest.raises(GrambitsError, match=cause):
        treebank.experiment(treebank.load_model(write("source", grammar)), **options)


def test_the_command_is_seeded_and_gives_a_table_json_and_a_picture(run, write, tmp_path):
    source = write("source.stsg", FIGURE_2["STSG 1"])
    command = ("treebank", "experiment", source, "--sizes", "5,20", "--trials", 3)
    first, again, other = (run(*command, "--json", "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other
    assert len(json.loads(first)["rows"]) == 10
    assert "double-dop" in run(*command, "--plot", tmp_path / "loss.svg").stdout
    assert "Expected loss" in (tmp_path / "loss.svg").read_text()
    run(*command, "--sizes", "many", status=2)


def test_the_papers_cases():
    cases = reproduce()
    assert [row.frequency for row in cases.figure_1] == [10, 10, 7, 10, 3, 10]
    assert [row.probability for row in cases.figure_1] == pytest.approx([1, 1, 0.7, 0.5, 0.3, 0.5])
    assert [row.derivations for row in cases.figure_2] == [1, 2, 1, 1]
    assert [row.probability for row in cases.figure_2] == pytest.approx([0.5] * 4)
    assert {row.pcfg_rules for row in cases.growth} == {2}
    leaf = ("S", "a")
    pair = ("S", leaf, leaf)
    four = len(listing.all_fragments([leaf, pair, ("S", leaf, pair), ("S", pair, leaf)]))
    counts = [row.dop_fragments for row in cases.growth]
    assert counts[:2] == [5, four]
    assert counts == sorted(set(counts))
    last = {row.model: row.estimates[0] for row in cases.consistency.rows}
    assert last == pytest.approx({"pcfg": 1 / 2, "dop1": 2 / 3, "dop-star": 1 / 2}, abs=0.01)


def test_reproduce_prints_them(run):
    command = ("reproduce", "--paper", "treebank")
    assert "(S (A a) a)" in run(*command).stdout
    assert json.loads(run(*command, "--json").stdout)["growth"][0]["dop_fragments"] == 5
