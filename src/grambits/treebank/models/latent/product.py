"""Grammars with one skeleton, which judge the same forest together (Petrov 2010)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Float64s, Int32s
from grambits.engines.forest.coarse import EMPTY, Chart, CoarseGrammar
from grambits.engines.forest.dense import NO_SLOPES, Inside, Tensors, inside_sums, outside_sums
from grambits.engines.forest.forest import COPY, KEY, LEFT, NO_ITEM, TARGET
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.latent.annotation import Annotation, axes_of, probabilities
from grambits.treebank.models.latent.lexicon import LatentLexicon
from grambits.treebank.models.latent.skeleton import ROOT, NumberedProduction, Skeleton, mirrored
from grambits.treebank.models.latent.vocabulary import Readings, Vocabulary
from grambits.treebank.models.unseen import Unseen, unseen_rules


class Trained(NamedTuple):
    """What is stored. The skeleton of left-branching grammars is that of the mirrored trees."""

    branches_left: bool
    skeleton: Skeleton
    annotations: Sequence[Annotation]


class Member(NamedTuple):
    """One grammar's probabilities."""

    rules: Tensors
    lexicon: LatentLexicon


class Product:
    """Three symbols follow the skeleton's: two for unseen productions, and one for any word."""

    def __init__(self, trained: Trained, unseen: Unseen) -> None:
        self.branches_left, self.skeleton, self.annotations = trained
        self.unseen, self.vocabulary = unseen, Vocabulary(self.skeleton)
        size = len(self.skeleton.symbols)
        self.child, self.more, self.word = size, size + 1, size + 2
        self.labels = [*self.skeleton.labels, "", "", ""]
        self.tag_of = np.zeros(len(self.labels), np.intp)
        self.tag_of[self.vocabulary.symbols] = range(len(self.vocabulary.symbols))

    @cached_property
    def members(self) -> list[Member]:
        return [
            Member(self._rules(annotation, lexicon), lexicon)
            for annotation in self.annotations
            for lexicon in [LatentLexicon(self.vocabulary, annotation.words)]
        ]

    @cached_property
    def seen(self) -> Coarse:
        grammar = self._coarse(self.skeleton.productions)
        grammar.grammar.unary_chains = self.skeleton.unary_steps, False
        return grammar

    def tree_bits(self, tree: Tree) -> list[float]:
        """Under each grammar."""
        tree = tree.fold(_with_bare_tags)
        if tree.is_tag:
            tree = Tree(tree.label, [Tree("", tree.children)])
        if self.branches_left:
            tree = mirrored(tree)
        chart = self._complete.grammar.chart_of(tree, lambda _: [self.word])
        if chart is None:
            return [np.inf] * len(self.members)
        chart = self.for_members(chart, self._complete, np.ones(len(chart.forest.edges), bool))
        readings = self.vocabulary.readings(tree.words())
        return [self.total_bits(chart, readings, member) for member in self.members]

    def for_members(self, chart: Chart, coarse: Coarse, kept: np.ndarray) -> Chart:
        """The kept edges, with tags for leaves and the numbers of the tensors for keys."""
        edges = chart.forest.edges
        is_word = (edges[:, LEFT] == NO_ITEM) | (chart.symbols[edges[:, TARGET]] == self.word)
        is_ruled = ~is_word & (edges[:, KEY] != COPY)
        edges[is_ruled, KEY] = coarse.tensors[edges[is_ruled, KEY]]
        edges[chart.symbols[edges[:, LEFT]] == self.word, LEFT] = NO_ITEM
        return chart.keeping(kept & ~is_word)

    def total_bits(self, chart: Chart, readings: Readings, member: Member) -> float:
        return float(self._inside(chart, readings, member)[1].bits[chart.forest.root])

    def posteriors(self, chart: Chart, readings: Readings, member: Member) -> Float64s:
        edges, inside = self._inside(chart, readings, member)
        roots = np.array([chart.forest.root], np.int32)
        return outside_sums(edges, roots, member.rules, inside, NO_SLOPES)[1]

    def _inside(self, chart: Chart, readings: Readings, member: Member) -> tuple[Int32s, Inside]:
        edges = chart.forest.edges.copy()
        leaves = np.flatnonzero(edges[:, LEFT] == NO_ITEM)
        edges[leaves, KEY] = np.arange(len(leaves))
        items = edges[leaves, TARGET]
        tags = self.tag_of[chart.symbols[items]]
        vectors = member.lexicon.probabilities(readings, chart.starts[items], tags)
        return edges, inside_sums(edges, chart.forest.items, member.rules, vectors)

    @cached_property
    def _unseen_rules(self) -> dict[NumberedProduction, float]:
        """Their probabilities."""
        roles = [symbol.role for symbol in self.skeleton.symbols]
        counts = self.skeleton.productions.items()
        phrases = [symbol for symbol, role in enumerate(roles) if role in ("root", "phrase")]
        rules = unseen_rules(
            [(head, [*filter(None, body)], count) for (head, *body), count in counts],
            dict.fromkeys(phrases, self.unseen.new_productions),
            lambda symbol: roles[symbol] == "rest",
            self.child,
            self.more,
        )
        return {(head, *body, EMPTY)[:3]: 2**-bits for head, body, bits in rules}  # type: ignore[misc]

    @cached_property
    def _complete(self) -> Coarse:
        return self._coarse({**self.skeleton.productions, **self._unseen_rules})

    def _coarse(self, weights: Mapping[NumberedProduction, float]) -> Coarse:
        tags = {(tag, self.word, EMPTY): 1.0 for tag in self.vocabulary.symbols.tolist()}
        rules = {**weights, **tags}
        productions = np.array([*rules], np.int32)
        grammar = CoarseGrammar(productions, np.array([*rules.values()]), self.labels, ROOT)
        return Coarse(grammar, np.argsort([grammar.keys[rule] for rule in rules]).astype(np.int32))

    def _rules(self, annotation: Annotation, lexicon: LatentLexicon) -> Tensors:
        """The seen productions and then the unseen. A child that is drawn has its usual states."""
        axes = axes_of(self.skeleton.productions)
        seen, usual = probabilities(annotation, axes[:, 0])
        usual[self.vocabulary.symbols] = lexicon.usual
        is_shown = np.array([*map(bool, self.labels)])[axes[:, 0]]
        kept = np.where(is_shown, 1 - self.unseen.new_productions, 1).astype(np.float32)
        states = np.concatenate([annotation.states, [1, 1]])
        rules = Tensors.zeros(states[axes_of([*self.skeleton.productions, *self._unseen_rules])])
        rules.values[: len(seen.values)] = seen.values * kept.repeat(np.diff(seen.starts))
        for number, ((head, only, _), chance) in enumerate(self._unseen_rules.items(), len(axes)):
            rules.of(number)[:] = chance
            if head == self.child:
                rules.of(number)[:] *= usual[only, : states[only]]
        return rules


class Coarse(NamedTuple):
    """A grammar without states. `tensors` has the number of a member's tensor for each key."""

    grammar: CoarseGrammar
    tensors: Int32s


def _with_bare_tags(node: Tree, below: list[Tree | str]) -> Tree:
    if node.is_tag:
        return node
    return Tree(node.label, [Tree("", [c]) if isinstance(c, str) else c for c in below])
