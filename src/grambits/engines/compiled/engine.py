"""Run the kernels: choose a semiring for each sentence, and find them the room that they need."""

from __future__ import annotations

import math
import threading
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numba import typeof

from grambits import limits
from grambits.algebra.semirings import SUM
from grambits.engines.compiled import kernels
from grambits.engines.compiled.chart import GAVE_UP, Batch
from grambits.engines.compiled.kernels import Results
from grambits.engines.compiled.outside import Wanted
from grambits.engines.compiled.semirings import Cheapest, Probabilities, Semiring, SummedCosts
from grambits.engines.compiled.tables import Integers, Numbers, expansions, starts, tables
from grambits.engines.compiled.workspace import (
    Full,
    Room,
    Workspace,
    least_room,
    release,
    size_in_bytes,
    workspace,
)
from grambits.engines.lookahead import Lookahead
from grambits.engines.problem import Analysis, ChartTooLarge, Outcome, Tokens, too_many_steps
from grambits.engines.trie import Trie
from grambits.engines.weights import Purpose, weigh

ONE_LANE, MANY_LANES = (0,), (0,) * 8

# Wide rows pay where many start positions are alive at once. A long sentence gets them only when
# it has shown that, since they would multiply the memory of a deterministic parse.
LONGEST_SHORT_SENTENCE = 200
SPARSE_PATIENCE, SPARSE_WORK_PER_TOKEN = 200_000, 500


_FILLED_TOGETHER = ["cells", "spans", "tape"]


class Attempt(NamedTuple):
    semiring: Semiring
    shortest: int = 0
    patience: int = limits.CHART_PATIENCE
    most_work_per_token: int = limits.CHART_OPERATIONS


def _if_sparse(semiring: Semiring) -> Attempt:
    return Attempt(semiring, LONGEST_SHORT_SENTENCE + 1, SPARSE_PATIENCE, SPARSE_WORK_PER_TOKEN)


# A sentence goes to the first that takes its length, and on to the next if that gives up.
FOR_BEST = (_if_sparse(Cheapest(ONE_LANE)), Attempt(Cheapest(MANY_LANES)))
FOR_SUM = (
    _if_sparse(SummedCosts(ONE_LANE)),
    Attempt(Probabilities(MANY_LANES)),
    Attempt(SummedCosts(ONE_LANE)),
)


class Round(NamedTuple):
    """What one attempt left behind, for the sentences at `indices`."""

    semiring: Semiring
    indices: list[int]
    results: Results
    space: Workspace


