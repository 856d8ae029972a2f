"""What all the grammars of a product share about words: their classes, and their tags.

The weight of a word w under a tag t is count(w) · P(t | w). P(t | w) is smoothed towards the tags
of the word's class, and each class towards its parent (Brants 2000), so any word can have any tag.
An unknown word stands for its class, which counts as often as it has words that were seen once.

An *entry* is a word with a tag that it had in training. A *cell* is a word class with a tag that
one of its rare words had, and each tag also has a cell for all its words. A word takes its
distribution over a tag's states from its *source*: its entry if it has one, and else its cell. As
sources, the cells are numbered first, and then the entries.

The classes are learned from the forms of the treebank's rare words. A word has ever finer
descriptions: `Re-elected` starts with a capital, has small letters and a hyphen, and ends in d, ed,
ted and cted. A description is a class if enough rare words fit it, and a word belongs to the finest
class that it fits. Nothing here is specific to a language.

A stored model's classes are learned again when it is loaded, so any change here needs a new version
of the model file.
"""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Float32s, Float64s
from grambits.base.jit.decorators import kernel
from grambits.treebank.models.latent.skeleton import Skeleton

Indices = NDArray[np.intp]

# Stored models hold only counts, so changing these constants would change their probabilities.
RARE = 10
"""A word that occurs at most this often counts once in its class. Other words do not count."""
CLASS_IN_A_WORD = 0.5
"""A word's tags are smoothed with this many occurrences that are spread as its class's are."""
PARENT_IN_A_CLASS = 4.0
"""A class's tags are smoothed with this many rare words that are spread as its parent's are."""
LONGEST_SUFFIX = 4
FEWEST_WORDS = 4
"""Fewer rare words than this say too little about a class."""

Description = tuple[str, ...]

_KINDS = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "o", "Lm": "o", "Nd": "0"}


class Readings(NamedTuple):
    """For each word and tag, the word's weight under the tag, and the number of its source."""

    weights: Float64s
    sources: Indices


class Vocabulary:
    """Here the tags are numbered from 0, and `symbols` has the skeleton's symbol for each."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.symbols = np.array([n for n, s in enumerate(skeleton.symbols) if s.role == "tag"])
        self.words: Counter[str] = Counter()
        self.entries_of: dict[str, list[int]] = defaultdict(list)
        for entry, ((word, _), count) in enumerate(skeleton.entries.items()):
            self.words[word] += count
            self.entries_of[word].append(entry)
        usual_tags = dict(sorted(skeleton.entries, key=skeleton.entries.__getitem__))
        self.word_classes = WordClasses((w for w, n in self.words.items() if n <= RARE), usual_tags)
        class_of = {word: self.word_classes.class_of(word) for word in self.words}

        # These arrays have one element for each entry.
        classes = np.array([class_of[word] for word, _ in skeleton.entries])
        totals = np.array([self.words[word] for word, _ in skeleton.entries])
        self.tags = np.searchsorted(self.symbols, [tag for _, tag in skeleton.entries])
        self.counts = np.array([*skeleton.entries.values()], np.float32)
        self.class_weights = np.where(totals <= RARE, 1 / totals, 0).astype(np.float32)
        """What one occurrence adds to the counts of its class."""

        parents, size = self.word_classes.parents, len(self.symbols)
        class_counts = np.zeros((1 + len(parents), size), np.float32)
        class_counts[0] = np.bincount(self.tags, minlength=size) / len(self.tags)
        np.add.at(class_counts[1:], (classes, self.tags), self.class_weights * self.counts)
        self._number_cells(class_counts[1:] > 0)
        self.entry_cells = self.cells[classes, self.tags]
        inherit(class_counts, np.concatenate([[0, 0], 1 + parents[1:]]), 1, PARENT_IN_A_CLASS)
        self.class_tags = class_counts[1:].astype(float)
        """P(tag | class)."""

        of_words, counts = np.array([*class_of.values()]), np.array([*self.words.values()])
        self.unknown = np.bincount(of_words, counts == 1, len(parents)) + 1 / len(parents)
        """The count of the unknown word of each class."""
        from_smoothing = np.bincount(of_words, CLASS_IN_A_WORD * _scale(counts), len(parents))
        by_class = (self.unknown + from_smoothing)[:, None] * self.class_tags
        from_class = CLASS_IN_A_WORD * _scale(totals) * self.class_tags[classes, self.tags]
        np.subtract.at(by_class, (classes, self.tags), from_class)
        self.entry_weights = self.counts * _scale(totals) + from_class
        cell_weights = np.bincount(self.cells.ravel(), by_class.ravel(), len(self.cell_parents))
        weights = np.concatenate([cell_weights.clip(0), self.entry_weights])
        self.source_weights = weights.astype(np.float32)
        """The weight of all the words whose states come from each source."""
        self.source_tags = np.concatenate([self.cell_tags, self.tags])
        self.tag_weights = np.bincount(self.source_tags, self.source_weights)

    def _number_cells(self, is_counted: NDArray[np.bool_]) -> None:
        """Set `cells[class, tag]` to that cell or, if there is none, to the nearest coarser one."""
        parents, size = self.word_classes.parents, len(self.symbols)
        for finer in range(len(parents) - 1, 0, -1):
            is_counted[parents[finer]] |= is_counted[finer]
        self.cells = np.zeros(is_counted.shape, np.intp)
        cell_parents, cell_tags = list(range(size)), list(range(size))
        for number, parent in enumerate(parents.tolist()):
            self.cells[number] = self.cells[parent] if number else range(size)
            tags = np.flatnonzero(is_counted[number])
            cell_parents += self.cells[number, tags].tolist()
            self.cells[number, tags] = len(cell_tags) + np.arange(len(tags))
            cell_tags += tags.tolist()
        self.cell_parents, self.cell_tags = np.array(cell_parents), np.array(cell_tags)

    def readings(self, words: Sequence[str]) -> Readings:
        classes = [self.word_classes.class_of(word) for word in words]
        counts = np.array([self.words[word] for word in words], int)
        shares = np.where(counts, CLASS_IN_A_WORD * _scale(counts), self.unknown[classes])
        weights, sources = shares[:, None] * self.class_tags[classes], self.cells[classes]
        for position, word in enumerate(words):
            for entry in self.entries_of.get(word, ()):
                weights[position, self.tags[entry]] = self.entry_weights[entry]
                sources[position, self.tags[entry]] = len(self.cell_parents) + entry
        return Readings(weights, sources)


def _scale(counts: Indices) -> Float64s:
    """Return the factor that brings a word's count plus CLASS_IN_A_WORD back to its count."""
    return counts / (counts + CLASS_IN_A_WORD)


