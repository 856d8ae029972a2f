"""Improve a draft move by move, and shake it when no move helps."""

from __future__ import annotations

import math
import time
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter, itemgetter
from random import Random

from grambits.learning.search.drafts import (
    TOP,
    Draft,
    Production,
    alternatives,
    reachable_from,
    tidied,
)
from grambits.learning.search.generalising import generalisations
from grambits.learning.search.objective import NEGATIVE_BITS, Objective, Parsed
from grambits.learning.search.patching import patched
from grambits.learning.search.specialising import flattened, inlinings, specialisations, symbol_at
from grambits.learning.search.speculating import speculations
from grambits.learning.search.trees import Place

PAIRS = 30
"""So many pairs of stretches are tried in one step."""

TRIES = 9
"""So many of the drafts that look best by their counts are parsed, three at a time."""

LAST_TRIES = 30
NEAR_RECORD_BITS = 15.0
"""A draft that is nearly the best is not given up before so many more moves, and speculations."""

LEAST_GAIN_BITS, LARGE_GAIN_BITS = 0.3, 15.0

Priced = list[tuple[float, Draft]]


class Search:
    """It stops early at `deadline`, a time since the epoch, and else depends only on `random`."""

    def __init__(self, objective: Objective, random: Random, deadline: float = math.inf) -> None:
        self.objective, self.random, self.deadline = objective, random, deadline
        self._stuck: set[float] = set()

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
        """Each better draft in turn. `banned` rules come back only when nothing else helps."""
        while round(state.bits, 6) not in self._stuck and time.time() < self.deadline:
            is_near = not banned and state.bits < record + NEAR_RECORD_BITS
            if better := self._step(state, banned, thorough=is_near):
                yield (state := better)
            elif banned:
                banned = ()
            else:
                self._stuck.add(round(state.bits, 6))

    def tightened(self, state: Parsed, odds_bits: float) -> Parsed:
        """With every regularity that the corpus never breaks, against odds of so many bits."""
        while True:
            bodies, trees = alternatives(state.draft), state.trees
            bar = self.objective.choice_bits(bodies) - odds_bits
            lacking = [p for p, used in trees.used.items() if len(used) < len(bodies[symbol_at(p)])]
            moves = self._priced(specialisations(state.draft, trees, lacking), state)
            likely = [d for _, d in moves if self.objective.choice_bits(alternatives(d)) < bar]
            if (better := self._first(likely[:TRIES], state, 1)) is None:
                return state
            state = better

    def perturbed(self, state: Parsed) -> tuple[Parsed, list[Production]]:
        """A worse draft nearby, and the rules that were taken out to get it."""
        random, draft, evidence = self.random, state.draft, self.objective.evidence
        if random.random() < 0.5:
            moves = self._priced(
                chain(self._generalisations(state), self._specialisations(state)), state
            )
            perturbed = moves[int(len(moves) * random.random() ** 3)][1] if moves else None
            return self.settled(perturbed) or state, []
        gone = self._some_rules(draft)
        if len(gone) < len(draft) / 3 and random.random() < 0.6:
            perturbed = self._without(state, gone)
        else:
            flat = evidence.brackets.cut(flattened(state.trees, gone), random.random() < 0.3)
            perturbed = tidied(flat, evidence.kept)
        return self.settled(perturbed) or state, gone

    def _some_rules(self, draft: Draft) -> list[Production]:
        random, rules = self.random, [rule for rule in draft if rule[0] != TOP]
        head, body = rule = random.choice(rules)
        symbol, below = random.choice(body or head), reachable_from(draft, head)
        options = [
            [rule],
            [rule],
            [other for other in rules if other[0] == head],
            [each for each in rules if each == rule or (each[0] == head and random.random() < 0.5)],
            [other for other in rules if other == rule or symbol in other[1]],
            [other for other in rules if other[0] in below],
        ]
        return random.choice(options)

    def _step(self, state: Parsed, banned: Collection[Production], thorough: bool) -> Parsed | None:
        """The cheaper kinds of move come first, and a large gain ends the step."""
        large = state.bits - LARGE_GAIN_BITS
        if better := self._first(self._blamed(state), state, 3):
            return better
        wider = self._priced(self._generalisations(state), state, banned)
        if wider and wider[0][0] < self.objective.bits(state.draft) - LARGE_GAIN_BITS:
            better = self._first([draft for _, draft in wider[:2]], state, 2)
            if better and better.bits < large:
                return better
        narrower = self._priced(self._specialisations(state), state, banned)
        drafts = [draft for _, draft in sorted(wider + narrower, key=itemgetter(0))]
        better = self._first(drafts[:TRIES], state, 3)
        if better and better.bits < large:
            return better
        better = self._first(self._repairs(state), better or state, 2) or better
        if better or not thorough:
            return better
        bets = list(speculations(state.draft))
        self.random.shuffle(bets)
        last = [draft for _, draft in wider[3:LAST_TRIES]] + bets[: 2 * LAST_TRIES]
        return self._first(last, state, 1)

    def _generalisations(self, state: Parsed) -> Iterator[Draft]:
        return generalisations(state.draft, self.objective.evidence.brackets, PAIRS, self.random)

    def _specialisations(self, state: Parsed) -> Iterator[Draft]:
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
            moves = self._priced(specialisations(state.draft, state.trees, [place]), state)
            hope = self.objective.bits(state.draft) + NEGATIVE_BITS * times
            drafts += [draft for bits, draft in moves[:3] if bits < hope]
        return drafts

    def _priced(
        self, drafts: Iterable[Draft], state: Parsed, banned: Collection[Production] = ()
    ) -> Priced:
        """The distinct drafts with their bits by their counts, the cheapest first."""
        kept = self.objective.evidence.kept
        distinct = {frozenset(tidy := tidied(draft, kept)): tidy for draft in drafts}
        distinct.pop(frozenset(state.draft), None)
        allowed = [draft for rules, draft in distinct.items() if rules.isdisjoint(banned)]
        return sorted(
            zip(map(self.objective.bits, allowed), allowed, strict=True), key=itemgetter(0)
        )

    def _repairs(self, state: Parsed) -> Iterator[Draft]:
        """With the long, rare rules replaced by the smallest that still cover their sentences."""
        long = {r: uses for r, uses in state.draft.items() if len(r[1]) > 3 and r[0] != TOP}
        rare = (tuple(rule for rule in long if long[rule] <= most) for most in (1, 3))
        for rules in dict.fromkeys(rare):
            if rules and (draft := self._without(state, rules)):
                yield draft

    def _without(self, state: Parsed, gone: Collection[Production]) -> Draft | None:
        rest = {rule: uses for rule, uses in state.draft.items() if rule not in gone}
        indices = {index for index, rule in enumerate(state.rules) if rule in gone}
        pairs = zip(self.objective.evidence.sentences, state.derivations, strict=True)
        return patched(
            rest, [s for s, rules in pairs if not indices.isdisjoint(rules)], self.objective
        )

    def _first(self, drafts: Iterable[Draft], state: Parsed, at_once: int) -> Parsed | None:
        """The best of the first `at_once` drafts among which one is better than `state`."""
        drafts, bar = iter(drafts), state.bits - LEAST_GAIN_BITS
        while (some := list(islice(drafts, at_once))) and time.time() < self.deadline:
            found = filter(None, map(self.objective.parsed, some))
            best = min(found, key=attrgetter("bits"), default=None)
            if best and best.bits < bar and not best.is_settled:
                best = self.settled(best.draft)
            if best and best.bits < bar:
                return best
        return None
