"""Run the kernels: choose a semiring for each sentence, and find them the room that they need."""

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
from grambits.base.arrays import Float64s, Int32s
from grambits.base.jit.decorators import call_kernel, release
from grambits.engines.automaton import LalrAutomaton
from grambits.engines.compiled import deterministic, kernels
from grambits.engines.compiled.chart import GAVE_UP, ChartBatch
from grambits.engines.compiled.deterministic import LalrRules, Stacks
from grambits.engines.compiled.kernels import KernelResults
from grambits.engines.compiled.outside import Wanted
from grambits.engines.compiled.semirings import (
    Cheapest,
    CompiledSemiring,
    Probabilities,
    SummedCosts,
)
from grambits.engines.compiled.tables import expansions, starts, tables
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

# Wide rows pay where many start positions are alive at once. A long sentence gets them only when
# it has shown that, since they would multiply the memory of a deterministic parse.
LONGEST_SHORT_SENTENCE = 200
SPARSE_PATIENCE, SPARSE_WORK_PER_TOKEN = 200_000, 500

STEPS_PER_TOKEN = 32
"""The automaton has room for so many rules a token. Memory that is never touched costs nothing."""

Extra = Callable[[list[int]], object]
"""Makes the last argument of a kernel that does more than weigh, for the sentences at indices."""

_FILLED_TOGETHER = ["cells", "spans", "tape"]


class Attempt(NamedTuple):
    semiring: CompiledSemiring
    shortest: int = 0
    patience: int = limits.CHART_PATIENCE
    most_work_per_token: int = limits.CHART_OPERATIONS


def _if_sparse(semiring: CompiledSemiring) -> Attempt:
    return Attempt(semiring, LONGEST_SHORT_SENTENCE + 1, SPARSE_PATIENCE, SPARSE_WORK_PER_TOKEN)


# A sentence goes to the first that takes its length, and on to the next if that gives up.
FOR_BEST = (_if_sparse(Cheapest(ONE_LANE)), Attempt(Cheapest(MANY_LANES)))
FOR_SUM = (
    _if_sparse(SummedCosts(ONE_LANE)),
    Attempt(Probabilities(MANY_LANES)),
    Attempt(SummedCosts(ONE_LANE)),
)
FOR_COUNTS = Attempt(Probabilities(ONE_LANE))


