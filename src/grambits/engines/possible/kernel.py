"""The recogniser's entry point. It can stop at any position, and later go on from there."""

from __future__ import annotations

from typing import NamedTuple

from grambits.base.arrays import Int32s
from grambits.base.jit.decorators import inline, kernel
from grambits.base.jit.pointers import pointers
from grambits.engines.possible import earley, readings
from grambits.engines.possible.memory import Memory, note, set_note
from grambits.engines.possible.readings import UNKNOWN, CutTables
from grambits.engines.possible.tables import RecogniserTables

DONE, NEEDS_CUT, TOO_MUCH_WORK = range(3)


class RecogniserBatch(NamedTuple):
    """Sentence i is `tokens[starts[i] : starts[i + 1]]`, and has one more position than tokens.

    Once a sentence has taken `patience` operations, it is given up if it is on course to exceed
    `most_work`.
    """

    sentences: int
    tokens: Int32s
    starts: Int32s
    patience: int
    most_work: int
    row_at: Int32s
    """The output: for each position of each sentence, the row of its set of tokens."""


@kernel
def run(
    tables: RecogniserTables, cuts: CutTables | None, memory: Memory, batch: RecogniserBatch
) -> int:
    """Go on from the position that `memory.used` names, and return the reason for stopping."""
    tables, memory, batch = pointers(tables), pointers(memory), pointers(batch)
    used = memory.used
    while used.sentence < batch.sentences:
        offset = batch.starts[used.sentence]
        length = batch.starts[used.sentence + 1] - offset
        pace = batch.most_work // (length + 1)
        while used.position <= length:
            token = batch.tokens[offset + used.position - 1] if used.position else 0
            # Numba compiles only one of these branches for each type of `cuts`.
            if cuts is not None:
                state = readings.step(tables, pointers(cuts), memory, used.state, token)
                if state == UNKNOWN:
                    return NEEDS_CUT
                tokens = note(memory, state)
            if cuts is None:
                state = _step(tables, memory, used.state, token)
                tokens = earley.possible(memory, state)
            batch.row_at[offset + used.sentence + used.position] = _row(memory, tokens)
            used.state = state
            used.position += 1
            if used.work > batch.patience and used.work > pace * used.position:
                return TOO_MUCH_WORK
        used.sentence += 1
        used.position = used.state = used.work = 0
    return DONE


@inline
def _step(tables: RecogniserTables, memory: Memory, state: int, token: int) -> int:
    if state:
        return earley.step(tables, memory, state, token)
    return earley.first_state(tables, memory)


@inline
def _row(memory: Memory, tokens: int) -> int:
    """Return the row of a set of tokens in the output, and give it one if it has none."""
    if not note(memory, tokens):
        memory.rows[memory.used.rows - memory.used.first_row] = tokens
        memory.used.rows += 1
        set_note(memory, tokens, memory.used.rows)
    return note(memory, tokens) - 1
