import random

from grambits.grammar.trees.brackets import bracketed
from grambits.grammar.trees.outline import (
    CLOSE,
    Inner,
    Open,
    flatten,
    from_depths,
    unflatten,
    walk,
    with_depths,
)
from grambits.grammar.trees.tree import Tree


def random_tree(chance, depth=4):
    children = [
        random_tree(chance, depth - 1) if depth and chance.random() < 0.6 else chance.choice("ab")
        for _ in range(chance.randrange(4))
    ]
    return Tree(chance.choice("SAE"), children)


def test_only_the_depth_tells_an_empty_daughter_from_an_empty_sister():
    daughter = [Open("A"), "a", Open("E"), CLOSE, CLOSE]
    sister = [Open("A"), "a", CLOSE, Open("E"), CLOSE]
    assert flatten(daughter) == (["a"], [Inner("A", 0, 1, 1), Inner("E", 1, 1, 2)])
    assert flatten(sister) == (["a"], [Inner("A", 0, 1, 1), Inner("E", 1, 1, 1)])


def test_a_node_without_a_label_gives_way_to_its_children():
    nested = ("S", (None, "a", ("E",)), "b")
    outline = walk(nested, lambda node: None if isinstance(node, str) else (node[0], node[1:]))
    assert bracketed(outline, str.lower, str.upper) == "(s A (e) B)"


def test_every_form_of_a_tree_gives_it_back():
    chance = random.Random(0)
    for _ in range(300):
        tree = random_tree(chance)
        outline = [*tree.outline()]
        assert str(Tree.of(outline)) == str(tree)
        assert [*from_depths(with_depths(outline))] == outline
        assert unflatten(*flatten(outline[1:-1])) == outline[1:-1]