@dataclass
class Round:
    """What one kernel left behind, for the sentences at `indices`."""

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
    """For one purpose. Threads may share it: each has its own workspaces."""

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
            columns = results.step_ends.tolist(), results.reached.tolist(), results.rivals.tolist()
            start = first_token = 0
            for index, end, reached, rivals in zip(indices, *columns, strict=True):
                matched = terminals[first_token : first_token + reached] if end > start else ()
                found[index] = Analysis(steps[start:end][::-1], matched, reached, rivals > 0)
                start, first_token = end, first_token + len(sentences[index])
        return [found[index] for index in range(len(sentences))]

    def counts(self, sentences: Sequence[Tokens]) -> list[Count | None]:
        """None for an empty sentence, and where the number is not small."""
        results, _ = self._run(kernels.total, FOR_COUNTS, sentences, None)
        rows = zip(sentences, results.costs.tolist(), results.reached.tolist(), strict=True)
        return [
            (round(2**-cost), reached) if tokens and -cost < math.log2(SMALL_COUNT) else None
            for tokens, cost, reached in rows
        ]

    def expectations(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], labels: Int32s | None = None
    ) -> tuple[list[Outcome], Float64s, Float64s]:
        """Also how often each constant is used, and with `labels` each of them over each span."""
        uses, positions = np.zeros(len(self.costs)), len(sentences[0]) + 1
        labels = np.zeros(0, np.int32) if labels is None else labels
        label_count = int(labels.max(initial=-1)) + 1
        posteriors = np.empty((positions, positions, label_count))

        def fresh(indices: list[int]) -> Wanted:
            posteriors.fill(0)
            own = np.array([repeats[index] for index in indices], float)
            return Wanted(own, label_count, labels, posteriors)

        rounds = self._in_chart(kernels.expect, sentences, range(len(sentences)), fresh)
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
        extra: Extra | None = None,
    ) -> Sequence[Round]:
        if automaton is None:
            return self._in_chart(kernel, sentences, range(len(sentences)), extra)
        first = self._on_stack(automaton, sentences)
        return [first, *self._in_chart(kernel, sentences, first.given_up, extra)]

    def _on_stack(self, automaton: LalrAutomaton, sentences: Sequence[Tokens]) -> Round:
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
        extra: Extra | None,
    ) -> list[ChartRound]:
        rounds, left = [], set(wanted)
        for attempt in self.attempts:
            indices = sorted(i for i in left if len(sentences[i]) >= attempt.shortest)
            if indices:
                own = [sentences[index] for index in indices]
                results, space = self._run(kernel, attempt, own, extra and partial(extra, indices))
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
        costs = np.full(count, self.empty_cost)
        reached, step_ends, rivals = np.zeros((3, count), np.int32)
        return KernelResults(costs, reached, step_ends, rivals, np.empty_like(batch.tokens))

    def _run(
        self,
        kernel: Callable[..., None],
        attempt: Attempt,
        sentences: Sequence[Tokens],
        extra: Callable[[], object] | None,
    ) -> tuple[KernelResults, Workspace]:
        """Run a kernel, again with more room for as long as it asks for that."""
        work = attempt.patience, limits.CHART_OPERATIONS, attempt.most_work_per_token
        batch = ChartBatch(joined(sentences), starts(sentences), *work)
        semiring, results, noted = attempt.semiring, self._blank_results(batch), extra is not None
        longest, width = max(map(len, sentences)), len(semiring.lanes)
        key = (threading.get_ident(), kernel, attempt)
        space = self._spaces.pop(key, None)
        room = least_room(self.tables, longest, len(batch.tokens) if noted else 0, width)
        if space:
            room = Room(*map(max, room, space.room))
        while True:
            if not space or len(space.page_of) <= longest:
                constants = self.costs
                if type(semiring) is Probabilities and self.weights.semiring is not COUNT:
                    constants = np.exp2(-constants)
                space = workspace(self.tables, constants, room, longest, width, noted)
            space.used["steps"] = 0
            space.notes[: len(self.costs)] = 0 if type(semiring) is Probabilities else math.inf
            more = [extra()] if extra else []
            try:
                call_kernel(
                    kernel,
                    (type(semiring), width),
                    semiring,
                    self.tables,
                    space,
                    batch,
                    results,
                    *more,
                )
            except WorkspaceFull as full:
                sentence, room = sentences[space.used["sentence"]], space.room
                release(space)
                space, room = None, self._grown(room, full.args[0], width, noted, sentence)
            else:
                self._spaces[key] = space
                return results, space

    def _grown(self, room: Room, name: str, width: int, noted: bool, sentence: Tokens) -> Room:
        if name == "steps" and room.steps > limits.DERIVATION_STEPS:
            raise too_many_steps()
        # Reading a long right recursion off the chart fills three arrays, one after the other.
        related = _FILLED_TOGETHER if noted and name in _FILLED_TOGETHER else [name]
        for factor, names in ((8, related), (8, [name]), (2, [name])):
            grown = room._replace(**{own: factor * getattr(room, own) for own in names})
            if size_in_bytes(self.tables, grown, width, noted) <= limits.CHART_BYTES:
                return grown
        raise ChartTooLarge(sentence)


def _outcomes(rounds: Sequence[Round], count: int) -> list[Outcome]:
    costs, reached = np.empty(count), np.empty(count, np.int32)
    for round_ in rounds:
        costs[round_.indices], reached[round_.indices] = (
            round_.results.costs,
            round_.results.reached,
        )
    return list(map(Outcome, costs.tolist(), reached.tolist()))
