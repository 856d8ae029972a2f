"""Sort words into classes by their form. The classes are learned from a treebank's rare words.

A word has ever finer descriptions. `Re-elected` starts with a capital, has small letters and a
hyphen, and ends in d, ed, ted and cted. A description is a class if enough rare words fit it, and a
word belongs to the finest class that it fits. Nothing here is specific to a language.

A stored model's classes are learned again when it is loaded, so any change here needs a new version
of the model file.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import numpy as np

LONGEST_SUFFIX = 4
FEWEST_WORDS = 4
"""Fewer rare words than this say too little about a class."""

Description = tuple[str, ...]

_KINDS = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "o", "Lm": "o", "Nd": "0"}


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
