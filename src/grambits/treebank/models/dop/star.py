"""DOP* (Zollmann and Sima'an 2005): count the fragments in shortest derivations of held-out trees.

As the treebank grows, each likely tree comes to be derived by one fragment, itself, so the estimate
tends to the trees' relative frequencies. That makes it consistent.

The fragments are too many to list. But a fragment at the top of a subtree must come from a
*source*: a training subtree with the same production. Each child is then either cut off, and
derived by a new fragment, or kept, which needs the source's child to have its production too.

    To derive (S (A a) (B b)) from the source (S (A a) (B c)), keep A and cut off B.

From the leaves up, a subtree gets a cost for each of its sources, relative to cutting off all its
children. Each fragment costs BITS_PER_FRAGMENT plus its bits under DOP1, so of equally short
derivations the likeliest wins.
"""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Float64s, Int32s
from grambits.base.jit.decorators import kernel
from grambits.base.progress import track
from grambits.engines.forest.forest import sums_by
from grambits.grammar.fragments import NOTHING, Nodes
from grambits.treebank.data import Data
from grambits.treebank.models.dop.estimators import FragmentWeights, Treebank
from grambits.treebank.models.dop.model import Dop
from grambits.treebank.models.dop.tables import BITS_PER_FRAGMENT
from grambits.treebank.models.smoothing import DEFAULT_SMOOTHING, Smoothing

FOLDS = 5
"""The trees are split into this many parts, and each part is derived from the others in turn."""


def estimate_dop_star(
    data: Data,
    *,
    smoothing: Smoothing = DEFAULT_SMOOTHING,
    seed: int = 0,
    horizontal: int | None = None,
    vertical: int | None = None,
) -> Dop:
    """Estimate DOP*, mixed with the PCFG in the share of held-out trees without a derivation."""
    treebank = Treebank(data, smoothing, horizontal, vertical)
    nodes, words = treebank.nodes, treebank.smoothed_words()
    used, underived = _held_out_counts(treebank, seed)
    spare = 0 if smoothing == "none" else 1  # New words need the PCFG, however much is derived.
    reserved = (underived + spare) / (len(treebank.roots) + spare)

    pcfg = treebank.productions() | words
    phrases = {nodes.label(root) for root in pcfg if root not in words}
    used = {root: count for root, count in used.items() if nodes.label(root) in phrases}
    pcfg_totals, used_totals = _totals(treebank, pcfg), _totals(treebank, used)
    weights: FragmentWeights = defaultdict(float)
    for root, count in used.items():
        label = nodes.label(root)
        weights[root] = (1 - reserved) * count * pcfg_totals[label] / used_totals[label]
    if reserved:
        for root, count in pcfg.items():
            weights[root] += count * (reserved if nodes.label(root) in used_totals else 1.0)
    return treebank.model("dop-star", treebank.stsg(weights), {"seed": seed})


def _totals(treebank: Treebank, weights: FragmentWeights) -> dict[str, float]:
    """Return the total weight of the fragments with each root label."""
    totals: dict[str, float] = defaultdict(float)
    for root, weight in weights.items():
        totals[treebank.nodes.label(root)] += weight
    return totals


def _held_out_counts(treebank: Treebank, seed: int) -> tuple[FragmentWeights, int]:
    """Return how often each fragment is used, and how many trees have no derivation."""
    chance = random.Random(seed)
    # Only random() is promised to give the same numbers in every Python.
    shuffled = sorted(treebank.roots, key=lambda _: chance.random())
    used: FragmentWeights = defaultdict(float)
    underived = len(shuffled)
    shortest = ShortestDerivations(treebank.nodes, treebank.counts, treebank.smoothing != "none")
    folds = range(min(FOLDS, len(shuffled)) if len(shuffled) > 1 else 0)
    for fold in track(folds, len(folds), "Holding out"):
        held_out = Counter(shuffled[fold::FOLDS])
        for root, fragments in shortest.fragments(dict(held_out)):
            underived -= held_out[root]
            for fragment in fragments:
                used[fragment] += held_out[root]
    return used, underived


