"""New texts from known ones, each with one change, so that an answer has one cause."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from grambits.learning.search.drafts import Production, is_nonterminal
from grambits.learning.search.trees import Place
from grambits.learning.spelling.lexing import Kind, Lexed
from grambits.learning.spelling.places import Places
from grambits.learning.spelling.ties import ties

LONGEST_EDIT = 3
"""So many neighbouring symbols of a rule are left out, or said twice."""


class Stretch(NamedTuple):
    sentence: Lexed
    start: int
    end: int

    @property
    def inside(self) -> int:
        return self.end - self.start

    @property
    def outside(self) -> int:
        return len(self.sentence.texts) - self.inside


class Mutator:
    """`places` is of valid sentences."""

    def __init__(self, places: Places, open_terminals: set[str], random: Random) -> None:
        self.places, self.random = places, random
        self.yields: dict[Production, list[Stretch]] = defaultdict(list)
        """What each rule has derived. A terminal counts as a rule with no head."""
        self.holes: dict[Place, list[tuple[Stretch, Production | None]]] = defaultdict(list)
        """What has stood at each place, and the rule above the place's own."""
        self.nodes: dict[Production, list[int]] = defaultdict(list)
        above = {
            child: rule
            for rule, children in zip(places.trees.rules, places.trees.children, strict=True)
            for child in children.values()
        }
        for node, rule in enumerate(places.trees.rules):
            self.nodes[rule].append(node)
            self.yields[rule].append(self._stretch(node, 0, len(rule[1])))
            for position, symbol in enumerate(rule[1]):
                stretch = self._stretch(node, position, position + 1)
                self.holes[rule, position].append((stretch, above.get(node)))
                if not is_nonterminal(symbol):
                    self.yields["", symbol].append(stretch)
        for rule, tie in ties(places, open_terminals).items():  # One of the two may not change.
            for place in [(rule, position) for position in tie.positions] + [*tie.paths]:
                self.holes.pop(place, None)
        self._gaps: dict[object, Counter[str]] = defaultdict(Counter)
        for sentence in places.sentences:
            for (left, right), gap in zip(
                pairwise(["", *sentence.kinds, ""]), sentence.gaps, strict=True
            ):
                for key in ((left, right), (left, None), (None, right)):
                    self._gaps[key][gap] += 1

    def _stretch(self, node: int, first: int, last: int) -> Stretch:
        sentence, bounds = self.places.bounds[node]
        return Stretch(sentence, bounds[first], bounds[last])

    def derived(self) -> Iterator[str]:
        """For each place, each alternative that the draft allows and that has been rare there."""
        for (rule, position), holes in self.holes.items():
            used = self.places.trees.used.get((rule, position), Counter())
            for (head, body), stretches in self.yields.items():
                if head != rule[1][position]:
                    continue
                for _ in range(max(0, 2 - used[body])):
                    hole = self._short([stretch for stretch, _ in holes], "outside")
                    yield self.spliced(hole, self._short(stretches, "inside"))

    def edited(self) -> Iterator[str]:
        """Each rule with a few of its symbols left out, or said twice."""
        for rule, nodes in self.nodes.items():
            for first in range(len(rule[1])):
                for last in range(first + 1, min(first + LONGEST_EDIT, len(rule[1])) + 1):
                    stretches = [self._stretch(node, first, last) for node in nodes]
                    stretch = self._short(stretches, "length")
                    yield self.spliced(stretch)
                    yield self.spliced(stretch, stretch, stretch)

    def crossed(self, most: int) -> Iterator[str]:
        """Places filled with what some other symbol derives."""
        holes, yields = list(self.holes.items()), list(self.yields.items())
        for _ in range(most if holes else 0):
            (rule, position), own = self.random.choice(holes)
            (head, _), stretches = self.random.choice(yields)
            if head != rule[1][position]:
                hole = self._short([stretch for stretch, _ in own], "outside")
                yield self.spliced(hole, self._short(stretches, "inside"))

    def _short(self, stretches: Sequence[Stretch], measure: str) -> Stretch:
        """One of the shorter, but not always the same."""
        some = self.random.choices(stretches, k=12)
        if measure == "inside":
            return min(some, key=lambda stretch: stretch.inside)
        return min(some, key=lambda s: s.outside + (s.inside if measure == "length" else 0))

    def spliced(self, hole: Stretch, *fillers: Stretch) -> str:
        """The hole's sentence with the fillers in its place, and the usual space at each joint."""
        sentence = hole.sentence
        before, after = (
            Stretch(sentence, 0, hole.start),
            Stretch(sentence, hole.end, len(sentence.texts)),
        )
        parts, last = list[str](), ""
        left: Kind = ""
        for source, start, end in (before, *fillers, after):
            for index in range(start, end):
                text = source.texts[index]
                joint = index == start
                parts += (
                    self.gap(left, source.kinds[index], last, text)
                    if joint
                    else source.gaps[index],
                    text,
                )
                left, last = source.kinds[index], text
        return "".join(parts) + self.gap(left, "", last, "")

    def gap(self, left: Kind, right: Kind, before: str, after: str) -> str:
        """The usual white space between two kinds. The edge of a sentence is the empty kind."""
        seen = self._gaps.get((left, right))
        if not seen:
            sides = [self._gaps.get(key) for key in ((left, None), (None, right))]
            surest = sorted(
                filter(None, sides), key=lambda own: -max(own.values()) / (own.total() + 1)
            )
            seen = surest[0] if surest and left and right else Counter([""])
        gap = max(seen, key=seen.__getitem__)
        would_join = (
            before[-1:].isalnum() and after[:1].isalnum() and (left, right) not in self._gaps
        )
        return gap or (" " if would_join else "")
