"""Parse coarse to fine with tree fragments.

The chart engine runs the PCFG of the fragments' productions. Its likely productions form a forest,
and the fragments' derivations are found within that forest.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Int32s
from grambits.corpus.tokenised import Sentence
from grambits.engines.forest.brackets import expected_items, expected_nodes, most_expected_brackets
from grambits.engines.forest.coarse import Chart
from grambits.engines.forest.forest import COPY, KEY, LEFT, NO_ITEM, sums_by
from grambits.engines.forest.pruning import TAG_LAYER, WORD_LAYER, PositionLeaf, Pruner
from grambits.engines.forest.ranking import cheapest_first
from grambits.engines.forest.refinement import Refined
from grambits.grammar.fragments import NOTHING
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.base import Job
from grambits.treebank.models.dop.tables import DopTables
from grambits.treebank.models.dop.words import DopVocabulary
from grambits.treebank.models.task import sentence_task

_RESCORED_TREES = 20
"""Of the sampled trees, this many of the most frequent get their exact probability."""

Productions = tuple[tuple[int, ...], ...]
"""A tree as the edges of the chart that it uses, parents first."""


class Survivors(NamedTuple):
    """One sentence after pruning: the PCFG's chart, and the fragments' derivations in it."""

    words: Sentence
    chart: Chart
    derivations: Refined


class DopSearch:
    """The `Search` of a model of fragments."""

    def __init__(
        self, tables: DopTables, words: DopVocabulary, job: Job, prune: float, samples: int
    ) -> None:
        self.tables, self.pcfg, self.words = tables, tables.pcfg, words
        self.job, self.prune, self.samples = job, prune, samples
        backbone, columns = tables.backbone
        self.task = sentence_task(backbone, job, "seen")
        self.task.require_a_sentence()
        self.pruner = Pruner(self.task.problem, columns, self.pcfg, self.pcfg.columns)

    def best_tree(self, index: int, objective: str) -> Tree | None:
        choices: dict[str, Callable[[Survivors], Tree]] = {
            "brackets": self._most_expected_brackets,
            "parse": self._most_probable_tree,
            "derivation": self._most_probable_derivation,
            "shortest": self._shortest_derivation,
        }
        parsed = self._parsed(index)
        return choices[objective](parsed) if parsed else None

    def total_bits(self, index: int) -> float:
        if (parsed := self._parsed(index)) is None:
            return math.inf
        return parsed.derivations.forest.total_bits() + self.words.unknown_bits(parsed.words)

    def _parsed(self, index: int) -> Survivors | None:
        """Return the first pruned chart in which the fragments derive the sentence, if any."""
        words = self.job.sentences[index]
        leaves = [*map(self._leaf, words, self.job.tags_of(index))]
        for least, chart in self.pruner.charts(self.task.sentences[index], leaves, self.prune):
            chart = chart.keeping(chart.forest.posteriors() >= least)
            if derivations := self.tables.fragments.refine(chart.forest):
                return Survivors(words, chart, derivations)
        return None

    def _leaf(self, word: str, tag: str | None) -> PositionLeaf:
        """Return a word's leaf in the forest. A given tag that lacks the word is the leaf."""
        terminal = self.words.terminal(word) or NOTHING
        if tag not in self.pcfg.tags:
            return PositionLeaf(terminal, WORD_LAYER)
        site, column = self.pcfg.tags[tag], self.pcfg.shown[tag]
        if terminal and (site, terminal, NOTHING) in self.pcfg.keys:
            return PositionLeaf(terminal, WORD_LAYER, column)
        return PositionLeaf(site, TAG_LAYER, column)

    def _most_expected_brackets(self, parsed: Survivors) -> Tree:
        words, chart, (forest, _, owners) = parsed
        counts = expected_items(forest, forest.posteriors())
        counts = sums_by(owners, counts, chart.forest.items)
        return most_expected_brackets(
            self.pcfg.root, words, expected_nodes(self.pcfg, chart, counts)
        )

    def _most_probable_tree(self, parsed: Survivors) -> Tree:
        """Sample some trees, and return the one with the greatest sum over its derivations."""
        forest = parsed.derivations.forest
        drawn = forest.samples(self.samples, random.Random(0))
        samples = Counter(self._productions(parsed, derivation) for derivation in drawn)
        trees = [self._productions(parsed, forest.cheapest())]
        trees += [tree for tree, _ in samples.most_common(_RESCORED_TREES)]

        def bits(tree: Productions) -> float:
            alone = parsed.chart.forest.with_edges(np.array(tree, np.int32))
            found = self.tables.fragments.refine(alone)
            return found.forest.total_bits() if found else math.inf

        best = min(dict.fromkeys(trees), key=bits)
        return self._tree(parsed, best)

    def _most_probable_derivation(self, parsed: Survivors) -> Tree:
        return self._tree(parsed, self._productions(parsed, parsed.derivations.forest.cheapest()))

    def _shortest_derivation(self, parsed: Survivors) -> Tree:
        derivation = self.tables.shortest(parsed.derivations)
        return self._tree(parsed, self._productions(parsed, derivation))

    def likely_trees(self, index: int, most: int) -> list[Tree]:
        """Return the best trees under a PCFG that is fitted to this sentence alone.

        Its rules are the chart's edges, weighted by their posteriors under the fragments (Matsuzaki
        and others).
        """
        if (parsed := self._parsed(index)) is None:
            return []
        projected = self._projected(parsed, slice(None))
        edges, sources = np.unique(projected, axis=0, return_inverse=True)
        forest = parsed.chart.forest.with_edges(edges)
        posteriors = sums_by(sources.ravel(), parsed.derivations.forest.posteriors())
        ranked = cheapest_first(forest._replace(bits=forest.choice_bits(posteriors)))
        derivations = islice(ranked, most)
        return [
            *dict.fromkeys(self._tree(parsed, edges[chosen].tolist()) for chosen in derivations)
        ]

    def _productions(self, parsed: Survivors, derivation: list[int]) -> Productions:
        return tuple(map(tuple, self._projected(parsed, derivation).tolist()))

    def _projected(self, parsed: Survivors, chosen: list[int] | slice) -> Int32s:
        """Return the edge of the PCFG's chart under each chosen edge of the derivations."""
        edges = parsed.derivations.forest.edges[chosen].copy()
        by_rule = (edges[:, LEFT] != NO_ITEM) & (edges[:, KEY] != COPY)
        edges[by_rule, KEY] = self.tables.fragments.rules[edges[by_rule, KEY], KEY]
        edges[:, :KEY] = parsed.derivations.owners[edges[:, :KEY]]
        return edges

    def _tree(self, parsed: Survivors, productions: Sequence[Sequence[int]]) -> Tree:
        return parsed.chart.tree(productions, parsed.words, self.pcfg.labels)
