"""The probability of any word under each state of each tag, in one grammar.

P(word | tag, state) is in proportion to the vocabulary's weight times P(state | tag, word). That
leans on the states that the tag has in the word's spelling class.
"""

from __future__ import annotations

import numpy as np

from grambits.base.arrays import Float32s
from grambits.base.jit.decorators import kernel
from grambits.treebank.models.latent.vocabulary import Indices, Readings, Vocabulary, inherit

# Stored models depend on these.
CLASS_IN_AN_ENTRY = 1.0
"""For its states, an entry's class counts as this many more occurrences."""
PARENT_IN_A_CELL = 10.0
"""And the next coarser class as this many more votes."""
POOLED = 0.07
"""The share of an entry's occurrences that are spread as all the tag's words are."""


class LatentLexicon:
    """`counts` has, for each entry, how often each state had it."""

    def __init__(self, vocabulary: Vocabulary, counts: Float32s) -> None:
        self.vocabulary = words = vocabulary
        tags, cells = len(words.symbols), len(words.cell_parents)
        totals = summed_rows(counts, words.tags, tags)
        self.usual = totals / totals.sum(axis=1, keepdims=True)
        """P(state | tag)."""
        of_cells = summed_rows(words.vote[:, None] * counts, words.entry_cells, cells)
        of_cells[:tags] = self.usual
        inherit(of_cells, words.cell_parents, tags, PARENT_IN_A_CELL)
        self.own_share = ((1 - POOLED) / (words.counts + CLASS_IN_AN_ENTRY))[:, None]
        of_entries = self.own_share * (counts + CLASS_IN_AN_ENTRY * of_cells[words.entry_cells])
        of_entries += POOLED * self.usual[words.tags]
        self.states = np.concatenate([of_cells, of_entries])
        """P(state | source)."""
        sums = summed_rows(words.source_weights[:, None] * self.states, words.source_tags, tags)
        self.scales = np.divide(1, sums, out=np.zeros_like(sums), where=sums > 1e-20)

    def probabilities(self, readings: Readings, positions: Indices, tags: Indices) -> Float32s:
        """P(word | tag, state) for the words at these positions, each with its tag."""
        weights = readings.weights[positions, tags, None].astype(np.float32)
        states = self.states[readings.sources[positions, tags]]
        found: Float32s = weights * states * self.scales[tags]
        return found

    def of_entries(self) -> tuple[Float32s, Float32s]:
        """P(word | tag, state) for each entry, and what one of its counts adds to that."""
        words = self.vocabulary
        scales = words.source_weights[len(words.cell_parents) :, None] * self.scales[words.tags]
        return scales * self.states[len(words.cell_parents) :], scales * self.own_share


@kernel
def summed_rows(rows: Float32s, groups: Indices, size: int) -> Float32s:
    sums = np.zeros((size, rows.shape[1]), np.float32)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[groups[row], column] += rows[row, column]
    return sums
