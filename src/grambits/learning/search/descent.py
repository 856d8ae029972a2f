"""Improve a grammar by greedy local search, until no move lowers the objective.

A step prices some thousands of moves from the counts of the rules alone, makes the best few, and
parses the corpus again. The step is kept only if that parse confirms the gain. For example:

    S -> a x c | a y c | b x d | b y d
    S -> a N c | b N d        N -> x | y        after one step
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random

from grambits.learning.brackets import Brackets
from grambits.learning.lexing.roles import Roles
from grambits.learning.parsing import (
    Matches,
    ParseTree,
    RuleUsage,
    Slot,
    TokenParser,
    slots_of,
    usage_in,
)
from grambits.learning.pricing.bits import SearchCosts
from grambits.learning.rules import Move, RuleCounts, edited, summed, tidied
from grambits.learning.search.generalising import generalisations
from grambits.learning.search.lengths import length_bits
from grambits.learning.search.phrases import PhraseBoundaries
from grambits.learning.search.prices import Prices
from grambits.learning.search.specialising import (
    specialisations,
    with_separate_ends,
    without_repeats,
)

NEGATIVE_BITS = 25.0
"""The penalty for each invalid sentence that a grammar derives."""

LEAST_GAIN_BITS = 0.1

BATCH_SHARE = 0.5
"""A step makes further moves while they gain at least this share of what its first move gained."""

TRIALS = 6
"""Before a descent ends, it tries this many moves that seem to lose, since a parse may gain."""

WORK_PER_TOKEN, WORK_PER_MOVE, WORK_PER_SYMBOL, WORK_PER_CALL = 3, 10, 20, 1500
PASSES_TO_LIST_MOVES = 7
"""Rough costs of the operations. They stand in for time, so that a seed gives one result."""


@dataclass(frozen=True)
class TrainingSet:
    """The sentences that a grammar must derive, and the `negatives` that it should not.

    A sentence is a string of terminals.
    """

    matches: Matches
    brackets: Brackets
    sentences: Sequence[str]
    negatives: Sequence[str] = ()
    roles: Roles = field(default_factory=dict)
    is_cut_off: bool = False
    """Whether the sentences seem to have been chosen under a limit on their length."""


@dataclass
class Parsed:
    """A grammar with the trees of the sentences, from which its counts come."""

    counts: RuleCounts
    bits: float
    trees: Sequence[ParseTree]
    usage: RuleUsage
    blamed: Sequence[Collection[Slot]]
    """For each negative that is derived, the slots where it uses a rule that no sentence does."""


@dataclass
class Clock:
    """The limits of a search. Work is counted alike on any machine. `deadline` is real time."""

    most_work: int
    deadline: float
    work: int = 0

    @property
    def is_over(self) -> bool:
        return self.work > self.most_work or time.time() > self.deadline

    def spend(self, counts: RuleCounts, tokens: int = 0, moves: int = 0, passes: int = 1) -> None:
        """Count the work of parsing tokens, pricing moves and passing over the rules."""
        self.work += WORK_PER_TOKEN * tokens + WORK_PER_MOVE * moves + WORK_PER_CALL
        self.work += WORK_PER_SYMBOL * passes * sum(map(len, counts))


@dataclass
class Descent:
    """A greedy search. Its results depend only on `random`, unless the deadline is reached."""

    evidence: TrainingSet
    costs: SearchCosts
    random: Random
    clock: Clock
    boundaries: PhraseBoundaries
    optima: set[float] = field(default_factory=set, init=False)
    """The bits of the grammars at which a descent has ended. Many descents return to one."""

    def parsed(self, counts: RuleCounts) -> Parsed | None:
        """Parse the sentences, and return the rules that they use, or None if one has no parse."""
        evidence = self.evidence
        # An empty text is taken to be invalid, unless it is a sample.
        negatives = [*evidence.negatives, *([] if "" in evidence.sentences else [""])]
        while True:
            counts = tidied(counts)
            self.clock.spend(counts, tokens=sum(map(len, chain(evidence.sentences, negatives))))
            parser = TokenParser(counts, evidence.matches)
            trees = list(filter(None, parser.trees(evidence.sentences)))
            if len(trees) < len(evidence.sentences):
                return None
            usage = usage_in(trees)
            used = summed(chain.from_iterable(rules.items() for rules in usage.by_slot.values()))
            # Parse again if the rules need tidying, or if a negative might use one that is gone.
            if tidied(used) is used and (len(used) == len(counts) or not evidence.negatives):
                break
            counts = used
        blamed = [_blamed(tree, usage) for tree in parser.trees(negatives) if tree]
        bits = Prices(used, self.costs).bits + NEGATIVE_BITS * len(blamed)
        if evidence.is_cut_off:
            bits -= length_bits(used, evidence.matches, evidence.sentences)
        return Parsed(used, bits, trees, usage, blamed)

    def descended(self, state: Parsed) -> Parsed:
        """Return the grammar at which no step gains, or the one reached when time is up."""
        failed: set[Move] = set()
        while not self.clock.is_over and round(state.bits, 3) not in self.optima:
            if better := self._step(state, failed):
                state = better
            else:
                self.optima.add(round(state.bits, 3))
        return state

    def _priced_moves(self, state: Parsed, prices: Prices, failed: set[Move]) -> dict[Move, float]:
        """Return the moves that apply, with the bits that each should add. The best come first."""
        counts, usage = state.counts, state.usage
        narrowing = list(specialisations(counts, usage.by_slot))
        moves: list[Move] = [move for _, move in narrowing]
        moves += generalisations(counts, self.evidence.brackets, self.boundaries, self.random)
        moves += without_repeats(counts, usage.repeating)
        moves += with_separate_ends(counts, usage.firsts, usage.lasts)
        self.clock.spend(counts, moves=len(moves), passes=PASSES_TO_LIST_MOVES)
        priced = prices.of([move for move in dict.fromkeys(moves) if move not in failed])
        if state.blamed:
            # A move that narrows a blamed slot is expected to rule that negative out.
            blames = Counter(map(frozenset, state.blamed))
            for move, slots in {move: slots for slots, move in narrowing}.items():
                if move in priced:
                    ruled_out = (n for blamed, n in blames.items() if not blamed.isdisjoint(slots))
                    priced[move] -= NEGATIVE_BITS * sum(ruled_out)
        useful = [move for move, bits in priced.items() if LEAST_GAIN_BITS < abs(bits) < math.inf]
        return {move: priced[move] for move in sorted(useful, key=priced.__getitem__)}

    def _step(self, state: Parsed, failed: set[Move]) -> Parsed | None:
        """Return a better grammar or None. Try a batch of moves, and then single moves."""
        prices = Prices(state.counts, self.costs)
        priced = self._priced_moves(state, prices, failed)
        gains = [move for move, bits in priced.items() if bits < 0]
        if len(gains) > 1 and (better := self._better(self._batch(state, prices, gains), state)):
            return better
        tried, losses = [], 0
        for move, bits in priced.items():
            counts = edited(state.counts, prices.as_edit(move))
            if counts in tried:
                continue
            if losses == TRIALS or self.clock.is_over:
                break
            if better := self._better(counts, state):
                return better
            tried.append(counts)
            failed.add(move)
            if bits > 0:
                losses += 1
        return None

    def _batch(self, state: Parsed, prices: Prices, moves: list[Move]) -> RuleCounts:
        """Return the grammar after the best move, and after the others that still gain enough."""
        counts, threshold = state.counts, None
        while moves and not self.clock.is_over:
            priced = prices.of(moves)
            if not priced:
                break
            best = min(priced, key=priced.__getitem__)
            if threshold is None:
                threshold = min(BATCH_SHARE * priced[best], -LEAST_GAIN_BITS)
            if priced[best] > threshold:
                break
            counts = edited(counts, prices.as_edit(best))
            moves = [move for move in priced if priced[move] <= threshold and move != best]
            prices = Prices(counts, self.costs)
            self.clock.spend(counts, moves=len(moves), passes=0)
        return counts

    def _better(self, counts: RuleCounts, state: Parsed) -> Parsed | None:
        """Return the parsed grammar if it derives the sentences and beats `state`."""
        parsed = self.parsed(counts) if counts != state.counts else None
        return parsed if parsed and parsed.bits < state.bits - LEAST_GAIN_BITS else None


def _blamed(tree: ParseTree, usage: RuleUsage) -> list[Slot]:
    """Return the slots where the tree uses a rule that no sentence uses there."""
    pairs = zip(slots_of(tree), tree, strict=True)
    return [slot for (slot, _), node in pairs if node.rule not in usage.by_slot.get(slot, ())]
