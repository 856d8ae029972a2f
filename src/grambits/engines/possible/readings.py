"""Follow a text character by character, with a lexer between it and the recogniser.

A *reading* is one way to cut the text so far into whole tokens and the start of one more. It is a
pair of a *cut*, which is all that the lexer must remember, and the recogniser's state after the
whole tokens. The text `a=` has two readings if `=` and `==` are both allowed there:

    ID <=>     the lexer is inside `=` or `==`, and the recogniser has seen ID
    ID '=' <>  the lexer starts anew, and the recogniser has seen ID '='. The next character cannot
               be `=`, since that would complete a longer match

The lexer itself is in Python (scanning/cuts.py). It is asked for each cut when that is first met.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from grambits.base.arrays import Int32s, Int64s
from grambits.base.jit.decorators import inline, subroutine
from grambits.engines.possible import earley
from grambits.engines.possible.memory import (
    READINGS,
    TOKENS,
    Memory,
    add,
    end_of,
    has,
    intern,
    note,
    packed,
    push,
    push_empty_set,
    set_note,
    transition,
)
from grambits.engines.possible.tables import RecogniserTables

FIRST_CUT = 0
NO_TOKEN = 0
"""Stands for a token type where the lexer goes on without giving the recogniser a token."""

UNKNOWN = 0
"""Returned in place of readings if the lexer must first be asked for `memory.used.unknown_cut`."""

_COUNT_WORDS = 3


class LexerMove(NamedTuple):
    """Any of `characters` leads to `cut`, where the token may become one of `types`.

    `characters` and `types` are bit masks.
    """

    cut: int
    characters: int
    types: int


class Cut(NamedTuple):
    """What the lexer can do next. Token types are numbered as the recogniser's tokens."""

    moves: Sequence[LexerMove]
    endings: Sequence[tuple[int, int]]
    """The types that the token can have if it ends here, each with the cut that follows."""
    last_types: Sequence[int]
    """The types that it can have if the text ends here."""

    def packed(self, character_words: int, type_words: int) -> bytes:
        """Return the words that the kernel reads: the three lengths, and then the three lists."""
        parts = [packed(len(part)) for part in self]
        for cut, characters, types in self.moves:
            parts += packed(cut), packed(characters, character_words), packed(types, type_words)
        parts += [packed(number) for ending in self.endings for number in ending]
        parts += [packed(token_type) for token_type in self.last_types]
        return b"".join(parts)


class Cuts(Protocol):
    """A lexer whose cuts are numbered from `FIRST_CUT`. Several threads may ask it at once."""

    characters: int
    end_type: int
    """The type of ANTLR's `EOF`, which the rules may ask for up to `most_ends` times."""
    most_ends: int

    def __getitem__(self, number: int) -> Cut: ...


class CutTables(NamedTuple):
    """The cuts that are known so far. With `lists_types`, the output is token types."""

    characters: int
    character_words: int
    end_type: int
    most_ends: int
    lists_types: bool
    size: int
    offsets: Int32s
    """For each of the first `size` cuts where it begins in `words`, or 0 if it is not known."""
    words: Int64s


@inline
def step(
    tables: RecogniserTables, cuts: CutTables, memory: Memory, readings: int, character: int
) -> int:
    """Return the readings after one more character. From `UNKNOWN`, return the first readings."""
    known = transition(memory, readings, character)
    if note(memory, known):
        return note(memory, known)
    start = memory.used.buffer
    if readings == UNKNOWN:
        state = earley.first_state(tables, memory)
        push(memory, FIRST_CUT)
        push(memory, state)
    else:
        _push_moved(tables, cuts, memory, readings, character)
    if not _push_ended(tables, cuts, memory, start):
        memory.used.buffer = start
        return UNKNOWN
    after = intern(memory, READINGS, start)
    if not note(memory, after):
        set_note(memory, after, _possible(tables, cuts, memory, after))
    set_note(memory, known, after)
    return after


@inline
def _push_moved(
    tables: RecogniserTables, cuts: CutTables, memory: Memory, readings: int, character: int
) -> None:
    """Push the readings in which `character` belongs to the token that has begun."""
    start = memory.used.buffer
    for reading in range(readings, end_of(memory, readings), 2):
        cut, state = cuts.offsets[memory.words[reading]], memory.words[reading + 1]
        for index in range(cuts.words[cut]):
            move = _move_at(tables, cuts, cut, index)
            if has(cuts.words, move + 1, character):
                if _is_allowed(tables, cuts, memory, move, state):
                    _push_merged(tables, memory, start, cuts.words[move], state)
                break


