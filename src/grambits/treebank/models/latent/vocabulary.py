"""What the grammars of a latent model share about words: their classes, and their tags.

The weight of a word w under a tag t is count(w) · P(t | w). That leans on the word's spelling
class, and each class on the next coarser one (Brants 2000), so any word can have any tag. An
unknown word stands for its class, which counts as often as its words that were seen once.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Float32s, Float64s
from grambits.base.jit.decorators import kernel
from grambits.treebank.models.latent.skeleton import Skeleton
from grambits.treebank.models.latent.spelling import WordShapes

Indices = NDArray[np.intp]

# Stored models depend on these.
RARE = 10
"""A word that occurs no more often has one vote on its class. Other words have none."""
CLASS_IN_A_WORD = 0.5
"""For its tags, a word's class counts as this many more occurrences."""
PARENT_IN_A_CLASS = 4.0
"""And the next coarser class as this many more votes."""


class Readings(NamedTuple):
    """By word and tag: the weight, and the source of the distribution over the tag's states."""

    weights: Float64s
    sources: Indices


class Vocabulary:
    """Here the tags are numbered from 0, and `symbols` has the symbol of each.

    A source is a cell or an entry, and the entries are numbered after the cells. A cell is a tag in
    a class where it has votes. Before those, each tag has a cell for all its words.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.symbols = np.array([n for n, s in enumerate(skeleton.symbols) if s.role == "tag"])
        self.words: Counter[str] = Counter()
        self.entries_of: dict[str, list[int]] = defaultdict(list)
        for entry, ((word, _), count) in enumerate(skeleton.entries.items()):
            self.words[word] += count
            self.entries_of[word].append(entry)
        usual_tags = dict(sorted(skeleton.entries, key=skeleton.entries.__getitem__))
        self.spellings = WordShapes((w for w, n in self.words.items() if n <= RARE), usual_tags)
        class_of = {word: self.spellings.class_of(word) for word in self.words}

        # For each entry:
        classes = np.array([class_of[word] for word, _ in skeleton.entries])
        totals = np.array([self.words[word] for word, _ in skeleton.entries])
        self.tags = np.searchsorted(self.symbols, [tag for _, tag in skeleton.entries])
        self.counts = np.array([*skeleton.entries.values()], np.float32)
        self.vote = np.where(totals <= RARE, 1 / totals, 0).astype(np.float32)
        """What one occurrence adds to the class."""

        parents, size = self.spellings.parents, len(self.symbols)
        votes = np.zeros((1 + len(parents), size), np.float32)
        votes[0] = np.bincount(self.tags, minlength=size) / len(self.tags)
        np.add.at(votes[1:], (classes, self.tags), self.vote * self.counts)
        self._number_cells(votes[1:] > 0)
        self.entry_cells = self.cells[classes, self.tags]
        inherit(votes, np.concatenate([[0, 0], 1 + parents[1:]]), 1, PARENT_IN_A_CLASS)
        self.class_tags = votes[1:].astype(float)
        """P(tag | class)."""

        word_classes, counts = np.array([*class_of.values()]), np.array([*self.words.values()])
        self.unknown = np.bincount(word_classes, counts == 1, len(parents)) + 1 / len(parents)
        leaning = np.bincount(word_classes, CLASS_IN_A_WORD * _scale(counts), len(parents))
        by_class = (self.unknown + leaning)[:, None] * self.class_tags
        from_class = CLASS_IN_A_WORD * _scale(totals) * self.class_tags[classes, self.tags]
        np.subtract.at(by_class, (classes, self.tags), from_class)
        self.entry_weights = self.counts * _scale(totals) + from_class
        cell_weights = np.bincount(self.cells.ravel(), by_class.ravel(), len(self.cell_parents))
        weights = np.concatenate([cell_weights.clip(0), self.entry_weights])
        self.source_weights = weights.astype(np.float32)
        """The weight of all the words whose states come from each source."""
        self.source_tags = np.concatenate([self.cell_tags, self.tags])
        self.tag_weights = np.bincount(self.source_tags, self.source_weights)

    def _number_cells(self, has_votes: NDArray[np.bool_]) -> None:
        """`cells[class, tag]` is that cell or, if there is none, the nearest coarser one."""
        parents, size = self.spellings.parents, len(self.symbols)
        for finer in range(len(parents) - 1, 0, -1):
            has_votes[parents[finer]] |= has_votes[finer]
        self.cells = np.zeros(has_votes.shape, np.intp)
        cell_parents, cell_tags = list(range(size)), list(range(size))
        for own, parent in enumerate(parents.tolist()):
            self.cells[own] = self.cells[parent] if own else range(size)
            tags = np.flatnonzero(has_votes[own])
            cell_parents += self.cells[own, tags].tolist()
            self.cells[own, tags] = len(cell_tags) + np.arange(len(tags))
            cell_tags += tags.tolist()
        self.cell_parents, self.cell_tags = np.array(cell_parents), np.array(cell_tags)

    def readings(self, words: Sequence[str]) -> Readings:
        classes = [self.spellings.class_of(word) for word in words]
        counts = np.array([self.words[word] for word in words], int)
        shares = np.where(counts, CLASS_IN_A_WORD * _scale(counts), self.unknown[classes])
        weights, sources = shares[:, None] * self.class_tags[classes], self.cells[classes]
        for position, word in enumerate(words):
            for entry in self.entries_of.get(word, ()):
                weights[position, self.tags[entry]] = self.entry_weights[entry]
                sources[position, self.tags[entry]] = len(self.cell_parents) + entry
        return Readings(weights, sources)


def _scale(counts: Indices) -> Float64s:
    """Brings a word's count and its class's share together back to the count."""
    return counts / (counts + CLASS_IN_A_WORD)


@kernel
def inherit(rows: Float32s, parents: Indices, priors: int, strength: float) -> None:
    """Turn rows of counts into distributions. The first `priors` rows are such already.

    A row gets the counts of those below it, and `strength` more that are spread as its parent is.
    """
    columns = rows.shape[1]
    for row in range(len(rows) - 1, priors - 1, -1):
        if parents[row] >= priors:
            for column in range(columns):
                rows[parents[row], column] += rows[row, column]
    for row in range(priors, len(rows)):
        total = strength
        for column in range(columns):
            total += rows[row, column]
        for column in range(columns):
            rows[row, column] = (rows[row, column] + strength * rows[parents[row], column]) / total
