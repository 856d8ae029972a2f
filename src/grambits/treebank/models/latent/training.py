"""Learn states by splitting, merging and EM (Petrov, Barrett, Thibaux and Klein 2006).

A round splits each state in two, fits the halves to the trees by EM, merges back the pairs that
help least, and fits again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grambits.base.arrays import Float32s, Float64s
from grambits.engines.forest.coarse import EMPTY
from grambits.engines.forest.dense import NO_SLOPES, Inside, Tensors, inside_sums, outside_sums
from grambits.treebank.models.latent.annotation import (
    Annotation,
    axes_of,
    probabilities,
    require_room_for,
)
from grambits.treebank.models.latent.lexicon import LatentLexicon, summed_rows
from grambits.treebank.models.latent.skeleton import ROOT, Skeleton, TreeBatch
from grambits.treebank.models.latent.vocabulary import Vocabulary

ITERATIONS_AFTER_SPLIT, ITERATIONS_AFTER_MERGE = 25, 10
NOISE = 0.3
"""The counts of a split grammar are changed at random by up to this share, so the halves differ."""
MERGED = 0.5
"""The share of the splits that are undone."""


class Trainer:
    """Trains grammars over one skeleton. It keeps no state of a run, so threads can share it."""

    def __init__(self, skeleton: Skeleton, vocabulary: Vocabulary, batches: Sequence[TreeBatch]):
        self.skeleton, self.vocabulary, self.batches = skeleton, vocabulary, batches
        self.heads = axes_of(skeleton.productions)[:, 0]
        self.entries = np.concatenate([batch.entries for batch in batches]).astype(np.intp)

    def round(self, annotation: Annotation, chance: np.random.Generator) -> Annotation:
        split = self.fitted(self._split(annotation, chance), ITERATIONS_AFTER_SPLIT)
        return self.fitted(self._merged(split), ITERATIONS_AFTER_MERGE)

    def require_room(self, annotation: Annotation, rounds: int, grammars: int) -> None:
        """Raise an error if the grammars would not fit in memory after `rounds` more rounds.

        It assumes that all labels grow alike. Frequent ones grow faster, so call it before each
        round.
        """
        growing = (axes_of(self.skeleton.productions) > ROOT).sum(axis=1)
        now, growth = annotation.rules.shapes.prod(axis=1), 2 - MERGED
        last_split = now * (2 * growth ** (rounds - 1)) ** growing
        last_merge = now * (growth**rounds) ** growing
        require_room_for(last_split.sum())
        # A finished grammar has two copies, not four.
        require_room_for(last_merge.sum() * grammars / 2, "lower --rounds or --grammars")

    def tree_bits(self, annotation: Annotation) -> float:
        """Return the bits of all the training trees under a grammar."""
        passes = self._passes(annotation, probabilities(annotation, self.heads)[0])
        return sum(float(inside.bits[batch.roots].sum()) for batch, inside, _ in passes)

    def fitted(self, annotation: Annotation, iterations: int) -> Annotation:
        """Return the grammar after some iterations of EM.

        Each occurrence of a word is scored without the count that it gave in the last iteration.
        Otherwise a rare word would keep whatever state it happened to get.
        """
        word_counts: list[Float32s] = []
        for _ in range(iterations):
            rules, _ = probabilities(annotation, self.heads)
            slopes = np.zeros_like(rules.values)
            word_counts = [
                inside.vectors[batch.leaves] * outside[batch.leaves]
                for batch, inside, outside in self._passes(annotation, rules, slopes, word_counts)
            ]
            slopes *= rules.values
            words = summed_rows(np.concatenate(word_counts), self.entries, len(annotation.words))
            annotation = Annotation(annotation.states, rules._replace(values=slopes), words)
        return annotation

    def _passes(
        self,
        annotation: Annotation,
        rules: Tensors,
        slopes: Float32s = NO_SLOPES,
        left_out: Sequence[Float32s] = (),
    ) -> Iterator[tuple[TreeBatch, Inside, Float32s]]:
        """Yield each batch with its inside and outside sums.

        `slopes` gains the derivative of the log likelihood by each rule's probability. `left_out`
        has for each batch the counts to take off its words.
        """
        of_entries, of_one_occurrence = LatentLexicon(
            self.vocabulary, annotation.words
        ).of_entries()
        for number, batch in enumerate(self.batches):
            leaves = of_entries[batch.entries]
            if left_out:
                leaves = np.maximum(leaves - of_one_occurrence[batch.entries] * left_out[number], 0)
            inside = inside_sums(batch.edges, len(batch.symbols), rules, leaves)
            yield batch, inside, outside_sums(batch.edges, batch.roots, rules, inside, slopes)[0]

    def _split(self, annotation: Annotation, chance: np.random.Generator) -> Annotation:
        """Return the grammar with each state split in two, and noise added to the counts."""
        half = np.float32(0.5)
        halves = [half * np.eye(size, dtype=np.float32).repeat(2, 1) for size in annotation.states]
        halves[EMPTY] = halves[ROOT] = np.ones((1, 1), np.float32)
        split = annotation.with_states(self.skeleton, halves)
        for counts in (split.rules.values, split.words):
            counts *= 1 + NOISE * (2 * chance.random(counts.shape, np.float32) - 1)
        return split

    def _merged(self, annotation: Annotation) -> Annotation:
        """Return the grammar with the least useful splits undone."""
        losses = self._losses(annotation)
        is_pair = np.arange(losses.shape[1]) < annotation.states[:, None] // 2
        is_merged = losses <= np.quantile(losses[is_pair], MERGED)
        shares: list[Any] = []
        for size, merged in zip(annotation.states, is_merged, strict=True):
            is_new = np.ones(size, bool)
            is_new[1::2] = ~merged[: size // 2]
            shares.append(np.eye(is_new.sum(), dtype=np.float32)[is_new.cumsum() - 1])
        return annotation.with_states(self.skeleton, shares)

    def _losses(self, annotation: Annotation) -> Float64s:
        """Return by symbol and pair of states the bits that merging the pair would cost.

        This is approximate: it adds up the loss of merging at each node alone, with all others
        split.
        """
        size = len(annotation.states)
        rules, uses = probabilities(annotation, self.heads)
        uses[self.vocabulary.symbols] = LatentLexicon(self.vocabulary, annotation.words).priors
        first_share = (uses[:, ::2] / (uses[:, ::2] + uses[:, 1::2] + 1e-30)).astype(np.float32)
        losses = np.zeros(first_share.shape)
        for batch, (inside, _), outside in self._passes(annotation, rules):
            share = first_share[batch.symbols]
            merged = share * inside[:, ::2] + (1 - share) * inside[:, 1::2]
            change = (merged - inside[:, ::2]) * outside[:, ::2]
            change += (merged - inside[:, 1::2]) * outside[:, 1::2]
            kept = np.log2(np.maximum(1 + change, 1e-7))
            losses -= summed_rows(kept, batch.symbols.astype(np.intp), size)
        return losses
