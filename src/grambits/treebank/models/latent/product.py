"""A product of latent grammars (Petrov 2010): they share a skeleton, and rescore one forest."""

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
from grambits.treebank.models.unseen import UNSEEN_SYMBOLS, Unseen, binary_unseen_rules


class Trained(NamedTuple):
    """A product as it is stored. If it `branches_left`, its skeleton is of mirrored trees."""

    branches_left: bool
    skeleton: Skeleton
    annotations: Sequence[Annotation]


class Member(NamedTuple):
    """The probabilities of one grammar in a product."""

    rules: Tensors
    lexicon: LatentLexicon


class Product:
    """A trained product, prepared for parsing.

    Its symbols are the skeleton's, then those of unseen productions, and last one for any word.
    """

    def __init__(self, trained: Trained, unseen: Unseen) -> None:
        self.branches_left, self.skeleton, self.annotations = trained
        self.unseen, self.vocabulary = unseen, Vocabulary(self.skeleton)
        size = len(self.skeleton.symbols)
        self.child, self.word = size, size + UNSEEN_SYMBOLS
        self.labels = [*self.skeleton.labels, *[""] * UNSEEN_SYMBOLS, ""]
        self.tag_of = np.zeros(len(self.labels), np.intp)
        self.tag_of[self.vocabulary.symbols] = range(len(self.vocabulary.symbols))

    @cached_property
    def members(self) -> list[Member]:
        members = []
        for annotation in self.annotations:
            lexicon = LatentLexicon(self.vocabulary, annotation.words)
            members.append(Member(self._rules(annotation, lexicon), lexicon))
        return members

    @cached_property
    def seen(self) -> Coarse:
        """The skeleton without unseen productions."""
        coarse = self._coarse(self.skeleton.productions)
        coarse.grammar.unary_chains = self.skeleton.unary_steps, False
        return coarse

    def tree_bits(self, tree: Tree) -> list[float]:
        """Return the bits of the tree under each grammar."""
        tree = tree.fold(_with_bare_tags)
        if tree.is_tag:
            tree = Tree(tree.label, [Tree("", tree.children)])
        if self.branches_left:
            tree = mirrored(tree)
        chart = self._with_unseen.grammar.chart_of(tree, lambda _: [self.word])
        if chart is None:
            return [np.inf] * len(self.members)
        chart = self.for_members(chart, self._with_unseen, np.ones(len(chart.forest.edges), bool))
        readings = self.vocabulary.readings(tree.words())
        return [self.total_bits(chart, readings, member) for member in self.members]

    def for_members(self, chart: Chart, coarse: Coarse, kept: np.ndarray) -> Chart:
        """Return the `kept` edges in the form that the latent grammars take.

        The leaves are then tags, not words, and the key of an edge is the number of its tensor.
        """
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
        """The rules for unseen productions, with their probabilities."""
        roles = dict(enumerate(symbol.role for symbol in self.skeleton.symbols))
        counts = [
            (head, [left] if right == EMPTY else [left, right], count)
            for (head, left, right), count in self.skeleton.productions.items()
        ]
        phrases = [symbol for symbol, role in roles.items() if role in ("root", "phrase")]
        reserved = dict.fromkeys(phrases, self.unseen.new_productions)
        hidden = {symbol for symbol, role in roles.items() if role == "rest"}
        rules = binary_unseen_rules(counts, reserved, hidden, self.child)
        return {rule: 2**-bits for rule, bits in rules.items()}

    @cached_property
    def _with_unseen(self) -> Coarse:
        return self._coarse({**self.skeleton.productions, **self._unseen_rules})

    def _coarse(self, weights: Mapping[NumberedProduction, float]) -> Coarse:
        tags = {(tag, self.word, EMPTY): 1.0 for tag in self.vocabulary.symbols.tolist()}
        rules = {**weights, **tags}
        productions = np.array([*rules], np.int32)
        grammar = CoarseGrammar(productions, np.array([*rules.values()]), self.labels, ROOT)
        return Coarse(grammar, np.argsort([grammar.keys[rule] for rule in rules]).astype(np.int32))

    def _rules(self, annotation: Annotation, lexicon: LatentLexicon) -> Tensors:
        """Return the probabilities of the seen productions, and then of the unseen ones.

        The child of an unseen production has each state with its prior, P(state | symbol).
        """
        axes = axes_of(self.skeleton.productions)
        seen, priors = probabilities(annotation, axes[:, 0])
        priors[self.vocabulary.symbols] = lexicon.priors
        is_shown = np.array([*map(bool, self.labels)])[axes[:, 0]]
        kept = np.where(is_shown, 1 - self.unseen.new_productions, 1).astype(np.float32)
        states = np.concatenate([annotation.states, [1] * UNSEEN_SYMBOLS])
        rules = Tensors.zeros(states[axes_of([*self.skeleton.productions, *self._unseen_rules])])
        rules.values[: len(seen.values)] = seen.values * kept.repeat(np.diff(seen.starts))
        for number, ((head, only, _), chance) in enumerate(self._unseen_rules.items(), len(axes)):
            rules.of(number)[:] = chance
            if head == self.child:
                rules.of(number)[:] *= priors[only, : states[only]]
        return rules


class Coarse(NamedTuple):
    """A grammar without states. `tensors` maps the key of each rule to its tensor's number."""

    grammar: CoarseGrammar
    tensors: Int32s


def _with_bare_tags(node: Tree, below: list[Tree | str]) -> Tree:
    """Return the node with an unlabelled tag above each word that has siblings."""
    if node.is_tag:
        return node
    return Tree(node.label, [Tree("", [c]) if isinstance(c, str) else c for c in below])
