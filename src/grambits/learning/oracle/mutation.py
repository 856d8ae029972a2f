"""New texts from known ones, each with one change, so that an answer has one cause."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from operator import attrgetter
from random import Random
from typing import NamedTuple

from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.search.drafts import Production, is_nonterminal
from grambits.learning.search.specialising import symbol_at
from grambits.learning.search.trees import Place
from grambits.learning.spelling.lexing import Kind, Lexed
from grambits.learning.spelling.places import Places
from grambits.learning.spelling.ties import ties

LONGEST_EDIT = 3
"""So many neighbouring symbols of a rule are left out, or said twice."""

WELL_SEEN = 2
"""An alternative is tried at a place until it has been seen there so often."""

CROSSINGS, MOST_DRAWS = 400, 60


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


INSIDE, OUTSIDE = attrgetter("inside"), attrgetter("outside")


class Mutator:
    """`places` is of valid sentences."""

    def __init__(self, places: Places, corpus: LexedCorpus, random: Random) -> None:
        self.places, self.corpus, self.random = places, corpus, random
        self.yields: dict[Production, list[Stretch]] = defaultdict(list)
        """What each rule has derived. A terminal counts as a rule with no head."""
        self.holes: dict[Place, list[Stretch]] = defaultdict(list)
        """What has stood at each place."""
        for node, rule in enumerate(places.trees.rules):
            self.yields[rule].append(self._stretch(node, 0, len(rule[1])))
            for position, symbol in enumerate(rule[1]):
                stretch = self._stretch(node, position, position + 1)
                self.holes[rule, position].append(stretch)
                if not is_nonterminal(symbol):
                    self.yields["", symbol].append(stretch)
        for rule, tie in ties(places, corpus.open_terminals).items():  # Neither may change alone.
            for place in [(rule, position) for position in tie.positions] + [*tie.paths]:
                self.holes.pop(place, None)
        self._gaps: dict[object, Counter[str]] = defaultdict(Counter)
        for sentence in places.sentences:
            pairs = pairwise(["", *sentence.kinds, ""])
            for (left, right), gap in zip(pairs, sentence.gaps, strict=True):
                for key in ((left, right), (left, None), (None, right)):
                    self._gaps[key][gap] += 1

    def _stretch(self, node: int, first: int, last: int) -> Stretch:
        sentence, bounds = self.places.bounds[node]
        return Stretch(sentence, bounds[first], bounds[last])

    def derived(self) -> Iterator[str]:
        """For each place, each alternative that the draft allows and that has been rare there."""
        for place, holes in self.holes.items():
            used = self.places.trees.used.get(place, Counter())
            for (head, body), fillers in self.yields.items():
                for _ in range(WELL_SEEN - used[body] if head == symbol_at(place) else 0):
                    yield self._spliced(self._least(holes, OUTSIDE), self._least(fillers, INSIDE))

    def edited(self) -> Iterator[str]:
        """Each rule with all or a few of its symbols left out, or said twice."""
        for (_, body), nodes in self.places.trees.nodes.items():
            for first, last in combinations(range(len(body) + 1), 2):
                if last - first <= LONGEST_EDIT or last - first == len(body):
                    stretches = [self._stretch(node, first, last) for node in nodes]
                    stretch = self._least(stretches, lambda each: each.inside + each.outside)
                    yield self._spliced(stretch)
                    yield self._spliced(stretch, stretch, stretch)

    def crossed(self) -> Iterator[str]:
        """Places filled with what some other symbol derives, the likeliest to be valid first."""
        holes, yields, found = list(self.holes.items()), list(self.yields.items()), []
        for _ in range(CROSSINGS if holes else 0):
            place, own = self.random.choice(holes)
            (head, _), fillers = self.random.choice(yields)
            if head != symbol_at(place):
                found.append(self._spliced(self._least(own, OUTSIDE), self._least(fillers, INSIDE)))
        return iter(sorted(found, key=self._unseen_pairs))

    def _unseen_pairs(self, text: str) -> int:
        kinds = ["", *self.corpus.lexed(text).kinds, ""]
        return sum(pair not in self._gaps for pair in pairwise(kinds))

    def _least(self, stretches: Sequence[Stretch], size: Callable[[Stretch], int]) -> Stretch:
        """One of the smaller, but not always the same."""
        return min(self.random.choices(stretches, k=min(MOST_DRAWS, 3 * len(stretches))), key=size)

    def _spliced(self, hole: Stretch, *fillers: Stretch) -> str:
        """The hole's sentence with the fillers in its place, and the usual space at each joint.

        It is empty if tokens would run together.
        """
        whole = Stretch(hole.sentence, 0, len(hole.sentence.texts))
        pieces = whole._replace(end=hole.start), *fillers, whole._replace(start=hole.end)
        text, word, kinds = "", "", list[Kind]([""])
        for source, start, end in pieces:
            for index in range(start, end):
                gap = source.gaps[index]
                if index == start:
                    gap = self.gap(kinds[-1], source.kinds[index], word, source.texts[index])
                text += gap + (word := source.texts[index])
                kinds.append(source.kinds[index])
        text += self.gap(kinds[-1], "", word, "")
        return text if list(self.corpus.lexed(text).kinds) == kinds[1:] else ""

    def gap(self, left: Kind, right: Kind, before: str, after: str) -> str:
        """The usual white space between two kinds. The edge of a sentence is the empty kind."""
        seen = self._gaps.get((left, right))
        if not seen:
            sides = filter(None, map(self._gaps.get, [(left, None), (None, right)]))
            surest = max(sides, key=lambda own: max(own.values()) / (own.total() + 1), default=None)
            seen = surest if surest and left and right else Counter([""])
        gap = max(seen, key=seen.__getitem__)
        would_join = before and after and len(self.corpus.lexer.lex(before + after).texts) < 2
        return gap or (" " if would_join else "")
