from dataclasses import replace
from itertools import product
from math import log2

import pytest
from pytest import approx

from grambits import limits
from grambits.errors import GrambitsError
from grambits.treebank import Tree, estimate, evaluate, load_model, parse, parse_trees, probability
from grambits.treebank.models.unseen import Unseen

KINDS = ["pcfg", "markov-pcfg", "dop1", "dop-equal", "dop-star", "double-dop"]
RUNS = parse_trees(
    "(S (NP (D the) (N dog)) (VP (V runs))) (S (NP (D the) (N run)) (VP (V ends)))"
    " (S (NP (N dogs)) (VP (V bark)))"
)


def chances(model, data):
    return [item.probability for item in probability(model, data).items]


def test_the_shares_are_those_of_leaving_one_out():
    words = [("N", "run", 1), ("V", "run", 3), ("N", "cat", 1), ("N", "dog", 1), ("D", "a", 9)]
    assert Unseen.estimated([1, 1, 16], words) == Unseen(3 / 20, 2 / 5)


def test_a_worked_example(cats):
    """Both rules of S give up 1/3 of a count. Of their 5 children 2 are last, and 3 are N."""
    model = estimate(cats)
    assert model.unseen == Unseen(new_tags=0.333, discount=0.333)
    # N and V reserve 1 of 4 and 2/3 of 3 counts. lower-s and lower get a 30th of what N reserves.
    cats_as_noun = 1.5 / 4 + 1 / 120 * 0.333 / 2
    run_as_noun = 1 / 120 * 0.333
    trees = parse_trees("(S (N cats)) (S (N run) (N cats))")
    expected = [
        0.222 * 2 / 5 * 3 / 5 * cats_as_noun,
        0.222 * (3 / 5 * 2 / 5) * (3 / 5) ** 2 * run_as_noun * cats_as_noun,
    ]
    assert chances(model, trees) == approx(expected)


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg", "dop1", "dop-equal", "double-dop"])
def test_a_known_word_takes_a_new_tag(kind, stored):
    [answer] = parse(stored(estimate(RUNS, kind)), ["dogs run"])
    assert (str(answer.tree), answer.parsed) == ("(S (NP (N dogs)) (VP (V run)))", True)


@pytest.mark.parametrize("kind", KINDS)
def test_any_tree_of_known_labels_has_a_probability(kind):
    odd = parse_trees("(S (VP (NP (VP (D dogs) (D bark) (V the) (N new)))) (N ends))")
    assert chances(estimate(RUNS, kind), odd)[0] > 0
    assert chances(estimate(RUNS, kind, smoothing="none"), odd) == [0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_sentence_has_the_sum_of_its_trees(kind):
    """No label is above another phrase, so a sentence has one tree for each row of tags."""
    model = estimate(parse_trees("(S (N a) (V b)) (S (N a) (V c) (N b)) (S (V c))"), kind)
    words = ("b", "new", "a")
    rows = product("NV", repeat=3)
    trees = [Tree("S", [*map(Tree, tags, zip(words))]) for tags in rows]
    assert sum(chances(model, trees)) == approx(chances(model, [words])[0])


@pytest.mark.parametrize(
    ("kind", "share"),
    [("pcfg", "discount")]
    + [(kind, "new_productions") for kind in ("pcfg", "markov-pcfg", "dop1", "double-dop")],
)
def test_unseen_productions_lose_no_probability(kind, share):
    trees = parse_trees("(S (P (T a))) (S (T a) (T a)) (S (T a)) (S (P (T a)) (T a))")
    model = estimate(trees, kind, smoothing="none")
    model = replace(model, options={share: 0.3})
    assert sum(chances(model, [["a"] * length for length in range(1, 40)])) == approx(1, abs=1e-6)


def test_a_model_with_many_labels_bounds_a_sentence_and_prices_a_tree(monkeypatch):
    model, trees = estimate(RUNS), parse_trees("(S (NP (V ends)) (VP (V runs)))")
    exact, of_tree = chances(model, ["dogs run", "dogs"]), chances(model, trees)
    assert not model.caveat
    monkeypatch.setattr("grambits.treebank.models.task.MOST_JOINED_SYMBOLS", 3)
    assert "lower bound" in model.caveat
    for bound, whole in zip(chances(model, ["dogs run", "dogs"]), exact, strict=True):
        assert 0 < bound < whole
    assert chances(model, trees) == of_tree


def test_an_unknown_tag_does_not_lose_the_sentence():
    trees = parse_trees("(S (NP (D the) (N dog)) (VP (V runs)) (. .)) (S (NP (N a)) (VP (V b)))")
    given = parse_trees("(S (NP (D the) (N dog) (SYM @)) (VP (V runs)) (. .))")
    [answer] = parse(estimate(trees), given, gold_tags=True)
    assert answer.parsed
    assert answer.tree.tags() == given[0].tags()
    assert "(NP (D the) (N dog)" in str(answer.tree)


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg", "dop1", "double-dop"])
def test_without_a_parse_the_fewest_phrases_stand(kind):
    model = estimate(RUNS, kind, smoothing="none")
    [answer] = parse(model, ["the dog runs and the run"])
    row = "(S (NP (D the) (N dog)) (VP (V runs))) (X and) (NP (D the) (N run))"
    assert str(answer.tree) == f"(TOP-PARTIAL {row})"
    assert (answer.parsed, answer.partial) == (False, True)
    assert "'and'" in answer.failure.cause
    assert evaluate(parse_trees(f"(TOP {row})"), [answer.tree]).f1 == 100


def test_so_they_do_with_adjunction(write):
    trees = "(S (NP) (VP runs))\n(NP John)\n(VP often (VP *))\n(NP old (NP *))"
    model = load_model(write("g.stag", trees))
    [answer] = parse(model, ["John often runs and old John runs old John often"])
    first, second = "(S (NP John) (VP often (VP runs)))", "(S (NP old (NP John)) (VP runs))"
    row = f"{first} (X and) {second} (NP old (NP John)) (X often)"
    assert (str(answer.tree), answer.partial) == (f"(TOP-PARTIAL {row})", True)


def test_a_long_sentence_without_a_parse_stays_flat(monkeypatch):
    monkeypatch.setattr(limits, "RESCUED_TOKENS", 2)
    [answer] = parse(estimate(RUNS, smoothing="none"), ["the dog the"])
    assert (str(answer.tree), answer.partial) == ("(TOP (X the) (X dog) (X the))", False)


def test_a_model_that_states_no_shares_has_no_unseen_events(write):
    model = load_model(write("m.pcfg", '# grambits model 1: pcfg {}\nS -> N N\nN -> "a"'))
    assert chances(model, ["a a", "a"]) == [1, 0]


@pytest.mark.parametrize("share", ["1", "-0.1", '"a"', "null", "NaN"])
def test_a_share_that_is_no_probability_is_refused(write, share):
    with pytest.raises(GrambitsError, match="damaged"):
        load_model(write("m.pcfg", f'# grambits model 1: pcfg {{"new_tags": {share}}}\nS -> "a"'))


def test_a_tree_with_unseen_events_bounds_a_pruned_sum(monkeypatch):
    model = estimate(RUNS, "double-dop")
    exact = -log2(chances(model, ["dogs run"])[0])
    monkeypatch.setattr("grambits.treebank.models.dop.model.SMALL_RULES", 0)
    assert exact <= probability(model, ["dogs run"]).bits < exact + 3
