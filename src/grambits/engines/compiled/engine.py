"""Run the chart's kernels: choose a semiring for each sentence, and give them enough memory."""

from __future__ import annotations

import math
import threading
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from grambits import limits
from grambits.base.algebra.semirings import COUNT, SUM
from grambits.base.arrays import Float64s, Int32s, starts
from grambits.base.jit.decorators import call_kernel, release
from grambits.engines.automaton import LalrAutomaton
from grambits.engines.compiled import deterministic, kernels
from grambits.engines.compiled.chart import GAVE_UP, ChartBatch
from grambits.engines.compiled.deterministic import LalrRules, Stacks
from grambits.engines.compiled.kernels import KernelResults
from grambits.engines.compiled.outside import OutsideQuery
from grambits.engines.compiled.semirings import (
    Cheapest,
    CompiledSemiring,
    Probabilities,
    SummedCosts,
)
from grambits.engines.compiled.tables import expansions, tables
from grambits.engines.compiled.workspace import (
    Room,
    Workspace,
    WorkspaceFull,
    least_room,
    size_in_bytes,
    workspace,
)
from grambits.engines.lookahead import Lookahead
from grambits.engines.problem import Analysis, ChartTooLarge, Count, Outcome, Tokens, too_many_steps
from grambits.engines.trie import Trie
from grambits.engines.uses import joined
from grambits.engines.weights import SMALL_COUNT, Purpose, weigh

ONE_LANE, MANY_LANES = (0,), (0,) * 8

# Rows of many lanes are faster when items of many origins are alive at once, but they multiply the
# memory of a deterministic parse. So a long sentence is first tried with one lane, and gets many
# only if that takes much work for each token.
LONGEST_SHORT_SENTENCE = 200
SPARSE_PATIENCE, SPARSE_WORK_PER_TOKEN = 200_000, 500

STEPS_PER_TOKEN = 32
"""The automaton has room for this many rules a token. Memory that is not touched costs nothing."""

MakeExtra = Callable[[list[int]], object]
"""Given the indices of a batch's sentences, makes the last argument of `derive` or `expect`."""

_FILLED_TOGETHER = ["cells", "spans", "tape"]


class Attempt(NamedTuple):
    """A way to parse the sentences of at least `shortest` tokens. `ChartBatch` has the limits."""

    semiring: CompiledSemiring
    shortest: int = 0
    patience: int = limits.CHART_PATIENCE
    most_work_per_token: int = limits.CHART_OPERATIONS


def _if_sparse(semiring: CompiledSemiring) -> Attempt:
    """Return an attempt on long sentences that soon gives up if the chart is dense."""
    return Attempt(semiring, LONGEST_SHORT_SENTENCE + 1, SPARSE_PATIENCE, SPARSE_WORK_PER_TOKEN)


# A sentence goes to the first attempt that takes its length, and to the next if that gives up.
FOR_BEST = (_if_sparse(Cheapest(ONE_LANE)), Attempt(Cheapest(MANY_LANES)))
FOR_SUM = (
    _if_sparse(SummedCosts(ONE_LANE)),
    Attempt(Probabilities(MANY_LANES)),
    Attempt(SummedCosts(ONE_LANE)),
)
FOR_COUNTS = Attempt(Probabilities(ONE_LANE))


@dataclass
class Round:
    """What one call of a kernel found for the sentences at `indices`."""

    indices: list[int]
    results: KernelResults
    steps: Int32s

    @property
    def given_up(self) -> list[int]:
        return list(compress(self.indices, (self.results.costs == GAVE_UP).tolist()))


@dataclass
class ChartRound(Round):
    semiring: CompiledSemiring
    space: Workspace