class _Subtrees(NamedTuple):
    """The distinct subtrees as arrays, numbered in order of their production.

    So the sources of subtree i are those from `firsts[i]` to `stops[i]`.

    A *slot* is a child of a subtree that has children itself. A *link* is such a pair of parent and
    child, each numbered from the first subtree with its production. Links are grouped by the
    parent's production, the child's position and the child's production. So the group of a slot
    lists the sources in which that child could be kept.
    """

    firsts: Int32s
    stops: Int32s
    slot_starts: Int32s
    """The slots of subtree i are those from `slot_starts[i]` to `slot_starts[i + 1]`."""
    slot_groups: Int32s
    group_starts: Int32s
    link_parents: Int32s
    link_children: Int32s


class ShortestDerivations:
    """`trees` has the count of each tree. With `knows_all_words`, no tag is ever held out."""

    def __init__(self, nodes: Nodes, trees: dict[int, float], knows_all_words: bool) -> None:
        self.nodes, self.production_of = nodes, nodes.productions()
        counts = nodes.occurrences(trees)
        self.in_order = sorted(
            (n for n in self.production_of if counts[n]), key=self.production_of.__getitem__
        )
        self.numbers = {node: number for number, node in enumerate(self.in_order)}
        self.below = {
            node: [child for child in nodes.children(node) if child in self.production_of]
            for node in sorted(self.in_order)
        }
        self.subtrees = self._subtrees()
        self.counts = np.array(counts, float)[self.in_order]
        self.is_always_known = np.array([*map(nodes.is_tag, self.in_order)]) & knows_all_words
        self.labels = np.unique([*map(nodes.label, self.in_order)], return_inverse=True)[1]
        sizes: dict[int, float] = {}
        for node, children in self.below.items():
            sizes[node] = sum([sizes[c] + math.log2(1 + 2 ** -sizes[c]) for c in children])
        self.sizes = np.array([sizes[node] for node in self.in_order])
        """log₂ of the number of fragments that each subtree roots."""

    def fragments(self, held_out: dict[int, float]) -> Iterator[tuple[int, list[int]]]:
        """Yield each held-out tree that the others derive, with its fragments, added to `nodes`."""
        orders = {root: self._children_first(root) for root in held_out}
        taken = np.zeros(len(self.counts))
        for root, order in orders.items():
            np.add.at(taken, order, held_out[root])
        of_sources, of_productions = self._bits(self.counts - taken * ~self.is_always_known)
        for root, order in orders.items():
            if of_productions[order].max() == math.inf:
                continue  # No other tree has one of its productions.
            sources, cut_costs = _best_sources(order, self.subtrees, of_sources, of_productions)
            nodes = [self.in_order[number] for number in order.tolist()]
            found = [self.in_order[n] if n >= 0 else NOTHING for n in sources.tolist()]
            source_of = dict(zip(nodes, found, strict=True))
            cut_cost_of = dict(zip(nodes, cut_costs.tolist(), strict=True))
            cut_off, fragments = [root], []
            for node in cut_off:
                fragments.append(self._fragment(node, source_of[node], cut_cost_of, cut_off))
            yield root, fragments

    def _subtrees(self) -> _Subtrees:
        production_of = np.array([self.production_of[node] for node in self.in_order])
        firsts, stops = (
            np.searchsorted(production_of, production_of),
            np.searchsorted(production_of, production_of, "right"),
        )
        rows = [self.below[node] for node in self.in_order]
        slot_starts = np.cumsum([0, *map(len, rows)])
        children = np.array([self.numbers[child] for row in rows for child in row], int)
        parents = np.arange(len(rows)).repeat(np.diff(slot_starts))
        # The slot that the production's first subtree has there stands for production and position.
        positions = slot_starts[firsts[parents]] + np.arange(len(parents)) - slot_starts[parents]
        keys = positions * len(rows) + firsts[children]
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        order = np.argsort(groups, kind="stable")
        links = ((ends - firsts[ends])[order] for ends in (parents, children))
        columns = firsts, stops, slot_starts, groups, np.cumsum([0, *sizes]), *links
        return _Subtrees(*(column.astype(np.int32) for column in columns))

    def _children_first(self, root: int) -> NDArray[np.intp]:
        parents_first, waiting = [], [root]
        while waiting:
            parents_first.append(self.numbers[node := waiting.pop()])
            waiting += self.below[node]
        return np.array(parents_first[::-1])

    def _bits(self, counts: Float64s) -> tuple[Float64s, Float64s]:
        """Return for each subtree the DOP1 bits of a fragment taken from it, and of its rule."""
        firsts, totals = self.subtrees.firsts, np.full(self.labels.max() + 1, -np.inf)
        with np.errstate(divide="ignore"):
            np.logaddexp2.at(totals, self.labels, np.log2(counts) + self.sizes)
            total = totals.clip(0)[self.labels]
            return total - np.log2(counts), total - np.log2(sums_by(firsts, counts)[firsts])

    def _fragment(
        self, top: int, source: int, cut_costs: dict[int, float], cut_off: list[int]
    ) -> int:
        """Return the fragment that `top` takes from `source`, by redoing the kernel's choices.

        The subtrees that it cuts off are appended to `cut_off`.
        """
        nodes, production_of = self.nodes, self.production_of

        def paired(node: int, other: int) -> list[tuple[int, int]]:
            children = nodes.children(node)
            return [*zip(children, nodes.children(other) or [NOTHING] * len(children), strict=True)]

        pairs = [(top, source)]
        for pair in pairs:
            for child, other in paired(*pair):
                if child in production_of and production_of[child] == production_of.get(other):
                    pairs.append((child, other))
        gains: dict[tuple[int, int], float] = {}
        for pair in reversed(pairs):
            cost = sum([gains.get(below, 0.0) for below in paired(*pair)])
            gains[pair] = min(0.0, cost - cut_costs[pair[0]])

        kept = [(top, source)]
        for pair in kept:
            kept += [below for below in paired(*pair) if gains.get(below)]
        built: dict[tuple[int, int], int] = {}
        for pair in reversed(kept):
            children = []
            for child, other in paired(*pair):
                if child in production_of and not gains.get((child, other)):
                    cut_off.append(child)
                    children.append(nodes.number((nodes.label(child),)))
                else:
                    children.append(built.get((child, other), child))
            built[pair] = nodes.number((nodes.label(pair[0]), *children))
        return built[top, source]


