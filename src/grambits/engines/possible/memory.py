"""The recogniser's memory, in which equal lists of integers are stored once (hash consing).

A list is written to the `buffer`, and `intern` turns it into a *record*: its offset in `words`.
Two records of one kind are equal only if their offsets are. Each has one more integer, its *note*,
which caches what has been computed from it, so that no work is done twice:

    start = memory.used.buffer
    push(memory, state)
    push(memory, token)
    transition = intern(memory, TRANSITION, start)
    if not note(memory, transition): ...

A set of small integers is a row of 64-bit words, with a bit for each.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from grambits.base.arrays import Int32s, Int64s, record_type
from grambits.base.jit.decorators import inline

# The kinds of record, each with what it holds and what its note is.
STATE = 0  # Items as (node, block, frames). The note is its prediction.
GROUP = 1  # The items that a symbol leads to in one frame, in the same form. The note says
# in which gathering it was last used.
FRAME = 2  # A prediction, and then (symbol, group) pairs. The note is its number plus 1.
WAITED = 3  # The set of symbols that a state waits for. The note is its prediction.
PREDICTION = 4  # The set of symbols that can begin here. The note is their tokens.
TOKENS = 5  # A set of tokens. The note is its row in the output plus 1.
TRANSITION = 6  # A state or readings, and a token. The note is where they lead.
READINGS = 7  # (cut, state) pairs. The note is the possible tokens.
KINDS = 8

HEADER = 2
"""Two words stand before a record. One holds its length and kind, and the other its note."""

BYTES_PER_WORD = 16
"""A full memory takes about this many bytes for each of its `words`, with all other arrays."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)


ITEM = record_type("node block frames done slot", np.int64)
COUNTS = record_type(
    "words records buffer items agenda frames gathering rows first_row sentence position state "
    "work unknown_cut",
    np.int64,
)


class MemoryFull(Exception):
    """The recogniser needs a larger memory."""


class Memory(NamedTuple):
    """`used` counts what is taken of each array, and says how far the recogniser has come."""

    room: int
    """The number of `words`, a power of 2."""
    scratch_room: int
    used: Any
    words: Int64s
    slots: Int32s
    """The hash table of the records."""
    frames: Int32s
    """The record of each frame, by its number."""
    rows: Int32s
    """The record of each set of tokens in the output, from row `used.first_row` on."""
    buffer: Int64s
    items: Any
    """The items that are being gathered into a new record. `item_slots` is their hash table."""
    item_slots: Int32s
    agenda: Int32s
    """The gathered items that finish a rule, and have not been completed yet."""
    waiting: Int64s
    last_waiting: Int32s
    symbols: Int32s


def empty_memory(room: int, symbols: int) -> Memory:
    """Return a memory of `room` words, for a grammar with this number of `symbols`."""
    used = np.zeros(1, COUNTS)[0]
    scratch_room = room // 16
    return Memory(
        room,
        scratch_room,
        used,
        words=np.empty(room, np.int64),
        slots=np.zeros(room // 4, np.int32),
        frames=np.empty(room // 8, np.int32),
        rows=np.empty(room // 8, np.int32),
        buffer=np.empty(scratch_room, np.int64),
        items=np.empty(scratch_room, ITEM),
        item_slots=np.zeros(2 * scratch_room, np.int32),
        agenda=np.empty(scratch_room, np.int32),
        waiting=np.empty(scratch_room, np.int64),
        last_waiting=np.zeros(symbols, np.int32),
        symbols=np.empty(symbols, np.int32),
    )


def set_words(members: int) -> int:
    """Return how many words a set takes whose members are below `members`."""
    return (members + 63) // 64


def packed(mask: int, words: int = 1) -> bytes:
    """Return a number, or a set that is given as a bit mask, as this number of `words`."""
    return mask.to_bytes(8 * words, "little")


@inline
def push(memory: Memory, value: int) -> None:
    if memory.used.buffer == memory.scratch_room:
        raise MemoryFull
    memory.buffer[memory.used.buffer] = value
    memory.used.buffer += 1


@inline
def push_empty_set(memory: Memory, words: int) -> int:
    """Append an empty set to the buffer, and return where it begins."""
    start: int = memory.used.buffer
    for _ in range(words):
        push(memory, 0)
    return start


@inline
def intern(memory: Memory, kind: int, start: int) -> int:
    """Remove the buffer's end from `start` on, and return the record that equals it."""
    length, last_slot = memory.used.buffer - start, memory.room // 4 - 1
    memory.used.buffer = start
    header = length * KINDS + kind
    digest = np.uint64(header)
    for index in range(length):
        digest = (digest ^ np.uint64(memory.buffer[start + index])) * _MIXER
        digest ^= digest >> np.uint64(32)
    slot = int(np.int64(digest)) & last_slot
    while memory.slots[slot]:
        record = int(memory.slots[slot])
        if memory.words[record - HEADER] == header and _equals(memory, record, start, length):
            return record
        slot = (slot + 1) & last_slot

    record = int(memory.used.words + HEADER)
    if record + length > memory.room or memory.used.records == memory.room // 8:
        raise MemoryFull
    memory.used.words = record + length
    memory.used.records += 1
    memory.slots[slot] = record
    memory.words[record - HEADER] = header
    set_note(memory, record, 0)
    for index in range(length):
        memory.words[record + index] = memory.buffer[start + index]
    return record


@inline
def _equals(memory: Memory, record: int, start: int, length: int) -> bool:
    index = 0
    while index < length and memory.words[record + index] == memory.buffer[start + index]:
        index += 1
    return index == length


@inline
def transition(memory: Memory, source: int, token: int) -> int:
    """Return the record whose note says where `token` leads from `source`."""
    start = memory.used.buffer
    push(memory, source << 32 | token)
    return intern(memory, TRANSITION, start)


@inline
def end_of(memory: Memory, record: int) -> int:
    return int(record + memory.words[record - HEADER] // KINDS)


@inline
def note(memory: Memory, record: int) -> int:
    return int(memory.words[record - 1])


@inline
def set_note(memory: Memory, record: int, value: int) -> None:
    memory.words[record - 1] = value


@inline
def has(words: Int64s, start: int, member: int) -> bool:
    """Say whether the set that begins at `start` has `member`."""
    return bool(words[start + (member >> 6)] >> (member & 63) & 1)


@inline
def add(words: Int64s, start: int, member: int) -> None:
    words[start + (member >> 6)] |= 1 << (member & 63)