class CompiledEngine:
    """Parses with the weights for one purpose. Threads may share it: each has its own memory."""

    def __init__(self, trie: Trie, lookahead: Lookahead, purpose: Purpose) -> None:
        self.problem, self.weights = trie.problem, weigh(trie, purpose)
        self.empty_cost = 0.0 if purpose == "count" else self.weights.empty[trie.problem.start]
        self.attempts = FOR_SUM if self.weights.semiring is SUM else FOR_BEST
        self.tables, self.costs = tables(trie, lookahead, self.weights)
        if purpose == "posteriors":  # A shortcut would skip the nodes that are asked about.
            self.tables = self.tables._replace(has_tail_calls=False)
        self.expansions = expansions(trie, self.weights) if purpose == "derivation" else None
        self._spaces: dict[tuple[object, ...], Workspace] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_spaces": {}}

    def parse(
        self, sentences: Sequence[Tokens], automaton: LalrAutomaton | None = None
    ) -> list[Outcome]:
        return _outcomes(self._rounds(kernels.total, sentences, automaton), len(sentences))

    def analyses(
        self, sentences: Sequence[Tokens], automaton: LalrAutomaton | None = None
    ) -> list[Analysis]:
        found: dict[int, Analysis] = {}
        for round_ in self._rounds(kernels.derive, sentences, automaton, lambda _: self.expansions):
            indices, results = round_.indices, round_.results
            steps = array("i", round_.steps[: results.step_ends[-1]].tobytes())
            terminals = array("i", results.terminals.tobytes())
            columns = (
                results.step_ends.tolist(),
                results.reached.tolist(),
                results.alternatives.tolist(),
            )
            start = first_token = 0
            for index, end, reached, alternatives in zip(indices, *columns, strict=True):
                matched = terminals[first_token : first_token + reached] if end > start else ()
                found[index] = Analysis(steps[start:end][::-1], matched, reached, alternatives > 0)
                start, first_token = end, first_token + len(sentences[index])
        return [found[index] for index in range(len(sentences))]

    def counts(self, sentences: Sequence[Tokens]) -> list[Count | None]:
        """Return each sentence's number of derivations, or None if it is empty or that is large."""
        # The kernel returns minus the logarithm of the count, as it would for a probability.
        results, _ = self._run(kernels.total, FOR_COUNTS, sentences, None)
        rows = zip(sentences, results.costs.tolist(), results.reached.tolist(), strict=True)
        return [
            (round(2**-cost), reached) if tokens and -cost < math.log2(SMALL_COUNT) else None
            for tokens, cost, reached in rows
        ]

    def expectations(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], labels: Int32s | None = None
    ) -> tuple[list[Outcome], Float64s, Float64s]:
        """Return the outcomes, the expected uses of each entry of `costs`, and the posteriors.

        The posteriors are empty without `labels`: see `OutsideQuery`.
        """
        uses, positions = np.zeros(len(self.costs)), len(sentences[0]) + 1
        labels = np.zeros(0, np.int32) if labels is None else labels
        label_count = int(labels.max(initial=-1)) + 1
        posteriors = np.empty((positions, positions, label_count))

        def new_query(indices: list[int]) -> OutsideQuery:
            posteriors.fill(0)
            batch_repeats = np.array([repeats[index] for index in indices], float)
            return OutsideQuery(batch_repeats, label_count, labels, posteriors)

        rounds = self._in_chart(kernels.expect, sentences, range(len(sentences)), new_query)
        for round_ in rounds:
            inside, outside = round_.space.values[: len(uses)], round_.space.notes[: len(uses)]
            if type(round_.semiring) is Probabilities:
                uses += inside * outside
            else:
                uses += np.exp2(-inside - outside)
        return _outcomes(rounds, len(sentences)), uses, posteriors

    def _rounds(
        self,
        kernel: Callable[..., None],
        sentences: Sequence[Tokens],
        automaton: LalrAutomaton | None,
        extra: MakeExtra | None = None,
    ) -> Sequence[Round]:
        """Try the automaton, if there is one, and then the chart on the sentences that are left."""
        if automaton is None:
            return self._in_chart(kernel, sentences, range(len(sentences)), extra)
        first = self._in_automaton(automaton, sentences)
        return [first, *self._in_chart(kernel, sentences, first.given_up, extra)]

    def _in_automaton(self, automaton: LalrAutomaton, sentences: Sequence[Tokens]) -> Round:
        batch = ChartBatch(joined(sentences), starts(sentences), 0, 0, 0)
        room = min(STEPS_PER_TOKEN * (len(batch.tokens) + len(sentences)), limits.DERIVATION_STEPS)
        stacks = Stacks(room, self.expansions is not None, *np.empty((3, room), np.int32))
        results = self._blank_results(batch)
        call_kernel(
            deterministic.run, (), automaton, self.tables, self.rules, stacks, batch, results
        )
        return Round(list(range(len(sentences))), results, stacks.steps)

    def _in_chart(
        self,
        kernel: Callable[..., None],
        sentences: Sequence[Tokens],
        wanted: Iterable[int],
        extra: MakeExtra | None,
    ) -> list[ChartRound]:
        """Parse the sentences at the wanted indices, with one attempt after another."""
        rounds, left = [], set(wanted)
        for attempt in self.attempts:
            indices = sorted(i for i in left if len(sentences[i]) >= attempt.shortest)
            if indices:
                batch = [sentences[index] for index in indices]
                make_extra = partial(extra, indices) if extra else None
                results, space = self._run(kernel, attempt, batch, make_extra)
                rounds.append(ChartRound(indices, results, space.steps, attempt.semiring, space))
                left = left.difference(indices).union(rounds[-1].given_up)
        if left:
            raise ChartTooLarge(sentences[min(left)], f"{limits.CHART_OPERATIONS:,} operations")
        return rounds

    @cached_property
    def rules(self) -> LalrRules:
        bodies, matches = self.problem.bodies, self.costs[self.tables.match_weights :]
        return LalrRules(starts(bodies), joined(bodies), np.array(self.weights.rules), matches)

    def _blank_results(self, batch: ChartBatch) -> KernelResults:
        count = len(batch.starts) - 1
        costs = np.full(count, self.empty_cost)  # The kernels pass over empty sentences.
        reached, step_ends, alternatives = np.zeros((3, count), np.int32)
        return KernelResults(costs, reached, step_ends, alternatives, np.empty_like(batch.tokens))

    def _run(
        self,
        kernel: Callable[..., None],
        attempt: Attempt,
        sentences: Sequence[Tokens],
        extra: Callable[[], object] | None,
    ) -> tuple[KernelResults, Workspace]:
        """Run a kernel on a batch. Whenever it runs out of room, run it again with more."""
        work = attempt.patience, limits.CHART_OPERATIONS, attempt.most_work_per_token
        batch = ChartBatch(joined(sentences), starts(sentences), *work)
        semiring, results, has_notes = (
            attempt.semiring,
            self._blank_results(batch),
            extra is not None,
        )
        longest, width = max(map(len, sentences)), len(semiring.lanes)
        key = (threading.get_ident(), kernel, attempt)
        space = self._spaces.pop(key, None)
        room = least_room(self.tables, longest, len(batch.tokens) if has_notes else 0, width)
        if space:
            room = Room(*map(max, room, space.room))
        while True:
            if not space or len(space.page_of) <= longest:
                constants = self.costs
                if type(semiring) is Probabilities and self.weights.semiring is not COUNT:
                    constants = np.exp2(-constants)
                space = workspace(self.tables, constants, room, longest, width, has_notes)
            space.used["steps"] = 0
            space.notes[: len(self.costs)] = 0 if type(semiring) is Probabilities else math.inf
            more = [extra()] if extra else []
            variant = type(semiring), width
            try:
                call_kernel(kernel, variant, semiring, self.tables, space, batch, results, *more)
            except WorkspaceFull as full:
                sentence, room = sentences[space.used["sentence"]], space.room
                release(space)
                space, room = None, self._grown(room, full.args[0], width, has_notes, sentence)
            else:
                self._spaces[key] = space
                return results, space

    def _grown(self, room: Room, name: str, width: int, has_notes: bool, sentence: Tokens) -> Room:
        """Return more room for the array `name`, or raise an error if the limits allow none."""
        if name == "steps" and room.steps > limits.DERIVATION_STEPS:
            raise too_many_steps()
        # Reading a long right recursion off the chart fills three arrays, one after the other.
        related = _FILLED_TOGETHER if has_notes and name in _FILLED_TOGETHER else [name]
        for factor, names in ((8, related), (8, [name]), (2, [name])):
            grown = room._replace(**{field: factor * getattr(room, field) for field in names})
            if size_in_bytes(self.tables, grown, width, has_notes) <= limits.CHART_BYTES:
                return grown
        raise ChartTooLarge(sentence)


def _outcomes(rounds: Sequence[Round], count: int) -> list[Outcome]:
    """Return each sentence's outcome in the last round that parsed it."""
    costs, reached = np.empty(count), np.empty(count, np.int32)
    for round_ in rounds:
        costs[round_.indices] = round_.results.costs
        reached[round_.indices] = round_.results.reached
    return list(map(Outcome, costs.tolist(), reached.tolist()))
