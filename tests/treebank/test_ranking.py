import random
from functools import cache
from itertools import product

import pytest
from pytest import approx

from grambits.treebank import Tree, estimate, parse, probability


@cache
def binary_trees(words, labels="AB"):
    if len(words) == 1:
        return [Tree("T", words)]
    return [
        Tree(label, pair)
        for cut in range(1, len(words))
        for pair in product(binary_trees(words[:cut]), binary_trees(words[cut:]))
        for label in labels
    ]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {"smoothing": "none"}) for kind in ("pcfg", "markov-pcfg", "dop1", "double-dop")),
        ("latent", {"rounds": 1, "grammars": 2}),
    ],
)
def test_the_k_best_are_the_best_of_all_trees(kind, options):
    chance = random.Random(1)
    sentences = [tuple(chance.choices("ab", k=chance.randint(2, 4))) for _ in range(60)]
    model = estimate([chance.choice(binary_trees(s, "S")) for s in sentences], kind, **options)
    words = ("a", "b", "b", "a")
    every = sorted(item.bits for item in probability(model, binary_trees(words, "S")).items)
    [answer] = parse(model, [words], k=5)
    assert [bits for _, bits in answer.ranked] == approx(every[:5])
    assert len({tree for tree, _ in answer.ranked}) == 5


def test_a_sentence_with_fewer_trees_gives_them_all(cats):
    seen, unseen = parse(estimate(cats), ["cats run", "cats"], k=3)
    assert [str(tree) for tree, _ in seen.ranked] == ["(S (N cats) (V run))"]
    assert [str(tree) for tree, _ in unseen.ranked] == ["(S (N cats))"]
