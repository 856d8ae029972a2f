"""Estimate DOP1, DOP-equal and Double-DOP: choose fragments from a treebank, and weight them.

A fragment is a connected part of a tree in which each node has all of its children or none. Trees
and fragments are both numbers in one table of `Nodes`, so equal parts are stored once.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any

from grambits import limits
from grambits.errors import GrambitsError
from grambits.grammar.classes import Unknown
from grambits.grammar.fragments import NOTHING, Nodes, Sharing, Stsg
from grambits.grammar.trees.markovise import Labels, Markovisation
from grambits.grammar.trees.tree import Tree, with_one_root
from grambits.treebank.data import Data, as_trees
from grambits.treebank.models.dop.model import Dop
from grambits.treebank.models.smoothing import (
    DEFAULT_SMOOTHING,
    Smoothing,
    require_smoothing,
    smoothed_words,
)
from grambits.treebank.models.unseen import Unseen

FragmentWeights = dict[int, float]
"""A weight or count for each fragment, which is named by the number of its root node."""


class Treebank:
    """The training trees as shared nodes. They are Markovised only if an order is given."""

    def __init__(
        self, data: Data, smoothing: Smoothing, horizontal: int | None, vertical: int | None
    ) -> None:
        require_smoothing(smoothing)
        self.smoothing = smoothing
        self.options: dict[str, Any] = {"smoothing": smoothing}
        self.trees: Sequence[Tree] = with_one_root(as_trees(data))
        self.labels: Labels = {}
        if (horizontal, vertical) != (None, None):
            horizontal = 1 if horizontal is None else horizontal
            vertical = 1 if vertical is None else vertical
            self.options |= {"horizontal": horizontal, "vertical": vertical}
            markovisation = Markovisation(horizontal, vertical, split_tags=False)
            self.trees = [markovisation.apply(tree) for tree in self.trees]
            self.labels = markovisation.labels
        self.nodes = Nodes()
        self.roots = [add_tree(self.nodes, tree) for tree in self.trees]
        self.counts: FragmentWeights = dict(Counter(self.roots))
        occurrences = self.nodes.occurrences(self.counts)
        self.subtrees = [(*branch, occurrences[branch[0]]) for branch in self.nodes.branches()]
        """The number, label, children and count of each distinct subtree."""
        self.sites = {number: self.nodes.number((label,)) for number, label, _, _ in self.subtrees}
        """For each subtree, the substitution site that is left where it is cut off."""

    def productions(self) -> FragmentWeights:
        """Return the counts of the fragments of depth 1, which are the rules of the PCFG."""
        counts: FragmentWeights = defaultdict(float)
        for _, label, children, count in self.subtrees:
            counts[self.nodes.number((label, *[self.sites.get(c, c) for c in children]))] += count
        return counts

    def smoothed_words(self) -> FragmentWeights:
        """Return the fragments (tag word) and (tag UNKNOWN), weighted as in a smoothed PCFG.

        Without smoothing, return none.
        """
        if self.smoothing == "none":
            return {}
        nodes = self.nodes
        vocabulary: Counter[str] = Counter()
        tags: dict[str, dict[str, int]] = defaultdict(dict)
        for number, label, children, count in self.subtrees:
            for child in children:
                if isinstance(word := nodes[child], str) and word:
                    vocabulary[word] += int(count)
                    if nodes.is_tag(number):
                        tags[label][word] = int(count)
        fragments = {}
        for tag, words in smoothed_words(tags, vocabulary, self.smoothing).items():
            for terminal, weight in words.items():
                leaf = terminal if isinstance(terminal, str) else Unknown(terminal.shape)
                fragments[nodes.number((tag, nodes.number(leaf)))] = weight
        return fragments

    def _unseen(self) -> Unseen:
        phrases: Counter[tuple[str | int, ...]] = Counter()
        words = []
        for number, label, children, count in self.subtrees:
            if self.nodes.is_tag(number):
                words.append((label, str(self.nodes[children[0]]), count))
            else:
                phrases[label, *[self.sites.get(child, child) for child in children]] += int(count)
        return Unseen.estimated(phrases.values(), words)

    def stsg(self, fragments: FragmentWeights) -> Stsg:
        """Return a grammar of the fragments, sorted by label (the start's first) and weight."""
        nodes, start = self.nodes, self.trees[0].label

        def rank(root: int) -> tuple[bool, str, float]:
            return (label := nodes.label(root)) != start, label, -fragments[root]

        return Stsg(nodes, start, {root: fragments[root] for root in sorted(fragments, key=rank)})

    def model(self, kind: str, stsg: Stsg, more_options: Mapping[str, object]) -> Dop:
        options = {**self.options, **more_options}
        if self.smoothing != "none":
            options |= self._unseen().as_options()
        return Dop(kind, stsg, options, self.labels)


def add_tree(nodes: Nodes, tree: Tree) -> int:
    """Add a tree's subtrees to `nodes`, and return the number of its root."""
    number = nodes.number

    def add(node: Tree, below: list[int | str]) -> int:
        children = [number(child) if isinstance(child, str) else child for child in below]
        return number((node.label, *(children or [NOTHING])))

    return tree.fold(add)


def estimate_double_dop(
    data: Data, *, smoothing: Smoothing = DEFAULT_SMOOTHING, horizontal: int = 1, vertical: int = 1
) -> Dop:
    """Estimate from the largest recurring fragments and all productions, by relative frequency."""
    from grambits.treebank.models.dop.recurring import recurring_fragments

    treebank = Treebank(data, smoothing, horizontal, vertical)
    fragments = recurring_fragments(treebank.nodes, treebank.counts) | treebank.productions()
    return treebank.model("double-dop", treebank.stsg(fragments | treebank.smoothed_words()), {})


def _all_fragments(
    sharing: Sharing,
    data: Data,
    *,
    smoothing: Smoothing = DEFAULT_SMOOTHING,
    max_depth: int | None = None,
    horizontal: int | None = None,
    vertical: int | None = None,
) -> Dop:
    """Estimate from all fragments, which are listed only if `max_depth` limits them.

    Otherwise the model keeps the trees, and Goodman's reduction stands in for their fragments.
    """
    treebank = Treebank(data, smoothing, horizontal, vertical)
    if max_depth is None:
        stsg = treebank.stsg(treebank.smoothed_words())
        stsg.sharing, stsg.trees = sharing, treebank.counts
        return treebank.model(sharing, stsg, {"form": "Goodman's reduction"})
    weights: FragmentWeights = defaultdict(float)
    listed = _fragments_by_root(treebank, max_depth)
    for number, _, _, count in treebank.subtrees:
        share = count / len(listed[number]) if sharing == "dop-equal" else count
        for fragment in listed[number]:
            weights[fragment] += share
    stsg = treebank.stsg(weights | treebank.smoothed_words())
    return treebank.model(sharing, stsg, {"max_depth": max_depth})


estimate_dop1 = partial(_all_fragments, "dop1")
"""DOP1 weights all fragments by their relative frequency (Bod 1992)."""
estimate_dop_equal = partial(_all_fragments, "dop-equal")
"""In DOP-equal each node counts once, and the fragments rooted at it share that count equally."""


def _fragments_by_root(treebank: Treebank, max_depth: int) -> dict[int, list[int]]:
    """Return for each subtree the fragments at its root, up to `max_depth`.

    Each round builds fragments one level deeper from those of the children. A subtree drops out
    once its children have stopped gaining fragments.
    """
    if max_depth < 1:
        raise GrambitsError(f"no fragment has the depth {max_depth}", "give 1 or more")
    number, sites = treebank.nodes.number, treebank.sites
    listed: dict[int, list[int]] = {}
    growing, made = treebank.subtrees, 0
    for _ in range(max_depth):
        options = {
            root: [[sites.get(child, child), *listed.get(child, ())] for child in children]
            for root, _, children, _ in growing
        }
        made += sum(prod(map(len, choices)) for choices in options.values())
        if made > limits.LISTED_FRAGMENTS:
            raise GrambitsError(
                f"that would list more than {limits.LISTED_FRAGMENTS:,} fragments",
                "lower --max-depth, or leave it out to get Goodman's reduction",
            )
        for root, label, _, _ in growing:
            listed[root] = [number((label, *below)) for below in product(*options[root])]
        growing = [subtree for subtree in growing if not options.keys().isdisjoint(subtree[2])]
        if not growing:
            break
    return listed