@kernel
def inherit(rows: Float32s, parents: Indices, priors: int, strength: float) -> None:
    """Turn a tree of rows of counts into smoothed distributions, in place.

    The first `priors` rows are distributions already. Any other row gets the counts of its
    descendants, and `strength` more that are spread as its parent is.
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


class WordClasses:
    """A tree of classes. Class 0 has all words, and each class has a higher number than its parent.

    `usual_tags` has the most frequent tag of each known word. A capitalised word is also described
    by the tag of its lower-case form.
    """

    def __init__(self, rare_words: Iterable[str], usual_tags: Mapping[str, int]) -> None:
        self.usual_tags = usual_tags
        sizes = Counter(part for word in rare_words for part in self._descriptions(word))
        kept = [(), *sorted((part for part in sizes if sizes[part] >= FEWEST_WORDS), key=len)]
        self.numbers = {description: number for number, description in enumerate(kept)}
        self.parents = np.array([self.numbers[description[:-1]] for description in kept])

    def class_of(self, word: str) -> int:
        number = 0
        for description in self._descriptions(word):
            if description not in self.numbers:
                break
            number = self.numbers[description]
        return number

    def _descriptions(self, word: str) -> Iterator[Description]:
        kinds, lower = _kinds(word), word.lower()
        lower_tag = self.usual_tags.get(lower, "") if lower != word else ""
        later_kinds = "".join(sorted(set(kinds[1:])))
        features = (kinds[:1], later_kinds, str(lower_tag), *lower[:0:-1][:LONGEST_SUFFIX])
        return (features[:length] for length in range(1, len(features) + 1))


def _kinds(word: str) -> str:
    """Return A, a, o or 0 for each run of capitals, small letters, caseless letters or digits.

    Combining marks are left out, and any other character stands for itself.
    """
    categories = zip(map(unicodedata.category, word), word, strict=True)
    kinds = (_KINDS.get(name, char) for name, char in categories if not name.startswith("M"))
    return "".join(kind for kind, _ in groupby(kinds))
