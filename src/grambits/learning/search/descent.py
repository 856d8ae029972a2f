"""Improve a draft move by move until no move helps."""

from __future__ import annotations

import math
import time
from collections import Counter, deque
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter, itemgetter
from random import Random

from grambits.learning.search.drafts import (
    TOP,
    Draft,
    Moves,
    Production,
    tidied,
)
from grambits.learning.search.generalising import generalisations
from grambits.learning.search.objective import Objective, Parsed
from grambits.learning.search.patching import patched
from grambits.learning.search.specialising import inlinings, specialisations
from grambits.learning.search.speculating import speculations
from grambits.learning.search.trees import Place

MOST_WORK = 300_000
"""On text with little structure, a descent would gain a few bits a step for minutes."""

TRIES = 9
"""So many of the drafts that look best by their counts are parsed, three at a time."""

LAST_TRIES = 30
NEAR_RECORD_BITS = 15.0
"""A draft that is nearly the best is not given up before so many more moves."""

LEAST_GAIN_BITS, LARGE_GAIN_BITS = 0.3, 15.0

HOPELESS_BITS, RETRY_CHANCE = 12.0, 0.08
"""Moves that lost so much when they were last priced are priced again only now and then."""

Priced = list[tuple[float, Draft]]


class Search:
    """It stops early at `deadline`, a time since the epoch, and else depends only on `random`."""

    def __init__(self, objective: Objective, random: Random, deadline: float = math.inf) -> None:
        self.objective, self.random, self.deadline = objective, random, deadline
        self._stuck: set[float] = set()
        self._changes: dict[Hashable, float] = {}
        """For the moves that have been priced, the least change in bits."""

    @property
    def is_over(self) -> bool:
        return time.time() > self.deadline or self.objective.work > MOST_WORK

    def settled(self, draft: Draft | None) -> Parsed | None:
        """Parsed again until its derivations use just its rules."""
        state = None if draft is None else self.objective.parsed(draft)
        while state and not state.is_settled:
            state = self.objective.parsed(state.draft)
        return state

    def descended(
        self, state: Parsed, record: float = math.inf, banned: Collection[Production] = ()
    ) -> Parsed:
        return deque(chain([state], self.descent(state, record, banned)), maxlen=1)[0]

    def descent(
        self, state: Parsed, record: float = math.inf, banned: Collection[Production] = ()
    ) -> Iterator[Parsed]:
        """Each better draft in turn. `banned` rules come back only when nothing else helps.

        Near the `record` in bits, more moves are tried before it gives up.
        """
        while round(state.bits, 6) not in self._stuck and not self.is_over:
            is_near = not banned and state.bits < record + NEAR_RECORD_BITS
            if better := self._step(state, banned, thorough=is_near):
                yield (state := better)
            elif banned:
                banned = ()
            else:
                self._stuck.add(round(state.bits, 6))

    def neighbours(self, state: Parsed) -> list[Draft]:
        """The drafts that are one move away, the cheapest first."""
        moves = chain(self._generalisations(state), self._specialisations(state))
        return [draft for _, draft in self.priced(moves, state)]

    def _step(self, state: Parsed, banned: Collection[Production], thorough: bool) -> Parsed | None:
        """The cheaper kinds of move come first, and a large gain ends the step."""
        large = state.bits - LARGE_GAIN_BITS
        if better := self.first_better(self._blamed(state), state, 3):
            return better
        wider = self.priced(self._generalisations(state), state, banned, lazily=True)
        if wider and wider[0][0] < self.objective.bits(state.draft) - LARGE_GAIN_BITS:
            better = self.first_better([draft for _, draft in wider[:2]], state, 2)
            if better and better.bits < large:
                return better
        narrower = self.priced(self._specialisations(state), state, banned, lazily=True)
        drafts = [draft for _, draft in sorted(wider + narrower, key=itemgetter(0))]
        better = self.first_better(drafts[:TRIES], state, 3)
        if better and better.bits < large:
            return better
        better = self.first_better(self._repairs(state), better or state, 2) or better
        if better or not thorough:
            return better
        wider = self.priced(self._generalisations(state), state)
        narrower = self.priced(self._specialisations(state), state)
        guesses = list(speculations(state.draft))
        self.random.shuffle(guesses)
        last = [draft for _, draft in narrower[:3] + wider[:LAST_TRIES]]
        return self.first_better(last + guesses[: 2 * LAST_TRIES], state, 1)

    def _generalisations(self, state: Parsed) -> Iterator[Moves]:
        return generalisations(state.draft, self.objective.evidence.brackets, self.random)

    def _specialisations(self, state: Parsed) -> Iterator[Moves]:
        return chain(specialisations(state.draft, state.trees), inlinings(state.draft, state.trees))

    def _blamed(self, state: Parsed) -> list[Draft]:
        """The moves at the places where negatives do what no sentence does."""
        blame: Counter[Place] = Counter()
        for place, used in state.wrong_trees.used.items():
            blame[place] += sum(
                n for body, n in used.items() if body not in state.trees.used[place]
            )
        drafts = []
        for place, times in (+blame).most_common(4):
            moves = self.priced(specialisations(state.draft, state.trees, [place]), state)
            hope = self.objective.bits(state.draft) + self.objective.negative_bits * times
            drafts += [draft for bits, draft in moves[:3] if bits < hope]
        return drafts

    def priced(
        self,
        moves: Iterable[Moves],
        state: Parsed,
        banned: Collection[Production] = (),
        lazily: bool = False,
    ) -> Priced:
        """The distinct drafts with their bits by their counts, the cheapest first.

        `lazily`, moves that were far worse than the best are left out, as most still will be.
        """
        kept, now = self.objective.evidence.kept, self.objective.bits(state.draft)
        priced: dict[frozenset[Production], tuple[float, Draft]] = {}
        bar = HOPELESS_BITS
        for key, drafts in sorted(moves, key=lambda each: self._changes.get(each[0], -math.inf)):
            if self.is_over:
                break
            is_hopeless = lazily and self._changes.get(key, -math.inf) > bar
            if is_hopeless and self.random.random() > RETRY_CHANCE:
                continue
            change = math.inf
            for draft in drafts:
                rules = frozenset(draft := tidied(draft, kept))
                if rules != state.draft.keys() and rules.isdisjoint(banned):
                    if rules not in priced:
                        priced[rules] = self.objective.bits(draft), draft
                    change = min(change, priced[rules][0] - now)
            self._changes[key] = change
            bar = min(bar, HOPELESS_BITS + 0.75 * change)
        return sorted(priced.values(), key=itemgetter(0))

    def _repairs(self, state: Parsed) -> Iterator[Draft]:
        """With the long, rare rules replaced by the smallest that still cover their sentences."""
        long = {r: uses for r, uses in state.draft.items() if len(r[1]) > 3 and r[0] != TOP}
        rare = (tuple(rule for rule in long if long[rule] <= most) for most in (1, 3))
        for rules in dict.fromkeys(rare):
            if rules and (draft := self.without(state, rules)):
                yield draft

    def without(self, state: Parsed, gone: Collection[Production]) -> Draft | None:
        """With the smallest other rules that cover the sentences which used these."""
        rest = {rule: uses for rule, uses in state.draft.items() if rule not in gone}
        indices = {index for index, rule in enumerate(state.rules) if rule in gone}
        pairs = zip(self.objective.evidence.sentences, state.derivations, strict=True)
        affected = [tokens for tokens, rules in pairs if not indices.isdisjoint(rules)]
        return patched(rest, affected, self.objective)

    def first_better(self, drafts: Iterable[Draft], state: Parsed, at_once: int) -> Parsed | None:
        """The best of the first `at_once` drafts among which one is better than `state`."""
        drafts, bar = iter(drafts), state.bits - LEAST_GAIN_BITS
        while (some := list(islice(drafts, at_once))) and not self.is_over:
            found = filter(None, map(self.objective.parsed, some))
            best = min(found, key=attrgetter("bits"), default=None)
            if best and best.bits < bar and not best.is_settled:
                best = self.settled(best.draft)
            if best and best.bits < bar:
                return best
        return None