@kernel
def _best_sources(
    order: NDArray[np.intp], subtrees: _Subtrees, of_sources: Float64s, of_productions: Float64s
) -> tuple[Int32s, Float64s]:
    """Return the best source of each subtree of one tree, and the cost of cutting it off.

    `order` has the subtrees, children first. A source of -1 stands for the bare production. Keeping
    a child in its parent's fragment pays if it costs less than cutting it off.
    """
    firsts, stops, slot_starts, slot_groups, group_starts, parents, children = subtrees
    sources, cut_costs = np.full(len(order), -1, np.int32), np.zeros(len(order))
    waiting = [(np.zeros(0), 0.0)]
    for step, subtree in enumerate(order):
        first, best = firsts[subtree], of_productions[subtree]
        costs = np.zeros(stops[subtree] - first)
        for slot in range(slot_starts[subtree + 1] - 1, slot_starts[subtree] - 1, -1):
            child_costs, cut_cost = waiting.pop()
            group = slot_groups[slot]
            for link in range(group_starts[group], group_starts[group + 1]):
                gain = child_costs[children[link]] - cut_cost
                if gain < 0:
                    source = parents[link]
                    costs[source] += gain
                    cost = costs[source] + of_sources[first + source]
                    if cost < best:
                        best, sources[step] = cost, first + source
        cut_costs[step] = BITS_PER_FRAGMENT + best
        waiting.append((costs, cut_costs[step]))
    return sources, cut_costs
