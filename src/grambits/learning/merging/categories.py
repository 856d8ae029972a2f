"""Sort the phrases of a corpus into categories, from the top down.

The phrases in one context of a category begin as a new category, the largest first. It joins an
older one that has clearly the same shapes, or else it stays, and its own phrases are cut. So in

    [ 1 , [ 2 , [ 3 ] ] , 4 ]

what the inner brackets enclose joins what the outer ones enclose, and the grammar is recursive.
This is the red-blue order of state merging (Lang, Pearlmutter and Price 1998), on trees.
"""

from __future__ import annotations

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

from grambits.learning.merging.phrases import (
    HOLE,
    Cutter,
    Level,
    Part,
    Phrase,
    PhraseContext,
    PhrasePiece,
)
from grambits.learning.merging.similarity import Sightings, evidence_bits
from grambits.learning.thresholds import ENOUGH

MERGING_BITS, OTHER_CONTEXT_BITS = 7.0, 10.0
"""The evidence that two categories need to merge, and how much more if their contexts differ."""

MOST_COMPARED = 30
"""A new category is compared with at most so many older ones for each of its items.

The oldest are the largest, so little is lost. Without a limit, the time would grow with the square
of the number of categories.
"""


class Category:
    """The phrases that may replace each other. It becomes a nonterminal."""

    def __init__(self, level: Level, context: PhraseContext, indent: str = "") -> None:
        self.level, self.context = level, context
        self.indent = indent
        """The terminal that indents its lines. Lines of different depths never merge."""
        self.shapes: dict[str, Sightings] = defaultdict(Counter)
        """A shape is the terminals of a phrase, without what its brackets enclose."""
        self.items: dict[str, Sightings] = defaultdict(Counter)
        """What categories are compared by. A list is compared by its items, not as a whole."""
        self.pieces: dict[str, list[PhrasePiece]] = {}
        """How each shape is cut."""
        self.children: dict[PhraseContext, Category] = {}
        """The category of the smaller phrases in each context."""
        self.waiting: list[tuple[int, Phrase]] | None = []
        """The phrases with their samples' numbers, until it is decided that the category stays."""

    @property
    def kind(self) -> tuple[Level, str, str]:
        """Only categories of one kind merge, except that any brackets may enclose a sentence."""
        return self.level, self.indent, self.context.opener

    @property
    def is_complete(self) -> bool:
        """Whether enough samples have the category, and none has a shape that all others lack."""
        samples = set().union(*self.shapes.values())
        return len(samples) >= ENOUGH and min(map(len, self.shapes.values())) > 1


class Categories:
    """`root` is the category of whole sentences, and `kept` lists all that were not merged."""

    def __init__(self, sentences: Sequence[str], cutter: Cutter) -> None:
        self._cutter = cutter
        self._followers: dict[str, set[str]] = defaultdict(set)
        self._undecided: dict[Category, Category] = {}
        """Each new category, and its parent."""
        self._holders: dict[tuple[object, str], list[Category]] = defaultdict(list)
        """For a kind of category and an item, the first kept categories that have the item."""
        self.root = Category(Level.STATEMENTS, PhraseContext())
        self.kept: list[Category] = []
        phrases = [cutter.phrase(sentence) for sentence in sentences]
        self._note_followers(phrases)
        self._add([(self.root, sample, phrase) for sample, phrase in enumerate(phrases)])
        self._decide(self.root, self.root)
        while self._undecided:
            new = max(self._undecided, key=lambda category: sum(map(len, category.shapes.values())))
            parent = self._undecided.pop(new)
            parent.children[new.context] = chosen = self._most_alike(new) or new
            self._decide(new, chosen)

    def _note_followers(self, phrases: Sequence[Phrase]) -> None:
        waiting = list(phrases)
        while waiting:
            shape, insides = waiting.pop()
            waiting += insides
            self._followers[""].update(shape)
            for left, right in pairwise(shape):
                self._followers[left].add(right)

    def _chance(self, shape: str) -> float:
        """Return the chance of a shape if each symbol may have any follower that it ever has."""
        free = re.sub(f"{HOLE}.", "", shape)
        choices = (len(self._followers[symbol]) + 1 for symbol in ["", *free])
        return max(math.prod(1 / count for count in choices), sys.float_info.min)

    def _candidates(self, new: Category) -> list[Category]:
        """Return the older categories that a new one might join."""
        is_like_root = (new.level, new.indent) == (self.root.level, self.root.indent)
        candidates = [self.root] if is_like_root else []
        for item in new.items:
            candidates += self._holders[new.kind, item]
        return list(dict.fromkeys(candidates))

    def _most_alike(self, new: Category) -> Category | None:
        """Return the category with the most evidence for merging, if it has enough."""
        best, best_bits, is_complete = None, MERGING_BITS, new.is_complete
        for old in self._candidates(new):
            if is_complete and old.shapes.keys() != new.shapes.keys():
                continue
            bits = evidence_bits(new.items, old.items, self._chance)
            if old.context._replace(is_first=False) != new.context._replace(is_first=False):
                bits -= OTHER_CONTEXT_BITS
            if bits > best_bits:
                best, best_bits = old, bits
        return best

    def _decide(self, new: Category, chosen: Category) -> None:
        """Give the phrases of a new category to the chosen one, which may be itself."""
        waiting, new.waiting = new.waiting or [], None
        if chosen is new:
            self.kept.append(new)
            new.shapes.clear()
            new.items.clear()
        self._add([(chosen, sample, phrase) for sample, phrase in waiting])

    def _add(self, waiting: list[tuple[Category, int, Phrase]]) -> None:
        """Add phrases to their categories. A category that stays passes their parts down."""
        while waiting:
            category, sample, phrase = waiting.pop()
            category.shapes[phrase.shape][sample] += 1
            is_list = category.level == Level.STATEMENTS
            for item in self._cutter.items(phrase.shape) if is_list else [phrase.shape]:
                if category.waiting is None and item not in category.items:
                    holders = self._holders[category.kind, item]
                    if len(holders) < MOST_COMPARED:
                        holders.append(category)
                category.items[item][sample] += 1
            if category.waiting is None:
                waiting += [(child, sample, part) for child, part in self._parts(category, phrase)]
            else:
                category.waiting.append((sample, phrase))

    def _parts(self, category: Category, phrase: Phrase) -> list[tuple[Category, Phrase]]:
        """Return the next smaller phrases of a phrase, each with its category."""
        if phrase.shape not in category.pieces:
            category.pieces[phrase.shape] = self._cutter.pieces(phrase.shape, category.level)
        parts, insides = [], iter(phrase.insides)
        for piece in category.pieces[phrase.shape]:
            if isinstance(piece, Part):
                part = Phrase(piece.shape, tuple(islice(insides, piece.shape.count(HOLE))))
                parts.append(
                    (self._child(category, Level(category.level + 1), piece.context), part)
                )
            else:
                for context in piece.contexts:
                    parts.append((self._child(category, Level.STATEMENTS, context), next(insides)))
        return parts

    def _child(self, parent: Category, level: Level, context: PhraseContext) -> Category:
        if context not in parent.children:
            indent = context.opener if self._cutter.indents(context.opener) else parent.indent
            parent.children[context] = new = Category(level, context, indent)
            self._undecided[new] = parent
        return parent.children[context]