@inline
def _push_merged(
    tables: RecogniserTables, memory: Memory, start: int, cut: int, state: int
) -> None:
    """Push a reading, or merge it with one that has the same cut.

    Without merging, the lexer's predicates could double the readings at each token.
    """
    for reading in range(start, memory.used.buffer, 2):
        memory.used.work += 1
        if memory.buffer[reading] == cut:
            merged = earley.union(tables, memory, memory.buffer[reading + 1], state)
            memory.buffer[reading + 1] = merged
            return
    push(memory, cut)
    push(memory, state)


@inline
def _push_ended(tables: RecogniserTables, cuts: CutTables, memory: Memory, start: int) -> bool:
    """Push the readings in which a token ends here. Return False at a cut that is not known."""
    reading = start
    while reading < memory.used.buffer:
        number, state = memory.buffer[reading], memory.buffer[reading + 1]
        reading += 2
        if number >= cuts.size or not cuts.offsets[number]:
            memory.used.unknown_cut = number
            return False
        cut = cuts.offsets[number]
        endings = _move_at(tables, cuts, cut, cuts.words[cut])
        for ending in range(endings, endings + 2 * cuts.words[cut + 1], 2):
            after = _shifted(tables, memory, state, cuts.words[ending])
            if after:
                push(memory, cuts.words[ending + 1])
                push(memory, after)
    return True


@inline
def _possible(tables: RecogniserTables, cuts: CutTables, memory: Memory, readings: int) -> int:
    """Return the record of the characters, or the token types, that can follow the readings."""
    found = push_empty_set(memory, tables.token_words if cuts.lists_types else cuts.character_words)
    for reading in range(readings, end_of(memory, readings), 2):
        cut, state = cuts.offsets[memory.words[reading]], memory.words[reading + 1]
        memory.used.work += cuts.words[cut]
        for index in range(0 if cuts.lists_types else cuts.words[cut]):
            move = _move_at(tables, cuts, cut, index)
            if _is_allowed(tables, cuts, memory, move, state):
                for word in range(cuts.character_words):
                    memory.buffer[found + word] |= cuts.words[move + 1 + word]

        last_types = _move_at(tables, cuts, cut, cuts.words[cut]) + 2 * cuts.words[cut + 1]
        for index in range(last_types, last_types + cuts.words[cut + 2]):
            after = _shifted(tables, memory, state, cuts.words[index])
            if after and cuts.lists_types:
                for word in range(tables.token_words):
                    types = memory.words[earley.possible(memory, after) + word]
                    memory.buffer[found + word] |= types
            if _can_end(tables, cuts, memory, after):
                add(memory.buffer, found, tables.end_token if cuts.lists_types else cuts.characters)
    return intern(memory, TOKENS, found)


@inline
def _can_end(tables: RecogniserTables, cuts: CutTables, memory: Memory, state: int) -> bool:
    for _ in range(cuts.most_ends + 1):
        if not state:
            break
        if has(memory.words, earley.possible(memory, state), tables.end_token):
            return True
        state = _shifted(tables, memory, state, cuts.end_type)
    return False


@subroutine
def _shifted(tables: RecogniserTables, memory: Memory, state: int, token_type: int) -> int:
    """Return the state after a token of this type, or 0 if the rules do not allow one."""
    if token_type == NO_TOKEN:
        return state
    if not has(memory.words, earley.possible(memory, state), token_type):
        return 0
    return earley.step(tables, memory, state, token_type)


@inline
def _is_allowed(
    tables: RecogniserTables, cuts: CutTables, memory: Memory, move: int, state: int
) -> bool:
    """Say whether the move can lead to a token that the rules allow in this state."""
    types, allowed = move + 1 + cuts.character_words, earley.possible(memory, state)
    shared = 0
    for word in range(tables.token_words):
        shared |= cuts.words[types + word] & memory.words[allowed + word]
    return shared != 0


@inline
def _move_at(tables: RecogniserTables, cuts: CutTables, cut: int, index: int) -> int:
    """Return where one of a cut's moves lies in `cuts.words`. Its endings follow the last move."""
    return cut + _COUNT_WORDS + index * (1 + cuts.character_words + tables.token_words)
