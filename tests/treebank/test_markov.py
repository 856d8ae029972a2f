import random

import nltk
import pytest
from pytest import approx

from grambits.grammar.trees.markovise import Markovisation, restore
from grambits.treebank import Tree, estimate, parse_trees, probability

[TREE] = parse_trees("(S (NP (D a) (A b) (A c) (N d)) (V e))")


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        ((0, 1), "(S (NP (D a) (NP/ (A b) (NP/ (A c) (N d)))) (V e))"),
        ((2, 1), "(S (NP (D a) (NP/A/A (A b) (NP/A/N (A c) (N d)))) (V e))"),
        ((1, 2), "(S (NP^S (D^NP a) (NP^S/A (A^NP b) (NP^S/A (A^NP c) (N^NP d)))) (V^S e))"),
        ((1, 3, False), "(S (NP^S (D a) (NP^S/A (A b) (NP^S/A (A c) (N d)))) (V e))"),
    ],
)
def test_orders(orders, expected):
    assert str(Markovisation(*orders).apply(TREE)) == expected


def random_tree(chance, depth):
    """Its labels look like those that Markovisation makes."""
    label = chance.choice(["A", "B", "A^B", "A/B", "A/", "A^B_2"])
    size = chance.randrange(6) if depth else 0
    children = [
        random_tree(chance, depth - 1) if chance.random() < 0.7 else "w" for _ in range(size)
    ]
    return Tree(label, children)


def test_restoring_undoes_it_whatever_the_labels():
    chance = random.Random(0)
    for _ in range(100):
        markovisation = Markovisation(chance.randrange(4), chance.randrange(1, 4))
        trees = [random_tree(chance, 3) for _ in range(5)]
        changed = [markovisation.apply(tree) for tree in trees]
        assert all(len(node.children) <= 2 for tree in changed for node in tree.nodes())
        assert [restore(tree, markovisation.labels) for tree in changed] == trees


def test_it_derives_a_longer_rule_than_it_saw():
    longer = parse_trees("(S (NP (D a) (A b) (A b) (A c) (N d)) (V e))")
    assert not probability(estimate([TREE], smoothing="none"), longer).covered
    # Three choices between going on and ending, and three between b and c.
    assert probability(estimate([TREE], "markov-pcfg", smoothing="none"), longer).bits == approx(6)


@pytest.mark.parametrize(("horizontal", "vertical"), [(0, 1), (1, 1), (1, 2), (2, 3)])
def test_tree_probabilities_equal_those_of_nltk(train, horizontal, vertical):
    theirs = [nltk.Tree.fromstring(str(tree)) for tree in train]
    for tree in theirs:
        tree.chomsky_normal_form(horzMarkov=horizontal, vertMarkov=vertical - 1)
    rules = [rule for tree in theirs for rule in tree.productions()]
    grammar = nltk.induce_pcfg(nltk.Nonterminal("TOP"), rules)
    bits = {(rule.lhs(), rule.rhs()): -rule.logprob() for rule in grammar.productions()}
    orders = {"horizontal": horizontal, "vertical": vertical}
    model = estimate(train, "markov-pcfg", smoothing="none", split_tags=False, **orders)
    assert probability(model, train).bits == approx(sum(bits[r.lhs(), r.rhs()] for r in rules))
