"""Each objective, against listing every parse."""

import random
from collections import Counter
from math import log2

import pytest

from grambits import limits, treebank
from grambits.corpus.corpus import Corpus
from grambits.engines.forest.brackets import PRICE, _best_nesting
from grambits.errors import GrambitsError
from grambits.treebank import estimate, parse_trees
from grambits.treebank.models.dop.model import Dop
from tests.treebank.dop import listing
from tests.treebank.dop.listing import as_tree, as_tuple

# Three parses of `a b c`. The first has the likeliest derivation, the second is the likeliest
# tree, and the third has the shortest derivation. Only Z is a bracket of most of the probability.
RIVALS = """
(S (X) (C c)) [28]
(X (A a) (B b)) [1]
(S (A a) (Z)) [20]
(S (A) (Z)) [20]
(Z (B b) (C c)) [1]
(A a) [1]
(S (W (A a) (Z (B b) (C c)))) [22]
(S d) [10]
"""


def ambiguous_tree(chance, leaves, label="S"):
    """Unary rules only go from S to A to a tag, so every sentence has finitely many parses."""
    if label == "S" and chance.random() < 0.2:
        return ("S", ambiguous_tree(chance, leaves, "A"))
    if leaves == 1:
        return (label, (chance.choice("TU"), chance.choice("ab")))
    cuts = sorted(chance.sample(range(1, leaves), min(leaves - 1, chance.choice((1, 1, 2)))))
    widths = [end - start for start, end in zip([0, *cuts], [*cuts, leaves], strict=True)]
    return (label, *(ambiguous_tree(chance, width, chance.choice("SA")) for width in widths))


def brackets(tree, start=0):
    found, end = Counter(), start
    for child in tree[1:]:
        if isinstance(child, str):
            return found, start + 1
        inside, end = brackets(child, end)
        found += inside
    return found + Counter([(tree[0], start, end)]), end


def best(model, sentence, **options):
    return treebank.parse(model, Corpus([sentence]), **options)[0].tree


@pytest.mark.parametrize("seed", range(20))
def test_each_objective_finds_its_best_tree(seed):
    chance = random.Random(seed)
    trees = [ambiguous_tree(chance, chance.randint(1, 3)) for _ in range(4)]
    data = [*map(as_tree, trees)]
    words = max((tree.words() for tree in data), key=len)
    weights = listing.normalised(listing.all_fragments(trees, equal=True))
    weights = {fragment: float(weight) for fragment, weight in weights.items()}
    ways = {tree: listing.derivations(tree, weights) for tree in listing.parses(words, trees)}
    sums = {tree: sum(p for p, _ in found) for tree, found in ways.items()}
    total, expected = sum(sums.values()), Counter()
    for tree, probability in sums.items():
        for bracket, count in brackets(tree)[0].items():
            expected[bracket] += count * probability / total
    merits = {
        "derivation": lambda tree: max(p for p, _ in ways[tree]),
        "shortest": lambda tree: -min(length for _, length in ways[tree]),
        "parse": sums.get,
        "brackets": lambda tree: sum(expected[bracket] - PRICE for bracket in brackets(tree)[0]),
    }
    outright = estimate(data, "dop-equal", smoothing="none", max_depth=9)
    reduced = estimate(data, "dop-equal", smoothing="none")
    for model in (outright, reduced):
        assert treebank.probability(model, Corpus([words])).bits == pytest.approx(-log2(total))
        for objective, merit in merits.items():
            if (model, objective) != (reduced, "derivation"):
                found = as_tuple(best(model, words, objective=objective, prune=0))
                assert merit(found) >= max(map(merit, ways)) - 1e-12, objective


@pytest.mark.parametrize(
    ("objective", "tree"),
    [
        ("derivation", "(S (X (A a) (B b)) (C c))"),
        ("parse", "(S (A a) (Z (B b) (C c)))"),
        ("shortest", "(S (W (A a) (Z (B b) (C c))))"),
        ("brackets", "(S (A a) (Z (B b) (C c)))"),
    ],
)
def test_the_objectives_differ(objective, tree, write):
    model = treebank.load_model(write("rivals.stsg", RIVALS))
    assert str(best(model, "a b c", objective=objective)) == tree
    assert str(best(model, "d", objective=objective)) == "(S d)"
    assert ("approximate" in model.method(objective=objective)) == (objective == "parse")
    assert "approximate: pruned" in model.method(objective=objective, prune=0.01)


def test_the_best_brackets_need_not_be_any_one_parse(write):
    halves = (
        "(S (X a b) c d) [30]\n(S a b (Y c d)) [30]\n(S (W (X a b) (Y c d))) [20]\n(S a b c d) [20]"
    )
    model = treebank.load_model(write("halves.stsg", halves))
    assert str(best(model, "a b c d")) == "(S (X a b) (Y c d))"


def test_a_repeated_bracket_is_kept():
    trees = parse_trees("(S (N (N (T a) (T b))) (T c))")
    assert best(estimate(trees * 9, "dop-star", smoothing="none"), "a b c") == trees[0]


def test_of_crossing_spans_the_best_set_is_kept():
    gains = {(0, 2): 2.0, (1, 3): 3.0, (2, 4): 2.0, (0, 4): 1.0, (3, 5): 0.5}
    assert sorted(_best_nesting(gains)) == [(0, 2), (0, 4), (2, 4)]


