"""The slow and obvious way: list every fragment, derivation and tree.

A tree is (label, child, ...) with words as strings, and a site is (label,).
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import prod

from grambits.grammar.trees.tree import Tree


def random_tree(chance, depth=3, label="S", widths=(1, 2, 2, 3)):
    """Labels are tags and phrases alike, and a word may have siblings."""
    children = [
        random_tree(chance, depth - 1, chance.choice("SAB"), widths)
        if depth > 1 and chance.random() < 0.7
        else chance.choice("ab")
        for _ in range(chance.choice(widths if depth > 1 else (1,)))
    ]
    return (label, *children)


def as_tree(node):
    return node if isinstance(node, str) else Tree(node[0], [*map(as_tree, node[1:])])


def as_tuple(tree):
    return tree if isinstance(tree, str) else (tree.label, *map(as_tuple, tree.children))


def listed(model):
    """The fragments of a model, with their weights."""
    nodes = model.stsg.nodes

    def spelled(number):
        node = nodes[number]
        return (node[0], *map(spelled, node[1:])) if isinstance(node, tuple) else node

    return {spelled(root): weight for root, weight in model.stsg.fragments.items()}


def subtrees(tree):
    below = [child for child in tree[1:] if not isinstance(child, str)]
    return [tree, *(node for child in below for node in subtrees(child))]


def fragments(tree, depth=99):
    options = [
        [child]
        if isinstance(child, str)
        else [child[:1], *(fragments(child, depth - 1) if depth > 1 else ())]
        for child in tree[1:]
    ]
    return [(tree[0], *children) for children in product(*options)]


def all_fragments(trees, equal=False, depth=99):
    weights = Counter()
    for node in (node for tree in trees for node in subtrees(tree)):
        own = fragments(node, depth)
        for fragment in own:
            weights[fragment] += Fraction(1, len(own) if equal else 1)
    return weights


def normalised(weights):
    totals = Counter()
    for fragment, weight in weights.items():
        totals[fragment[0]] += weight
    return {fragment: weight / totals[fragment[0]] for fragment, weight in weights.items()}


def below_sites(fragment, tree):
    """The subtrees that fill the fragment's sites, or None if it does not fit."""
    if isinstance(fragment, str) or isinstance(tree, str):
        return [] if fragment == tree else None
    if fragment[0] != tree[0] or len(fragment) not in (1, len(tree)):
        return None
    if len(fragment) == 1:
        return [tree]
    parts = [*map(below_sites, fragment[1:], tree[1:])]
    return None if None in parts else [node for part in parts for node in part]


def derivations(tree, probabilities):
    """The probability and the length of each."""
    return [
        (probability * prod(p for p, _ in parts), 1 + sum(length for _, length in parts))
        for fragment, probability in probabilities.items()
        if (rest := below_sites(fragment, tree)) is not None
        for parts in product(*(derivations(node, probabilities) for node in rest))
    ]


def probability(tree, probabilities):
    return sum(p for p, _ in derivations(tree, probabilities))


def production(node):
    return (node[0], *(child if isinstance(child, str) else child[:1] for child in node[1:]))


def parses(words, treebank):
    """Every tree of the words that is made of the treebank's productions. No unary cycles."""
    bodies = defaultdict(set)
    for node in (node for tree in treebank for node in subtrees(tree)):
        bodies[node[0]].add(production(node)[1:])

    @cache
    def over(symbol, start, end):
        if isinstance(symbol, str):
            return [symbol] if words[start:end] == (symbol,) else []
        return [
            (symbol[0], *children)
            for body in sorted(bodies[symbol[0]], key=str)
            for cuts in combinations(range(start + 1, end), len(body) - 1)
            for children in product(*map(over, body, (start, *cuts), (*cuts, end)))
        ]

    return over(("S",), 0, len(words))


def recurring(trees):
    """For two trees at a time, the common fragments that are no part of a larger one."""

    def common(one, other):
        if isinstance(one, str):
            return one
        same = production(one) == production(other)
        return (one[0], *map(common, one[1:], other[1:])) if same else one[:1]

    def placed(tree, context=None):
        yield tree, context
        for side, child in enumerate(tree[1:]):
            if not isinstance(child, str):
                yield from placed(child, (production(tree), side))

    return {
        common(one, other)
        for first, second in combinations(trees, 2)
        for (one, above), (other, over) in product(placed(first), placed(second))
        if production(one) == production(other) and (above is None or above != over)
    }
