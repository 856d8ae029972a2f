"""The estimators, against listing and against values worked by hand."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache
from math import inf, log2
from pathlib import Path

import pytest

from grambits import limits, treebank
from grambits.errors import GrambitsError
from grambits.grammar.fragments import Nodes
from grambits.grammar.trees.markovise import Markovisation
from grambits.treebank import Tree, estimate, parse_trees
from grambits.treebank.models.dop.estimators import add_tree
from grambits.treebank.models.dop.star import ShortestDerivations
from tests.treebank.dop import listing
from tests.treebank.dop.listing import as_tree, random_tree

MODELS = ("dop1", "dop-equal", "dop-star", "double-dop")
TWO_TREES = parse_trees("(S (A a) (A a)) (S (A a))")


def probabilities(model, trees):
    return [item.probability for item in treebank.probability(model, trees).items]


@pytest.mark.parametrize("kind", ["dop1", "dop-equal"])
@pytest.mark.parametrize("seed", range(25))
def test_goodmans_reduction_gives_the_probabilities_of_the_listed_fragments(kind, seed):
    chance = random.Random(seed)
    trees = [random_tree(chance) for _ in range(chance.randint(1, 6))]
    trees.append(trees[0])
    others = [node for tree in trees for node in listing.subtrees(tree) if node[0] == "S"]
    others += [random_tree(chance, 2) for _ in range(10)]
    weights = listing.all_fragments(trees, equal=kind == "dop-equal")
    wanted = [listing.probability(tree, listing.normalised(weights)) for tree in others]
    data, asked = [*map(as_tree, trees)], [*map(as_tree, others)]
    outright = estimate(data, kind, smoothing="none", max_depth=9)
    assert listing.listed(outright) == pytest.approx(weights)
    for model in (outright, estimate(data, kind, smoothing="none")):
        assert probabilities(model, asked) == pytest.approx(wanted, rel=1e-9, abs=0)


@pytest.mark.parametrize("kind", ["dop1", "dop-equal"])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_depth_limits_the_fragments(kind, depth):
    chance = random.Random(depth)
    trees = [random_tree(chance, 4) for _ in range(6)]
    model = estimate([*map(as_tree, trees)], kind, smoothing="none", max_depth=depth)
    wanted = listing.all_fragments(trees, kind == "dop-equal", depth)
    assert listing.listed(model) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("kind", "first"), [("pcfg", 1 / 2), ("dop1", 2 / 3), ("dop-equal", 1 / 2), ("dop-star", 1 / 2)]
)
def test_johnsons_two_trees(kind, first, stored):
    model = stored(estimate(TWO_TREES * 10, kind, smoothing="none"))
    assert probabilities(model, TWO_TREES) == pytest.approx([first, 1 - first])


@pytest.mark.parametrize("seed", range(25))
def test_double_dop_has_the_recurring_fragments_and_their_counts(seed):
    chance = random.Random(seed)
    data = [as_tree(random_tree(chance, 4)) for _ in range(chance.randint(1, 25))]
    data += data[: seed % 3] * 2
    markovisation = Markovisation(1, 1, split_tags=False)
    trees = [listing.as_tuple(markovisation.apply(tree)) for tree in data]
    nodes = [node for tree in trees for node in listing.subtrees(tree)]
    wanted = {
        fragment: sum(listing.below_sites(fragment, node) is not None for node in nodes)
        for fragment in listing.recurring(trees) | set(map(listing.production, nodes))
    }
    assert listing.listed(estimate(data, "double-dop", smoothing="none")) == wanted


def test_double_dop_finds_as_many_fragments_as_disco_dop(data):
    from grambits.treebank.models.dop.estimators import Treebank
    from grambits.treebank.models.dop.recurring import recurring_fragments

    bank = Treebank(treebank.read_trees(data / "treebank/train.mrg"), "none", 1, 1)
    assert len(recurring_fragments(bank.nodes, bank.counts)) == 70_371


def test_dop_star_counts_shortest_derivations_and_leaves_the_rest_to_the_pcfg():
    # Each of five folds holds one tree. The first two derive each other whole.
    trees = parse_trees("(S (A x) (B y)) " * 2 + "(S (A x) (B x)) (S (B x) (A x)) (S (C z))")
    weights = listing.normalised(listing.listed(estimate(trees, "dop-star", smoothing="none")))
    # The third takes (S (A x) (B)) and (B x). The fourth and fifth have new productions.
    assert weights == pytest.approx(
        {
            ("S", ("A", "x"), ("B", "y")): 3 / 5 * 2 / 3,
            ("S", ("A", "x"), ("B",)): 3 / 5 * 1 / 3,
            ("S", ("A",), ("B",)): 2 / 5 * 3 / 5,
            ("S", ("B",), ("A",)): 2 / 5 * 1 / 5,
            ("S", ("C",)): 2 / 5 * 1 / 5,
            ("B", "x"): 3 / 5 + 2 / 5 * 1 / 2,
            ("B", "y"): 2 / 5 * 1 / 2,
            ("A", "x"): 1,
            ("C", "z"): 1,
        }
    )


@pytest.mark.parametrize("seed", range(40))
def test_no_derivation_from_the_other_trees_is_shorter(seed):
    chance = random.Random(seed)
    trees = [random_tree(chance, 3) for _ in range(30)]
    nodes = Nodes()
    roots = [add_tree(nodes, as_tree(tree)) for tree in trees]
    shortest = ShortestDerivations(nodes, dict(Counter(roots)), knows_all_words=False)
    found = dict(shortest.fragments(dict(Counter(roots[:6]))))
    others = listing.all_fragments(trees[6:], equal=False)

    @cache
    def least(tree):
        rests = (listing.below_sites(fragment, tree) for fragment in others)
        return min((1 + sum(map(least, r)) for r in rests if r is not None), default=inf)

    for root, tree in zip(roots[:6], trees, strict=False):
        assert (len(found[root]) if root in found else inf) == least(tree)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("copies", [1, 4])
def test_smoothing_lets_in_new_words_and_leaves_a_distribution(kind, copies, stored):
    trees = parse_trees("(S (N cats) (V run))" * copies)
    new = parse_trees("(S (N dogs) (V run))")
    assert probabilities(estimate(trees, kind, smoothing="none"), new) == [0]
    model = stored(estimate(trees, kind))
    assert treebank.parse(model, new)[0].tree == new[0]

    from grambits.grammar.shapes import SHAPES, word_shape

    stems = ("1", "x1", "%", "x-y", "X-y", "XY", "日", "xxx", "Xxx")
    words = {word_shape(word): word for word in stems}
    words |= {s: ("xxx" if s[0] == "l" else "Xxx") + s.split("-")[1] for s in {*SHAPES} - {*words}}
    assert {*map(word_shape, words.values())} == {*SHAPES}
    language = [
        Tree("S", [Tree("N", [noun]), Tree("V", [verb])])
        for noun in ("cats", "run", *words.values())
        for verb in ("cats", "run", *words.values())
    ]
    # An unseen production has two children in 1 of 4 cases, and they are N V in 1 of 4.
    unseen = {1: 1 / 2, 4: 0.167}[copies]
    assert sum(probabilities(model, language)) == pytest.approx(1 - unseen + unseen / 16)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "good-turing", "katz", "none"])
def test_fragments_of_depth_one_are_the_pcfg(smoothing, train, held_out):
    """Given the same shares for unseen events, since only the PCFG discounts its phrases."""
    fragments = estimate(train, "dop1", smoothing=smoothing, max_depth=1)
    rules = replace(estimate(train, "pcfg", smoothing=smoothing), options=fragments.options)
    pcfg, dop = probabilities(rules, held_out), probabilities(fragments, held_out)
    assert any(pcfg)
    assert dop == pytest.approx(pcfg, rel=1e-9, abs=0)


@pytest.mark.parametrize("kind", MODELS)
def test_markovised_trees_are_priced_and_parsed_in_the_treebanks_shape(kind, stored):
    trees = parse_trees("(S (A a) (A a) (A a) (B b)) (S (A a) (B b))")
    model = stored(estimate(trees, kind, smoothing="none", horizontal=0, vertical=2))
    longer = [Tree("S", [*[Tree("A", ["a"])] * n, Tree("B", ["b"])]) for n in range(1, 80)]
    assert sum(probabilities(model, longer)) == pytest.approx(1)
    assert treebank.parse(model, longer[5:6])[0].tree == longer[5]


@pytest.mark.parametrize("kind", MODELS)
def test_a_deep_tree_needs_no_stack_and_no_number_overflows(kind, stored):
    depth = 5000
    opened = "".join(f"(S{level} (A a) " for level in range(depth))
    trees = parse_trees(f"{opened}(A a){')' * depth}")
    model = stored(estimate(trees, kind, smoothing="none"))
    assert treebank.probability(model, trees).bits == pytest.approx(0, abs=1e-6)


def test_the_improbable_is_not_rounded_to_impossible():
    levels = 1100
    small, opened = "(S (B b))", "".join(f"(S{level} (A a) " for level in range(levels))
    trees = parse_trees(f"{small} (S {opened}(A a){')' * levels})")
    bits = treebank.probability(estimate(trees, "dop1", smoothing="none"), trees[:1]).bits
    rooted = 1
    for _ in range(levels):
        rooted = 2 * (1 + rooted)
    assert bits == pytest.approx(log2(rooted + 3) - 1)


def test_too_many_listed_fragments_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "LISTED_FRAGMENTS", 1000)
    with pytest.raises(GrambitsError, match="Goodman"):
        estimate(parse_trees(f"(S {'(A a)' * 40})"), "dop1", max_depth=2)


def test_a_stored_model_of_version_1_opens():
    stored = Path(__file__).parent / "stored"
    trees = parse_trees("(S (N cats) (V chase) (N mice)) (S (N rats) (V run))")
    for name, bits in (("double-dop", 12.092910), ("dop-equal", 10.226767)):
        model = treebank.load_model(stored / f"{name}-1.stsg")
        assert treebank.probability(model, trees).bits == pytest.approx(bits, abs=1e-6)
        assert [parse.tree for parse in treebank.parse(model, trees)] == trees


def test_a_recurring_fragment_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "RECURRING_DEPTH", 20)
    deep = parse_trees(f"{'(S (A a) ' * 30}(A a){')' * 30}")
    assert estimate(deep, "double-dop", smoothing="none").size == 3
    with pytest.raises(GrambitsError, match="20 levels deep"):
        estimate(deep * 2, "double-dop")
