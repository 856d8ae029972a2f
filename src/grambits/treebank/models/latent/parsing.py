"""Parse coarse to fine with a product of latent grammars (Petrov and Klein 2007).

The chart engine runs the skeleton, and its likely productions form a forest. Each grammar in turn
finds the posteriors of the forest's edges. An edge that the first grammars all find unlikely is
pruned before the next.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Float64s
from grambits.corpus.tokenised import Sentence
from grambits.engines.forest.brackets import (
    Expected,
    expected_items,
    expected_nodes,
    most_expected_brackets,
)
from grambits.engines.forest.coarse import EMPTY, Chart
from grambits.engines.forest.forest import COPY, KEY, LEFT, TARGET, Forest
from grambits.engines.forest.pruning import WORD_LAYER, PositionLeaf, Pruner
from grambits.engines.forest.ranking import cheapest_first
from grambits.engines.problem import Problem, Tokens, build_problem
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.base import Job
from grambits.treebank.models.latent.product import Product
from grambits.treebank.models.latent.skeleton import ROOT, mirrored
from grambits.treebank.models.latent.vocabulary import Readings

# `prune` is the threshold for tags and the skeleton's constituents. It is multiplied by these for
# the skeleton's productions, and for their posteriors under the latent grammars.
_FOR_PRODUCTIONS = 0.1
_FOR_MEMBERS = 0.01

_PRUNING_MEMBERS = 2
"""This many grammars prune the forest for the others. Later ones would remove little more."""


class Rescored(NamedTuple):
    """The pruned chart of a sentence. `posteriors` has those of its edges, in a row per grammar."""

    words: Sentence
    chart: Chart
    posteriors: Float64s

    def product(self) -> Forest:
        """Return the forest, weighted by the geometric mean of each edge's share in its item."""
        forest = self.chart.forest
        return forest._replace(bits=np.mean([*map(forest.choice_bits, self.posteriors)], axis=0))


class LatentSearch:
    """The `Search` of a latent model. It combines the answers of the model's products."""

    def __init__(self, products: Sequence[Product], root: str, job: Job, prune: float) -> None:
        self.root, self.sentences = root, job.sentences
        self.parts = [_ProductSearch(product, job, prune) for product in products]

    def best_tree(self, index: int, objective: str) -> Tree | None:
        if objective == "rules":
            # Rules can be multiplied only within a product, so the first that has a tree wins.
            return next(filter(None, (part.max_rule_tree(index) for part in self.parts)), None)
        views = [nodes for part in self.parts if (nodes := part.nodes(index)) is not None]
        if not views:
            return None
        mean = (node._replace(times=node.times / len(views)) for node in chain(*views))
        return most_expected_brackets(self.root, self.sentences[index], mean)

    def likely_trees(self, index: int, most: int) -> list[Tree]:
        return [*dict.fromkeys(chain(*(part.likely_trees(index, most) for part in self.parts)))]

    def total_bits(self, index: int) -> float:
        return bits_of_mean([bits for part in self.parts for bits in part.total_bits(index)])


def bits_of_mean(bits: Sequence[float]) -> float:
    """Return the bits of the mean of some probabilities, which are given in bits."""
    least = min(bits)
    if least == math.inf:
        return least
    mean = math.fsum(2 ** (least - other) for other in bits) / len(bits)
    return max(0.0, least - math.log2(mean))


