"""The automaton of a category, which says in which order its parts and delimiters may come.

A state remembers the last piece, and the last statement or the keyword that began the clause. So

    select a , b from c

passes through `select`, `a in select`, `, in select`, `a in select` and `from`. Two states merge
if they clearly allow the same pieces next.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from itertools import accumulate, combinations
from typing import NamedTuple

from grambits.learning.merging.categories import Category
from grambits.learning.merging.phrases import Cutter, Level, Part, PhrasePiece
from grambits.learning.merging.similarity import Sightings, evidence_bits

TransitionLabel = Category | str
"""The category of a part, or the shape of a delimiter."""

END = ""
"""The label that ends a phrase."""


class CategoryState(NamedTuple):
    remembered: TransitionLabel
    last: TransitionLabel


START = CategoryState("", "")

Transitions = dict[TransitionLabel, Sightings]


class CategoryAutomaton:
    def __init__(self, category: Category, cutter: Cutter) -> None:
        self._category, self._cutter = category, cutter
        self._choices: dict[CategoryState, Transitions] = defaultdict(lambda: defaultdict(Counter))
        self._merged: dict[CategoryState, CategoryState] = {}
        for shape, seen in category.shapes.items():
            for state, label in zip(self.states(shape), self._labels(shape), strict=True):
                self._choices[state][label].update(seen)
        self._merge_states()

    def states(self, shape: str) -> list[CategoryState]:
        """Return the state before each piece of a shape, and that after the last."""
        states = accumulate(self._labels(shape)[:-1], self._after, initial=START)
        return [self._merged.get(state, state) for state in states]

    def is_shown_by_others(self, shape: str, sample: int) -> bool:
        """Return whether other samples take every transition that the shape takes."""
        steps = zip(self.states(shape), self._labels(shape), strict=True)
        return all(self._choices[state][label].keys() != {sample} for state, label in steps)

    def _after(self, state: CategoryState, label: TransitionLabel) -> CategoryState:
        return CategoryState(label if self._is_remembered(label) else state.remembered, label)

    def _labels(self, shape: str) -> list[TransitionLabel]:
        return [*map(self._label, self._category.pieces[shape]), END]

    def _label(self, piece: PhrasePiece) -> TransitionLabel:
        return self._category.children[piece.context] if isinstance(piece, Part) else piece.shape

    def _is_remembered(self, label: TransitionLabel) -> bool:
        if isinstance(label, Category):
            return self._category.level == Level.STATEMENTS
        return self._category.level == Level.CLAUSES and self._cutter.begins_clause(label)

    def _merge(self, kept: CategoryState, gone: CategoryState) -> None:
        for label, seen in self._choices.pop(gone).items():
            self._choices[kept][label].update(seen)
        for state in [gone, *(earlier for earlier, into in self._merged.items() if into == gone)]:
            self._merged[state] = kept

    def _merge_states(self) -> None:
        """Merge the two states with the most evidence, again and again."""
        choices = self._choices
        chance = 1 / (len(set().union(*choices.values())) + 1)
        evidence = {pair: self._evidence(*pair, chance) for pair in combinations(choices, 2)}
        while evidence:
            kept, gone = max(evidence, key=evidence.__getitem__)
            if evidence[kept, gone] < 0:
                break
            self._merge(kept, gone)
            evidence = {
                pair: self._evidence(*pair, chance) if kept in pair else bits
                for pair, bits in evidence.items()
                if gone not in pair
            }

    def _evidence(self, first: CategoryState, second: CategoryState, chance: float) -> float:
        ours, theirs = self._choices[first], self._choices[second]
        if isinstance(first.last, Category) != isinstance(second.last, Category):
            return -math.inf
        if ours.keys() == theirs.keys():
            return math.inf
        return evidence_bits(ours, theirs, lambda _: chance)
