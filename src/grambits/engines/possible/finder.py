"""Run the recogniser: give it the memory that it needs, and the lexer's cuts that it asks for."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from grambits import limits
from grambits.base.arrays import Bools, Int32s, Int64s, starts
from grambits.base.jit.decorators import call_kernel, release
from grambits.engines.possible import kernel
from grambits.engines.possible.memory import (
    BYTES_PER_WORD,
    Memory,
    MemoryFull,
    empty_memory,
    set_words,
)
from grambits.engines.possible.readings import Cuts, CutTables
from grambits.engines.possible.tables import tables_of
from grambits.engines.problem import ChartTooLarge, Problem, Tokens, TooHardToScan
from grambits.engines.uses import joined

TOKENS_PER_TASK, MOST_TASKS = 5000, 200

FIRST_ROOM = 2**17
AMPLE_ROOM = 2**23
"""A full memory of this many words is emptied. It grows further only if one sentence filled it."""


class Sentences(NamedTuple):
    """Sentence i is `tokens[starts[i] : starts[i + 1]]`."""

    tokens: Int32s
    starts: Int32s

    @staticmethod
    def of(sentences: Sequence[Tokens]) -> Sentences:
        return Sentences(joined(sentences).copy(), starts(sentences))

    def chosen(self, is_chosen: Bools) -> Sentences:
        """Return only the sentences for which `is_chosen` is true."""
        lengths = np.diff(self.starts)
        bounds = np.concatenate([[0], lengths[is_chosen].cumsum()]).astype(np.int32)
        return Sentences(self.tokens[is_chosen.repeat(lengths)], bounds)

    def tasks(self) -> list[Sentences]:
        """Return the sentences in runs of about equal size, which workers can share."""
        size = max(TOKENS_PER_TASK, len(self.tokens) // MOST_TASKS)
        firsts = np.flatnonzero(np.diff(self.starts[:-1] // size, prepend=-1)).tolist()
        runs = [
            self.starts[first : last + 1]
            for first, last in pairwise([*firsts, len(self.starts) - 1])
        ]
        return [Sentences(self.tokens[run[0] : run[-1]], run - run[0]) for run in runs]

    def tokens_before(self, boundary: int) -> Int32s:
        """Return for each position the token before it, or `boundary` at a sentence's start."""
        return np.insert(self.tokens, self.starts[:-1], boundary)

    def tokens_after(self, boundary: int) -> Int32s:
        """Return for each position the token after it, or `boundary` at the end of a sentence."""
        return np.insert(self.tokens, self.starts[1:], boundary)

    def position_starts(self) -> Int32s:
        """Return each sentence's first position. A sentence of n tokens has n + 1 positions."""
        return (self.starts + np.arange(len(self.starts))).astype(np.int32)