@pytest.mark.parametrize("objective", Dop.objectives)
def test_pruning_never_costs_the_last_parse(objective, write):
    # The PCFG under these fragments prefers X for `a b`, which only the fragment over `a c` has.
    model = treebank.load_model(
        write("g.stsg", "(S (X (A a) (B c))) [1]\n(B b) [9]\n(S (Y a b)) [1e-9]")
    )
    assert str(best(model, "a b", objective=objective, prune=0.1)) == "(S (Y a b))"


@pytest.mark.parametrize("objective", Dop.objectives)
def test_gold_tags_are_kept_even_on_words_that_never_had_them(objective):
    trees = parse_trees("(S (NP (N cats)) (VP (V run))) (S (VP (V run)) (NP (N dogs)))")
    gold = parse_trees("(S (NP (N run)) (VP (V new))) (S (Q cats) (V run))")
    model = estimate(trees, "double-dop", smoothing="none")
    first, second = treebank.parse(model, gold, gold_tags=True, objective=objective)
    assert first.tree == gold[0]
    assert str(second.tree) == "(S (NP (Q cats)) (VP (V run)))"


@pytest.mark.parametrize("name", ["g.stsg", "g.stag"])
@pytest.mark.parametrize("objective", [None, "brackets", "parse", "derivation", "shortest"])
def test_a_sentence_that_needs_an_empty_node_is_parsed(name, objective, write):
    model = treebank.load_model(write(name, "(S (A a) (E ε)) [1]\n(S ε) [1]"))
    answers = treebank.parse(model, [["a"], []], objective=objective)
    assert [(str(a.tree), a.parsed) for a in answers] == [("(S (A a) (E))", True), ("(S)", True)]


def test_a_tree_with_an_empty_node_wins_where_it_is_likelier(write):
    model = treebank.load_model(write("g.stsg", "(S (A a) (E)) [3]\n(S (B a)) [1]\n(E ε) [1]"))
    assert str(treebank.parse(model, ["a"])[0].tree) == "(S (A a) (E))"
    assert model.method() == "most probable derivation, exact"
    ranked = [(str(tree), 2**-bits) for tree, bits in treebank.parse(model, ["a"], k=5)[0].ranked]
    assert ranked == [("(S (A a) (E))", pytest.approx(3 / 4)), ("(S (B a))", pytest.approx(1 / 4))]


@pytest.mark.parametrize("depth", [15, 16, 17, 40])
def test_a_fragment_of_any_depth_is_read(depth, write):
    tree = "(S (B b) " * (depth - 1) + "(A a)" + ")" * (depth - 1)
    model = treebank.load_model(write("g.stsg", f"{tree} [1]  # (a comment\n(S c) [3]"))
    assert treebank.probability(model, parse_trees(tree)).bits == pytest.approx(2)


def test_an_unknown_word_is_named():
    model = estimate(parse_trees("(S (N cats) (V run))"), "dop1", smoothing="none")
    failed, empty = treebank.parse(model, Corpus(["dogs run", ()]))
    assert "'dogs'" in failed.failure.cause
    assert not empty.parsed


def test_a_pruned_sum_is_close_below_the_exact_one(monkeypatch):
    chance = random.Random(0)
    data = [as_tree(ambiguous_tree(chance, 6)) for _ in range(5)]
    model = estimate(data, "dop-equal", smoothing="none")
    monkeypatch.setattr("grambits.treebank.models.dop.model.SMALL_RULES", 10**6)
    exact = treebank.probability(model, data, of_sentences=True).bits
    assert not model.caveat
    monkeypatch.setattr("grambits.treebank.models.dop.model.SMALL_RULES", 0)
    assert exact - 1e-9 <= treebank.probability(model, data, of_sentences=True).bits < exact + 0.01
    assert "lower bound" in model.caveat


def test_a_forest_past_the_limit_is_refused_with_its_sentence(monkeypatch):
    model = estimate(parse_trees("(S (S a) (S (S a) (S a)))"), "dop1", smoothing="none")
    monkeypatch.setattr(limits, "CHART_BYTES", 2**23)
    with pytest.raises(GrambitsError, match=r"begins 'a a a.*MiB"):
        best(model, "a " * 120)


@pytest.mark.parametrize("options", [{"objective": "best"}, {"prune": 2}, {"engine": "prolog"}])
def test_bad_options_are_refused(options):
    with pytest.raises(GrambitsError):
        best(estimate(parse_trees("(S a)"), "dop1"), "a", **options)


def test_double_dop_is_more_accurate_than_disco_dop(data):
    train, test = (treebank.read_trees(data / f"treebank/{part}.mrg") for part in ("train", "test"))
    parses = treebank.parse(estimate(train, "double-dop"), test, gold_tags=True, max_length=40)
    assert treebank.evaluate(test, [parse.tree for parse in parses], max_length=40).f1 >= 83.0


@pytest.mark.parametrize("objective", Dop.objectives)
@pytest.mark.parametrize(
    "train",
    [
        "(S (A a) (C c)) " * 9 + "(S (A (B a)) (C c))",  # The phrase above the tag is a tag too.
        "(S a (C c)) " * 9 + "(S (B a) (C c))",  # The word can stand without a tag.
        "(S (A (B b)) (C c)) " * 9 + "(S (A^S a) (C c))",  # A phrase takes the tag's name.
    ],
)
def test_a_gold_tag_beats_a_likelier_reading(train, objective):
    trees = parse_trees(train)
    model = estimate(trees, "double-dop", vertical=2 if "^" in train else 1)
    [answer] = treebank.parse(model, trees[-1:], gold_tags=True, objective=objective)
    assert answer.tree == trees[-1]