class CompiledEngine:
    """For one purpose. Threads may share it: each has its own workspaces."""

    def __init__(self, trie: Trie, lookahead: Lookahead, purpose: Purpose) -> None:
        self.weights = weigh(trie, purpose)
        self.attempts = FOR_SUM if self.weights.semiring is SUM else FOR_BEST
        self.tables, self.costs = tables(trie, lookahead, self.weights)
        if purpose == "posteriors":  # A shortcut would skip the nodes that are asked about.
            self.tables = self.tables._replace(has_tail_calls=False)
        self.expansions = expansions(trie, self.weights) if purpose == "derivation" else None
        self._spaces: dict[tuple[object, ...], Workspace] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_spaces": {}}

    def parse(self, sentences: Sequence[Tokens]) -> list[Outcome]:
        return _outcomes(self._rounds(kernels.total, sentences), len(sentences))

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        found: dict[int, Analysis] = {}
        rounds = self._rounds(kernels.derive, sentences, lambda _: self.expansions)
        for _, indices, results, space in rounds:
            steps = array("i", space.steps[: results.step_ends[-1]].tobytes())
            terminals = array("i", results.terminals.tobytes())
            columns = results.step_ends.tolist(), results.reached.tolist(), results.rivals.tolist()
            start = first_token = 0
            for index, end, reached, rivals in zip(indices, *columns, strict=True):
                matched = terminals[first_token : first_token + reached] if end > start else ()
                found[index] = Analysis(steps[start:end][::-1], matched, reached, rivals > 0)
                start, first_token = end, first_token + len(sentences[index])
        return [found[index] for index in range(len(sentences))]

    def expectations(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], labels: Integers | None = None
    ) -> tuple[list[Outcome], Numbers, Numbers]:
        """Also how often each constant is used, and with `labels` each of them over each span."""
        uses, positions = np.zeros(len(self.costs)), len(sentences[0]) + 1
        labels = np.zeros(0, np.int32) if labels is None else labels
        label_count = int(labels.max(initial=-1)) + 1
        posteriors = np.empty((positions, positions, label_count))

        def fresh(indices: list[int]) -> Wanted:
            posteriors.fill(0)
            own = np.array([repeats[index] for index in indices], float)
            return Wanted(own, label_count, labels, posteriors)

        rounds = self._rounds(kernels.expect, sentences, fresh)
        for semiring, _, _, space in rounds:
            inside, outside = space.values[: len(uses)], space.notes[: len(uses)]
            uses += (
                inside * outside if type(semiring) is Probabilities else np.exp2(-inside - outside)
            )
        return _outcomes(rounds, len(sentences)), uses, posteriors

    def _rounds(
        self,
        kernel: Callable[..., None],
        sentences: Sequence[Tokens],
        extra: Callable[[list[int]], object] | None = None,
    ) -> list[Round]:
        """`extra` makes the last argument of a kernel that does more than weigh."""
        rounds, left = [], set(range(len(sentences)))
        for attempt in self.attempts:
            indices = sorted(i for i in left if len(sentences[i]) >= attempt.shortest)
            if indices:
                own = [sentences[index] for index in indices]
                results, space = self._run(kernel, attempt, own, extra and partial(extra, indices))
                rounds.append(Round(attempt.semiring, indices, results, space))
                left.difference_update(compress(indices, (results.costs != GAVE_UP).tolist()))
        if left:
            raise ChartTooLarge(sentences[min(left)], f"{limits.CHART_OPERATIONS:,} operations")
        return rounds

    def _run(
        self,
        kernel: Callable[..., None],
        attempt: Attempt,
        sentences: Sequence[Tokens],
        extra: Callable[[], object] | None,
    ) -> tuple[Results, Workspace]:
        """Run a kernel, again with more room for as long as it asks for that."""
        semiring, batch = attempt.semiring, _batch(sentences, attempt)
        count, longest, width = len(sentences), max(map(len, sentences)), len(semiring.lanes)
        empty_cost, noted = self.weights.empty[self.tables.start], extra is not None
        reached, step_ends, rivals = np.zeros((3, count), np.int32)
        terminals = np.empty_like(batch.tokens)
        results = Results(np.full(count, empty_cost), reached, step_ends, rivals, terminals)
        key = (threading.get_ident(), kernel, attempt)
        space = self._spaces.pop(key, None)
        room = least_room(self.tables, longest, len(batch.tokens) if noted else 0, width)
        if space:
            room = Room(*map(max, room, space.room))
        while True:
            if not space or len(space.page_of) <= longest:
                constants = np.exp2(-self.costs) if type(semiring) is Probabilities else self.costs
                space = workspace(self.tables, constants, room, longest, width, noted)
            space.used["steps"] = 0
            space.notes[: len(self.costs)] = 0 if type(semiring) is Probabilities else math.inf
            more = [extra()] if extra else []
            try:
                _call(kernel, semiring, self.tables, space, batch, results, *more)
            except Full as full:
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


_entries: dict[tuple[object, ...], Callable[..., None]] = {}


def _call(kernel: Any, semiring: Semiring, *arguments: object) -> None:
    """The semiring decides the types. Numba would work them out on each call, for a millisecond."""
    key = (kernel, type(semiring), semiring)
    if key not in _entries:
        kernel(semiring, *arguments)
        _entries[key] = kernel.get_overload(tuple(map(typeof, (semiring, *arguments))))
    else:
        _entries[key](semiring, *arguments)


def _batch(sentences: Sequence[Tokens], attempt: Attempt) -> Batch:
    bounds = starts(sentences)
    packed = b"".join([array("I", tokens) for tokens in sentences])  # Thrice as fast as numpy.
    tokens = np.frombuffer(packed, np.int32)
    work = attempt.patience, limits.CHART_OPERATIONS, attempt.most_work_per_token
    return Batch(tokens, bounds, *work)


def _outcomes(rounds: list[Round], count: int) -> list[Outcome]:
    costs, reached = np.empty(count), np.empty(count, np.int32)
    for _, indices, results, _ in rounds:
        costs[indices], reached[indices] = results.costs, results.reached
    return list(map(Outcome, costs.tolist(), reached.tolist()))
