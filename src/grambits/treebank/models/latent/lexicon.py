"""The probability of any word under each state of each tag, in one latent grammar.

By Bayes' rule, P(word | tag, state) is proportional to the word's weight under the tag, which the
vocabulary has, times P(state | tag, word). That second factor is smoothed towards the states that
the tag has in the word's class. vocabulary.py explains entries, cells and sources.
"""

from __future__ import annotations

import numpy as np

from grambits.base.arrays import Float32s
from grambits.base.jit.decorators import kernel
from grambits.treebank.models.latent.vocabulary import Indices, Readings, Vocabulary, inherit

# Stored models hold only counts, so changing these constants would change their probabilities.
CLASS_IN_AN_ENTRY = 1.0
"""An entry's states are smoothed with this many occurrences that are spread as its class's are."""
PARENT_IN_A_CELL = 10.0
"""A class's states are smoothed with this many rare words that are spread as its parent's are."""
SHARED = 0.07
"""This share of an entry's occurrences is spread over the states as all the tag's words are."""


class LatentLexicon:
    """`counts` has the expected count of each entry under each state of its tag."""

    def __init__(self, vocabulary: Vocabulary, counts: Float32s) -> None:
        self.vocabulary = words = vocabulary
        tags, cells = len(words.symbols), len(words.cell_parents)
        totals = summed_rows(counts, words.tags, tags)
        self.priors = totals / totals.sum(axis=1, keepdims=True)
        """P(state | tag)."""
        of_cells = summed_rows(words.class_weights[:, None] * counts, words.entry_cells, cells)
        of_cells[:tags] = self.priors
        inherit(of_cells, words.cell_parents, tags, PARENT_IN_A_CELL)
        self.count_share = ((1 - SHARED) / (words.counts + CLASS_IN_AN_ENTRY))[:, None]
        of_entries = self.count_share * (counts + CLASS_IN_AN_ENTRY * of_cells[words.entry_cells])
        of_entries += SHARED * self.priors[words.tags]
        self.states = np.concatenate([of_cells, of_entries])
        """P(state | source)."""
        sums = summed_rows(words.source_weights[:, None] * self.states, words.source_tags, tags)
        self.scales = np.divide(1, sums, out=np.zeros_like(sums), where=sums > 1e-20)

    def probabilities(self, readings: Readings, positions: Indices, tags: Indices) -> Float32s:
        """Return P(word | tag, state) for the words at these positions, each with its tag."""
        weights = readings.weights[positions, tags, None].astype(np.float32)
        states = self.states[readings.sources[positions, tags]]
        found: Float32s = weights * states * self.scales[tags]
        return found

    def of_entries(self) -> tuple[Float32s, Float32s]:
        """Return P(word | tag, state) for each entry, and what one occurrence adds to that."""
        words = self.vocabulary
        scales = words.source_weights[len(words.cell_parents) :, None] * self.scales[words.tags]
        return scales * self.states[len(words.cell_parents) :], scales * self.count_share


@kernel
def summed_rows(rows: Float32s, groups: Indices, size: int) -> Float32s:
    """Return `size` rows, each the sum of the rows that `groups` assigns to it."""
    sums = np.zeros((size, rows.shape[1]), np.float32)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[groups[row], column] += rows[row, column]
    return sums
