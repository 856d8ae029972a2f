"""Improve a grammar step by step, until no move lowers the objective.

A step prices some thousands of moves by their counts, makes the best few, and parses the corpus
again. It is kept only if the objective has really fallen.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random

from grambits.learning.pricing.bits import Costs
from grambits.learning.search.brackets import Brackets
from grambits.learning.search.generalising import LONGEST_SEQUENCE, generalisations
from grambits.learning.search.objective import objective
from grambits.learning.search.parsing import (
    Matches,
    Slot,
    TokenParser,
    Tree,
    Usage,
    slots_of,
    usage_in,
)
from grambits.learning.search.phrases import Edges
from grambits.learning.search.prices import Prices
from grambits.learning.search.rules import (
    Counts,
    Move,
    edited,
    renaming,
    summed,
    tidied,
)
from grambits.learning.search.specialising import specialisations, with_own_ends, without_repeats

NEGATIVE_BITS = 25.0
"""What a grammar pays for each negative that it derives."""

LEAST_GAIN_BITS = 0.1

BATCH_SHARE = 0.5
"""A step goes on making moves as long as they gain this share of what its first move gained."""

TRIALS = 6
"""Before a descent ends, so many moves are tried one by one, since parsing may show a gain."""


MOST_WORK = 10_000_000
"""On text with little structure, a descent would gain a few bits a step for minutes."""

WORK_PER_TOKEN, WORK_PER_MOVE, WORK_PER_SYMBOL, WORK_PER_CALL = 3, 10, 20, 1500
PASSES_TO_LIST_MOVES = 7
"""These are rough. They only stand in for the clock, so that a seed gives one result."""


@dataclass(frozen=True)
class Evidence:
    """What a grammar has to explain. A sentence is a string of terminals."""

    matches: Matches
    brackets: Brackets
    sentences: Sequence[str]
    delimiters: Collection[str] = ()
    negatives: Sequence[str] = ()


@dataclass
class Parsed:
    """A grammar whose counts come from parsing the evidence."""

    counts: Counts
    bits: float
    usage: Usage
    blamed: Sequence[Collection[Slot]] = field(default_factory=list)
    """For each negative that it derives, the slots where that does what no sentence does."""


class Search:
    """It depends only on `random`, unless it reaches the `deadline`, a time since the epoch."""

    def __init__(self, evidence: Evidence, weight: float, random: Random, deadline: float) -> None:
        self.evidence, self.random, self.deadline = evidence, random, deadline
        self.edges = Edges.of(
            evidence.sentences, evidence.matches, evidence.brackets, evidence.delimiters
        )
        self.negatives = [*evidence.negatives, *([] if "" in evidence.sentences else [""])]
        """An empty text is taken to be invalid, unless it is a sample."""
        self.work = 0
        """A measure of the time spent that is the same on any machine."""
        self.failed: set[Move] = set()
        self.longest = LONGEST_SEQUENCE
        self.costs = objective(evidence.matches, weight, sum(map(len, evidence.sentences)))
        self.widenings: list[Move] = [
            renaming(token, terminal)
            for terminal, tokens in evidence.matches.items()
            for token in tokens
            if token != terminal
        ]

    @property
    def is_over(self) -> bool:
        """Return whether the deadline has passed, or the most work is spent."""
        return time.time() > self.deadline or self.work > MOST_WORK

    def parsed(self, counts: Counts) -> Parsed | None:
        """Return the grammar that its own derivations use, or None if it misses a sentence."""
        evidence = self.evidence
        while True:
            counts = tidied(counts)
            self._spend(counts, tokens=sum(map(len, chain(evidence.sentences, self.negatives))))
            parser = TokenParser(counts, evidence.matches)
            trees = list(filter(None, parser.trees(evidence.sentences)))
            if len(trees) < len(evidence.sentences):
                return None
            usage = usage_in(trees)
            used = summed(chain.from_iterable(rules.items() for rules in usage.by_slot.values()))
            if tidied(used) is used and (len(used) == len(counts) or not evidence.negatives):
                break
            counts = used
        blamed = [_blamed(tree, usage) for tree in parser.trees(self.negatives) if tree]
        bits = Prices(used, self.costs).bits + NEGATIVE_BITS * len(blamed)
        return Parsed(used, bits, usage, blamed)

    def descended(self, state: Parsed) -> Parsed:
        """Return the grammar at which no step gains, or the one reached by the deadline."""
        while not self.is_over and (better := self._step(state)):
            state = better
        return state

    def detour(self, counts: Counts, costs: Costs, longest: int = LONGEST_SEQUENCE) -> Counts:
        """Return the grammar after a descent under other costs, or with shorter sequences."""
        usual, self.costs, self.longest, self.failed = self.costs, costs, longest, set()
        if state := self.parsed(counts):
            counts = self.descended(state).counts
        self.costs, self.longest, self.failed = usual, LONGEST_SEQUENCE, set()
        return counts

    def priced_moves(self, state: Parsed, prices: Prices) -> dict[Move, float]:
        """Return the moves that apply, with the bits that each should add. The best come first."""
        is_first_stage = self.longest < LONGEST_SEQUENCE
        narrowing = [] if is_first_stage else [*specialisations(state.counts, state.usage.by_slot)]
        moves: list[Move] = [*self.widenings, *(move for _, move in narrowing)]
        moves += generalisations(
            state.counts, self.evidence.brackets, self.edges, self.longest, self.random
        )
        moves += without_repeats(state.counts, state.usage.repeating)
        moves += with_own_ends(state.counts, state.usage.firsts, state.usage.lasts)
        self._spend(state.counts, moves=len(moves), passes=PASSES_TO_LIST_MOVES)
        priced = prices.of([move for move in dict.fromkeys(moves) if move not in self.failed])
        if state.blamed:
            by_slots = Counter(map(frozenset, state.blamed))
            refused = {
                move: sum(n for blamed, n in by_slots.items() if not blamed.isdisjoint(slots))
                for slots, move in narrowing
            }
            for move in refused.keys() & priced.keys():
                priced[move] -= NEGATIVE_BITS * refused[move]
        useful = [move for move, bits in priced.items() if LEAST_GAIN_BITS < abs(bits) < math.inf]
        return {move: priced[move] for move in sorted(useful, key=priced.__getitem__)}

    def _spend(self, counts: Counts, tokens: int = 0, moves: int = 0, passes: int = 1) -> None:
        """Count the work of parsing tokens, pricing moves and passing over the rules."""
        self.work += WORK_PER_TOKEN * tokens + WORK_PER_MOVE * moves + WORK_PER_CALL
        self.work += WORK_PER_SYMBOL * passes * sum(map(len, counts))

    def _step(self, state: Parsed) -> Parsed | None:
        """Return a better grammar, from a batch of moves or else from one, if any is found."""
        prices = Prices(state.counts, self.costs)
        priced = self.priced_moves(state, prices)
        gains = [move for move, bits in priced.items() if bits < 0]
        if len(gains) > 1 and (better := self._better(self._batch(state, prices, gains), state)):
            return better
        tried, losses = [], 0
        for move, bits in priced.items():
            counts = edited(state.counts, prices.as_edit(move))
            if counts in tried:
                continue
            if losses == TRIALS or self.is_over:
                break
            if better := self._better(counts, state):
                return better
            tried.append(counts)
            self.failed.add(move)
            losses += bits > 0
        return None

    def _batch(self, state: Parsed, prices: Prices, moves: list[Move]) -> Counts:
        """Return the grammar after the best move, and after each other that still gains enough."""
        counts, bar = state.counts, None
        while moves and not self.is_over:
            priced = prices.of(moves)
            if not priced:
                break
            best = min(priced, key=priced.__getitem__)
            bar = bar or min(BATCH_SHARE * priced[best], -LEAST_GAIN_BITS)
            if priced[best] > bar:
                break
            counts = edited(counts, prices.as_edit(best))
            moves = [move for move in priced if priced[move] <= bar and move != best]
            prices = Prices(counts, self.costs)
            self._spend(counts, moves=len(moves), passes=0)
        return counts

    def _better(self, counts: Counts, state: Parsed) -> Parsed | None:
        """Return the parsed grammar if it derives the sentences and beats `state`."""
        parsed = self.parsed(counts) if counts != state.counts else None
        return parsed if parsed and parsed.bits < state.bits - LEAST_GAIN_BITS else None


def _blamed(tree: Tree, usage: Usage) -> list[Slot]:
    """Return the slots where the tree uses a rule that no sentence uses there."""
    pairs = zip(slots_of(tree), tree, strict=True)
    return [slot for (slot, _), node in pairs if node.rule not in usage.by_slot.get(slot, ())]