@dataclass(frozen=True)
class Possible:
    """The tokens that are possible before each token of some sentences, and after the last.

    The end of a sentence counts as the token `end`. After a token that was not possible, no token
    is.
    """

    end: int
    starts: Int32s
    """Where the positions of each sentence begin in `row_at`."""
    row_at: Int32s
    """For each position, its row of `sets`."""
    sets: Int64s
    """Each row has a bit for each token."""

    def at(self, sentence: int, position: int) -> list[int]:
        """Return the tokens that are possible after the first `position` tokens of a sentence."""
        row = self.row_at[self.starts[sentence] + position]
        tokens: list[int] = members(self.sets[row]).tolist()
        return tokens

    def covered(self) -> list[bool]:
        """Return for each sentence whether the end is possible after it."""
        words = self.sets[self.row_at[self.starts[1:] - 1], self.end // 64]
        return (words >> self.end % 64 & 1).astype(bool).tolist()  # type: ignore[no-any-return]


def members(row: Int64s) -> Int64s:
    """Return the tokens of a set, in order."""
    return np.flatnonzero(np.unpackbits(row.view(np.uint8), bitorder="little"))


class Finder:
    """Finds the possible tokens under one problem. Threads may share it: each has its own memory.

    With `cuts` (see readings.py) the sentences are characters, and the problem is over that lexer's
    token types. The answers are then characters too or, with `lists_types`, the token types that
    may begin at each position.
    """

    def __init__(
        self, problem: Problem, cuts: Cuts | None = None, *, lists_types: bool = False
    ) -> None:
        self.tables, self.cuts, self.lists_types = tables_of(problem), cuts, lists_types
        self.end = cuts.characters if cuts and not lists_types else problem.tokens
        self._of_thread: dict[int, tuple[Memory, _KnownCuts | None]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_of_thread": {}}

    def find(self, sentences: Sentences) -> Possible:
        """Return the possible tokens at every position of the sentences."""
        count = len(sentences.starts) - 1
        row_at = np.empty(len(sentences.tokens) + count, np.int32)
        batch = kernel.RecogniserBatch(
            count, *sentences, limits.CHART_PATIENCE, limits.CHART_OPERATIONS, row_at
        )
        kept = self._of_thread.pop(threading.get_ident(), None)
        memory, known = kept or self._first_memory()
        used = memory.used
        used["sentence"] = used["rows"] = used["first_row"] = 0
        sets: list[Int64s] = []
        # The first sentence that this memory has seen, or None if it was in an earlier batch.
        first_in_memory = None if used["records"] else 0
        while True:
            try:
                self._run(memory, known, batch)
                break
            except MemoryFull:
                sets.append(self._take_rows(memory))
                failed = int(memory.used["sentence"])
                memory = self._renewed(memory, batch, is_alone=failed == first_in_memory)
                first_in_memory = failed
        sets.append(self._take_rows(memory))
        self._of_thread[threading.get_ident()] = memory, known
        return Possible(self.end, sentences.position_starts(), row_at, np.concatenate(sets))

    def _first_memory(self) -> tuple[Memory, _KnownCuts | None]:
        known = None
        if self.cuts:
            known = _KnownCuts(self.cuts, self.tables.token_words, self.lists_types)
        return empty_memory(FIRST_ROOM, self.tables.symbols), known

    def _run(self, memory: Memory, known: _KnownCuts | None, batch: kernel.RecogniserBatch) -> None:
        while True:
            arguments = self.tables, known and known.tables, memory, batch
            status = call_kernel(kernel.run, known is None, *arguments)
            if status == kernel.DONE:
                return
            if status == kernel.TOO_MUCH_WORK or known is None:
                limit = f"{limits.CHART_OPERATIONS:,} operations"
                raise ChartTooLarge(_current_sentence(batch, memory), limit)
            try:
                known.learn(int(memory.used["unknown_cut"]))
            except TooHardToScan as error:
                raise ChartTooLarge(_current_sentence(batch, memory), error.limit) from None

    def _take_rows(self, memory: Memory) -> Int64s:
        """Return the sets of tokens that have a row in the output, and clear their notes."""
        records = memory.rows[: memory.used["rows"] - memory.used["first_row"]]
        memory.words[records - 1] = 0  # Their notes.
        rows: Int64s = memory.words[records[:, None] + np.arange(set_words(self.end + 1))]
        return rows

    def _renewed(self, full: Memory, batch: kernel.RecogniserBatch, *, is_alone: bool) -> Memory:
        """Return an empty memory, in which the sentence that did not fit begins again.

        `is_alone` says that this sentence filled the old memory by itself.
        """
        room = full.room
        if is_alone or room < AMPLE_ROOM:
            most_room = limits.CHART_BYTES // BYTES_PER_WORD
            if room >= most_room:
                release(full)
                raise ChartTooLarge(_current_sentence(batch, full))
            room = 1 << min(8 * room, most_room).bit_length() - 1
        memory = empty_memory(room, self.tables.symbols)
        memory.used["sentence"] = full.used["sentence"]
        memory.used["rows"] = memory.used["first_row"] = full.used["rows"]
        release(full)
        return memory


def _current_sentence(batch: kernel.RecogniserBatch, memory: Memory) -> Tokens:
    index = memory.used["sentence"]
    return tuple(batch.tokens[batch.starts[index] : batch.starts[index + 1]].tolist())


class _KnownCuts:
    """The cuts that one thread has asked the lexer for, as the `tables` that the kernel reads."""

    def __init__(self, cuts: Cuts, type_words: int, lists_types: bool) -> None:
        self.cuts, self.type_words = cuts, type_words
        self.used_words = 1  # The offset 0 means that a cut is not known.
        self.tables = CutTables(
            characters=cuts.characters,
            character_words=set_words(cuts.characters + 1),
            end_type=cuts.end_type,
            most_ends=cuts.most_ends,
            lists_types=lists_types,
            size=0,
            offsets=np.zeros(0, np.int32),
            words=np.zeros(0, np.int64),
        )

    def learn(self, number: int) -> None:
        tables, start = self.tables, self.used_words
        content = self.cuts[number].packed(tables.character_words, self.type_words)
        self.used_words += len(content) // 8
        if number >= tables.size:
            offsets = np.pad(tables.offsets, (0, number + 1))
            tables = tables._replace(size=len(offsets), offsets=offsets)
        if self.used_words > len(tables.words):
            tables = tables._replace(words=np.pad(tables.words, (0, self.used_words)))
        tables.words[start : self.used_words] = np.frombuffer(content, np.int64)
        tables.offsets[number] = start
        self.tables = tables