class _ProductSearch:
    """Parses the sentences of one job with one product.

    If that branches to the left, the sentences are reversed here, and the answers reversed back.
    """

    def __init__(self, product: Product, job: Job, prune: float) -> None:
        self.product, self.members, self.prune = product, product.members, prune
        self.grammar = product.seen.grammar
        step = -1 if product.branches_left else 1
        self.sentences = [words[::step] for words in job.sentences]
        numbers: dict[tuple[str, str | None], int] = {}
        self.tokens: list[Tokens] = []
        """The sentences, with a number for each distinct pair of a word and its given tag."""
        for index, words in enumerate(job.sentences):
            pairs = [*zip(words, job.tags_of(index), strict=True)][::step]
            self.tokens.append(tuple([numbers.setdefault(pair, len(numbers)) for pair in pairs]))
        self.readings = product.vocabulary.readings([word for word, _ in numbers])
        self.costs = self._tag_costs([tag for _, tag in numbers])
        columns = np.arange(len(product.labels), dtype=np.int32)
        self.pruner = Pruner(self._problem(), columns, self.grammar, columns)

    def nodes(self, index: int) -> list[Expected] | None:
        """Return the labelled spans with their expected counts, or None if there is no parse."""
        if (rescored := self._rescored(index)) is None:
            return None
        counts = expected_items(rescored.chart.forest, rescored.product().posteriors())
        nodes = expected_nodes(self.grammar, rescored.chart, counts)
        if not self.product.branches_left:
            return nodes
        last = len(rescored.words)
        return [node._replace(start=last - node.end, end=last - node.start) for node in nodes]

    def max_rule_tree(self, index: int) -> Tree | None:
        """Return the tree with the greatest product of rule posteriors under all the grammars."""
        if (rescored := self._rescored(index)) is None:
            return None
        forest = rescored.chart.forest
        bits = -np.log2(np.maximum(rescored.posteriors, 1e-30)).sum(axis=0)
        bits[forest.edges[:, KEY] == COPY] = 0.0
        return self._tree(rescored, forest._replace(bits=bits).cheapest())

    def likely_trees(self, index: int, most: int) -> list[Tree]:
        if (rescored := self._rescored(index)) is None:
            return []
        derivations = islice(cheapest_first(rescored.product()), most)
        return [self._tree(rescored, edges) for edges in derivations]

    def total_bits(self, index: int) -> list[float]:
        """Return the bits of the sentence under each grammar."""
        chart, readings = self._chart(index), self._readings(index)
        if chart is None:
            return [math.inf] * len(self.members)
        return [self.product.total_bits(chart, readings, member) for member in self.members]

    def _tree(self, rescored: Rescored, derivation: list[int]) -> Tree:
        edges = rescored.chart.forest.edges[derivation].tolist()
        tree = rescored.chart.tree(edges, rescored.words, self.product.labels)
        return mirrored(tree) if self.product.branches_left else tree

    def _rescored(self, index: int) -> Rescored | None:
        if (chart := self._chart(index)) is None:
            return None
        readings, posteriors = self._readings(index), np.zeros((0, len(chart.forest.edges)))
        for done, member in enumerate(self.members):
            if 0 < done <= _PRUNING_MEMBERS:
                kept = posteriors.max(axis=0) >= self.prune * _FOR_MEMBERS
                if _has_a_tree(pruned := chart.keeping(kept)):
                    chart, posteriors = pruned, posteriors[:, kept]
            posteriors = np.vstack([posteriors, self.product.posteriors(chart, readings, member)])
        return Rescored(self.sentences[index], chart, posteriors)

    def _readings(self, index: int) -> Readings:
        tokens = list(self.tokens[index])
        return Readings(self.readings.weights[tokens], self.readings.sources[tokens])

    def _chart(self, index: int) -> Chart | None:
        """Return the forest of the skeleton's likely productions, or None if there is no parse."""
        product, tokens = self.product, self.tokens[index]
        leaves = [PositionLeaf(product.word, WORD_LAYER)] * len(tokens)
        costs = self.costs[list(tokens)]
        for least, chart in self.pruner.charts(tokens, leaves, self.prune):
            self._add_word_costs(chart, costs)
            kept = chart.forest.posteriors() > least * _FOR_PRODUCTIONS
            if _has_a_tree(chart := product.for_members(chart, product.seen, kept)):
                return chart
        return None

    def _add_word_costs(self, chart: Chart, costs: Float64s) -> None:
        """Put each word's cost on its tag's edge. The skeleton has one symbol for all words."""
        edges, product = chart.forest.edges, self.product
        is_tagging = (chart.symbols[edges[:, LEFT]] == product.word) & (edges[:, KEY] != COPY)
        items = edges[is_tagging, TARGET]
        tags = product.tag_of[chart.symbols[items]]
        chart.forest.bits[is_tagging] = costs[chart.starts[items], tags]

    def _tag_costs(self, given: Sequence[str | None]) -> Float64s:
        """Return -log₂ P(word | tag) by token and tag. It is infinite for a pruned tag."""
        vocabulary, weights = self.product.vocabulary, self.readings.weights.copy()
        labels = np.array([self.product.labels[symbol] for symbol in vocabulary.symbols])
        for token, tag in enumerate(given):
            if tag is not None:
                weights[token, labels != tag] = 0.0
        weights[weights < self.prune * weights.max(axis=1, keepdims=True)] = 0.0
        with np.errstate(divide="ignore"):
            costs: Float64s = np.log2(vocabulary.tag_weights) - np.log2(weights)
        return costs

    def _problem(self) -> Problem:
        """Return the skeleton for the chart engine. The terminal `(tag,)` matches a tag's words."""
        refiner, word = self.grammar.refiner, self.product.word
        rules: list[tuple[int, Sequence[int | tuple[int]], float]] = []
        for (head, left, right, _), bits in zip(refiner.rules.tolist(), refiner.bits, strict=True):
            body = [(head,)] if left == word else [left] if right == EMPTY else [left, right]
            rules.append((head, body, float(bits)))

        def matches(terminal: tuple[int]) -> dict[int, float]:
            costs = self.costs[:, self.product.tag_of[terminal]].tolist()
            return {token: max(0.0, cost) for token, cost in enumerate(costs) if cost < math.inf}

        return build_problem(len(self.product.labels), ROOT, rules, matches, len(self.costs))[0]


def _has_a_tree(chart: Chart) -> bool:
    return bool(chart.forest.least_bits()[chart.forest.root] < math.inf)
